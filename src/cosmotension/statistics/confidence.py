"""Confidence intervals from a profile of Δχ² over increasing values of one parameter."""

import numpy as np
from scipy import optimize, special

from cosmotension.arrays import Array

CONFIDENCE_LEVELS = {"68": special.erf(0.5**0.5), "95": 0.95}
_SHAPE_TOLERANCE = 0.1  # in √Δχ², between a profile and that of a Gaussian estimate

type Segment = tuple[float, float]


def compute_wilks_threshold(level: float, dimensions: int = 1) -> float:
    """Return the `level` quantile of χ²(`dimensions`): for 68% and 95% in 1D, 1 and 3.84."""
    return float(special.chdtri(dimensions, 1 - level))


def find_segments(values: Array, delta_chi2: Array, threshold: Array | float) -> list[Segment]:
    """Return each interval of `values` in which `delta_chi2` ≤ `threshold`.

    Endpoints are interpolated in √Δχ², which is exact for a parabola. An endpoint next to a value
    whose Δχ² is NaN is NaN too.
    """
    excess = np.sqrt(np.maximum(delta_chi2, 0)) - np.sqrt(threshold)

    def interpolate_endpoint(inside: int, outside: int) -> float:
        if not 0 <= outside < len(values):
            return float(values[inside])
        fraction = excess[inside] / (excess[inside] - excess[outside])
        return float(values[inside] + fraction * (values[outside] - values[inside]))

    crossings = np.flatnonzero(np.diff(np.r_[False, excess <= 0, False]))
    return [
        (interpolate_endpoint(start, start - 1), interpolate_endpoint(stop - 1, stop))
        for start, stop in crossings.reshape(-1, 2).tolist()
    ]


def find_feldman_cousins_segments(
    values: Array, delta_chi2: Array, distances: Array, level: float
) -> list[Segment]:
    """Return the interval of Feldman & Cousins (arXiv:physics/9711021) near a boundary.

    values: Increasing values of the parameter, whose estimate must be Gaussian.
    delta_chi2: The profile at `values`.
    distances: Each value's distance from the boundary, in standard deviations of the estimate.
    level: The confidence level, such as 0.95.
    """
    thresholds = [_compute_feldman_cousins_threshold(distance, level) for distance in distances]
    return find_segments(values, delta_chi2, np.array(thresholds))


def compute_path_lengths(residuals: Array) -> Array:
    """Return the length of a profile's path through data space, from its first point to each.

    `residuals` has the whitened residuals of the best fit at each value, a row a value. For a
    linear model the length is the parameter's change over its marginal error. Unlike that ratio,
    it is invariant under reparametrization. It is infinite beyond a row that is not finite.
    """
    steps = np.linalg.norm(np.diff(residuals, axis=0), axis=1)
    steps[np.isnan(steps)] = np.inf
    return np.append(0, steps.cumsum())


def is_gaussian_near_boundary(residuals: Array, delta_chi2: Array) -> bool:
    """Return whether a profile that starts at a boundary is that of a Gaussian estimate x.

    Then Δχ² = Δχ²(0) + d² - 2 x d in the path length d. That must hold wherever the prediction is
    near enough to the boundary's for the critical value to change, on any branch of the profile.
    """
    chords = np.linalg.norm(residuals - residuals[0], axis=1)
    max_squared_chord = compute_wilks_threshold(CONFIDENCE_LEVELS["95"])
    is_near = (chords**2 < max_squared_chord) & np.isfinite(delta_chi2)
    lengths, observed = compute_path_lengths(residuals)[is_near], delta_chi2[is_near]
    if not np.isfinite(lengths).all():
        return False
    excess = observed - delta_chi2[0] - lengths**2
    errors = excess - lengths * np.linalg.lstsq(lengths[:, None], excess)[0]
    # An error e in Δχ² moves √Δχ² by e / (2 √Δχ²), and intervals end at √Δχ² of about 1 or more.
    tolerances: Array = 2 * _SHAPE_TOLERANCE * np.sqrt(observed.clip(min=1))
    return bool(np.all(np.abs(errors) < tolerances))


def _compute_feldman_cousins_threshold(distance: float, level: float) -> float:
    """Return the `level` quantile of Δχ² for a true value at `distance` σ from the boundary."""
    wilks_threshold = compute_wilks_threshold(level)
    if distance**2 >= wilks_threshold:
        return wilks_threshold

    def compute_coverage(t: float) -> float:
        """Return P(Δχ² ≤ t). An estimate x beyond the boundary has Δχ² = d² - 2 x d."""
        lower = (t + distance**2) / (2 * max(distance, 1e-12)) if t > distance**2 else t**0.5
        return special.ndtr(t**0.5) - special.ndtr(-lower)

    return optimize.brentq(lambda t: compute_coverage(t) - level, 0, wilks_threshold + 1e-9)
