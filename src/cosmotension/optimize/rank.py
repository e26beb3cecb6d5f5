"""The directions in residual space that the parameters can reach, and their number."""

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import ResidualFunction, compute_jacobian
from cosmotension.optimize.log_scale import get_log_transform

# A direction is constrained if the whitened prediction changes by this much across the prior.
RANK_THRESHOLD = 0.3


def compute_row_basis(jacobian: Array) -> Array:
    """
    Return the right singular vectors of `jacobian` whose singular values exceed `RANK_THRESHOLD`.

    `jacobian` has shape (parameter, residual), per prior width. The result has shape
    (rank, residual), so its length is the rank.
    """
    _, singular_values, directions = np.linalg.svd(jacobian, full_matrices=False)
    return directions[singular_values > RANK_THRESHOLD]


def compute_tangent_basis(residual_function: ResidualFunction, point: Array, prior: Prior) -> Array:
    """
    Return `compute_row_basis` of the Jacobian of `residual_function` at one parameter `point`.

    Each derivative is per width of `prior`, which is logarithmic for a log-uniform one.
    """
    widths = get_log_transform(prior).compute_local_widths(point)
    jacobian = compute_jacobian(residual_function, point[None], widths, high=prior.high)[0]
    return compute_row_basis(jacobian)
