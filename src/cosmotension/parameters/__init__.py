"""Parameters and their priors. The planner imports this package, so it does not import NumPy."""

from cosmotension.parameters.builtin import (
    DARK_ENERGY_PARAMETERS,
    DERIVED_QUANTITIES,
    EXTENSIONS,
    PARAMETERS,
    PIVOT_SYMBOLS,
    format_latex_label,
    get_dependencies,
    get_fiducial_value,
    get_symbol,
    has_shear_parameterization,
    has_sound_horizon_parameters,
)
from cosmotension.parameters.parameter import Dependency, Parameter, ParameterRole
from cosmotension.parameters.priors import (
    Distribution,
    Interval,
    LogUniform,
    Normal,
    Uniform,
    get_support,
    parse_distribution,
    parse_prior,
    serialize_prior,
)

__all__ = [
    "DARK_ENERGY_PARAMETERS",
    "DERIVED_QUANTITIES",
    "EXTENSIONS",
    "PARAMETERS",
    "PIVOT_SYMBOLS",
    "Dependency",
    "Distribution",
    "Interval",
    "LogUniform",
    "Normal",
    "Parameter",
    "ParameterRole",
    "Uniform",
    "format_latex_label",
    "get_dependencies",
    "get_fiducial_value",
    "get_support",
    "get_symbol",
    "has_shear_parameterization",
    "has_sound_horizon_parameters",
    "parse_distribution",
    "parse_prior",
    "serialize_prior",
]
