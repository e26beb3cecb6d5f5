"""A parameter's 95% interval, which is one-sided if a bound of the prior truncates it."""

from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri

from cosmotension.arrays import Array

_BINS_PER_SIGMA = 5
# The density of a Gaussian at the ends of its 95% interval, relative to its peak.
_GAUSSIAN_DENSITY_RATIO = np.exp(-(ndtri(0.975) ** 2) / 2)


class Interval95(NamedTuple):
    """`limit` says which end is the constraint, if the other is a bound of the prior."""

    lower_95: float
    upper_95: float
    limit: Literal["lower", "upper"] | None


def compute_interval_95(values: Array, low: float, high: float) -> Interval95:
    """
    Return the central interval of `values`, or a one-sided one by GetDist's rule.

    That rule (arXiv:1910.13970) applies if the densest 95% of the posterior reaches exactly one of
    the prior's bounds, `low` and `high`.
    """
    reaches_low, reaches_high = _find_reached_bounds(values, low, high)
    if reaches_low and not reaches_high:
        return Interval95(low, float(np.quantile(values, 0.95)), "upper")
    if reaches_high and not reaches_low:
        return Interval95(float(np.quantile(values, 0.05)), high, "lower")
    lower, upper = np.quantile(values, [0.025, 0.975])
    return Interval95(lower, upper, None)


def _find_reached_bounds(values: Array, low: float, high: float) -> tuple[bool, bool]:
    """Return whether the densest 95% of `values` reaches `low`, and whether it reaches `high`."""
    bin_width = values.std() / _BINS_PER_SIGMA
    is_near = np.array([values.min() - low < bin_width, high - values.max() < bin_width])
    if not (bin_width > 0 and is_near.any()):
        return False, False
    counts, _ = np.histogram(values, int(np.ceil(np.ptp(values) / bin_width)))
    end_counts, sorted_counts = counts[[0, -1]], np.sort(counts)
    if (is_near & (end_counts > _GAUSSIAN_DENSITY_RATIO * counts.max())).all():
        return True, True
    threshold = sorted_counts[np.searchsorted(np.cumsum(sorted_counts), 0.05 * len(values))]
    reaches_low, reaches_high = is_near & (end_counts >= threshold)
    return bool(reaches_low), bool(reaches_high)
