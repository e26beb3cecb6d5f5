"""Šidák's correction for several independent tests."""

from typing import Any

import numpy as np


def apply_sidak_correction(local_p: Any, test_count: float) -> Any:
    """Return the global p-value, 1 - (1 - p)ⁿ. `local_p` is a float, an array or a Series."""
    with np.errstate(divide="ignore"):
        return -np.expm1(test_count * np.log1p(-local_p))


def compute_sidak_threshold(global_p: float, test_count: float) -> float:
    """Return the local p-value, 1 - (1 - p)^(1/n), that corresponds to `global_p`."""
    return float(-np.expm1(np.log1p(-global_p) / test_count))
