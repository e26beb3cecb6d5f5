"""Simulated DESI DR2 and Pantheon+ values, by code that shares nothing with the package's."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.integrate import cumulative_trapezoid

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset

_HUBBLE_LENGTH = 2997.92458  # Mpc / h
_RADIATION = 7.9e-5  # Ω of photons and two massless neutrinos at h = 0.7


@dataclass(frozen=True)
class Truth:
    """A flat w0waCDM cosmology, with the supernovae's absolute `magnitude`."""

    omega_m: float
    h_rd: float
    magnitude: float
    w0: float = -1.0
    wa: float = 0.0

    def predict_values(self, table: pd.DataFrame) -> Array:
        """Return the BAO distances or the supernova magnitudes of `table`."""
        z, grid = table["z"].to_numpy(), np.linspace(0, 2.4, 24_001)
        x = 1 + grid
        dark_energy = x ** (3 * (1 + self.w0 + self.wa)) * np.exp(-3 * self.wa * grid / x)
        omega_de = 1 - self.omega_m - _RADIATION
        e_of_z = np.sqrt(self.omega_m * x**3 + _RADIATION * x**4 + omega_de * dark_energy)
        d_m = _HUBBLE_LENGTH * np.interp(z, grid, cumulative_trapezoid(1 / e_of_z, grid, initial=0))
        if "quantity" not in table:
            return 5 * np.log10((1 + table["z_helio"].to_numpy()) * d_m / 0.7) + 25 + self.magnitude
        d_h = _HUBBLE_LENGTH / np.interp(z, grid, e_of_z)
        is_quantity = [table["quantity"] == f"{name}_over_rd" for name in ("DM", "DH", "DV")]
        return np.select(is_quantity, [d_m, d_h, np.cbrt(z * d_m**2 * d_h)]) / self.h_rd


LCDM = (
    Truth(0.25, 105, -19.4),
    Truth(0.30, 101, -19.35),
    Truth(0.35, 97, -19.3),
    Truth(0.42, 92, -19.25),
)
W0WA = (
    Truth(0.30, 101, -19.35),
    Truth(0.31, 99, -19.35, w0=-0.84, wa=-0.6),
    Truth(0.35, 94, -19.3, w0=-0.5, wa=-1.7),
    Truth(0.27, 104, -19.4, w0=-1.15, wa=0.4),
)


class Simulator:
    """Draws whole data sets, with the noise of each source's own covariance."""

    def __init__(self, dataset: Dataset) -> None:
        self.blocks = dataset.blocks
        self.cholesky_factors = [np.linalg.cholesky(block.covariance) for block in self.blocks]

    def predict_values(self, truth: Truth) -> Array:
        return np.concatenate([truth.predict_values(block.table) for block in self.blocks])

    def draw_noise(self, rng: np.random.Generator) -> Array:
        return np.concatenate(
            [factor @ rng.standard_normal(len(factor)) for factor in self.cholesky_factors]
        )
