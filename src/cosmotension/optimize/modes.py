"""The distinct modes among many optima, each with the posterior mass that its curvature implies."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from cosmotension.arrays import Array
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import (
    ResidualFunction,
    compute_jacobian,
    split_jacobian_batches,
)

UNIFORM_PRECISION = 12.0  # one over the variance of a uniform distribution of unit width
SIGNIFICANT_MASS = 1e-3  # the mass fraction above which an optimum counts as a mode


@dataclass(frozen=True)
class Modes:
    """
    Local minima of χ², lowest first.

    Near each of `points`, χ²/2 rises by gᵀΔ + ΔᵀCΔ/2, for its row g of `gradients` and C of
    `curvatures`, with Δ in units of `widths`. `labels` has the mode of each input optimum.
    """

    points: Array
    chi2: Array
    gradients: Array
    curvatures: Array
    widths: Array
    labels: Array

    @classmethod
    def from_optima(
        cls, points: Array, chi2: Array, residual_function: ResidualFunction, prior: Prior
    ) -> Modes:
        """
        Cluster the `points`, with their `chi2`, by the curvature of `residual_function`.

        Points that differ only along unconstrained directions are one mode. `prior` sets the units.
        """
        gradients, curvatures = _compute_derivatives(points, residual_function, prior)
        labels, scaled_points = np.empty(len(points), int), points / prior.width
        max_delta_chi2 = 2 + len(prior)
        centers: list[int] = []
        unassigned = np.argsort(chi2, kind="stable")
        while unassigned.size:
            center = unassigned[0]
            candidates = unassigned[chi2[unassigned] <= chi2[center] + 1]
            steps = scaled_points[candidates] - scaled_points[center]
            # A member must be near the center by the curvature at either of the two.
            is_near = np.einsum("ni,ni->n", steps @ curvatures[center], steps) < max_delta_chi2
            candidates, steps = candidates[is_near], steps[is_near]
            delta_chi2 = np.einsum("ni,nij,nj->n", steps, curvatures[candidates], steps)
            members = candidates[delta_chi2 < max_delta_chi2]
            labels[members] = len(centers)
            centers.append(center)
            unassigned = unassigned[~np.isin(unassigned, members)]
        derivatives = gradients[centers], curvatures[centers]
        return cls(points[centers], chi2[centers], *derivatives, prior.width, labels)

    def __len__(self) -> int:
        return len(self.points)

    def compute_precisions(self, beta: float = 1.0) -> Array:
        """Return the precision matrix of L^`beta` at each mode, no wider than the prior."""
        diagonal = np.diagonal(self.curvatures, axis1=1, axis2=2)
        floor = UNIFORM_PRECISION + 1e-13 * diagonal  # above the rounding error of a thin ridge
        return beta * self.curvatures + floor[:, :, None] * np.eye(len(self.widths))

    def compute_mass_fractions(self, beta: float = 1.0) -> Array:
        """Return each mode's fraction of the mass of L^`beta`, by Laplace's approximation."""
        # A gradient into a bound of the prior narrows a mode further.
        bound_precisions = np.square(beta * self.gradients)[:, :, None] * np.eye(len(self.widths))
        log_det = np.linalg.slogdet(self.compute_precisions(beta) + bound_precisions)[1]
        return softmax(-(beta * self.chi2 + log_det) / 2)

    def predict_delta_chi2(self, index: int, points: Array) -> Array:
        """Return ΔᵀCΔ at `points`, for the mode at `index`."""
        steps = (points - self.points[index]) / self.widths
        return np.einsum("ni,ni->n", steps @ self.curvatures[index], steps)


def _compute_derivatives(
    points: Array, residual_function: ResidualFunction, prior: Prior
) -> tuple[Array, Array]:
    """Return J r and J Jᵀ of `residual_function` at `points`, in widths of `prior`."""
    residuals, gradients, curvatures = residual_function(points), [], []
    for batch in split_jacobian_batches(len(points), len(prior), residuals.shape[1]):
        jacobians = compute_jacobian(
            residual_function, points[batch], prior.width, residuals[batch], prior.high
        )
        gradients.append(np.einsum("ndk,nk->nd", jacobians, residuals[batch]))
        curvatures.append(jacobians @ jacobians.transpose(0, 2, 1))
    return np.concatenate(gradients), np.concatenate(curvatures)
