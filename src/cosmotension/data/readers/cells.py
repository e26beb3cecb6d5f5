"""Parsers of a table's columns, whose errors name the line of the file or the row.

In every function, `column` is a column of `table`, and `where` prefixes the error message.
"""

import numpy as np
import pandas as pd

from cosmotension.data.readers.table import MISSING_VALUES, infer_numeric_column
from cosmotension.data.readers.text import is_number
from cosmotension.exceptions import InputError


def format_row_location(where: str, table: pd.DataFrame, label: object) -> str:
    """Return `where` with the line or row of `table` that has the index `label`."""
    return f"{where}, {'line' if table.index.name == 'line' else 'row'} {label}"


def reject_invalid_rows(
    table: pd.DataFrame, column: str, is_invalid: pd.Series, where: str, fix: str
) -> None:
    """Raise an InputError if any row of `table` `is_invalid`.

    The message has `where`, the first such entry of `column`, and the sentence `fix`.
    """
    if not is_invalid.any():
        return
    index, count = int(np.argmax(is_invalid.to_numpy())), is_invalid.sum()
    entry = table[column].iloc[index]
    entry_text = "empty" if str(entry) == "" else f"'{entry}'"
    count_text = f" (the first of {count} such rows)" if count > 1 else ""
    location = format_row_location(where, table, table.index[index])
    raise InputError(f"{location}: {column} is {entry_text}{count_text}. {fix}")


def parse_numbers(
    table: pd.DataFrame, column: str, where: str, positive: bool = False
) -> pd.Series:
    """Return `table[column]` as finite floats, above 0 if `positive`. Errors start with `where`."""
    values = infer_numeric_column(table[column])
    if values.dtype.kind not in "fiu":
        text = values.map(str)
        fix = "Give a plain number, or remove the row."
        reject_invalid_rows(table, column, ~text.map(is_number), where, fix)
        fix = "The table has decimal points too, so the comma is ambiguous. Use points only."
        reject_invalid_rows(table, column, text.str.contains(","), where, fix)
    values = values.astype(float)
    fix = "Give a number, or remove the row."
    reject_invalid_rows(table, column, ~np.isfinite(values), where, fix)
    if positive:
        fix = "It must be above 0; fix or remove the row."
        reject_invalid_rows(table, column, values <= 0, where, fix)
    return values


def parse_positive_numbers(table: pd.DataFrame, column: str, where: str) -> pd.Series:
    """Return `table[column]` as finite floats above 0. Errors start with `where`."""
    return parse_numbers(table, column, where, positive=True)


def parse_labels(table: pd.DataFrame, column: str) -> pd.Series:
    """Return `table[column]` as stripped text, with "" for a missing entry."""
    return table[column].astype(object).map(lambda x: "" if pd.isna(x) else str(x).strip())


def parse_required_labels(table: pd.DataFrame, column: str, where: str) -> pd.Series:
    """Return `table[column]` as text with no empty entry. Errors start with `where`."""
    labels = parse_labels(table, column)
    reject_invalid_rows(table, column, labels == "", where, "Fill it in.")
    return labels


def find_missing_cells(table: pd.DataFrame, column: str) -> pd.Series:
    """Return a mask of the entries of `table[column]` that are empty or a marker such as N/A."""
    return parse_labels(table, column).str.lower().isin(MISSING_VALUES)
