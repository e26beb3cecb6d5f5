"""
Any dark energy as a few variables, in which the CMB and matter power spectra are smooth.

Both depend on the dark energy through the expansion rate. An emulator therefore takes no
parameter of the dark energy itself, but the principal components of integrals of ln(H / H_Λ).
"""

from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.theory.cosmology import CosmologyBatch

_LATE_REDSHIFTS = np.array([0.25, 0.6, 1.2, 2.5, 6.0, 20.0])
_EARLY_REDSHIFTS = np.array([100.0, 1000.0, 4000.0])
_EARLY_WEIGHT = 5.0  # the CMB is about this much more sensitive to the rate at those times
MODE_COUNT = len(_LATE_REDSHIFTS) + len(_EARLY_REDSHIFTS)
_MAX_NONLINEAR_MODES = 4
_NONLINEAR_AMPLITUDE = 10.0  # in units of the resolution
_CLIPPING_FACTOR = 2.0  # in units of the largest amplitude that the emulator was trained for


@dataclass(frozen=True)
class DarkEnergyModes:
    """
    The principal components of `summarize_dark_energy` over a set of points.

    axes: Orthonormal columns, by decreasing amplitude.
    limits: The amplitudes at which the emulator's input is clipped. Far from the training set, an
        optimizer then gets plausible spectra instead of a polynomial's extrapolation.
    nonlinear_count: How many of the first modes need more than a linear term.
    """

    axes: Array
    limits: Array
    nonlinear_count: int

    @classmethod
    def from_summaries(cls, summaries: Array, resolution: float) -> DarkEnergyModes:
        """Find the modes of `summaries`. No data can detect a change as small as `resolution`."""
        axes = np.linalg.eigh(summaries.T @ summaries)[1][:, ::-1]
        amplitudes = np.abs(summaries @ axes).max(axis=0, initial=0)
        is_nonlinear = amplitudes[:_MAX_NONLINEAR_MODES] > _NONLINEAR_AMPLITUDE * resolution
        return cls(
            axes, _CLIPPING_FACTOR * np.maximum(amplitudes, resolution), int(is_nonlinear.sum())
        )

    def project(self, cosmology: CosmologyBatch) -> Array:
        """Return the amplitudes of the modes, as (point, mode)."""
        return summarize_dark_energy(cosmology) @ self.axes


def summarize_dark_energy(cosmology: CosmologyBatch) -> Array:
    """Return ∫ ln(H / H_Λ) dln(1 + z) up to each late redshift, then that ratio at early ones."""
    late = cosmology.integrate_over_redshift(
        lambda z: cosmology.compute_ln_rate_over_lambda(z) / (1 + z), _LATE_REDSHIFTS
    )
    early = _EARLY_WEIGHT * cosmology.compute_ln_rate_over_lambda(_EARLY_REDSHIFTS)
    return np.hstack([np.broadcast_to(x, (cosmology.size, x.shape[1])) for x in (late, early)])
