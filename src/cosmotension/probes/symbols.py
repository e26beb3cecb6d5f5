"""The LaTeX labels of parameters, including the nuisance parameters of data sets."""

from cosmotension import parameters
from cosmotension.probes.catalog import NUISANCES
from cosmotension.probes.supernovae.zero_points import ZERO_POINT_PREFIX, create_zero_point
from cosmotension.probes.two_point.nuisances import get_nuisance_symbol


def format_parameter_latex(name: str) -> str:
    """Return the symbol and the unit of the parameter `name`, for math mode."""
    if name.startswith(ZERO_POINT_PREFIX):
        return create_zero_point(name).latex
    if name in NUISANCES:
        return NUISANCES[name].latex
    return get_nuisance_symbol(name) or parameters.format_latex_label(name)
