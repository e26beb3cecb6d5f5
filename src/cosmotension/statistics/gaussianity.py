"""The non-Gaussianity of the difference of two independent, equally weighted samples."""

from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array

_DETECTION_SIGMAS = 3.0  # a cumulant counts by as much as it exceeds this many standard errors


@dataclass(frozen=True, eq=False)
class Cumulants:
    """The cumulants of the whitened difference. The first axis points from its mean to zero shift.

    distance: From the mean to zero shift, in standard deviations.
    third: The third cumulants, of shape (d, d, d).
    kurtosis: The excess kurtosis along the first axis.
    """

    distance: float
    third: Array
    kurtosis: float


def compute_cumulants(a: Array, b: Array) -> Cumulants:
    """Return the cumulants of θ_a - θ_b, from samples of shape (draws, parameters)."""
    cholesky = np.linalg.cholesky(np.atleast_2d(np.cov(a.T) + np.cov(b.T)))
    shift = np.linalg.solve(cholesky, b.mean(axis=0) - a.mean(axis=0))
    axes = np.linalg.qr(shift[:, None], mode="complete")[0]
    axes *= -1 if axes[:, 0] @ shift < 0 else 1
    whitened = [np.linalg.solve(cholesky, (x - x.mean(axis=0)).T).T @ axes for x in (a, -b)]
    third = np.sum([np.einsum("ni,nj,nk->ijk", x, x, x) / len(x) for x in whitened], axis=0)
    kurtosis = sum(np.mean(x[:, 0] ** 4) - 3 * x[:, 0].var() ** 2 for x in whitened)
    return Cumulants(float(np.linalg.norm(shift)), third, float(kurtosis))


def estimate_gaussian_error(cumulants: Cumulants, ess: float) -> float:
    """Return the error, in sigmas, of the Gaussian approximation at zero shift.

    It sums the magnitudes of the leading terms of the Edgeworth series of the log density there:
    skewness, kurtosis, and two curvature terms. Only the part of a cumulant that exceeds the noise
    of `ess` effective samples counts.
    """

    def subtract_noise(values: Array | float, variance: float) -> Array:
        noise = _DETECTION_SIGMAS * np.sqrt(variance / ess)
        return np.maximum(np.abs(values) - noise, 0)

    z, third = max(cumulants.distance, 1.0), cumulants.third
    log_density_error = (
        subtract_noise(third[0, 0, 0], 6) * abs(z**3 - 3 * z) / 6
        + subtract_noise(cumulants.kurtosis, 24) * abs(z**4 - 6 * z**2 + 3) / 24
        + subtract_noise(np.trace(third[0, 1:, 1:]), 2 * (len(third) - 1)) * z / 2
        + np.square(subtract_noise(third[0, 0, 1:], 2)).sum() * (z**2 - 1) ** 2 / 8
    )
    return float(log_density_error / z)


def compute_skewness(a: Array, b: Array) -> float:
    """Return Mardia's skewness of θ_a - θ_b, which is invariant under linear reparametrization."""
    return float(np.square(compute_cumulants(a, b).third).sum())
