"""
The angular power spectra of cosmic shear for a whole batch, in the Limber approximation:

    C_ij(ℓ) = ∫ dχ K_i K_j P((ℓ + ½) / D_M, z) / D_M².

K_i is the lensing efficiency of bin i minus its intrinsic alignment, in the nonlinear alignment
model. The emulator gives every factor that depends on the cosmology.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from operator import call
from typing import Any

import numpy as np
import scipy  # its `interpolate` loads on first use, which saves other jobs 0.3 s

from cosmotension.arrays import Array
from cosmotension.theory.background import HUBBLE_DISTANCE
from cosmotension.theory.cosmology import CosmologyBatch, LinearForm
from cosmotension.theory.power_grid import MULTIPOLES, REDSHIFTS, Z_MAX

_MAX_REDSHIFT_SHIFT = 1.0
_ALIGNMENT_NORMALIZATION = 0.013877  # C₁ ρ_crit: Brown et al. 2002, astro-ph/0009499
_CHUNK_SIZE = 64  # points; their arrays fit in the processor's cache


@dataclass(frozen=True, eq=False)
class LimberProjection:
    """
    The projection of the matter power spectrum onto pairs of source bins.

    power: The product `Product.POWER`.
    redshift_distributions: A column of redshifts, then a column of n(z) for each bin.
    pairs: The indices of two bins in each row.
    cell_count: The number of equal cells of the scale factor over which the integral is summed.
    knot_count: The number of multipoles at which the spectra are computed.
    """

    power: LinearForm
    redshift_distributions: Array
    pairs: Array
    cell_count: int
    knot_count: int

    @cached_property
    def redshifts(self) -> Array:
        """The redshift at the center of each cell."""
        return 2 / (self._cell_edges[1:] + self._cell_edges[:-1]) - 1

    @cached_property
    def interpolation(self) -> Array:
        """The (multipole, knot) matrix from the spectra at the knots to those at `MULTIPOLES`."""
        shape = (MULTIPOLES + 40) ** -1.3  # approximates the spectra, so that the spline is flat
        return shape[:, None] * self._from_knots / np.exp(self._to_knots @ np.log(shape))

    def compute_spectra(
        self, cosmology: CosmologyBatch, shifts: Array, alignments: Array, calibrations: Array
    ) -> Array:
        """
        Return C_ij at each point of `cosmology`, as (point, pair, knot).

        shifts: The shift δz of each redshift distribution, as (point, bin).
        alignments: The intrinsic-alignment amplitudes A, which broadcast to (point, bin, cell).
        calibrations: 1 + m for the multiplicative bias m, as (point, bin).
        """
        basis = np.column_stack([self.power.compute_features(cosmology), np.ones(cosmology.size)])
        omega_m = cosmology.stack_columns("Omega_m")[..., None]
        strengths = _ALIGNMENT_NORMALIZATION * omega_m * alignments
        curvature = cosmology.stack_columns("Omega_k") * (cosmology["h"] / HUBBLE_DISTANCE) ** 2
        spectra = np.empty((cosmology.size, len(self.pairs), self.knot_count))
        for start in range(0, cosmology.size, _CHUNK_SIZE):
            rows = slice(start, start + _CHUNK_SIZE)
            spectra[rows] = self._project_chunk(
                basis[rows], shifts[rows], strengths[rows], calibrations[rows], curvature[rows]
            )
        return spectra

    def _project_chunk(
        self, basis: Array, shifts: Array, strengths: Array, calibrations: Array, curvature: Array
    ) -> Array:
        """
        Return `compute_spectra` for the points whose features are `basis`.

        `shifts` and `calibrations` are as there. `strengths` is A C₁ ρ_crit Ω_m, and `curvature` is
        Ω_k (H0 / c)² in 1/Mpc².
        """
        factors = np.exp(basis @ self._coefficients).reshape(len(basis), -1, self.cell_count)
        distance, lensing, alignment = (factors[:, [row]] for row in range(3))
        fractions = np.stack([*map(call, self._fraction_splines, shifts.T, strict=True)], axis=1)
        cosine = np.sqrt(1 + curvature[..., None] * distance**2)
        # D_M from the lens to a source over D_M to the source, summed over the sources behind it.
        efficiency = cosine * self._sum_farther_cells(fractions)
        efficiency -= distance * self._sum_farther_cells(fractions * (cosine / distance))
        kernels = lensing * efficiency - strengths * alignment * fractions
        kernels = calibrations[..., None] * kernels
        products = kernels[:, self.pairs[:, 0]] * kernels[:, self.pairs[:, 1]]
        return products @ factors[:, 3:].transpose(0, 2, 1)

    def _sum_farther_cells(self, values: Array) -> Array:
        """Return for each cell, on the last axis, the sum of `values` at higher redshifts."""
        return (values.reshape(-1, self.cell_count) @ self._farther_mask).reshape(values.shape)

    @cached_property
    def _farther_mask(self) -> Array:
        return np.tri(self.cell_count, k=-1)

    @cached_property
    def _cell_edges(self) -> Array:
        """The scale factors that bound the cells."""
        return np.linspace(1, 1 / (1 + Z_MAX), self.cell_count + 1)

    @cached_property
    def _coefficients(self) -> Array:
        """
        The (feature, factor · cell) coefficients of the logarithms of the integrand's factors.

        The factors are D_M, the lensing and alignment prefactors, and dχ P / D_M² at each knot.
        """
        emulated, z = self.power.coefficients, self.redshifts
        to_cells = _create_spline(np.log1p(REDSHIFTS), np.eye(len(REDSHIFTS)))(np.log1p(z)).T
        distance, rate, growth, lensing = (
            emulated[f"ln_{name}"] @ to_cells for name in ("distance", "rate", "growth", "lensing")
        )
        # A least-squares fit at the knots averages over the baryon acoustic oscillations.
        power = emulated["ln_power"].reshape(-1, len(REDSHIFTS), len(MULTIPOLES)) @ self._to_knots.T
        power = _create_spline(np.log(REDSHIFTS), power, axis=1, bc_type="natural")(np.log(z))
        power = power.transpose(0, 2, 1)
        # A last row, for a constant feature, holds what depends only on the redshift.
        distance = np.vstack([distance, np.log(z)])
        length = np.vstack([-rate, np.log(np.diff(1 / self._cell_edges))])
        growth, lensing = np.vstack([growth, 0 * z]), np.vstack([lensing, 0 * z])
        weighted_power = np.vstack([power, 0 * power[:1]]) + (length - 2 * distance)[:, None]
        prefactors = np.stack([distance, lensing + distance, -length - growth], axis=1)
        return np.concatenate([prefactors, weighted_power], axis=1).reshape(len(length), -1)

    @cached_property
    def _fraction_splines(self) -> list[Callable[[Array], Array]]:
        """For each bin, the fraction of n(z - δz) in each cell, as a function of δz."""
        z, *densities = self.redshift_distributions.T
        shifts = np.linspace(-_MAX_REDSHIFT_SHIFT, _MAX_REDSHIFT_SHIFT, 301)
        edges = (1 / self._cell_edges - 1 - shifts[:, None]).clip(z[0], z[-1])
        splines = []
        for density in densities:
            counts = np.diff(_create_spline(z, density).antiderivative()(edges))
            fractions = counts / counts.sum(axis=1, keepdims=True).clip(1e-300)
            splines.append(_create_spline(shifts, fractions))
        return splines

    @cached_property
    def _from_knots(self) -> Array:
        indices = np.arange(len(MULTIPOLES))
        knots = np.linspace(0, indices[-1], self.knot_count)
        return _create_spline(knots, np.eye(self.knot_count))(indices)

    @cached_property
    def _to_knots(self) -> Array:
        return np.linalg.pinv(self._from_knots)


def _create_spline(x: Array, y: Array, **options: Any) -> Any:
    return scipy.interpolate.CubicSpline(x, y, **options)
