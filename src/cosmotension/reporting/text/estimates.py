"""Parameter estimates as a verdict quotes them."""

from collections.abc import Collection, Mapping
from typing import Protocol

from cosmotension.fitting.summary import ParameterSummary
from cosmotension.parameters import EXTENSIONS, PARAMETERS, has_shear_parameterization
from cosmotension.probes.catalog import NUISANCES
from cosmotension.probes.supernovae.zero_points import ZERO_POINT_PREFIX
from cosmotension.probes.two_point.nuisances import get_nuisance_symbol
from cosmotension.reporting.text.formatting import (
    count_decimals,
    format_decimal,
    format_with_error,
    join_words,
)

_BUILTIN_PARAMETERS = {**PARAMETERS, **NUISANCES}
_MAX_QUOTED_PARAMETERS = 6


class Estimate(Protocol):
    """A posterior mean and standard deviation."""

    @property
    def mean(self) -> float: ...

    @property
    def std(self) -> float: ...


def format_estimates(estimates: Mapping[str, Estimate], sampled: Collection[str]) -> str:
    """Quote the most relevant few `estimates`, for a fit whose parameters are `sampled`."""
    if has_shear_parameterization(sampled):  # H0 then follows its prior
        standard = ["S8", "Omega_m"]
    else:
        standard = ["Omega_m", "H0", "S8", *(["h_rd"] if "h_rd" in sampled else [])]
    custom = [
        name for name in sampled if is_custom_parameter(name) and not get_nuisance_symbol(name)
    ]
    names = [name for name in (*EXTENSIONS, *custom, *standard) if name in estimates]
    quoted = (names or list(estimates))[:_MAX_QUOTED_PARAMETERS]
    return join_words(_format_estimate(name, estimates[name]) for name in quoted)


def is_custom_parameter(name: str) -> bool:
    """Return whether `name` is neither a built-in parameter nor a supernova zero point."""
    return name not in _BUILTIN_PARAMETERS and not name.startswith(ZERO_POINT_PREFIX)


def get_limit(parameter: ParameterSummary) -> float:
    """Return the one-sided 95% limit of a `parameter` whose `limit` is set."""
    return parameter.upper_95 if parameter.limit == "upper" else parameter.lower_95


def _format_estimate(name: str, estimate: Estimate) -> str:
    """Quote the mean of parameter `name`, or its limit if it peaks at a bound of its prior."""
    unit = f" {_BUILTIN_PARAMETERS[name].unit}".rstrip() if name in _BUILTIN_PARAMETERS else ""
    if not (isinstance(estimate, ParameterSummary) and estimate.limit):
        return f"{name} = {format_with_error(estimate.mean, estimate.std)}{unit}"
    bound = format_decimal(get_limit(estimate), count_decimals(estimate.std / 3))
    return f"{name} {'<' if estimate.limit == 'upper' else '>'} {bound}{unit} (95%)"
