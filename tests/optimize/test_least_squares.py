"""Batched Levenberg-Marquardt, against SciPy and closed forms."""

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import minimize_least_squares

PRIOR = Prior({"x": (-1, 1), "w0": (-3, 1), "wa": (-3, 2)})


def test_batch_of_constrained_problems_matches_scipy():
    rng = np.random.default_rng(0)
    matrix, shifts = rng.normal(size=(5, 3)), 4 * rng.normal(size=(60, 5))
    starts = PRIOR.draw_samples(60, rng)
    solutions, chi2 = minimize_least_squares(lambda x: x @ matrix.T, PRIOR, starts, shifts)

    def compute_chi2(x, shift):
        return np.sum((matrix @ x + shift) ** 2)

    constraints = LinearConstraint(PRIOR.constraints[0], ub=PRIOR.constraints[1])
    expected = [
        minimize(compute_chi2, [0, -1, 0], (shift,), constraints=constraints, tol=1e-10).fun
        for shift in shifts
    ]
    assert PRIOR.contains(solutions).all()
    assert np.isclose(solutions[:, 1] + solutions[:, 2], 0, atol=1e-6).any()
    assert chi2 == pytest.approx(expected, abs=1e-4)


def test_narrow_curved_valley_is_followed_to_its_minimum():
    def compute_residuals(x):
        return np.column_stack([1000 * (x[:, 2] - x[:, 1] ** 2 + 2), x[:, 1] - 0.5, x[:, 0]])

    solutions, _ = minimize_least_squares(compute_residuals, PRIOR, np.array([[0.5, -1.5, 0.25]]))
    assert solutions[0] == pytest.approx([0, 0.5, -1.75], abs=0.01)
