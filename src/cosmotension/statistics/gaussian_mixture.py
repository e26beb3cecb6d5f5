"""A smooth density estimate for equally weighted points, flexible enough for a steep edge."""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp, softmax

from cosmotension.arrays import Array

_COMPONENT_COUNT = 8
_EM_ITERATIONS = 60
_RIDGE = 1e-4  # keeps a component from collapsing onto a repeated point


def fit_gaussian_mixture(points: Array, rng: np.random.Generator) -> Callable[[Array], Array]:
    """Fit a mixture to `points` by expectation-maximization, from centers that `rng` selects.

    Return its log density, up to a constant. Both take arrays of shape (points, dimensions).
    """
    mean, cholesky = points.mean(axis=0), np.linalg.cholesky(np.atleast_2d(np.cov(points.T)))

    def whiten_points(points: Array) -> Array:
        return np.linalg.solve(cholesky, (points - mean).T)

    x: Array = whiten_points(points)
    centers: Array = rng.choice(x, _COMPONENT_COUNT, axis=1, replace=False)
    offsets: Array = x - centers.T[:, :, None]
    squared_distances: Array = np.square(offsets).sum(axis=1)
    responsibilities = softmax(-2 * squared_distances, axis=0)
    for _ in range(_EM_ITERATIONS):
        log_densities = _fit_components(x, responsibilities)
        responsibilities = softmax(log_densities(x), axis=0)
    return lambda points: logsumexp(log_densities(whiten_points(points)), axis=0)


def _fit_components(x: Array, responsibilities: Array) -> Callable[[Array], Array]:
    """Run the maximization step, and return each component's ln(weight × density) as a function.

    `x` has shape (dimensions, points), and `responsibilities` (components, points).
    """
    masses = responsibilities.sum(axis=1, keepdims=True) + 1e-12
    weights = responsibilities / masses
    means = (weights @ x.T)[:, :, None]
    deviations = x - means
    covariances = (deviations * weights[:, None]) @ deviations.transpose(0, 2, 1)
    whitening = np.linalg.inv(np.linalg.cholesky(covariances + _RIDGE * np.eye(len(x))))
    log_norms = np.log(masses) + np.log(np.diagonal(whitening, 0, 1, 2)).sum(axis=1, keepdims=True)
    return lambda points: log_norms - np.square(whitening @ (points - means)).sum(axis=1) / 2
