"""The cosmology at one parameter point that a user gives, from the solver and not an emulator."""

from collections.abc import Mapping

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError, TheoryError, build_unknown_name_error
from cosmotension.fitting.resolution import with_dense_quadrature
from cosmotension.fitting.training import require_solvable
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.likelihoods.validity import require_standard_bbn_expansion
from cosmotension.parameters import (
    PARAMETERS,
    Dependency,
    get_fiducial_value,
    has_sound_horizon_parameters,
    parse_prior,
)
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.model import Model
from cosmotension.theory.products import Product
from cosmotension.theory.products.recombination import add_recombination_emulator
from cosmotension.theory.products.registry import list_exact_products
from cosmotension.theory.products.runs import SolverRuns, run_solver
from cosmotension.theory.theory import Theory

# The quantities that a user may give in place of each parameter.
_ALTERNATIVES = {
    "h": ("H0",),
    "Omega_m": ("omega_c",),
    "ln10As": ("S8", "sigma8"),
    "S8": ("sigma8",),
}
_MAX_OMEGA_C_ITERATIONS, _OMEGA_C_TOLERANCE = 10, 2e-6


def solve_point(
    dataset: Dataset, theory: Theory, given: Mapping[str, float], location: str
) -> SolverRuns:
    """
    Run the solver of `theory` at the `given` values, for all that `dataset` needs.

    A custom function, which the solver cannot evolve, is integrated on a dense grid instead.
    `location` is the config key of `given`, for errors.
    """
    values = resolve_parameter_values(dataset, theory.model, given, location)
    if has_sound_horizon_parameters(values):
        theory = add_recombination_emulator(theory)
    theory = with_dense_quadrature(theory).with_precision(dataset.requirements.precision)
    require_solvable(dataset, theory)
    products = list_exact_products(
        theory, dataset.dependencies, dataset.requirements, has_omega_m="Omega_m" in values
    )
    if "omega_c" in given and theory.model.has_class_background:
        values = _match_omega_c(theory, values, given)
    cosmology = theory.create_cosmology(_convert_amplitude(dataset, theory, values))
    runs = run_solver(cosmology, *products)
    require_standard_bbn_expansion(dataset, runs.cosmology)
    return runs


def predict_blocks(dataset: Dataset, cosmology: CosmologyBatch) -> list[Array]:
    """Return each block's prediction at the one point of `cosmology`, which must be finite."""
    with np.errstate(all="ignore"):
        predictions = [block.predict(cosmology)[0] for block in dataset.blocks]
    for block, prediction in zip(dataset.blocks, predictions, strict=True):
        if not np.isfinite(prediction).all():
            raise InputError(
                f"'{block.name}' has no finite prediction at these values. Change them."
            )
    return predictions


def fill_fiducial_values(
    dataset: Dataset, model: Model, given: Mapping[str, float]
) -> dict[str, float]:
    """
    Add to `given` every other parameter that `dataset` needs in `model`.

    Each takes its fiducial value or, if it has none within its prior, the prior's center. h is
    always set, and the sound horizon follows from ω_b unless `h_rd` is given, so that mocks of
    different data at the same values share one cosmology.
    """
    dependencies = {*dataset.dependencies, "h"}
    if (Dependency.SOUND_HORIZON in dependencies and "h_rd" not in given) or "omega_c" in given:
        dependencies.add("omega_b")
    values, names = dict(given), model.list_required_parameters(dependencies)
    needs_structure = "S8" in names and dependencies & {Product.POWER, Product.GROWTH}
    has_s8 = {"S8", "sigma8"} & {*given, *model.fixed_values}
    if needs_structure and _can_convert_amplitude(model) and not has_s8:
        names = [*(name for name in names if name != "S8"), "omega_b", "n_s", "ln10As"]
    for name in (*names, *dataset.nuisances):
        parameter = model.get_parameter(name, dataset.nuisances.get(name))
        prior, fiducial = parameter.prior, parameter.fiducial_value
        if isinstance(prior, float | None) or {name, *_ALTERNATIVES.get(name, ())} & set(given):
            continue
        if fiducial is not None and prior.low <= fiducial <= prior.high:
            values[name] = fiducial
        else:
            values[name] = prior.center
    return values


def resolve_parameter_values(
    dataset: Dataset, model: Model, given: Mapping[str, float], location: str
) -> dict[str, float]:
    """
    Convert `given` to the parameters that a fit of `dataset` in `model` samples, with no solver.

    An omitted nuisance parameter takes its prior's center. `location` is the config key of `given`.
    """
    theory = Theory(model)
    prior = build_prior(dataset, theory)
    _validate_given_values(model, prior, given, location)
    values = prior.fixed | model.fixed_values | {name: float(x) for name, x in given.items()}
    if "H0" in values:
        values["h"] = values.pop("H0") / 100
    if "omega_c" in values:
        _require_values(values, ["h", "omega_b"], f"{location}: omega_c")
        values["Omega_m"] = theory.create_cosmology(values)["Omega_m"].item()
        del values["omega_c"]
    if "sigma8" in values:
        _require_values(values, ["Omega_m"], f"{location}: sigma8")
        values["S8"] = _compute_s8(values.pop("sigma8"), values["Omega_m"])

    dependencies = dataset.dependencies
    if "h_rd" not in values or "h_rd" not in prior.names:
        dependencies = dependencies | ({"omega_b"} & set(values))
        is_h_rd_derived = Dependency.SOUND_HORIZON in dependencies and "h_rd" not in prior.fixed
        if "h_rd" in values and is_h_rd_derived:
            raise InputError(f"{location}: with '{dataset.name}', h_rd is derived. Remove it.")
    optional = set(dataset.nuisances)
    if {"ln10As", "omega_b", "h", "n_s"} <= set(values) and _can_convert_amplitude(model):
        optional.add("S8")
    elif "S8" in values:
        optional.add("ln10As")
    required = [n for n in model.list_required_parameters(dependencies) if n not in optional]
    _require_values(values, required, f"{location}: '{dataset.name}' in {model.display_name}")
    sampled_nuisances = [name for name in dataset.nuisances if name in prior.names]
    return {name: prior.distributions[name].center for name in sampled_nuisances} | values


def _match_omega_c(
    theory: Theory, values: dict[str, float], given: Mapping[str, float]
) -> dict[str, float]:
    """Return `values` with the Ω_m at which `theory` has the `given` ω_c beside other matter."""
    omega_m = values["Omega_m"]
    for iteration in range(_MAX_OMEGA_C_ITERATIONS):
        try:
            runs = run_solver(theory.create_cosmology(values | {"Omega_m": omega_m}))
        except TheoryError:  # the other matter alone may exceed this Ω_m
            if iteration == _MAX_OMEGA_C_ITERATIONS - 1:
                raise
            omega_m *= 1.5
            continue
        deficit = given["omega_c"] - runs.cosmology["omega_c"].item()
        if abs(deficit) < _OMEGA_C_TOLERANCE:
            amplitude = {"S8": _compute_s8(given["sigma8"], omega_m)} if "sigma8" in given else {}
            return values | {"Omega_m": omega_m} | amplitude
        omega_m += deficit / values["h"] ** 2
    raise TheoryError(
        f"No Omega_m gives omega_c = {given['omega_c']} in {theory.model.display_name}."
    )


def _convert_amplitude(
    dataset: Dataset, theory: Theory, values: dict[str, float]
) -> dict[str, float]:
    """Return `values` with whichever of S8 and ln10As `dataset` needs in `theory`: σ8² ∝ A_s."""
    required = theory.model.list_required_parameters(dataset.dependencies)
    if all(name in values for name in ("S8", "ln10As") if name in required):
        return values
    without_s8 = {name: value for name, value in values.items() if name != "S8"}
    trial = {name: get_fiducial_value(name) for name in ("ln10As", "tau")} | without_s8
    s8 = run_solver(theory.create_cosmology(trial), Product.SPECTRA).cosmology["S8"].item()
    if "S8" in required:
        return values | {"S8": s8}
    return without_s8 | {"ln10As": trial["ln10As"] + 2 * float(np.log(values["S8"] / s8))}


def _compute_s8(sigma8: float, omega_m: float) -> float:
    return float(sigma8 * (omega_m / 0.3) ** 0.5)


def _can_convert_amplitude(model: Model) -> bool:
    """Return whether a solver can convert between S8 and ln10As in `model`."""
    return model.custom_functions.keys() <= {"dark_energy"}


def _validate_given_values(
    model: Model, prior: Prior, given: Mapping[str, float], location: str
) -> None:
    """Raise at `location` if `given` has a name or a value that `model` and `prior` exclude."""
    known_names = {
        *model.list_required_parameters([*PARAMETERS, *Dependency]),
        *prior.names,
        *(name for names in _ALTERNATIVES.values() for name in names),
        "h_rd",
        "log10_T_AGN",  # ignored if the halo model has no feedback
    }
    fixed = model.fixed_values | prior.fixed
    for name, value in given.items():
        if name in fixed and value != fixed[name]:
            raise InputError(f"{location}: {name} is fixed at {fixed[name]:g}. Remove it.")
        if name not in {*known_names, *fixed}:
            kind = f"parameter of {model.display_name}"
            raise build_unknown_name_error(kind, name, sorted(known_names), location)
        parse_prior(value, f"{location}.{name}", model.get_parameter(name).limits)
    for name, alternatives in _ALTERNATIVES.items():
        present = [key for key in (name, *alternatives) if key in given or key in fixed]
        if len(present) > 1:
            raise InputError(
                f"{location}: {present[0]} and {present[1]} set the same thing. Keep one."
            )


def _require_values(values: Mapping[str, float], names: list[str], subject: str) -> None:
    """Raise unless `values` has all `names`, which the message says that `subject` needs."""
    if missing := [name for name in names if name not in values]:
        hint = " (or h and omega_b in place of h_rd)" if "h_rd" in missing else ""
        raise InputError(f"{subject} also needs {', '.join(missing)}{hint}.")
