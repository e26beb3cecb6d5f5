"""Equally weighted samples from a weighted or a longer one."""

import numpy as np

from cosmotension.arrays import Array


def select_systematic_indices(weights: Array, count: int, phase: float = 0.5) -> Array:
    """Return `count` sorted indices in proportion to `weights`. `phase` in [0, 1) shifts them."""
    thresholds = (phase + np.arange(count)) / count * weights.sum()
    return np.searchsorted(np.cumsum(weights)[:-1], thresholds)


def resample_points(points: Array, weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Draw `count` of `points` by systematic resampling on `weights`, shuffled by `rng`."""
    return points[rng.permutation(select_systematic_indices(weights, count, rng.random()))]


def select_spaced_indices(length: int, max_count: int) -> Array:
    """Return up to `max_count` evenly spaced indices below `length`."""
    count = min(length, max_count)
    return np.arange(count) * length // count


def compute_effective_sample_size(weights: Array) -> float:
    """Return Kish's effective sample size, (Σw)² / Σw²."""
    return float(weights.sum() ** 2 / np.square(weights).sum())
