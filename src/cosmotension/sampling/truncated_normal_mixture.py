"""
A proposal for a posterior that fills the prior, or reaches its bounds, in many parameters.

A Gaussian wastes over a quarter of its samples for each such parameter. Here the parameters are
drawn one by one, each from a normal truncated at its bounds, which is exact for one that the data
do not constrain. Expectation propagation (Cunningham et al., arXiv:1111.6832) replaces the bounds
of those not yet drawn by Gaussian factors.
"""

import numpy as np
from scipy.special import log_ndtr, logsumexp, ndtri_exp

from cosmotension.arrays import Array
from cosmotension.optimize.modes import UNIFORM_PRECISION
from cosmotension.sampling.t_mixture import StudentTMixture

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(32)
_LOG_DENSITY_RANGE = 18.0  # below the peak, over which moments are integrated
_MIN_PRECISION = 0.005  # in units of the marginal's
_ITERATIONS = 40


class TruncatedNormalMixture:
    """A mixture in the box from `low` to `high`, whose components have about these `moments`."""

    def __init__(self, moments: StudentTMixture, low: Array, high: Array) -> None:
        weights, means = moments.weights, np.clip(moments.means, low, high)
        stds = np.sqrt(np.diagonal(moments.scales, axis1=1, axis2=2))
        lower, upper = (low - means) / stds, (high - means) / stds
        precision, slope = _match_unit_moments(np.minimum(lower, -0.5), np.maximum(upper, 0.5))
        # The least truncated parameters come last, as the earlier ones may all but determine them.
        self._order = order = np.argsort(weights @ precision, kind="stable")
        correlations = moments.scales / (stds[:, :, None] * stds[:, None])
        factors = np.linalg.cholesky(correlations[:, order][:, :, order])
        conditional_precision = np.diagonal(factors, axis1=1, axis2=2) ** -2.0
        unit_inverse = np.linalg.inv(factors) / conditional_precision[:, :, None] ** 0.5
        regression = np.eye(len(order)) - unit_inverse
        precision = conditional_precision - 1 + precision[:, order]
        self._weights, self._means, self._stds = weights, means[:, order], stds[:, order]
        self._lower, self._upper = lower[:, order], upper[:, order]
        self._regression = regression * (conditional_precision / precision)[:, :, None]
        self._intercepts = slope[:, order] / precision
        # The conditionals are widened, so that the tails are not undersampled.
        self._conditional_stds = np.sqrt((1 + 0.5 / np.sqrt(len(order))) / precision)

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array:
        labels = rng.choice(len(self._weights), count, p=self._weights)
        z = np.zeros((count, len(self._order)))
        for column, uniform in enumerate(rng.random(z.T.shape)):
            index = labels, column
            mean = self._intercepts[index] + np.einsum("nj,nj->n", self._regression[index], z)
            std, bounds = self._conditional_stds[index], (self._lower[index], self._upper[index])
            sign, log_low, log_high = _compute_log_cdfs(*((end - mean) / std for end in bounds))
            log_quantile = np.logaddexp(log_low + np.log1p(-uniform), log_high + np.log(uniform))
            z[:, column] = np.clip(mean + std * sign * ndtri_exp(log_quantile), *bounds)
        samples = np.empty_like(z)
        samples[:, self._order] = self._means[labels] + self._stds[labels] * z
        return samples

    def compute_log_density(self, coordinates: Array) -> Array:
        """Return the log density at `coordinates`, which must be within the bounds."""
        coordinates, terms = coordinates[:, self._order], []
        for k, weight in enumerate(self._weights):
            z, std = (coordinates - self._means[k]) / self._stds[k], self._conditional_stds[k]
            mean = self._intercepts[k] + z @ self._regression[k].T
            lower, upper = (self._lower[k] - mean) / std, (self._upper[k] - mean) / std
            truncated = ((lower > -8) | (upper < 8)).any(axis=0)
            _, log_low, log_high = _compute_log_cdfs(lower[:, truncated], upper[:, truncated])
            log_mass = (log_high + np.log(-np.expm1(log_low - log_high))).sum(axis=1)
            log_norm = np.log(weight) - np.log(np.sqrt(2 * np.pi) * std * self._stds[k]).sum()
            terms.append(log_norm - np.square((z - mean) / std).sum(axis=1) / 2 - log_mass)
        return logsumexp(terms, axis=0)


def estimate_truncated_moments(
    curvatures: Array, gradients: Array, lower: Array, upper: Array
) -> tuple[Array, Array]:
    """
    Return the means and covariances of exp(-gᵀΔ - ΔᵀCΔ/2), by expectation propagation.

    Each row of `curvatures` C and `gradients` g has a box of unit width, from `lower` to `upper`.
    """
    precision = np.full_like(gradients, UNIFORM_PRECISION) + np.square(gradients)
    slope, identity = UNIFORM_PRECISION * (lower + upper) / 2, np.eye(gradients.shape[1])
    for _ in range(_ITERATIONS):
        covariances = np.linalg.inv(curvatures + precision[:, :, None] * identity)
        means = np.einsum("kij,kj->ki", covariances, slope - gradients)
        variances = np.diagonal(covariances, axis1=1, axis2=2)
        cavity_precision = np.maximum(1 / variances - precision, 1e-9)
        cavity_slope = means / variances - slope
        mean, variance = _integrate_moments(cavity_precision, cavity_slope, lower, upper)
        precision = (precision + np.maximum(1 / variance - cavity_precision, 1e-9 / variance)) / 2
        slope = (slope + mean / variance - cavity_slope) / 2
    return means, (covariances + covariances.transpose(0, 2, 1)) / 2


def _match_unit_moments(lower: Array, upper: Array) -> tuple[Array, Array]:
    """Return the λ and η for which exp(ηz - λz²/2) has mean 0 and variance 1 within the bounds."""
    precision, slope = np.ones_like(lower), np.zeros_like(lower)
    for _ in range(_ITERATIONS):
        mean, variance = _integrate_moments(precision, slope, lower, upper)
        precision = np.clip(precision + 1 - 1 / variance, _MIN_PRECISION, 1)
        slope = slope - mean / np.maximum(variance, 1)
    return precision, slope


def _integrate_moments(
    precision: Array, slope: Array, lower: Array, upper: Array
) -> tuple[Array, Array]:
    """
    Return the mean and variance of exp(`slope` z - `precision` z²/2) from `lower` to `upper`.

    The quadrature is centered on the peak within the bounds, however distant the mean is.
    """
    peak = np.clip(slope / precision, lower, upper)
    peak_slope = slope - precision * peak
    root = np.sqrt(peak_slope**2 + 2 * _LOG_DENSITY_RANGE * precision)
    half_width = 2 * _LOG_DENSITY_RANGE / (np.abs(peak_slope) + root)
    start, stop = np.maximum(lower - peak, -half_width), np.minimum(upper - peak, half_width)
    z = start[..., None] + (stop - start)[..., None] * (_NODES + 1) / 2
    weights = _WEIGHTS * np.exp(z * (peak_slope[..., None] - precision[..., None] * z / 2))
    weights /= weights.sum(axis=-1, keepdims=True)
    mean = (weights * z).sum(axis=-1)
    return peak + mean, (weights * np.square(z - mean[..., None])).sum(axis=-1)


def _compute_log_cdfs(lower: Array, upper: Array) -> tuple[Array, Array, Array]:
    """Return a sign that mirrors an interval into the precise lower tail, and ln Φ at its ends."""
    sign = np.where(lower + upper > 0, -1.0, 1.0)
    ends = sign * lower, sign * upper
    return sign, log_ndtr(np.minimum(*ends)), log_ndtr(np.maximum(*ends))
