"""Looking up a table's columns by name, and the precision to which their numbers were written."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError, build_unknown_name_error

_MAX_DECIMALS = 12
_USER_PREFIX = "user:"


def normalize_column_name(name: object) -> str:
    """Return `name` in lower case, with one underscore for each run of spaces, `_` and `-`."""
    return re.sub(r"[\s_-]+", "_", str(name).strip().lower())


def match_columns(table: pd.DataFrame, name: str) -> list[str]:
    """Return the column called exactly `name`, or else all with the same normalized name."""
    if name in table:
        return [name]
    key = normalize_column_name(name)
    return [column for column in table if normalize_column_name(column) == key]


def find_column(table: pd.DataFrame, name: str, where: str = "") -> str:
    """Return the one column of `table` that matches `name`. `where` prefixes an error."""
    matches = match_columns(table, name)
    if not matches:
        raise build_unknown_name_error("column", name, table, where)
    if len(matches) > 1:
        raise InputError(f"column '{name}' could be any of {matches}. Write it as the table does.")
    return matches[0]


def prefix_user_columns(table: pd.DataFrame, names: Iterable[str]) -> pd.DataFrame:
    """Rename the user's columns `names`, so that the package can add columns of those names."""
    return table.rename(columns={name: _USER_PREFIX + name for name in names})


def restore_user_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Undo `prefix_user_columns`, and drop the package's columns of the same names."""
    renames = {
        column: column.removeprefix(_USER_PREFIX)
        for column in table
        if str(column).startswith(_USER_PREFIX)
    }
    return table.drop(columns=list(renames.values())).rename(columns=renames) if renames else table


def count_decimals(values: Array) -> int:
    """Return the number of decimal places of the most precise of `values`."""
    for count in range(_MAX_DECIMALS):
        if np.allclose(np.round(values, count), values, rtol=1e-14, atol=0):
            return count
    return _MAX_DECIMALS - min(int(np.log10(np.abs(values).max())), 0)
