"""The table of constraints in the form of a paper."""

import pandas as pd

from cosmotension.fitting.summary import ParameterSummary
from cosmotension.reporting.symbols import get_parameter_label
from cosmotension.reporting.tables import cells
from cosmotension.reporting.text.estimates import get_limit
from cosmotension.studies.fit.constraints.report.selection import select_parameters
from cosmotension.studies.fit.constraints.summary import ConstraintsSummary
from cosmotension.studies.result import Result


def pivot_constraints(result: Result[ConstraintsSummary]) -> pd.DataFrame:
    """Return a table with a row for each fit and a column for each displayed parameter."""
    names = select_parameters(result.record)
    return pd.DataFrame(
        {"data": fit.data, "model": fit.model}
        | {
            get_parameter_label(name): _format_constraint(fit.parameters.get(name))
            for name in names
        }
        for fit in result.record.constraints
    )


def _format_constraint(parameter: ParameterSummary | None) -> cells.Cell:
    if parameter is None:
        return ""
    if parameter.limit:
        return cells.format_limit(parameter.limit, get_limit(parameter), parameter.std)
    if not parameter.std:
        return cells.format_number(parameter.mean, digits=2)
    return cells.format_asymmetric_estimate(parameter.mean, parameter.lower_68, parameter.upper_68)
