"""A model is flat ΛCDM plus the parameters that it frees. This module does not import NumPy."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from cosmotension.exceptions import InputError
from cosmotension.parameters import (
    DARK_ENERGY_PARAMETERS,
    EXTENSIONS,
    PARAMETERS,
    Distribution,
    Parameter,
    ParameterRole,
    parse_prior,
    serialize_prior,
)
from cosmotension.theory import class_settings, model_dependencies
from cosmotension.theory.class_settings import ClassInputs
from cosmotension.theory.dark_energy.w_bins import expand_w_bins
from cosmotension.theory.model_validation import validate_model
from cosmotension.theory.signatures import resolve_arguments
from cosmotension.user_code.loading import UserFunction

type Function = Callable[..., Any]

FUNCTION_KEYS = ("dark_energy", "matter", "sound_horizon")
_NEUTRINO_MASSES = frozenset({"m_nu", "m_nu_sum"})


@dataclass(frozen=True)
class Model:
    """
    A cosmological model. The arguments are the keys of a `models` entry in the config.

    name: Its name in studies and directories. `label` replaces it in figures and verdicts.
    parameters: The names that it frees beyond flat ΛCDM, or a mapping from them to their priors.
    priors: By name, a range `(low, high)`, `{"normal": (mean, std)}`, `{"log_uniform": (low,
        high)}` or a number, which fixes the parameter. The key `limits` truncates a distribution.
    dark_energy: `density(z, ...)`, in any normalization, in place of the w0-wa form. Its signature
        names its parameters, custom or built-in (such as `Omega_m`). It gets arrays that broadcast
        against each other, and must act elementwise.
    matter: The same for the cold matter, in place of (1 + z)³.
    sound_horizon: A function of the parameters that it names, which multiplies r_d and θ*.
    nested_at: The values of its custom parameters at which it reduces to ΛCDM.
    breaks: The redshifts at which those densities have a step or a kink: numbers, or the names of
        its parameters. Integrals are split there.
    w_bins: The edges of redshift bins, with constant w_1, w_2, ... in them and -1 outside.
    derived: By name, functions of a `universe` that return one value for each parameter point.
    class_parameters: By CLASS's names, the priors of any numeric inputs of CLASS.
    class_settings: Further input for CLASS. "{name}" in a string stands for a parameter's value.
    class_derived: Derived parameters of CLASS to report, where the data include CMB spectra.
    class_python: A Python interpreter whose `classy` is the user's build.
    max_class_runs: The maximum number of CLASS runs that train an emulator. CAMB gets five times
        as many.
    nonlinear: The halo model of spectra and shear: "hmcode", "hmcode_feedback" or "halofit".
    """

    name: str
    parameters: tuple[str, ...] = ()
    priors: Mapping[str, Any] = field(default_factory=dict)
    dark_energy: Function | None = None
    nested_at: Mapping[str, float] = field(default_factory=dict)
    _: KW_ONLY
    matter: Function | None = None
    sound_horizon: Function | None = None
    breaks: Sequence[float | str] = ()
    w_bins: Sequence[float] = ()
    derived: Mapping[str, Function] = field(default_factory=dict)
    label: str = ""
    class_parameters: Mapping[str, Any] = field(default_factory=dict)
    class_settings: Mapping[str, Any] = field(default_factory=dict)
    class_derived: Sequence[str] = ()
    class_python: str = ""
    max_class_runs: int = 200
    nonlinear: str = ""

    def __post_init__(self) -> None:
        vars(self).update(expand_w_bins(self))
        inline_priors = self.parameters if isinstance(self.parameters, Mapping) else {}
        priors = {**inline_priors, **self.class_parameters, **self.priors}
        vars(self).update(
            parameters=tuple(dict.fromkeys([*self.parameters, *self.class_parameters])),
            class_parameters={name: priors[name] for name in self.class_parameters},
            class_settings=class_settings.normalize_settings(self.class_settings),
            class_derived=tuple(self.class_derived),
            class_python=str(self.class_python),
            priors={name: self._parse_prior(name, entry) for name, entry in priors.items()},
            breaks=tuple(self.breaks),
            derived=_parse_functions(self.derived),
            **_parse_functions(self.custom_functions),
        )
        validate_model(self)

    @property
    def display_name(self) -> str:
        return self.label or self.name

    @property
    def custom_parameters(self) -> tuple[str, ...]:
        """The parameters of its custom functions, or its inputs to CLASS."""
        return tuple(name for name in self.parameters if name not in EXTENSIONS)

    @property
    def custom_functions(self) -> dict[str, Function]:
        """The user-defined parts of its background, by key of `FUNCTION_KEYS`."""
        return {key: getattr(self, key) for key in FUNCTION_KEYS if getattr(self, key)}

    @cached_property
    def function_arguments(self) -> dict[str, list[str]]:
        """The parameters that each custom function takes. Reading this imports the functions."""
        where = f"models.{self.name}"
        return resolve_arguments(self.custom_functions, self.custom_parameters, where)

    @property
    def fixed_values(self) -> dict[str, float]:
        """The parameters whose prior is a number."""
        return {name: prior for name, prior in self.priors.items() if isinstance(prior, float)}

    @property
    def free_parameters(self) -> tuple[str, ...]:
        """The `parameters` that no prior fixes."""
        return tuple(name for name in self.parameters if name not in self.fixed_values)

    @property
    def specified_parameters(self) -> set[str]:
        """The parameters that it frees, fixes or gives a prior."""
        return {*self.parameters, *self.priors}

    @property
    def unidentified_parameters(self) -> tuple[str, ...]:
        """The free custom parameters that `nested_at` omits, as they have no effect there."""
        names = self.custom_parameters if self.nested_at else ()
        return tuple(name for name in names if name not in (*self.nested_at, *self.fixed_values))

    @property
    def dark_energy_parameters(self) -> tuple[str, ...]:
        """The parameters that act only through the density of the dark energy."""
        return self.custom_parameters if self.dark_energy else DARK_ENERGY_PARAMETERS

    @property
    def replaced_parameters(self) -> set[str]:
        """The built-in parameters that have no value, since it describes their sector itself."""
        dark_energy_keys = class_settings.FLUID_KEYS | class_settings.DARK_ENERGY_DENSITY_KEYS
        replaced = self.class_keys & {"alpha_s"}
        if self.dark_energy or self.class_keys & dark_energy_keys:
            replaced.update(DARK_ENERGY_PARAMETERS)
        if self.class_keys & class_settings.NEUTRINO_KEYS or self.sets_neutrino_mass:
            replaced |= _NEUTRINO_MASSES
        return replaced - self.specified_parameters

    @property
    def class_keys(self) -> set[str]:
        """The keys of its `class_settings` and `class_parameters`."""
        return {*self.class_settings, *self.class_parameters}

    @property
    def active_class_keys(self) -> set[str]:
        """`class_keys` without those whose setting is None."""
        return {key for key in self.class_keys if self.class_settings.get(key, 0) is not None}

    @property
    def has_class_background(self) -> bool:
        """Whether only CLASS can compute its background."""
        return bool(self.class_parameters or self.class_settings or self.class_python)

    @property
    def requires_class(self) -> bool:
        """Whether CAMB cannot solve it."""
        return self.has_class_background or bool(self.class_derived)

    @property
    def halo_model(self) -> str:
        """Its `nonlinear`, or the value nearest to its input for CLASS; "" by default."""
        return self.nonlinear or class_settings.classify_halo_model(
            dict.fromkeys(self.class_parameters, "") | dict(self.class_settings)
        )

    @property
    def has_feedback(self) -> bool:
        """Whether its halo model of the matter power spectrum has the parameter `log10_T_AGN`."""
        return self.halo_model in ("", "hmcode_feedback")

    @property
    def has_feedback_in_spectra(self) -> bool:
        """Whether its CMB lensing has feedback too. By default only the shear has."""
        return self.halo_model == "hmcode_feedback"

    @property
    def sets_neutrino_mass(self) -> bool:
        return bool(_NEUTRINO_MASSES & self.specified_parameters)

    @property
    def changes_radiation(self) -> bool:
        """Whether its input for CLASS adds radiation, so that N_eff is a derived parameter."""
        keys = class_settings.MASSLESS_NEUTRINO_KEYS | class_settings.DARK_RADIATION_KEYS
        return bool(self.active_class_keys & keys)

    @property
    def has_standard_n_eff(self) -> bool:
        return "N_eff" not in self._list_changed_parameters() and not self.changes_radiation

    @property
    def has_dynamical_dark_energy(self) -> bool:
        """Whether its w(z) may differ from -1."""
        names = {*self.parameters, *self.fixed_values}
        return bool(self.dark_energy or names.intersection(DARK_ENERGY_PARAMETERS))

    @property
    def has_nonstandard_spectra(self) -> bool:
        """Whether its emulators need runs beyond ΛCDM's initial designs."""
        has_other_physics = self.requires_class or self.dark_energy or self.nonlinear
        return bool(self.parameters or self.fixed_values.keys() & EXTENSIONS or has_other_physics)

    @property
    def early_universe_changes(self) -> list[str]:
        """The parameters and keys that may act before recombination, as any CLASS input may."""
        changed = self._list_changed_parameters()
        changes = [name for name in changed if self.get_parameter(name).affects_early_universe]
        if self.sound_horizon:
            changes.append("sound_horizon")
        if self.has_class_background:
            changes += [*self.class_parameters, *self.class_settings] or ["class_python"]
        return changes

    @property
    def physics_key(self) -> tuple[object, ...]:
        """Everything that distinguishes it from ΛCDM, other than the values of parameters."""
        return self.custom_functions, self.class_settings, self.class_python, self.nonlinear

    @property
    def training_model(self) -> Model:
        """The same physics with the default priors. Models that agree in it share solver runs."""
        priors = {name: value for name, value in self.fixed_values.items() if name in EXTENSIONS}
        parameters = tuple(name for name in self.parameters if name not in priors)
        if self.has_feedback_in_spectra and "log10_T_AGN" in self.fixed_values:
            priors["log10_T_AGN"] = self.fixed_values["log10_T_AGN"]
        for name in (*self.custom_parameters, *self.class_parameters):
            priors[name] = self.priors[name]
        return replace(self, derived={}, parameters=parameters, priors=priors)

    def get_parameter(self, name: str, default: Parameter | None = None) -> Parameter:
        """Return the parameter `name` with this model's prior. `default` defines a data set's."""
        parameter = default or PARAMETERS.get(name)
        if parameter is None:
            fiducial_value = self.nested_at.get(name)
            parameter = Parameter(name, fiducial_value=fiducial_value, role=ParameterRole.CUSTOM)
        if name not in self.priors:
            return parameter
        where = f"models.{self.name}.priors.{name}"
        return replace(parameter, prior=parse_prior(self.priors[name], where, parameter.limits))

    def get_dependencies(self, quantity: str) -> frozenset[str]:
        """Return the dependencies of a `quantity` that the model derives, or else `quantity`."""
        return model_dependencies.find_quantity_dependencies(self, quantity)

    def list_required_parameters(self, dependencies: Iterable[str]) -> list[str]:
        """List the cosmological parameters, free or fixed, that `dependencies` involve."""
        return model_dependencies.list_required_parameters(self, dependencies)

    def can_derive(self, dependencies: set[str], quantity: str) -> bool:
        """Return whether a fit to data with `dependencies` samples all that `quantity` needs."""
        return model_dependencies.can_derive(self, dependencies, quantity)

    def build_class_inputs(self, values: Mapping[str, float]) -> ClassInputs:
        """Return what the model adds to CLASS's input at the parameter `values`."""
        inputs = {name: values[name] for name in self.class_parameters}
        for name, prior in self.priors.items():
            # At a density of exactly 0, CLASS would not read the settings of that species.
            if inputs.get(name) == 0 and not isinstance(prior, float) and prior.low == 0:
                inputs[name] = 1e-6 * prior.high
        return class_settings.fill_settings(self.class_settings, inputs)

    def with_priors(self, name: str, **priors: Any) -> Model:
        """Return the same model under `name`, with these priors replaced."""
        label = self.label if name == self.name else ""
        return replace(self, name=name, label=label, priors={**self.priors, **priors})

    def with_overrides(self, name: str, entry: Mapping[str, Any]) -> Model:
        """Return the model `name` that the config `entry` describes, with this one as `base`."""
        if self.w_bins and "w_bins" in entry:
            raise InputError(f"models.{name}: its `base` has `w_bins` already. Use another base.")
        freed = entry.get("parameters", {})
        changes = {key: value for key, value in entry.items() if key != "base"}
        changes["parameters"] = (*self.parameters, *freed)
        changes["priors"] = freed | entry.get("class_parameters", {}) | entry.get("priors", {})
        for key, value in changes.items():
            if isinstance(value, Mapping):
                changes[key] = {**getattr(self, key), **value}
        return replace(self.with_priors(name), **changes)

    def to_config(self) -> dict[str, Any]:
        """Return the keyword arguments that rebuild the model, in the config's types."""
        return {declared.name: getattr(self, declared.name) for declared in fields(self)} | {
            "parameters": list(self.parameters),
            "priors": {name: serialize_prior(prior) for name, prior in self.priors.items()},
            **_serialize_functions(self.custom_functions),
            **({"dark_energy": None} if self.w_bins else {}),
            "breaks": list(self.breaks),
            "w_bins": list(self.w_bins),
            "class_parameters": {
                name: serialize_prior(self.priors[name]) for name in self.class_parameters
            },
            "class_derived": list(self.class_derived),
            "derived": _serialize_functions(self.derived),
        }

    def _list_changed_parameters(self) -> list[str]:
        """List the free parameters, then the extensions that are fixed away from ΛCDM."""
        fixed = self.fixed_values.items()
        shifted = [name for name, value in fixed if value != EXTENSIONS.get(name, value)]
        return [*self.free_parameters, *shifted]

    def _parse_prior(self, name: str, entry: Any) -> Distribution | float:
        limits = PARAMETERS.get(name, Parameter(name)).limits
        return parse_prior(entry, f"models.{self.name}.priors.{name}", limits)


def _parse_functions(functions: Mapping[str, Function | str]) -> dict[str, Function]:
    """Replace each "file.py:name" reference with a callable that imports it on first use."""
    return {
        key: UserFunction(function) if isinstance(function, str) else function
        for key, function in functions.items()
    }


def _serialize_functions(functions: Mapping[str, Function]) -> dict[str, Function | str]:
    """Invert `_parse_functions`."""
    return {
        key: function.reference if isinstance(function, UserFunction) else function
        for key, function in functions.items()
    }
