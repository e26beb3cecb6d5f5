"""Validation of the arguments of a `Model`. This module does not import NumPy."""

import math
from typing import TYPE_CHECKING, Any

from cosmotension.config.solvers import HALO_MODELS
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.parameters import DARK_ENERGY_PARAMETERS, EXTENSIONS, PARAMETERS, ParameterRole
from cosmotension.theory import class_settings

if TYPE_CHECKING:
    from cosmotension.theory.model import Model

_MAX_PARAMETER_COUNT = 100


def validate_model(model: Model) -> None:
    """Raise `InputError` if the normalized fields of `model` are invalid or contradictory."""
    where = f"models.{model.name}"
    _validate_solver_input(model, where)
    _validate_parameters(model, where)
    _validate_priors(model, f"{where}.priors")
    _validate_references(model, where)


def _validate_solver_input(model: Model, where: str) -> None:
    if model.custom_functions and model.requires_class:
        raise InputError(
            f"{where}: CLASS cannot evolve a custom `{next(iter(model.custom_functions))}` "
            "function. Remove it, or the input for CLASS."
        )
    if model.nonlinear not in ("", *HALO_MODELS):
        raise build_unknown_name_error("value", model.nonlinear, HALO_MODELS, f"{where}.nonlinear")
    if model.nonlinear and (keys := sorted(model.class_keys & class_settings.HALO_MODEL_KEYS)):
        raise InputError(f"{where}: `nonlinear` and CLASS's {keys[0]} overlap. Remove one.")
    extensions = model.specified_parameters & (EXTENSIONS.keys() - model.class_parameters.keys())
    class_settings.validate_settings(
        model.class_settings, model.class_parameters, extensions, where
    )


def _validate_parameters(model: Model, where: str) -> None:
    if len(model.parameters) > _MAX_PARAMETER_COUNT:
        raise InputError(
            f"{where}: it has {len(model.parameters)} parameters, over the limit of "
            f"{_MAX_PARAMETER_COUNT}."
        )
    if {"m_nu", "m_nu_sum"} <= model.specified_parameters:
        raise InputError(f"{where}: m_nu is one mass and m_nu_sum is three. Use one of them.")
    for name in model.custom_parameters:
        if name in PARAMETERS:
            raise InputError(
                f"{where}: '{name}' is built in. Set its prior under `priors`, or rename yours."
            )
        if not model.custom_functions and name not in model.class_parameters:
            raise build_unknown_name_error("parameter", name, EXTENSIONS, where)
        if name not in model.priors:
            raise InputError(f"{where}: give '{name}' a prior, as [low, high].")
    if model.dark_energy and model.specified_parameters.intersection(DARK_ENERGY_PARAMETERS):
        raise InputError(
            f"{where}: w0 and wa belong to the built-in dark energy. "
            "Give the parameters of your function other names."
        )


def _validate_priors(model: Model, where: str) -> None:
    for name in sorted(model.priors.keys() - model.parameters):
        if name in EXTENSIONS and name not in model.fixed_values:
            raise InputError(f"{where}: the model holds {name} fixed. Free it under `parameters`.")
        is_derived = name in PARAMETERS and PARAMETERS[name].role is ParameterRole.DERIVED
        if is_derived or name in model.derived:
            remedy = "Give the prior on h = H0 / 100, or add" if name == "H0" else "Add"
            raise InputError(
                f"{where}: {name} is derived, so it has no prior. {remedy} a constraint on it "
                "as a data set with `observable: parameters`."
            )
    if set(DARK_ENERGY_PARAMETERS) <= set(model.free_parameters):
        priors: list[Any] = [model.get_parameter(name).prior for name in DARK_ENERGY_PARAMETERS]
        if sum(prior.low for prior in priors) >= 0:
            raise InputError(f"{where}: w0 + wa < 0 leaves these priors empty. Lower either one.")


def _validate_references(model: Model, where: str) -> None:
    """Check the names that `nested_at`, `breaks`, `derived` and `class_derived` use."""
    custom = model.custom_parameters
    if unknown := sorted(model.nested_at.keys() - {*custom, *model.class_parameters}):
        raise build_unknown_name_error("parameter", unknown[0], custom, f"{where}.nested_at")
    if model.breaks and not model.custom_functions:
        raise InputError(f"{where}: `breaks` applies only to a custom function. Remove it.")
    for redshift in model.breaks:
        if isinstance(redshift, str) and redshift not in custom:
            raise build_unknown_name_error("parameter", redshift, custom, f"{where}.breaks")
        if not isinstance(redshift, str) and not 0 < redshift < math.inf:
            raise InputError(f"{where}.breaks: {redshift} is no redshift. Give one above 0.")
    if duplicates := sorted({*model.derived, *model.class_derived} & {*PARAMETERS, *custom}):
        raise InputError(
            f"{where}.derived: '{duplicates[0]}' is already the name of a parameter or a derived "
            "quantity. Rename yours."
        )
