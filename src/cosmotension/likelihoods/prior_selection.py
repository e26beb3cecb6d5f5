"""The choice of the parameters that a fit samples, and of their priors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from cosmotension.data.compatibility import check_model_parameter_names
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.likelihoods.noise_models import NOISE_MODELS
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.validity import require_applicable_data
from cosmotension.parameters import (
    PARAMETERS,
    Dependency,
    Interval,
    Parameter,
    ParameterRole,
    Uniform,
    has_shear_parameterization,
    parse_prior,
)
from cosmotension.storage.migrations.fit import list_legacy_lensing_dependencies
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.model import Model
from cosmotension.theory.products import CMB_PRODUCTS, NON_PARAMETER_DEPENDENCIES, Product
from cosmotension.theory.theory import Theory

# For each parameter that some fits sample, the dependencies from which others derive it.
_DERIVING_DEPENDENCIES: Mapping[str, set[str]] = {
    "h_rd": {Dependency.SOUND_HORIZON, *CMB_PRODUCTS},
    "S8": {*CMB_PRODUCTS},
}


def build_prior(dataset: Dataset, theory: Theory, noise_model: str = "gaussian") -> Prior:
    """Return the prior of a fit of `dataset` under `theory` and the named `noise_model`."""
    model, noise_priors = theory.model, NOISE_MODELS[noise_model].priors
    require_applicable_data(dataset, model)
    claims = [block.claims for block in dataset.blocks]
    check_model_parameter_names(claims, model.name, [*model.custom_parameters, *model.derived])
    check_model_parameter_names(claims, noise_model, noise_priors)
    _reject_duplicate_priors(dataset, model)
    noise_parameters = [
        Parameter(name, parse_prior(bounds, name), role=ParameterRole.NOISE_MODEL)
        for name, bounds in noise_priors.items()
    ]
    nuisances = [*dataset.nuisances.values(), *noise_parameters]
    dependencies = set(dataset.dependencies)
    if dataset.requirements.lensing and (emulator := theory.emulators.get(Product.LENSING)):
        dependencies |= list_legacy_lensing_dependencies(emulator.variables)
    return select_prior(model, dependencies, nuisances, dataset.name, dataset.prior_ranges)


def select_prior(
    model: Model,
    dependencies: Iterable[str],
    nuisances: Sequence[Parameter],
    dataset_name: str,
    default_ranges: Mapping[str, Interval] = {},
) -> Prior:
    """
    Return the prior of the `nuisances`, and of the parameters of `model` that `dependencies` need.

    `default_ranges` are the data's priors, which apply where the model has none. `dataset_name`
    appears in errors.
    """
    dependencies = set(dependencies)
    nuisance_parameters = {}
    for default in nuisances:
        nuisance_parameters[default.name] = nuisance = model.get_parameter(default.name, default)
        if _is_more_informative(nuisance.prior, default.prior):
            dependencies |= set(default.dependencies)
    parameters = _select_cosmological_parameters(model, dependencies, default_ranges, dataset_name)
    parameters |= nuisance_parameters
    known_names = {*PARAMETERS, *parameters}
    if unknown := dependencies - {*known_names, *model.derived, *NON_PARAMETER_DEPENDENCIES}:
        location = f"'{dataset_name}' in {model.name}"
        raise build_unknown_name_error("parameter", min(unknown), known_names, location)
    for name, sources in _DERIVING_DEPENDENCIES.items():
        is_derived = name not in parameters and sources & dependencies
        if is_derived and not isinstance(model.get_parameter(name).prior, Uniform):
            raise _create_derived_prior_error(model, name, dataset_name)
    priors = {name: parameter.prior for name, parameter in parameters.items()}
    fixed = {name: value for name, value in priors.items() if isinstance(value, float)}
    if len(fixed) == len(priors):
        raise InputError(f"'{dataset_name}' constrains no free parameter of {model.name}.")
    return Prior({name: prior for name, prior in priors.items() if name not in fixed}, fixed)


def draw_prior_cosmologies(theory: Theory, prior: Prior, count: int) -> CosmologyBatch:
    """Return `count` cosmologies of `theory` drawn from `prior`, always with the same seed."""
    points = prior.draw_samples(count, np.random.default_rng(0))
    return theory.create_cosmology(prior.to_named_values(points))


def _reject_duplicate_priors(dataset: Dataset, model: Model) -> None:
    """Raise if `model` has a distribution for a parameter whose prior is a block of `dataset`."""
    distributed = model.priors.keys() - model.fixed_values.keys()
    for block in dataset.blocks:
        if block.is_prior and (names := sorted(block.dependencies & distributed)):
            raise InputError(
                f"models.{model.name}.priors: {names[0]} has the Gaussian prior of '{block.name}'. "
                "A model may fix it. For another prior, load the survey's file as your own data."
            )


def _select_cosmological_parameters(
    model: Model, dependencies: set[str], default_ranges: Mapping[str, Interval], dataset_name: str
) -> dict[str, Parameter]:
    """
    Return the parameters of `model` that `dependencies` need, with any `default_ranges` as priors.

    `dataset_name` appears in errors.
    """
    names = model.list_required_parameters(dependencies)
    if has_shear_parameterization(default_ranges) and "Omega_m" not in model.priors:
        names[names.index("Omega_m")] = "omega_c"
    elif "omega_c" in model.priors:
        raise _create_derived_prior_error(model, "omega_c", dataset_name)
    defaults = {
        name: replace(PARAMETERS[name], prior=Uniform(*bounds))
        for name, bounds in default_ranges.items()
    }
    return {name: model.get_parameter(name, defaults.get(name)) for name in names}


def _is_more_informative(prior: Any, default: Any) -> bool:
    """Return whether a model's `prior` on a nuisance adds information to the data's `default`."""
    if isinstance(prior, Uniform) and isinstance(default, Uniform):
        return prior.low > default.low or prior.high < default.high
    return prior != default


def _create_derived_prior_error(model: Model, name: str, dataset_name: str) -> InputError:
    """Return the error for a prior of `model` on `name`, which `dataset_name` derives."""
    return InputError(
        f"models.{model.name}.priors: with '{dataset_name}', {name} is derived, so it has no "
        "prior. Add a constraint on it as a data set with `observable: parameters`."
    )
