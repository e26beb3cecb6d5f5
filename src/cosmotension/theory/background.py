"""The expansion history of a batch of parameter points: densities, rates and distances."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from cosmotension.arrays import Array
from cosmotension.parameters import EXTENSIONS, get_fiducial_value
from cosmotension.theory import radiation
from cosmotension.theory.dark_energy.density_table import TableLookup, locate_in_tables
from cosmotension.theory.quadrature import (
    compute_panel_edges,
    integrate_gauss_legendre,
    integrate_to_redshifts,
    sum_products,
)

if TYPE_CHECKING:
    from cosmotension.theory.theory import Theory

HUBBLE_DISTANCE = 2997.92458  # c / (100 km/s/Mpc), in Mpc
MAX_REDSHIFT = 1e7  # up to which a density function is tabulated or checked
# The value of each parameter that a batch omits. Uncalibrated supernovae take their zero point at
# this h; otherwise it sets only the radiation density.
DEFAULT_VALUES: Mapping[str, float] = {
    "h": 0.7,
    "log10_T_AGN": get_fiducial_value("log10_T_AGN"),
    **EXTENSIONS,
}
_HUBBLE_TIME = 9.777922  # 1 / (100 km/s/Mpc), in Gyr
_A_RECOMBINATION = 1 / 1075  # between the baryon drag epoch and optical depth 1
_Z_NUCLEOSYNTHESIS = 1e9


class _FriedmannCoefficients(NamedTuple):
    """The factor of each term of E². The massive neutrinos' is h⁻², which multiplies Ω_ν(z) h²."""

    radiation: Array
    neutrinos: Array
    matter: Array
    curvature: Array
    dark_energy: Array


class ExpansionHistory:
    """
    The Friedmann background of n parameter points, which needs no Boltzmann solver.

    `history[name]` is a parameter or a property as an (n, 1) column, and a function of m redshifts
    is (n, m). A quantity that is the same at all points has one row, and broadcasts. Distances are
    in Mpc. An unphysical point gives NaN. If `values` has `omega_c`, it determines `Omega_m`.
    """

    def __init__(self, theory: Theory, values: Mapping[str, Array | float]) -> None:
        self.theory, self.model = theory, theory.model
        self.values = {name: np.reshape(value, (-1, 1)) for name, value in values.items()}
        self.size = max((len(column) for column in self.values.values()), default=1)
        self._table_lookups: dict[str, list[TableLookup]] = {}
        if "omega_c" in self.values:
            other_matter = self["omega_b"] + self.compute_neutrino_density(1.0)
            self.values["Omega_m"] = (self.values.pop("omega_c") + other_matter) / self["h"] ** 2

    def __getitem__(self, name: str) -> Array:
        if name in self.values:
            return self.values[name]
        if name in DEFAULT_VALUES:
            return np.array([[DEFAULT_VALUES[name]]])
        return self._compute_derived(name)

    def has_value(self, name: str) -> bool:
        """Return whether `name` is a given parameter, has a default, or is a built-in quantity."""
        return name in self.values or name in DEFAULT_VALUES or hasattr(type(self), name)

    def stack_columns(self, *names: str) -> Array:
        """Return the quantities `names` as an array of shape (n, len(names))."""
        return np.hstack([np.broadcast_to(self[name], (self.size, 1)) for name in names])

    def stack_arguments(self, key: str) -> Array:
        """Return the parameters that the model's custom function `key` takes, as (n, argument)."""
        names = self.model.function_arguments[key]
        return self.stack_columns(*names) if names else np.empty((self.size, 0))

    def expansion_rate(self, z: Array) -> Array:
        """Return E(z) = H(z) / H0, from the Friedmann equation."""
        z = np.atleast_2d(np.asarray(z, dtype=float))
        dark_energy = self.dark_energy_fraction * self.dark_energy_density(z)
        return np.sqrt(self.compute_other_densities(z) + dark_energy)

    def hubble_rate(self, z: Array) -> Array:
        """Return H(z) in km/s/Mpc."""
        return self.H0 * self.expansion_rate(z)

    def dark_energy_density(self, z: Array) -> Array:
        """Return ρ(z) / ρ(0) from the model's function, or for w(a) = w0 + wa (1 - a)."""
        if self.model.dark_energy:
            return self._compute_custom_density("dark_energy", z)
        w0, wa = self["w0"], self["wa"]
        z = np.atleast_2d(z)
        return np.exp(sum_products((3 * (1 + w0 + wa), np.log1p(z)), (-3 * wa, z / (1 + z))))

    def matter_density(self, z: Array) -> Array:
        """Return ρ(z) / ρ(0) of the baryons and the cold dark matter."""
        if self.model.matter:
            return self._compute_custom_density("matter", z)
        return np.atleast_2d((1 + z) ** 3)

    def compute_neutrino_density(self, one_plus_z: Array | float) -> Array:
        """Return Ω_ν(z) h² of all massive species."""
        count, mass = self.neutrinos
        if count == 1 or "N_eff" not in self.values:
            return count * radiation.compute_massive_neutrino_density(one_plus_z, mass)
        dilution = radiation.compute_neutrino_dilution(self.values["N_eff"], count)
        density = radiation.compute_massive_neutrino_density(one_plus_z, mass / dilution**0.25)
        return count * dilution * density

    def compute_other_densities(self, z: Array) -> Array:
        """Return the sum of the terms of E² other than the dark energy's."""
        x, coefficients = 1 + np.atleast_2d(z), self._friedmann_coefficients
        x_squared = x * x
        matter = self.matter_density(z) if self.model.matter else x_squared * x
        return sum_products(
            (coefficients.radiation, x_squared * x_squared),
            (coefficients.neutrinos, self.compute_neutrino_density(x)),
            (coefficients.matter, matter),
            (coefficients.curvature, x_squared),
        )

    def compute_ln_rate_over_lambda(self, z: Array) -> Array:
        """Return ln(H / H_Λ), where H_Λ has a cosmological constant of the same density today."""
        fraction = self.dark_energy_fraction
        excess = fraction * (self.dark_energy_density(z) - 1)
        return np.log1p(excess / (self.compute_other_densities(z) + fraction)) / 2

    def call_density_function(self, key: str, z: Array) -> Array:
        """
        Return ρ(z) / ρ(0) from one call of the model's custom function `key`.

        `z` is NaN at an unphysical point. The result is NaN there, and the function never gets NaN.
        """
        z = np.atleast_2d(z)
        z_with_today = np.hstack([np.where(np.isfinite(z), z, 0), np.zeros((len(z), 1))])
        density = self._call_custom_function(key, z_with_today) + np.zeros_like(z_with_today)
        relative_density: Array = density[:, :-1] / density[:, -1:]
        return np.where(np.isfinite(z), relative_density, np.nan)

    def integrate_over_redshift(self, integrand: Callable[[Array], Array], z: Array) -> Array:
        """Return the integral of `integrand` from 0 to each z, split at the model's breaks."""
        return integrate_to_redshifts(
            integrand, z, self.theory.node_count, self.theory.panel_count, self.break_redshifts
        )

    def transverse_distance(self, z: Array) -> Array:
        """Return the transverse comoving distance D_M(z)."""
        radial = self.integrate_over_redshift(lambda x: 1 / self.expansion_rate(x), z)
        return self._convert_to_transverse(radial)

    def luminosity_distance(self, z: Array) -> Array:
        """Return D_L = (1 + z) D_M."""
        return (1 + np.asarray(z)) * self.transverse_distance(z)

    def angular_distance(self, z: Array) -> Array:
        """Return D_A = D_M / (1 + z)."""
        return self.transverse_distance(z) / (1 + np.asarray(z))

    def compute_sound_horizon(self, z: Array) -> Array:
        """Return r_s = ∫ c_s da / (a² H) up to `z`, an (n, 1) column near recombination."""

        def compute_integrand(a: Array) -> Array:
            baryon_loading = sum_products((0.75 * self["omega_b"] / radiation.OMEGA_PHOTONS, a))
            return 1 / (a * a * self.expansion_rate(1 / a - 1) * np.sqrt(3 + 3 * baryon_loading))

        breaks = 1 / (1 + self.break_redshifts)
        edges = compute_panel_edges(0, _A_RECOMBINATION, self.theory.panel_count, breaks)
        node_count = self.theory.node_count * 3 // 4
        integral = integrate_gauss_legendre(compute_integrand, edges, 1 / (1 + z), node_count)
        factor = self._call_custom_function("sound_horizon") if self.model.sound_horizon else 1
        return HUBBLE_DISTANCE / self["h"] * integral * factor

    def compute_early_distance(self, z: Array) -> Array:
        """Return D_M to `z`, an (n, 1) column of redshifts near recombination."""

        def compute_integrand(root_a: Array) -> Array:  # almost constant in √a
            a = root_a * root_a
            return -2 / (a * root_a * self.expansion_rate(1 / a - 1))

        breaks = (1 + self.break_redshifts) ** -0.5
        edges = compute_panel_edges(1, _A_RECOMBINATION**0.5, self.theory.panel_count, breaks)
        node_count = self.theory.node_count * 3 // 2
        radial = integrate_gauss_legendre(compute_integrand, edges, (1 + z) ** -0.5, node_count)
        return self._convert_to_transverse(radial)

    @property
    def H0(self) -> Array:
        """The Hubble constant in km/s/Mpc."""
        return 100 * self["h"]

    @property
    def age(self) -> Array:
        """The age in Gyr. Before z = 99 it assumes matter domination, which errs by 0.5 Myr."""
        z = np.array([99.0])
        late_time = integrate_to_redshifts(
            lambda x: 1 / ((1 + x) * self.expansion_rate(x)),
            z,
            2 * self.theory.node_count,
            self.theory.panel_count,
            self.break_redshifts,
        )
        return _HUBBLE_TIME / self["h"] * (late_time + 2 / 3 / self.expansion_rate(z))

    @property
    def neutrinos(self) -> tuple[int, Array]:
        """The number of massive species, and the mass of each in eV."""
        return (3, self["m_nu_sum"] / 3) if "m_nu_sum" in self.values else (1, self["m_nu"])

    @property
    def omega_m(self) -> Array:
        """Ω_m h², including the massive neutrinos."""
        return self["Omega_m"] * self["h"] ** 2

    @cached_property
    def omega_bc(self) -> Array:
        """Ω h² of baryons and dark matter for the CMB: a³ times the density at recombination."""
        if not self.model.matter:
            return self._omega_bc_today
        at_recombination = self.matter_density(np.array([1 / _A_RECOMBINATION - 1]))
        return self._omega_bc_today * at_recombination * _A_RECOMBINATION**3

    @property
    def omega_dark(self) -> Array:
        """`omega_c`, plus any other matter that the model adds."""
        return self.omega_bc - self["omega_b"]

    @property
    def omega_c(self) -> Array:
        """Ω h² of the cold dark matter."""
        return self.omega_dark

    @property
    def dark_energy_fraction(self) -> Array:
        """Ω of the dark energy today."""
        return self._friedmann_coefficients.dark_energy

    @property
    def bbn_delta_n_eff(self) -> Array:
        """The density during nucleosynthesis that N_eff omits, as an equivalent change of N_eff."""
        z = np.array([0.1, 1]) * MAX_REDSHIFT  # extrapolated from here as a power law
        coefficients = self._friedmann_coefficients
        density = coefficients.dark_energy * self.dark_energy_density(z)
        density = density + coefficients.matter * self.matter_density(z)
        excess = density / (coefficients.neutrinos * radiation.OMEGA_PER_SPECIES * (1 + z) ** 4)
        decade_count = np.log10(_Z_NUCLEOSYNTHESIS / MAX_REDSHIFT)
        return excess[:, 1:] * (excess[:, 1:] / excess[:, :1]) ** decade_count

    @cached_property
    def break_redshifts(self) -> Array:
        """The redshifts of the densities' steps and kinks, with a column for each."""
        breaks = (self[z] if isinstance(z, str) else np.full((1, 1), z) for z in self.model.breaks)
        columns = np.broadcast_arrays(*breaks)
        return np.maximum(np.hstack(columns), 0) if columns else np.empty((1, 0))

    @cached_property
    def _friedmann_coefficients(self) -> _FriedmannCoefficients:
        inverse_h_squared = self["h"] ** -2.0
        massless = inverse_h_squared * radiation.compute_massless_density(
            self["N_eff"], self.neutrinos[0]
        )
        return _FriedmannCoefficients(
            radiation=massless,
            neutrinos=inverse_h_squared,
            matter=inverse_h_squared * self._omega_bc_today,
            curvature=self["Omega_k"],
            dark_energy=1 - self["Omega_m"] - self["Omega_k"] - massless,
        )

    @cached_property
    def _omega_bc_today(self) -> Array:
        return self.omega_m - self.compute_neutrino_density(1.0)

    def _compute_derived(self, name: str) -> Array:
        """Return the property `name`, or raise `KeyError`."""
        if isinstance(getattr(type(self), name, None), property | cached_property):
            return getattr(self, name)
        raise KeyError(name)

    def _compute_custom_density(self, key: str, z: Array) -> Array:
        """Return ρ(z) / ρ(0) of the function `key`: from its tables if they reach `z`."""
        z, tables = np.atleast_2d(z), self.theory.density_tables.get(key)
        if not tables or np.nanmax(z, initial=0) > tables[0].z[-1]:
            return self.call_density_function(key, z)
        if key not in self._table_lookups:
            self._table_lookups[key] = locate_in_tables(tables, self.stack_arguments(key))
        density = np.full((self.size, z.shape[1]), np.nan)
        for table, rows, coefficients in self._table_lookups[key]:
            density[rows] = table.evaluate(coefficients, z if len(z) == 1 else z[rows])
        return density

    def _call_custom_function(self, key: str, *z: Array) -> Array:
        arguments = {name: self[name] for name in self.model.function_arguments[key]}
        return self.model.custom_functions[key](*z, **arguments)

    def _convert_to_transverse(self, radial: Array) -> Array:
        """Convert a `radial` comoving distance in units of c / H0 to D_M in Mpc."""
        if "Omega_k" in self.values:
            angle = np.sqrt(np.abs(self["Omega_k"]) + 1e-30) * radial
            radial = radial * np.where(self["Omega_k"] > 0, np.sinh(angle), np.sin(angle)) / angle
        return HUBBLE_DISTANCE / self["h"] * radial
