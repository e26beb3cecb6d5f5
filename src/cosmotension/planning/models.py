"""The models that studies may name: the built-in ones, and the user's."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from cosmotension.config.base import parse_config
from cosmotension.config.models import ModelConfig
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.parameters import EXTENSIONS, PARAMETERS
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.planning.names import require_known_names
from cosmotension.storage.hashing import compute_digest
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import FUNCTION_KEYS, Model

# An entry with one of these names and no `base` always starts from the built-in model of its name.
_IMPLICIT_BASE_NAMES = ("lcdm", "wcdm", "w0wa", "ocdm")
# An entry with one of these names must give its `base` if that is ambiguous. Never add to either
# list: an entry that frees a parameter must keep its meaning when its name becomes a built-in one.
_AMBIGUOUS_BASE_NAMES = ("neff", "mnu", "running", "electron_mass", "dark_radiation")
_BACKGROUND_KEYS = frozenset({*FUNCTION_KEYS, "w_bins"})
_PARAMETER_SYNONYMS = {"m_nu": "m_nu_sum", "Neff": "N_eff", "N_ur": "N_eff"}


class ModelRegistry:
    """
    `by_name` and `specs` hold the built-in models and `entries`, which take precedence.

    entries: By name, a `Model`, or a `ModelConfig` or its keys.
    nuisance_names: The parameters of data sets and noise models, whose priors a model may set.
    """

    def __init__(
        self,
        entries: Mapping[str, Model | ModelConfig | Mapping[str, Any]],
        nuisance_names: Iterable[str],
    ) -> None:
        self._entries = entries
        sampled_names = (name for name, parameter in PARAMETERS.items() if parameter.prior)
        self._prior_names = {*sampled_names, *nuisance_names}
        self.by_name = {name: self._resolve_model(name, ()) for name in {**MODELS, **entries}}
        self.specs = {name: ModelSpec.from_model(model) for name, model in self.by_name.items()}

    def get_model(self, name: str, where: str) -> Model:
        """Return the model `name`, or raise an error about the key `where`."""
        if name not in self.by_name:
            raise build_unknown_name_error("model", name, self.by_name, where)
        return self.by_name[name]

    def register_variant(self, name: str, priors: Mapping[str, Any], where: str) -> str:
        """Register the model `name` with other `priors`, and return the variant's name.

        Priors of other models' parameters are ignored, and if none remains, `name` is returned.
        `where` is the key path of `priors`.
        """
        model = self.get_model(name, where)
        model_parameters = {key for other in self.by_name.values() for key in other.parameters}
        require_known_names("parameter", priors, self._prior_names | model_parameters, where)
        ignored_names = {*EXTENSIONS, *model_parameters} - set(model.parameters)
        priors = {key: prior for key, prior in priors.items() if key not in ignored_names}
        if not priors:
            return name
        variant_name = f"{name}~{compute_digest(priors)[:6]}"
        variant = model.with_priors(name, **priors)
        self.by_name[variant_name] = replace(variant, name=variant_name, label=model.display_name)
        self.specs[variant_name] = ModelSpec.from_model(self.by_name[variant_name])
        return variant_name

    def _resolve_model(self, name: str, descendants: tuple[str, ...]) -> Model:
        """Build the model `name`. `descendants` are the entries whose `base` has led to it."""
        if name not in self._entries:
            return MODELS[name]
        entry = self._entries[name]
        if isinstance(entry, Model):
            model = entry
            _refuse_misnamed_lcdm(model)
        else:
            config = parse_config(ModelConfig, entry, f"config.models.{name}")
            base = self._resolve_base(name, config, descendants)
            model = base.with_overrides(name, config.to_entry())
        prior_names = {*self._prior_names, *model.parameters}
        require_known_names("parameter", model.priors, prior_names, f"models.{name}.priors")
        return model

    def _resolve_base(self, name: str, config: ModelConfig, descendants: tuple[str, ...]) -> Model:
        """Build the base of the entry `name` with `config`, and refuse one of its `descendants`."""
        base = config.base or _infer_base(name, config)
        if base == name and name in MODELS:
            return MODELS[name]
        if base in (name, *descendants):
            raise InputError(f"models.{name}: its `base` leads back to itself.")
        require_known_names("model", [base], (*MODELS, *self._entries), f"models.{name}.base")
        return self._resolve_model(base, (*descendants, name))


def _refuse_misnamed_lcdm(model: Model) -> None:
    """Refuse `Model("wcdm")`, which looks like the built-in model but frees no parameter."""
    is_lcdm = not (model.has_nonstandard_spectra or model.custom_functions)
    if is_lcdm and model.name in MODELS and model.name != "lcdm":
        raise InputError(
            f"Model('{model.name}') frees nothing, so it is ΛCDM under the name of a built-in "
            f"model. Rename it, or give it the parameters {list(MODELS[model.name].parameters)}."
        )


def _infer_base(name: str, config: ModelConfig) -> str:
    """Return the model from which the entry `name` starts, if its `config` has no `base`.

    Under a built-in model's name, it adjusts that model, unless it redefines that model's physics
    or defines a background.
    """
    defines_background = not _BACKGROUND_KEYS.isdisjoint(config.model_fields_set)
    if name not in MODELS or (name not in _IMPLICIT_BASE_NAMES and defines_background):
        return "lcdm"
    free_names = {*(config.parameters or ()), *(config.class_parameters or ())}
    if name in _IMPLICIT_BASE_NAMES or not free_names:
        return name
    if name not in _AMBIGUOUS_BASE_NAMES:
        return "lcdm"
    if {_PARAMETER_SYNONYMS.get(key, key) for key in free_names} & set(MODELS[name].parameters):
        is_complete = config.class_settings is not None or not MODELS[name].class_settings
        return "lcdm" if is_complete else name
    raise InputError(
        f"models.{name}: a built-in model has that name. Add `base: {name}` to extend it, or "
        "`base: lcdm` for a model of your own."
    )
