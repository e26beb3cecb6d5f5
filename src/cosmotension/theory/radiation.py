"""The densities of photons, and of massive and massless neutrinos, in CLASS's conventions."""

import numpy as np
from numpy.polynomial.laguerre import laggauss

from cosmotension.arrays import Array

T_CMB = 2.7255  # K
OMEGA_PHOTONS = 2.472975e-5  # Ω_γ h² at T_CMB

_TEMPERATURE_RATIO = 0.71611  # of the massive species to the photons
_TEMPERATURE_EV = _TEMPERATURE_RATIO * T_CMB * 8.617333e-5
OMEGA_PER_SPECIES = 7 / 8 * (4 / 11) ** (4 / 3) * OMEGA_PHOTONS  # per unit of N_eff
N_EFF_PER_MASSIVE_SPECIES = _TEMPERATURE_RATIO**4 / (4 / 11) ** (4 / 3)


def _tabulate_fermi_dirac_density() -> tuple[Array, Array]:
    """Return a grid of mass over temperature, and the density there over the massless one."""
    momentum, weights = laggauss(48)
    weights = weights * momentum**2 / (1 + np.exp(-momentum))
    mass = np.append(0, np.geomspace(1e-2, 1e6, 1500))
    density = np.hypot(momentum, mass[:, None]) @ weights
    return mass, density / density[0]


_MASS_GRID, _DENSITY_RATIOS = _tabulate_fermi_dirac_density()


def compute_massive_neutrino_density(one_plus_z: Array | float, m_nu: Array | float) -> Array:
    """Return Ω_ν(z) h² of one massive species, whose mass `m_nu` is in eV."""
    ratio = np.interp(m_nu / (_TEMPERATURE_EV * one_plus_z), _MASS_GRID, _DENSITY_RATIOS)
    return OMEGA_PER_SPECIES * N_EFF_PER_MASSIVE_SPECIES * ratio * np.square(np.square(one_plus_z))


def compute_neutrino_dilution(n_eff: Array | float, massive_count: int) -> Array:
    """
    Return (T / T_standard)⁴ of the massive species. It is below 1 only where they alone would
    exceed `n_eff`, which CAMB also takes to mean colder neutrinos.
    """
    return np.minimum(n_eff / (massive_count * N_EFF_PER_MASSIVE_SPECIES), 1)


def compute_massless_density(n_eff: Array, massive_count: int) -> Array:
    """Return today's Ω h² of the photons and of the massless neutrinos that complete `n_eff`."""
    massless_count = np.maximum(n_eff - massive_count * N_EFF_PER_MASSIVE_SPECIES, 0)
    return OMEGA_PHOTONS + OMEGA_PER_SPECIES * massless_count
