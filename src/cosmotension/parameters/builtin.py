"""The built-in parameters and derived quantities, in the order in which a fit lists them."""

import math
import re
from collections.abc import Iterable, Mapping

from cosmotension.parameters.parameter import Dependency, Parameter
from cosmotension.parameters.parameter import ParameterRole as Role
from cosmotension.parameters.priors import Uniform

_POSITIVE = (0.0, math.inf)
_EXPANSION, _SOUND_HORIZON = Dependency.EXPANSION, Dependency.SOUND_HORIZON

# fmt: off
_DEFINITIONS = (
    Parameter(
        "Omega_m", Uniform(0.01, 0.99), 0.315, r"\Omega_\mathrm{m}", limits=_POSITIVE,
        role=Role.BACKGROUND, finite_difference_step=2e-3,
        aliases=("omegam", "Omega0_m", "Omegam"), cosmosis_aliases=("omega_m",),
    ),
    Parameter(
        "h", Uniform(0.2, 1.0), 0.674, "h", limits=_POSITIVE,
        role=Role.BACKGROUND, finite_difference_step=1e-3, cosmosis_aliases=("h0",),
    ),
    Parameter(
        "h_rd", Uniform(10.0, 1000.0), 100.0, r"h\,r_\mathrm{d}", "Mpc", _POSITIVE,
        role=Role.BACKGROUND, dependencies=(_SOUND_HORIZON,), aliases=("hrdrag", "rdragh", "hrd"),
    ),
    Parameter(
        "w0", Uniform(-3.0, 1.0), -1.0, "w_0",
        role=Role.DARK_ENERGY, is_extension=True, finite_difference_step=-0.01,
        to_class_inputs=lambda w0: {"w0_fld": w0}, aliases=("w", "w0_fld"), cosmosis_aliases=("w",),
    ),
    Parameter(
        "wa", Uniform(-3.0, 2.0), 0.0, "w_a",
        role=Role.DARK_ENERGY, is_extension=True, finite_difference_step=-0.03,
        to_class_inputs=lambda wa: {"wa_fld": wa}, aliases=("wa_fld",), cosmosis_aliases=("wa",),
    ),
    Parameter(
        "Omega_k", Uniform(-0.3, 0.3), 0.0, r"\Omega_k",
        role=Role.BACKGROUND, is_extension=True, finite_difference_step=5e-4,
        # CLASS crashes on a closed universe that is almost flat.
        to_class_inputs=lambda omega_k: {"Omega_k": omega_k if abs(omega_k) > 2e-6 else 0.0},
        aliases=("omk", "omegak"), cosmosis_aliases=("omega_k",),
    ),
    Parameter(
        "omega_b", Uniform(0.005, 0.1), 0.0223, r"\omega_\mathrm{b}", limits=_POSITIVE,
        role=Role.BACKGROUND, finite_difference_step=2e-4,
        aliases=("ombh2", "omegabh2"), cosmosis_aliases=("ombh2",),
    ),
    Parameter(
        "N_eff", Uniform(1.5, 6.0), 3.044, r"N_\mathrm{eff}", limits=(1.1, math.inf),
        role=Role.BACKGROUND, is_extension=True, finite_difference_step=0.02,
        affects=_SOUND_HORIZON, affects_early_universe=True,
        aliases=("nnu", "Neff"), cosmosis_aliases=("nnu",),
    ),
    Parameter(
        "m_nu", Uniform(0.0, 1.0), 0.06, r"m_\nu", "eV", _POSITIVE,
        role=Role.BACKGROUND, is_extension=True, finite_difference_step=0.02,
        affects=_SOUND_HORIZON, aliases=("mnu",), cosmosis_aliases=("mnu",),
    ),
    Parameter(
        "m_nu_sum", Uniform(0.0, 5.0), 0.06, r"\Sigma m_\nu", "eV", _POSITIVE,
        role=Role.BACKGROUND, is_extension=True, finite_difference_step=0.02,
        affects=_SOUND_HORIZON, nests_exactly=False,
    ),
    Parameter(
        "ln10As", Uniform(1.61, 3.91), 3.044, r"\ln(10^{10}A_\mathrm{s})",
        role=Role.PRIMORDIAL, finite_difference_step=0.01,
        to_class_inputs=lambda ln10As: {"A_s": 1e-10 * math.exp(ln10As)},
        aliases=("logA", "ln10^{10}A_s", "ln_A_s_1e10"), cosmosis_aliases=("log1e10as",),
    ),
    Parameter(
        "n_s", Uniform(0.8, 1.2), 0.965, r"n_\mathrm{s}",
        role=Role.PRIMORDIAL, finite_difference_step=5e-3,
        to_class_inputs=lambda n_s: {"n_s": n_s}, aliases=("ns",), cosmosis_aliases=("n_s",),
    ),
    Parameter(
        "alpha_s", Uniform(-0.1, 0.1), 0.0, r"\alpha_\mathrm{s}",
        role=Role.PRIMORDIAL, is_extension=True, finite_difference_step=2e-3, affects="n_s",
        to_class_inputs=lambda alpha_s: {"alpha_s": alpha_s},
        aliases=("nrun",), cosmosis_aliases=("n_run", "nrun"),
    ),
    Parameter(
        "tau", Uniform(0.01, 0.8), 0.054, r"\tau", limits=_POSITIVE,
        role=Role.ASTROPHYSICAL, finite_difference_step=5e-3,
        to_class_inputs=lambda tau: {"tau_reio": tau},
        aliases=("tau_reio",), cosmosis_aliases=("tau",),
    ),
    Parameter(
        "S8", Uniform(0.2, 1.5), 0.82, "S_8", limits=_POSITIVE,
        role=Role.STRUCTURE, finite_difference_step=5e-3,
        aliases=("S_8",), cosmosis_aliases=("s_8",),
    ),
    Parameter(
        "log10_T_AGN", Uniform(7.3, 8.3), 7.8, r"\log_{10}T_\mathrm{AGN}", limits=(6.0, 9.0),
        role=Role.ASTROPHYSICAL, finite_difference_step=0.05,
    ),
    # Each quantity from here on is a property of `CosmologyBatch`.
    Parameter(
        "H0", symbol="H_0", unit="km/s/Mpc",
        role=Role.DERIVED, dependencies=("h",), cosmosis_aliases=("hubble",),
    ),
    Parameter(
        "r_d", symbol=r"r_\mathrm{d}", unit="Mpc",
        role=Role.DERIVED, dependencies=(_SOUND_HORIZON, "h"),
        aliases=("rdrag", "rs_drag", "rs_d", "rd"),
    ),
    Parameter(
        "omega_m", symbol=r"\omega_\mathrm{m}",
        role=Role.DERIVED, dependencies=("Omega_m", "h"),
        aliases=("omegamh2", "ommh2"), cosmosis_aliases=("ommh2",),
    ),
    Parameter("age", symbol="t_0", unit="Gyr", role=Role.DERIVED, dependencies=(_EXPANSION, "h")),
    Parameter(
        "omega_bc", symbol=r"\omega_\mathrm{bc}", role=Role.DERIVED, dependencies=("Omega_m", "h"),
    ),
    Parameter(  # derived, except in the parameterization of cosmic shear
        "omega_c", None, 0.12, r"\omega_\mathrm{c}", limits=_POSITIVE,
        role=Role.BACKGROUND, dependencies=("Omega_m", "h", "omega_b"),
        aliases=("omega_cdm", "omch2", "omegach2"), cosmosis_aliases=("omch2",),
    ),
    Parameter(
        "theta_star", symbol=r"\theta_*",
        role=Role.DERIVED, dependencies=(_EXPANSION, _SOUND_HORIZON, "omega_b"),
    ),
    Parameter(
        "sigma8", symbol=r"\sigma_8",
        role=Role.DERIVED, dependencies=("Omega_m", "S8"),
        aliases=("sigma_8",), cosmosis_aliases=("sigma_8", "sigma8_input"),
    ),
)
# fmt: on

PARAMETERS: Mapping[str, Parameter] = {parameter.name: parameter for parameter in _DEFINITIONS}
# The parameters that a model may free, each with its value in flat ΛCDM.
EXTENSIONS: Mapping[str, float] = {
    parameter.name: parameter.fiducial_value or 0.0
    for parameter in _DEFINITIONS
    if parameter.is_extension
}
DARK_ENERGY_PARAMETERS = tuple(
    parameter.name for parameter in _DEFINITIONS if parameter.role is Role.DARK_ENERGY
)
# Every quantity that can be derived. Some fits sample h_rd or omega_c instead.
DERIVED_QUANTITIES = tuple(parameter.name for parameter in _DEFINITIONS if parameter.dependencies)
# These are functions of a whole posterior, not of one parameter point.
PIVOT_SYMBOLS = {"w_pivot": r"w_\mathrm{p}", "z_pivot": r"z_\mathrm{p}"}


def get_dependencies(quantity: str) -> frozenset[str]:
    """Return what a fit must sample to derive `quantity`. Any other name depends on itself."""
    if quantity in DERIVED_QUANTITIES:
        return frozenset(PARAMETERS[quantity].dependencies)
    return frozenset([quantity])


def get_fiducial_value(name: str) -> float:
    """Return the fiducial value of the built-in parameter `name`, which must have one."""
    value = PARAMETERS[name].fiducial_value
    assert value is not None
    return value


def has_sound_horizon_parameters(names: Iterable[str]) -> bool:
    """Return whether `names` include Ω_m, h and ω_b, from which the sound horizon is computed."""
    return {"Omega_m", "h", "omega_b"} <= set(names)


def has_shear_parameterization(names: Iterable[str]) -> bool:
    """
    Return whether the sampled parameters `names` are those of a cosmic-shear survey.

    A survey puts its prior on ω_c in place of Ω_m. Its data constrain S8 and Ω_m, while h, ω_b and
    n_s follow their priors. Joined with CMB spectra, it takes the standard parameterization.
    """
    return "omega_c" in set(names)


def format_latex_label(name: str) -> str:
    """Format the symbol and the unit of the parameter `name` for LaTeX's math mode."""
    return PARAMETERS.get(name, Parameter(name, symbol=get_symbol(name))).latex


def get_symbol(name: str) -> str:
    """Return the LaTeX symbol of the parameter `name`, or "" for a user-defined parameter."""
    if name in PARAMETERS:
        return PARAMETERS[name].symbol
    return f"w_{{{name[2:]}}}" if re.fullmatch(r"w_[0-9]+", name) else PIVOT_SYMBOLS.get(name, "")
