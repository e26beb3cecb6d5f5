"""Reading a table of likelihood or χ² along one quantity, as one non-Gaussian point."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import match_columns, normalize_column_name
from cosmotension.data.readers.cells import parse_labels, parse_numbers, reject_invalid_rows
from cosmotension.data.readers.column_mapping import ColumnMapping, match_name_or_number
from cosmotension.data.readers.likelihood_shape import (
    check_column_kind,
    check_one_dimensional,
    infer_column_kind,
)
from cosmotension.data.readers.measurements import TableSource
from cosmotension.data.readers.table import read_cells, validate_frame
from cosmotension.data.tabulated_likelihood import TabulatedLikelihood
from cosmotension.exceptions import InputError, build_unknown_name_error

# The keys of `along` that become columns of the point, in the order of those columns.
_COORDINATE_KEYS = ("parameter", "quantity", "z", "tracer")
_SPELLINGS_BY_KIND = {
    "likelihood": ["likelihood", "probability", "prob", "density", "pdf"],
    "chi2": ["chi2", "delta_chi2", "chisq", "dchi2", "chi^2", "χ²", "Δχ²"],
    "ln_likelihood": ["ln_likelihood", "lnL", "ln_L", "lnlike"],
}
_ZERO_LIKELIHOOD_BY_KIND = {"chi2": ("inf", "+inf"), "ln_likelihood": ("-inf",)}
_MIN_ROWS = 3


def read_likelihood_table(
    table: TableSource, along: Mapping[str, Any], columns: ColumnMapping, name: str
) -> tuple[pd.DataFrame, TabulatedLikelihood]:
    """Return the point, as one row with its coordinates, `value` and `error`, and its likelihood.

    table: A file, or a DataFrame that error messages call `name`.
    along, columns: The data set's keys of these names. `along` is a validated mapping.
    """
    axis_names = ["value", *(along[key] for key in ("parameter", "quantity") if key in along)]
    spellings = {"value": axis_names, **_SPELLINGS_BY_KIND}
    if unexpected := [key for key in columns if normalize_column_name(key) not in spellings]:
        where = f"{name}: `columns` maps our names to the file's"
        raise build_unknown_name_error("key", unexpected[0], spellings, where)
    requested = {normalize_column_name(key): str(column) for key, column in columns.items()}
    if isinstance(table, pd.DataFrame):
        cells, where = validate_frame(table, name), name
    else:
        header_names = [str(spelling) for names in spellings.values() for spelling in names]
        header_names += map(str, columns.values())
        cells, where = read_cells(Path(table).expanduser(), header_names), str(table)
    file_columns = _resolve_columns(cells, spellings, requested, "from" in along, where)

    x = _parse_axis(cells, file_columns.pop("value", None), along, where) * along.get("scale", 1)
    kind, column = file_columns.popitem()
    chi2, order = _parse_chi2(cells, kind, column, where), np.argsort(x)
    if np.isfinite(chi2).sum() < _MIN_ROWS:
        raise InputError(f"{where}: give at least {_MIN_ROWS} rows whose likelihood is above 0.")
    check_column_kind(kind, column, x[order], _to_floats(cells[column])[order], chi2[order], where)
    likelihood, value, error = TabulatedLikelihood.from_chi2_table(x[order], chi2[order])
    point = {key: along[key] for key in _COORDINATE_KEYS if key in along}
    if "quantity" in along:
        point["name"] = along["quantity"].replace("_over_", "/")
    return pd.DataFrame([point | {"value": value, "error": error}]), likelihood


def _resolve_columns(
    cells: pd.DataFrame,
    spellings: Mapping[str, list[str]],
    requested: Mapping[str, str],
    has_axis: bool,
    where: str,
) -> dict[str, str]:
    """Return the name in `cells` of `value`, if present, and of exactly one kind of likelihood.

    spellings, requested: The default names of each column, and those from the key `columns`.
    has_axis: Whether `along` gives the values, by `from` and `to`.
    where: The prefix of error messages.
    """
    is_kind_requested = any(kind in requested for kind in _SPELLINGS_BY_KIND)
    file_columns = {}
    for name, default_names in spellings.items():
        if name in requested:
            if not (matches := match_name_or_number(cells, [requested[name]])):
                raise build_unknown_name_error("column", requested[name], map(str, cells), where)
            file_columns[name] = matches[0]
        elif name == "value" or not is_kind_requested:
            matches = [c for spelling in default_names for c in match_columns(cells, spelling)]
            if matches:
                file_columns[name] = matches[0]
    if len(file_columns.keys() & _SPELLINGS_BY_KIND.keys()) != 1:
        check_one_dimensional(cells, where)
        raise InputError(
            f"{where}: say which one column is the likelihood, chi2 (-2 ln L) or ln_likelihood"
            f"{_suggest_columns(cells, file_columns.get('value'), has_axis)}. Its columns are "
            f"{', '.join(map(str, cells))}."
        )
    return file_columns


def _suggest_columns(cells: pd.DataFrame, value_column: str | None, has_axis: bool) -> str:
    """Return a clause with the `columns` that fits the shape of the last column of `cells`.

    The axis is `value_column` or else the first column, unless `along` `has_axis`.
    """
    column = cells.columns[-1]
    axis = None if has_axis else value_column or cells.columns[0]
    order = slice(None) if axis is None else np.argsort(_to_floats(cells[axis]))
    if not (kind := infer_column_kind(_to_floats(cells[column])[order])):
        return ", under `columns`"
    mapping = f"{kind}: {column}" if axis is None else f"value: {axis}, {kind}: {column}"
    return f". The shape of the last one suggests `columns: {{{mapping}}}`"


def _to_floats(column: pd.Series) -> Array:
    return pd.to_numeric(column, errors="coerce").to_numpy(float, na_value=np.nan)


def _parse_axis(
    cells: pd.DataFrame, column: str | None, along: Mapping[str, Any], where: str
) -> Array:
    """Return the abscissa of each row of `cells`, from `column` or else the range in `along`.

    Errors start with `where`.
    """
    if column is None:
        check_one_dimensional(cells, where)
        if "from" in along:
            return np.linspace(along["from"], along["to"], len(cells))
        raise InputError(
            f"{where}: no column 'value'. Map it, as in `columns: {{value: {cells.columns[0]}}}`, "
            "or give `along` the first and last of evenly spaced values, as `from` and `to`."
        )
    if "from" in along:
        raise InputError(f"{where}: '{column}' gives the values, so remove `from` and `to`.")
    x = parse_numbers(cells, column, where)
    if x.duplicated().any():
        check_one_dimensional(cells, where)
    fix = "An earlier row has it too. Remove one."
    reject_invalid_rows(cells, column, x.duplicated(), where, fix)
    return x.to_numpy()


def _parse_chi2(cells: pd.DataFrame, kind: str, column: str, where: str) -> Array:
    """Return χ² up to a constant from the `column` of `cells`, which holds a `kind` of likelihood.

    χ² is infinite where the likelihood is 0. Errors start with `where`.
    """
    text = parse_labels(cells, column).str.lower()
    is_finite = ~text.isin(_ZERO_LIKELIHOOD_BY_KIND.get(kind, ())).to_numpy()
    values = parse_numbers(cells[is_finite], column, where)
    if kind == "likelihood":
        fix = "A likelihood cannot be negative. If it is a logarithm, map it as ln_likelihood."
        reject_invalid_rows(cells, column, values < 0, where, fix)
        with np.errstate(divide="ignore"):
            return -2 * np.log(values.to_numpy())
    chi2 = np.full(len(cells), np.inf)
    chi2[is_finite] = values * (1 if kind == "chi2" else -2)
    return chi2
