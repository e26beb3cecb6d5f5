"""The display rules of table columns, which columns.yaml declares by column name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from cosmotension.reporting import symbols
from cosmotension.reporting.symbols import Math
from cosmotension.reporting.tables import cells
from cosmotension.reporting.tables.cells import Cell
from cosmotension.reporting.tables.escaping import escape_latex
from cosmotension.reporting.text.formatting import MAX_PRINTED_PROBABILITY

type Row = Mapping[Any, Any]


@dataclass(frozen=True)
class ColumnFormats:
    """The content of columns.yaml, whose comments describe each field."""

    key_columns: Sequence[str]
    rank_columns: Sequence[str]
    error_columns: Mapping[Any, str]
    precision_columns: Mapping[str, str]
    bound_flags: Mapping[str, Mapping[str, str]]
    hidden: Sequence[str]
    two_decimals: Sequence[str]
    two_digits: Sequence[str]
    probabilities: Sequence[str]
    value_labels: Mapping[str, Mapping[str, str]]
    headings: Mapping[str, str]
    descriptions: Mapping[str, str]


@cache
def load_column_formats() -> ColumnFormats:
    path = Path(__file__).with_name("columns.yaml")
    return ColumnFormats(**yaml.safe_load(path.read_text(encoding="utf-8")))


def get_value_label(column: str, value: str) -> str:
    """Return the label of a coded `value` of `column`, such as "Student's t" for "student_t"."""
    return load_column_formats().value_labels.get(column, {}).get(value, value)


def has_value(value: Any) -> bool:
    """Return whether `value` is neither missing nor an empty string."""
    return not pd.isna(value) and value != ""


def format_cell(column: Any, row: Row, error_column: str | None) -> Cell:
    """Format the value of `column` in `row`, with the error in `error_column` if there is one."""
    value = row[column]
    if isinstance(value, Math):
        return value
    if not has_value(value):
        return ""
    if isinstance(value, str):
        return _format_text(column, value)
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    cell = _format_numeric_cell(column, row, error_column)
    if column == "offset" and has_value(unit := row.get("unit", "")):
        return Math(rf"{cell.tex}\,\mbox{{{escape_latex(unit)}}}", value)
    for flag, relations in load_column_formats().bound_flags.items():
        if column in relations and row.get(flag) in (True, "bound") and ">" not in cell.tex:
            return cells.prepend_relation(cell, relations[column])
    return cell


def _format_text(column: Any, value: str) -> Cell:
    if column in ("group", "name"):
        return symbols.get_point_label(value)
    if column == "parameter":
        return symbols.get_parameter_label(value)
    return get_value_label(column, value)


def _format_numeric_cell(column: Any, row: Row, error_column: str | None) -> Math:
    """Round the number in `column` of `row` by its `error_column`, or else by the column's rule."""
    value, formats = row[column], load_column_formats()
    if error_column and has_value(row[error_column]) and row[error_column] > 0:
        return cells.format_estimate(value, row[error_column])
    if column in ("lower_68", "lower_95"):
        upper = row[column.replace("lower", "upper")]
        error = row.get("std", (upper - value) / 2)
        if column == "lower_95" and has_value(side := row.get("limit", "")):
            return cells.format_limit(side, row[f"{side}_95"], error)
        return cells.format_interval(value, upper, error)
    if (precision_column := formats.precision_columns.get(column)) in row:
        return cells.format_to_error_precision(value, row[precision_column])
    if column in formats.probabilities and value >= MAX_PRINTED_PROBABILITY:
        return Math(r"{>}\,0.99", value)
    if column == "z":
        return Math(f"{value:.4f}".rstrip("0").rstrip("."), value)
    digits = 2 if column in (*formats.two_digits, *formats.probabilities) else 4
    return cells.format_number(value, 2 if column in formats.two_decimals else None, digits)
