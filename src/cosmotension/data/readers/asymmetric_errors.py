"""Parsing a table's errors, which may differ above and below the value."""

from collections.abc import Mapping

import pandas as pd

from cosmotension.data.readers.cells import (
    find_missing_cells,
    parse_numbers,
    parse_positive_numbers,
    reject_invalid_rows,
)
from cosmotension.data.readers.table_spec import ASYMMETRIC_ERROR_COLUMNS

# Output columns, which are NaN in Gaussian rows. The trailing space avoids users' column names.
UPPER_ERROR_COLUMN, LOWER_ERROR_COLUMN = "error above ", "error below "


def has_asymmetric_errors(file_columns: Mapping[str, str]) -> bool:
    """Return whether `file_columns` has both `error_plus` and `error_minus`."""
    return all(name in file_columns for name in ASYMMETRIC_ERROR_COLUMNS)


def parse_errors(
    table: pd.DataFrame, file_columns: Mapping[str, str], prefer_asymmetric: bool, where: str
) -> pd.DataFrame:
    """Return each row's `error`, and its upper and lower errors if `table` has those.

    The `error` of an asymmetric row is the mean of the two.

    file_columns: The name in `table` of each standard column.
    prefer_asymmetric: Whether a row that has all three errors is asymmetric.
    where: The prefix of error messages.
    """
    if not has_asymmetric_errors(file_columns):
        return pd.DataFrame({"error": parse_positive_numbers(table, file_columns["error"], where)})
    upper, lower = UPPER_ERROR_COLUMN, LOWER_ERROR_COLUMN
    plus_column, minus_column = (file_columns[name] for name in ASYMMETRIC_ERROR_COLUMNS)
    errors = pd.DataFrame(index=table.index, columns=["error", upper, lower], dtype=float)
    is_asymmetric = pd.Series(True, table.index)
    if "error" in file_columns:
        column = file_columns["error"]
        lacks_both = find_missing_cells(table, plus_column) & find_missing_cells(
            table, minus_column
        )
        is_asymmetric = ~lacks_both & (prefer_asymmetric | find_missing_cells(table, column))
        errors["error"] = parse_positive_numbers(table[~is_asymmetric], column, where)
    errors[upper] = parse_positive_numbers(table[is_asymmetric], plus_column, where)
    errors[lower] = parse_numbers(table[is_asymmetric], minus_column, where).abs()
    fix = "It cannot be 0; fix or remove the row."
    reject_invalid_rows(table, minus_column, errors[lower] == 0, where, fix)
    return errors.assign(error=errors["error"].fillna((errors[upper] + errors[lower]) / 2))
