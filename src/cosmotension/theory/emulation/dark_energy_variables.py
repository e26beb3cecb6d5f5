"""
The effects of w0 and wa that serve as an emulator's variables.

CLASS's power is far smoother in the two ratios than in w0 and wa. Only the emulators of
format versions 1 and 2 use `early_matter_share`, which no migration can convert.
"""

from collections.abc import Callable, Mapping

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import DARK_ENERGY_PARAMETERS
from cosmotension.theory.cosmology import CosmologyBatch


def _compute_early_matter_fraction(cosmology: CosmologyBatch) -> Array:
    """Return Ω_m(z = 3)."""
    return 64 * cosmology["Omega_m"] / cosmology.expansion_rate(np.array([3.0])) ** 2


def _compute_growth_ratio(cosmology: CosmologyBatch) -> Array:
    """Return D(z = 1) over its value with a cosmological constant."""
    z = np.ones(1)
    return cosmology.to_uncorrected().growth_factor(z) / _remove_w(cosmology).growth_factor(z)


def _compute_rate_ratio(cosmology: CosmologyBatch) -> Array:
    """Return E(z = 0.2) over its value with a cosmological constant."""
    z = np.full(1, 0.2)
    return cosmology.to_uncorrected().expansion_rate(z) / _remove_w(cosmology).expansion_rate(z)


def _remove_w(cosmology: CosmologyBatch) -> CosmologyBatch:
    values = {
        name: column
        for name, column in cosmology.values.items()
        if name not in DARK_ENERGY_PARAMETERS
    }
    return CosmologyBatch(cosmology.theory, values)


# By the name that a stored emulator lists.
DARK_ENERGY_VARIABLES: Mapping[str, Callable[[CosmologyBatch], Array]] = {
    "early_matter_share": _compute_early_matter_fraction,
    "growth_over_lambdas": _compute_growth_ratio,
    "rate_over_lambdas": _compute_rate_ratio,
}
