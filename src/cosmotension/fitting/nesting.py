"""A numerical check that a model predicts what ΛCDM does at its `nested_at`."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import CosmotensionError
from cosmotension.fitting.check_results import NestingCheck
from cosmotension.fitting.emulator_validation import MAX_WORST_ERROR
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.resolution import MAX_QUADRATURE_ERROR, with_dense_quadrature
from cosmotension.theory.model import Model
from cosmotension.theory.products.runs import run_solver

log = logging.getLogger(__name__)

_SAMPLE_COUNT = 16  # without emulators
_SOLVER_RUN_COUNT = 2  # values of the unidentified parameters, each of which needs a solver run


def check_nested_at(fit: Fit) -> NestingCheck | None:
    """
    Compare the model's predictions at `nested_at` with those without its custom physics.

    A model of functions is compared at several posterior samples, and a CLASS model at its best
    fit, by CLASS itself. Parameters that `nested_at` omits are drawn from their priors. The result
    is None if `fit` samples none of the custom parameters, or its prior excludes `nested_at`.
    """
    model, ranges = fit.theory.model, fit.likelihood.prior.ranges
    sampled = {name: value for name, value in model.nested_at.items() if name in ranges}
    unidentified = [name for name in model.unidentified_parameters if name in ranges]
    is_allowed = all(ranges[name][0] <= value <= ranges[name][1] for name, value in sampled.items())
    if not (is_allowed and (sampled or unidentified)):
        return None
    tolerance = MAX_WORST_ERROR if fit.likelihood.is_emulated else MAX_QUADRATURE_ERROR
    chi2, keeps_settings = _compare_with_lcdm(fit, unidentified, keep_settings=False), False
    if not chi2 <= tolerance and (model.class_settings or model.class_python):
        # Its precision, halo model or build of CLASS may be all that differs.
        chi2_with_settings = _compare_with_lcdm(fit, unidentified, keep_settings=True)
        if chi2_with_settings <= tolerance:
            chi2, keeps_settings = chi2_with_settings, True
    return NestingCheck(
        values=dict(model.nested_at),
        idle=unidentified,
        keeps_settings=keeps_settings,
        chi2=chi2 if np.isfinite(chi2) else None,
        passed=chi2 <= tolerance,
    )


def _compare_with_lcdm(fit: Fit, unidentified: list[str], keep_settings: bool) -> float:
    """
    Return `_compute_max_difference` of `fit` and `unidentified`, or NaN if a model cannot be run.

    With `keep_settings`, ΛCDM has the model's `class_settings` and `class_python`.
    """
    model = fit.theory.model
    reference = _remove_custom_physics(model)
    try:
        if keep_settings:
            reference = replace(
                reference, class_settings=model.class_settings, class_python=model.class_python
            )
        return _compute_max_difference(fit, reference, unidentified)
    except CosmotensionError as error:
        log.warning("`nested_at` of %s could not be checked: %s", model.name, error)
        return np.nan


def _compute_max_difference(fit: Fit, reference: Model, unidentified: list[str]) -> float:
    """
    Return the largest whitened squared difference between the model of `fit` and `reference`.

    The `unidentified` parameters are drawn from the prior. It is NaN if a prediction is missing.
    """
    model, prior = fit.theory.model, fit.likelihood.prior
    points, draw_count = fit.select_draws(_SAMPLE_COUNT), _SAMPLE_COUNT
    if fit.theory.emulators:
        points, draw_count = fit.best[None], _SOLVER_RUN_COUNT
    values = prior.to_named_values(points) | dict(model.nested_at)
    draws = prior.to_named_values(prior.draw_samples(draw_count, np.random.default_rng(0)))
    actual = _predict_whitened(fit, model, values | {name: draws[name] for name in unidentified})
    expected = _predict_whitened(fit, reference, values)
    chi2 = sum(np.square(a - b).sum(axis=0) for a, b in zip(actual, expected, strict=True))
    # A point at which ΛCDM itself is unphysical does not test `nested_at`.
    is_physical = np.isfinite(sum(prediction.sum(axis=0) for prediction in expected))
    is_physical = np.broadcast_to(is_physical, np.shape(chi2))
    return float(np.asarray(chi2)[is_physical].max()) if is_physical.any() else np.nan


def _remove_custom_physics(model: Model) -> Model:
    """Return ΛCDM with the built-in extensions and the derived quantities of `model`."""
    custom_names = model.custom_parameters
    return Model(
        "lcdm",
        tuple(name for name in model.parameters if name not in custom_names),
        {name: prior for name, prior in model.priors.items() if name not in custom_names},
        derived=model.derived,
        class_derived=model.class_derived,
        nonlinear=model.nonlinear,
    )


def _predict_whitened(fit: Fit, model: Model, values: Mapping[str, Any]) -> list[Array]:
    """
    Return the whitened prediction of each block of `fit`, in `model` at the parameter `values`.

    Each has shape (data point, parameter point). The solver replaces the emulators.
    """
    emulated = list(fit.theory.emulators)
    retained = {name: value for name, value in fit.theory.products.items() if name not in emulated}
    theory = replace(with_dense_quadrature(fit.theory), model=model, products=retained)
    cosmology = theory.create_cosmology(values)
    if emulated:
        runs = run_solver(cosmology, *emulated)
        if runs.failures:
            raise runs.failures[0]
        cosmology = runs.cosmology
    with np.errstate(all="ignore"):
        return [block.whitener.whiten(block.predict(cosmology).T) for block in fit.dataset.blocks]
