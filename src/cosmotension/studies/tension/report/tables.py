"""The tables of a tension that are displayed otherwise than they are stored."""

import pandas as pd

from cosmotension.reporting.symbols import Math
from cosmotension.reporting.tables.cells import format_number
from cosmotension.statistics.leave_out import MAX_K_HAT
from cosmotension.studies.report.definition import TableFunctions
from cosmotension.studies.result import Result
from cosmotension.studies.tension.summary import TensionSummary

_TEMPLATE_SUFFIXES = {"isotropic": ", isotropic", "D_M against D_H": ", DM/DH", "growth": ", fσ8"}


def append_template_names(table: pd.DataFrame) -> pd.DataFrame:
    """Return `table` with each BAO group's name followed by its template, as it has several."""
    suffixes = table["template"].map(lambda template: _TEMPLATE_SUFFIXES.get(template, ""))
    return table.assign(group=table["group"] + suffixes)


def format_points_table(result: Result[TensionSummary]) -> pd.DataFrame:
    """Return the table of points, with a note on each k-hat that led to a refit."""
    table = result.tables["points"]
    return table.assign(k_hat=table["k_hat"].map(_format_k_hat, na_action="ignore"))


def _format_k_hat(k_hat: float) -> Math:
    note = r"\mbox{ (refitted)}" if k_hat > MAX_K_HAT else ""
    return Math(format_number(k_hat, 2).tex + note, k_hat)


TABLES: TableFunctions[TensionSummary] = {
    "groups": lambda result: append_template_names(result.tables["groups"]),
    "offsets": lambda result: append_template_names(result.tables["offsets"]),
    "points": format_points_table,
}
