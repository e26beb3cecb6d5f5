"""
Refits beyond an emulator's validated region equal those of the exact theory.

The solver is a formula, whose χ² has a closed form in Omega_k. One precise band confines the
posterior near 0, and the other data prefer values at which the emulator is far off.
"""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from scipy import optimize

from cosmotension.data.dataset import Dataset
from cosmotension.data.observable import OffsetTemplate
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.emulator_validation import compute_extrapolation
from cosmotension.fitting.fit import run_fit
from cosmotension.fitting.named_offsets import estimate_named_offsets
from cosmotension.fitting.refinement import (
    condition_on_run,
    locate_optimum,
    optimize_with_validation,
)
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.probes.constraints.datasets import create_constraint_block
from cosmotension.statistics.attribution import compute_remaining_tension
from cosmotension.statistics.offsets import REFIT_FAILED, OffsetCandidate, RowGroup, fit_offsets
from cosmotension.statistics.tension import TensionProblem
from cosmotension.studies.profile.compute import compute_profile
from cosmotension.theory.theory import Theory
from formula_solver import FormulaSolver, create_band_powers, create_curved_model

pytestmark = pytest.mark.integration

PRECISE_BAND = 1
ERRORS = np.array([2e-4, 2e-4, 0.01])
EXTERNAL_MEAN, EXTERNAL_ERROR = 0.035, 0.005


def compute_curve(omega_k):
    return 0.02 * np.expm1(50 * omega_k)


BANDS = create_band_powers([0, compute_curve(0.02)], ERRORS)
EXTERNAL = Dataset(
    "external",
    (create_constraint_block("external", {"Omega_k": EXTERNAL_MEAN}, np.square([EXTERNAL_ERROR])),),
)


def compute_band_residuals(omega_k, errors):
    """Return the bands' residuals at the amplitude that fits them best."""
    values, shape = BANDS.blocks[0].values, 1 + compute_curve(omega_k) * np.array([0, 1, 1])
    return values - shape * np.average(values / shape, weights=(shape / errors) ** 2)


def compute_exact_chi2(omega_k, errors, with_external=True):
    pull = (omega_k - EXTERNAL_MEAN) / EXTERNAL_ERROR if with_external else 0
    return np.square(compute_band_residuals(omega_k, errors) / errors).sum() + pull**2


def minimize_exact_chi2(*arguments):
    return optimize.minimize_scalar(
        compute_exact_chi2, bounds=(-0.05, 0.05), args=arguments, options={"xatol": 1e-9}
    )


ERRORS_WITHOUT_PRECISE_BAND = np.where(np.arange(3) == PRECISE_BAND, np.inf, ERRORS)
JOINT_MINIMUM, OFFSET_MINIMUM = (
    minimize_exact_chi2(ERRORS),
    minimize_exact_chi2(ERRORS_WITHOUT_PRECISE_BAND),
)


def fit_with_formula_solver(data):
    theory = train_theory(data, Theory(create_curved_model(), FormulaSolver(curve=compute_curve)))
    return run_fit(Likelihood.from_dataset(data, theory), effective_samples=500)


@cache
def get_joint_fit():
    return fit_with_formula_solver(BANDS + EXTERNAL)


def move_best_fit(fit, omega_k):
    point = fit.best.copy()
    point[fit.likelihood.prior.names.index("Omega_k")] = omega_k
    return point


def estimate_offset(likelihood, best):
    template = OffsetTemplate("additive", "", np.eye(3)[PRECISE_BAND])
    group = RowGroup("bands", "precise", 0, np.array([PRECISE_BAND]))
    candidate = OffsetCandidate(group, template, template.shape / ERRORS)
    return fit_offsets(likelihood, best, [candidate]).iloc[0]


def test_one_run_corrects_the_emulator_at_a_distant_point_and_not_near_the_posterior():
    fit = get_joint_fit()
    optimum = locate_optimum(fit.likelihood, move_best_fit(fit, OFFSET_MINIMUM.x))
    assert compute_extrapolation(fit.theory.create_cosmology(optimum.values)) > 10
    theory, error_before = condition_on_run(fit.theory, optimum)
    _, error_after = condition_on_run(theory, optimum)
    assert error_before > 100
    assert error_after < 1e-3
    draws = fit.select_draws(50)
    conditioned_ln_l = fit.likelihood.with_theory(theory).log_likelihood(draws)
    assert conditioned_ln_l == pytest.approx(fit.likelihood.log_likelihood(draws), abs=0.1)


def test_optimum_inside_the_validated_region_costs_no_run():
    fit = get_joint_fit()
    optimum = locate_optimum(fit.likelihood, fit.select_draws(1)[0])
    run_count = len(fit.theory.solver.runs)
    theory = optimize_with_validation(fit.theory, lambda theory: theory, lambda _: [optimum])
    assert theory is fit.theory
    assert len(fit.theory.solver.runs) == run_count


def test_optimum_that_does_not_converge_raises():
    fit, rng = get_joint_fit(), np.random.default_rng(0)
    solver = FormulaSolver(curve=lambda omega_k: rng.normal(0, 0.1))
    optimum = locate_optimum(fit.likelihood, move_best_fit(fit, OFFSET_MINIMUM.x))
    with pytest.raises(TheoryError, match="still moves after 8 solver runs"):
        optimize_with_validation(replace(fit.theory, solver=solver), id, lambda _: [optimum])


def test_offset_whose_refit_leaves_the_region_matches_the_exact_theory():
    fit = get_joint_fit()
    row = estimate_offset(fit.likelihood, fit.best)
    expected = compute_band_residuals(OFFSET_MINIMUM.x, ERRORS_WITHOUT_PRECISE_BAND)[PRECISE_BAND]
    # The error of the other data's prediction for that band, from their Fisher matrix.
    shape, slope = 1 + compute_curve(OFFSET_MINIMUM.x), 0.95 * np.exp(50 * OFFSET_MINIMUM.x)
    design = np.array([[1, 0], [shape, slope], [0, 1]])
    design /= np.array([[ERRORS[0]], [ERRORS[2]], [EXTERNAL_ERROR]])
    variance = [shape, slope] @ np.linalg.inv(design.T @ design) @ [shape, slope]
    error = np.sqrt(variance + ERRORS[PRECISE_BAND] ** 2)
    assert row["method"] == "refit"
    assert row["offset"] == pytest.approx(expected, abs=0.1 * error)
    assert row["offset_error"] == pytest.approx(error, rel=0.05)
    assert row["offset_sigma"] ** 2 == pytest.approx(
        JOINT_MINIMUM.fun - OFFSET_MINIMUM.fun, abs=0.1
    )


def test_offset_is_marked_as_failed_where_the_solver_fails_at_its_refit():
    fit = get_joint_fit()
    solver = FormulaSolver(curve=lambda omega_k: np.nan)
    row = estimate_offset(fit.likelihood.with_theory(replace(fit.theory, solver=solver)), fit.best)
    assert row["method"] == REFIT_FAILED
    assert np.isnan(row["offset"])


def test_significance_of_a_named_offset_matches_the_exact_theory():
    """Its tight prior keeps the posterior near 0, and does not enter the significance."""
    offset = {"select": "name == 'band 1'", "prior": {"normal": (0, 1e-4)}}
    fit = fit_with_formula_solver((BANDS + EXTERNAL).with_offsets({"shift": offset}))
    (estimate,) = estimate_named_offsets(fit)
    assert estimate.sigma**2 == pytest.approx(JOINT_MINIMUM.fun - OFFSET_MINIMUM.fun, abs=0.1)


@pytest.mark.parametrize("change", ["exclusion", "offset"])
def test_tension_without_a_group_matches_the_exact_theory(change):
    fit = get_joint_fit()
    problem = TensionProblem.from_likelihood(BANDS, EXTERNAL, fit.likelihood, fit.best)
    if change == "exclusion":
        reduced = problem.exclude_rows(0, np.array([PRECISE_BAND]))
    else:
        reduced = problem.with_free_offset(0, np.eye(3)[PRECISE_BAND] / ERRORS)
    expected = OFFSET_MINIMUM.fun - minimize_exact_chi2(ERRORS_WITHOUT_PRECISE_BAND, False).fun
    assert abs(reduced.q - expected) > 0.5  # under the emulator as it was trained
    tension = compute_remaining_tension(reduced, False, np.random.default_rng(0))
    assert (tension.q, tension.dof) == pytest.approx((expected, 1), abs=0.1)


def test_profile_beyond_the_region_matches_the_exact_theory():
    """A fit with wide errors gets the emulator that was trained for the precise ones."""
    errors = np.array([2e-4, 0.01, 0.01])
    fit = fit_with_formula_solver(create_band_powers([0, compute_curve(0.02)], errors) + EXTERNAL)
    fit = replace(fit, likelihood=fit.likelihood.with_theory(get_joint_fit().theory))
    assert compute_extrapolation(fit.likelihood.create_cosmology(fit.best[None])) > 10
    result, exact = compute_profile(fit, ["Omega_k"], "profile"), minimize_exact_chi2(errors)
    table = result.tables["profile"]
    expected = np.array([compute_exact_chi2(x, errors) for x in table["value"]]) - exact.fun
    assert expected[[0, -1]].min() > 9
    assert table["delta_chi2"][expected < 9].tolist() == pytest.approx(
        expected[expected < 9], abs=0.1
    )
    for bound in ("lower_68", "upper_68"):
        chi2 = compute_exact_chi2(result.summary[bound], errors)
        assert chi2 - exact.fun == pytest.approx(1, abs=0.05)
