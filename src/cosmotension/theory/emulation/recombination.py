"""
The redshifts of recombination, as one polynomial that is valid for every model.

They depend on the baryon density, on the helium fraction (so on N_eff), and on the expansion rate
at that time. That rate accounts for cold dark matter, neutrino masses and early dark energy.
"""

from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.polynomial import Polynomial, list_monomials

TERMS = list_monomials(3, 5)
VALIDATION_POINT_COUNT = 8
_Z_RECOMBINATION = np.array([1060.0])
_MAX_LN_ERROR = 1e-4
# In units of the training region's half-width.
_VALID_RANGE, _CLIPPED_RANGE = 1.1, 1.2


@dataclass(frozen=True)
class RecombinationEmulator:
    """ln z_drag and ln z_star as a quintic in ln ω_b, ln H(z = 1060) and N_eff."""

    polynomial: Polynomial

    @classmethod
    def fit(cls, design: CosmologyBatch, redshifts: Array) -> RecombinationEmulator:
        """Fit `redshifts`, (point, 2). The first `VALIDATION_POINT_COUNT` points are held out."""
        x, y, count = _compute_coordinates(design), np.log(redshifts), VALIDATION_POINT_COUNT
        polynomial = Polynomial.fit(x[count:], y[count:], TERMS)
        error = np.abs(polynomial(x[:count]) - y[:count]).max()
        if error > _MAX_LN_ERROR:
            raise TheoryError(
                f"The recombination emulator differs from the solver by {error:.1e} in ln z, over "
                f"the limit of {_MAX_LN_ERROR:.0e}."
            )
        return cls(polynomial)

    @property
    def coefficients(self) -> dict[str, Array]:
        """The identity, since the features are the redshifts themselves."""
        return {"redshifts": np.eye(2)}

    def compute_features(self, cosmology: CosmologyBatch) -> Array:
        """Return z_drag and z_star as (point, 2); NaN where ω_c is negative."""
        # A quintic diverges outside its training region, so the coordinates are clipped.
        center, margin = self.polynomial.center, _CLIPPED_RANGE * self.polynomial.half_width
        x = np.clip(_compute_coordinates(cosmology), center - margin, center + margin)
        return np.where(cosmology["omega_c"] >= 0, np.exp(self.polynomial(x)), np.nan)

    def is_in_training_region(self, cosmology: CosmologyBatch) -> Array:
        """Return for each point whether the polynomial is valid there."""
        x = self.polynomial.scale_to_unit_box(_compute_coordinates(cosmology.to_uncorrected()))
        return np.abs(x).max(axis=1) < _VALID_RANGE


def _compute_coordinates(cosmology: CosmologyBatch) -> Array:
    rate = cosmology.hubble_rate(_Z_RECOMBINATION)
    return np.hstack(
        np.broadcast_arrays(np.log(cosmology["omega_b"]), np.log(rate), cosmology["N_eff"])
    )
