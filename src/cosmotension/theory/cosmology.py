"""A batch of parameter points with all of its predictions: the `universe` of users' functions."""

from collections.abc import Mapping
from functools import cached_property
from typing import Protocol

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.theory.background import ExpansionHistory
from cosmotension.theory.growth import solve_linear_growth
from cosmotension.theory.products import Product

_SIGMA8_WAVENUMBER = 0.15  # h/Mpc; it contributes most to σ8
_MAX_GROWTH_PANELS = 32
_MAX_LN_H_STEP = 0.4


class LinearForm(Protocol):
    """A product whose output `name` is `compute_features(cosmology) @ coefficients[name]`."""

    @property
    def coefficients(self) -> Mapping[str, Array]:
        """By output name, an array of shape (feature, column)."""

    def compute_features(self, cosmology: CosmologyBatch) -> Array:
        """Return an array of shape (point, feature)."""


class CosmologyBatch(ExpansionHistory):
    """
    The expansion history of n points, with recombination, growth and derived quantities.

    Stored emulators name their variables and scales by properties of this class, so renaming one
    changes the file format.
    """

    def with_values(self, **values: Array | float) -> CosmologyBatch:
        """Return the batch with these parameter values added or replaced."""
        return self.theory.create_cosmology({**self.values, **values})

    def select_points(self, rows: slice | Array | list[int]) -> CosmologyBatch:
        """Return the batch of the points at the indices `rows`."""
        values = {name: self.stack_columns(name)[rows] for name in self.values}
        return self.theory.create_cosmology(values)

    def to_uncorrected(self) -> CosmologyBatch:
        """Return the same points with the built-in background, without a solver's corrections."""
        return CosmologyBatch(self.theory, self.values)

    def growth_factor(self, z: Array) -> Array:
        """Return the linear growth factor D(z) of the cold matter, with D(0) = 1."""
        amplitude, _ = self.compute_growth(np.append(z, 0))
        return amplitude[:, :-1] / amplitude[:, -1:]

    def growth_rate(self, z: Array) -> Array:
        """Return f(z) = dln D / dln a."""
        return self.compute_growth(z)[1]

    def f_sigma8(self, z: Array) -> Array:
        """Return f σ8(z) of the cold matter, whose velocities the galaxies trace, as in CAMB."""
        amplitude, rate = self.compute_growth(z)
        return rate * amplitude * self["sigma8"]

    def compute_growth(self, z: Array) -> tuple[Array, Array]:
        """Return the cold matter's σ8(z) over today's σ8 of all matter, and f(z)."""
        step_count = self.theory.node_count * min(self.theory.panel_count, _MAX_GROWTH_PANELS)
        factor, rate = solve_linear_growth(
            z, self.expansion_rate, self._compute_clustering_density, step_count
        )
        return factor * self["Omega_m"] / self._compute_clustering_density(np.zeros(1)), rate

    @property
    def z_drag(self) -> Array:
        """The redshift at which the baryon drag ends."""
        return self._recombination_redshifts[:, :1]

    @property
    def z_star(self) -> Array:
        """The redshift of optical depth 1."""
        return self._recombination_redshifts[:, 1:]

    @cached_property
    def theta_star(self) -> Array:
        """The angle of the sound horizon at `z_star`, as CAMB defines it."""
        return self.compute_sound_horizon(self.z_star) / self.compute_early_distance(self.z_star)

    @cached_property
    def r_d(self) -> Array:
        """The sound horizon at `z_drag`, in Mpc."""
        if "h_rd" in self.values:
            return self["h_rd"] / self["h"]
        return self.compute_sound_horizon(self.z_drag)

    @property
    def h_rd(self) -> Array:
        """h r_d in Mpc."""
        return self["h"] * self.r_d

    @cached_property
    def sigma8(self) -> Array:
        """σ8 of all matter today: from S8 if the batch has it, or else from a CMB product."""
        if "S8" in self.values:
            return self["S8"] / np.sqrt(self["Omega_m"] / 0.3)
        product = Product.LENSING if self.theory.has_product(Product.LENSING) else Product.SPECTRA
        return self.theory.predict_output(product, "sigma8", self)

    @property
    def S8(self) -> Array:
        """σ8 √(Ω_m / 0.3)."""
        return self.sigma8 * np.sqrt(self["Omega_m"] / 0.3)

    @property
    def primordial_amplitude(self) -> Array:
        """10¹⁰ A_s."""
        return np.exp(self["ln10As"])

    @property
    def amplitude(self) -> Array:
        """10¹⁰ A_s exp(-2τ), to which the CMB spectra are almost proportional."""
        return np.exp(self["ln10As"] - 2 * self["tau"])

    @property
    def baryon_share(self) -> Array:
        """The baryon fraction ω_b / ω_bc."""
        return self["omega_b"] / self.omega_bc

    @cached_property
    def _recombination_redshifts(self) -> Array:
        return self.theory.predict_output(Product.RECOMBINATION, "redshifts", self)

    def _compute_clustering_density(self, z: Array) -> Array:
        """
        Return the density that clusters on the scale of σ8, over today's critical density.

        Neutrinos count in part: Ringwald & Wong 2004, hep-ph/0408241.
        """
        mass = self.neutrinos[1]
        k_free_streaming = 0.82 * mass * np.sqrt(self["Omega_m"] / (1 + z))  # h/Mpc
        fraction = (k_free_streaming / (k_free_streaming + _SIGMA8_WAVENUMBER)) ** 2
        omega_nu = self.compute_neutrino_density(1.0)
        return (self._omega_bc_today + fraction * omega_nu) * (1 + z) ** 3 / self["h"] ** 2

    def _compute_derived(self, name: str) -> Array:
        """Return a quantity of the model's `derived` or `class_derived`, or a built-in one."""
        if name in self.model.derived:
            return self._call_derived_function(name)
        if name in self.model.class_derived:
            return self.theory.predict_output(Product.SPECTRA, name, self)
        return super()._compute_derived(name)

    def _call_derived_function(self, name: str) -> Array:
        values = np.asarray(self.model.derived[name](self), dtype=float)
        if values.size not in (1, self.size) or values.shape[1:] not in ((), (1,)):
            raise InputError(
                f"models.{self.model.name}.derived.{name}: the function returned shape "
                f"{values.shape} for {self.size} parameter points. Return one value for each."
            )
        return values.reshape(-1, 1)


def solve_for_acoustic_angle(
    cosmology: CosmologyBatch, omega_m: Array, theta_star: Array | float, iteration_count: int = 2
) -> CosmologyBatch:
    """
    Return `cosmology` with the h and Ω_m that give Ω_m h² = `omega_m` and θ* = `theta_star`.

    Each of the `iteration_count` iterations takes two secant steps in ln h.
    """

    def create_trial(ln_h: Array) -> CosmologyBatch:
        return cosmology.with_values(h=np.exp(ln_h), Omega_m=omega_m * np.exp(-2 * ln_h))

    ln_h, slope = np.full_like(omega_m, np.log(0.68)), np.full_like(omega_m, 0.2)
    for _ in range(iteration_count):
        # At fixed ω_m the sound horizon hardly depends on h, so it is constant for both steps.
        trial = create_trial(ln_h)
        z_star = trial.z_star
        target_distance = trial.compute_sound_horizon(z_star) / theta_star
        residual = np.log(target_distance / trial.compute_early_distance(z_star))
        step = np.clip(-residual / slope, -_MAX_LN_H_STEP, _MAX_LN_H_STEP)
        next_distance = create_trial(ln_h + step).compute_early_distance(z_star)
        next_residual = np.log(target_distance / next_distance)
        slope = np.clip((next_residual - residual) * step / (step**2 + 1e-24), 0.02, 1)
        ln_h = ln_h + step + np.clip(-next_residual / slope, -_MAX_LN_H_STEP, _MAX_LN_H_STEP)
    return create_trial(ln_h)
