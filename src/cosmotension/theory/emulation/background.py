"""The background and growth of a CLASS model, as the built-in ones times emulated corrections."""

from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.polynomial.chebyshev import chebder, chebvander

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.theory.background import HUBBLE_DISTANCE
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.products import Product
from cosmotension.theory.quadrature import compute_chebyshev_nodes

if TYPE_CHECKING:
    from cosmotension.theory.theory import Theory

# Each correction is a Chebyshev series in ln(1 + z): up to z = 100 for H, and z = 5 for the growth.
_RATE_NODE_COUNT, _RATE_HALF_SPAN = 48, np.log(101) / 2
_GROWTH_NODE_COUNT, _GROWTH_HALF_SPAN = 6, np.log(6) / 2
RATE_REDSHIFTS = np.expm1(_RATE_HALF_SPAN * (compute_chebyshev_nodes(_RATE_NODE_COUNT)[0] + 1))
GROWTH_REDSHIFTS = np.expm1(
    _GROWTH_HALF_SPAN * (compute_chebyshev_nodes(_GROWTH_NODE_COUNT)[0] + 1)
)
_MAX_TAIL_COEFFICIENT = 1e-4  # of the series of ln H


class EmulatedBackground(CosmologyBatch):
    """
    A batch that takes corrections from its theory's `background` and `growth` products.

    A given `omega_c` is CLASS's ω_cdm, so any other matter of the model raises `Omega_m`.
    """

    def __init__(self, theory: Theory, values: Mapping[str, Array | float]) -> None:
        super().__init__(theory, values)
        emulator = theory.emulators.get(Product.BACKGROUND)
        if "omega_c" in values and emulator and "omega_c" in emulator.coefficients:
            uncorrected_omega_m = self.values["Omega_m"]
            for _ in range(3):  # fixed-point iterations
                features = emulator.compute_features(self.to_uncorrected())
                deficit = features @ emulator.coefficients["omega_c"]
                self.values["Omega_m"] = uncorrected_omega_m - deficit / self["h"] ** 2

    def __getitem__(self, name: str) -> Array:
        if name == "N_eff" and name not in self.values and self.model.changes_radiation:
            return self._predict_output("total_N_eff")
        return super().__getitem__(name)

    def expansion_rate(self, z: Array) -> Array:
        basis = _compute_chebyshev_basis(z, _RATE_HALF_SPAN, _RATE_NODE_COUNT)
        return self._uncorrected.expansion_rate(z) * np.exp(self._predict_output("ln_rate") @ basis)

    def compute_sound_horizon(self, z: Array) -> Array:
        """Return r_s times the whole correction of θ*, which is valid only for computing θ*."""
        correction = np.exp(self._predict_output("ln_theta_star"))
        return self._uncorrected.compute_sound_horizon(z) * correction

    def compute_early_distance(self, z: Array) -> Array:
        return self._uncorrected.compute_early_distance(z)

    def compute_growth(self, z: Array) -> tuple[Array, Array]:
        amplitude, rate = self._uncorrected.compute_growth(z)
        if not (self.model.has_class_background or self.theory.has_product(Product.GROWTH)):
            return amplitude, rate
        series = self.theory.predict_output(Product.GROWTH, "ln_growth", self._uncorrected)
        basis = _compute_chebyshev_basis(z, _GROWTH_HALF_SPAN, _GROWTH_NODE_COUNT)
        slope = chebder(series, axis=1) @ basis[:-1] / _GROWTH_HALF_SPAN
        return amplitude * np.exp(series @ basis), rate - slope

    @property
    def bbn_delta_n_eff(self) -> Array:
        if not self.model.has_class_background:
            return self._uncorrected.bbn_delta_n_eff
        return self._predict_output("bbn_N_eff") - self["N_eff"]

    @property
    def z_star(self) -> Array:
        return self._uncorrected.z_star

    @cached_property
    def r_d(self) -> Array:
        correction = 1 if "h_rd" in self.values else np.exp(self._predict_output("ln_r_d"))
        return self._uncorrected.r_d * correction

    @property
    def omega_c(self) -> Array:
        return self._uncorrected.omega_c + self._predict_output("omega_c")

    @cached_property
    def _uncorrected(self) -> CosmologyBatch:
        return self.to_uncorrected()

    @cached_property
    def _features(self) -> Array:
        return self.theory.get_product(Product.BACKGROUND).compute_features(self._uncorrected)

    def _predict_output(self, name: str) -> Array:
        """Return the output `name` of `compute_background_corrections` at these points."""
        return self._features @ self.theory.get_product(Product.BACKGROUND).coefficients[name]


def compute_background_corrections(
    uncorrected: CosmologyBatch, solver_outputs: Mapping[str, Array]
) -> dict[str, Array]:
    """
    Return the corrections from the built-in background of `uncorrected` to the solver's.

    `solver_outputs` has H at `RATE_REDSHIFTS` in 1/Mpc. The result has the series `ln_rate`, the
    solver's values of N_eff and, if the points have ω_b, the difference `omega_c` and the
    logarithmic ratios `ln_r_d` and `ln_theta_star`.
    """
    solver_rate = 100 * HUBBLE_DISTANCE * solver_outputs["hubble_rate"]
    ln_ratio = np.log(solver_rate / uncorrected.hubble_rate(RATE_REDSHIFTS))
    corrections = {"ln_rate": ln_ratio @ compute_chebyshev_nodes(_RATE_NODE_COUNT)[1].T}
    if np.abs(corrections["ln_rate"][:, -4:]).max() > _MAX_TAIL_COEFFICIENT:
        raise TheoryError(
            f"The expansion rate of {uncorrected.model.display_name} has a feature too sharp to "
            "emulate from CLASS. Give it as a `dark_energy` function, with `breaks`."
        )
    for name in ("total_N_eff", "bbn_N_eff"):
        if name in solver_outputs:
            corrections[name] = solver_outputs[name]
    if "omega_b" in uncorrected.values:
        corrections["omega_c"] = solver_outputs["omega_c"] - uncorrected.omega_c
        for name in ("r_d", "theta_star"):
            corrections[f"ln_{name}"] = np.log(solver_outputs[name] / uncorrected[name])
    return corrections


def compute_growth_corrections(
    uncorrected: CosmologyBatch, solver_outputs: Mapping[str, Array]
) -> dict[str, Array]:
    """Return the series of ln(CLASS's σ8(z) / the built-in one), from `GROWTH_REDSHIFTS`."""
    amplitude, _ = uncorrected.compute_growth(GROWTH_REDSHIFTS)
    ln_ratio = solver_outputs["ln_growth"] - np.log(amplitude)
    return {"ln_growth": ln_ratio @ compute_chebyshev_nodes(_GROWTH_NODE_COUNT)[1].T}


def _compute_chebyshev_basis(z: Array, half_span: float, term_count: int) -> Array:
    """Return `term_count` polynomials at `z` as (term, z); NaN beyond ln(1 + z) = 2 `half_span`."""
    x = np.log1p(np.ravel(z)) / half_span - 1
    return chebvander(np.where(x <= 1, x, np.nan), term_count - 1).T
