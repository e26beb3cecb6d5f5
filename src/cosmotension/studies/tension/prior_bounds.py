"""The effect of prior bounds, which can keep two best fits together and so hide a tension."""

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import ResidualFunction
from cosmotension.optimize.rank import compute_tangent_basis
from cosmotension.statistics.sigma import compute_chi2_tail
from cosmotension.statistics.tension import TensionProblem
from cosmotension.studies.tension.summary import SIDES, ActiveBounds, PriorBoundEffect, Side

# With less to gain, a best fit lies on a bound only because the data do not constrain it.
_MIN_ACTIVE_DELTA_CHI2 = 0.01


def compute_prior_bound_effect(problem: TensionProblem, a: Fit, b: Fit) -> PriorBoundEffect:
    """Return the active bounds of the fits `a` and `b`, and `problem`'s tension without any."""
    active_bounds: dict[Side, ActiveBounds] = {}
    for side, fit in zip(SIDES, (a, b), strict=True):
        if edges := fit.typed_summary.prior_edges.best_fit:
            delta_chi2 = _compute_gauss_newton_gain(
                fit.likelihood.compute_penalized_residuals, fit.best, fit.likelihood.prior
            )
            if delta_chi2 > _MIN_ACTIVE_DELTA_CHI2:
                active_bounds[side] = ActiveBounds(edges=edges, delta_chi2=delta_chi2)
    if not active_bounds:
        return PriorBoundEffect(held={}, sigma_without_edges=None)
    *separate_gains, joint_gain = (
        _compute_gauss_newton_gain(fitted.compute_residuals, fitted.joint_best, fitted.prior)
        for fitted in (*problem.separate, problem.joint)
    )
    tail = compute_chi2_tail(sum(separate_gains) - joint_gain, problem.dof)
    return PriorBoundEffect(held=active_bounds, sigma_without_edges=tail.sigma)


def _compute_gauss_newton_gain(
    residual_function: ResidualFunction, point: Array, prior: Prior
) -> float:
    """
    Return the reduction of χ² = |`residual_function`|² by one unbounded Gauss-Newton step from
    `point`, along the directions that are constrained within the width of `prior`.
    """
    basis = compute_tangent_basis(residual_function, point, prior)
    return float(np.square(basis @ residual_function(point[None])[0]).sum())
