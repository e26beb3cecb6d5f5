"""Reading and validating a table of measurements and its total covariance."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import normalize_column_name
from cosmotension.data.readers.asymmetric_errors import has_asymmetric_errors, parse_errors
from cosmotension.data.readers.cells import (
    parse_labels,
    parse_numbers,
    parse_positive_numbers,
    parse_required_labels,
    reject_invalid_rows,
)
from cosmotension.data.readers.column_mapping import (
    ColumnMapping,
    guess_error_column,
    resolve_columns,
)
from cosmotension.data.readers.covariance import (
    check_size_limit,
    read_covariance,
    read_row_names,
    validate_covariance,
)
from cosmotension.data.readers.covariance_checks import (
    TableErrors,
    diagnose_with_errors,
    diagnose_without_errors,
)
from cosmotension.data.readers.table import infer_numeric_column, read_cells, validate_frame
from cosmotension.data.readers.table_spec import ASYMMETRIC_ERROR_COLUMNS, ColumnParser, TableSpec
from cosmotension.data.readers.total_covariance import (
    CovarianceOrder,
    convert_to_total,
    reorder_covariance,
)
from cosmotension.data.row_labels import ROW_LABEL_EXAMPLES, RowLabels, expand_row_labels
from cosmotension.exceptions import InputError

type TableSource = pd.DataFrame | Path | str
type CovarianceSource = Array | pd.DataFrame | Path | str

_DEFAULT_PARSERS: Mapping[str, ColumnParser] = {
    "value": parse_numbers,
    "z": parse_positive_numbers,
    **dict.fromkeys(ROW_LABEL_EXAMPLES, parse_required_labels),
}


def read_measurements(
    spec: TableSpec,
    table: TableSource,
    covariance: CovarianceSource | None = None,
    columns: ColumnMapping | None = None,
    *,
    covariance_is: str | None = None,
    covariance_order: CovarianceOrder | None = None,
    row_labels: Mapping[str, RowLabels] | None = None,
    name: str = "the table",
) -> tuple[pd.DataFrame, Array]:
    """Return the table under the standard column names, and its total covariance.

    The covariance has shape (N, N), or is N variances if the points are independent.

    spec: The observable's columns and conventions.
    table, covariance: Each a file, or an object in memory, which is copied.
    columns, covariance_is, covariance_order: The data set's keys of these names.
    row_labels: The keys `quantity`, `spectrum` or `parameter`, each of which replaces a column.
    name: What error messages call an object in memory.
    """
    columns, row_labels = columns or {}, row_labels or {}
    if isinstance(table, pd.DataFrame):
        cells, where = validate_frame(table, name), name
    else:
        cells, where = _read_table_cells(spec, Path(table).expanduser(), columns), str(table)
    requires_errors = covariance is None or covariance_is in ("systematics", "correlation")
    file_columns = resolve_columns(spec, cells, columns, requires_errors, where, row_labels)
    for key, labels in row_labels.items():
        cells = cells.assign(**{key: expand_row_labels(key, labels, len(cells), where)})
        file_columns[key] = key
    points = spec.complete_table(_parse_columns(spec, cells, file_columns, where), where)
    points = points.reset_index(drop=True)

    is_asymmetric = any(normalize_column_name(key) in ASYMMETRIC_ERROR_COLUMNS for key in columns)
    if is_asymmetric and not has_asymmetric_errors(file_columns):
        raise InputError(f"{where}: under `columns`, map both error_plus and error_minus.")
    if covariance is None:
        errors = parse_errors(cells, file_columns, is_asymmetric, where)
        points[list(errors)] = errors.to_numpy()
        return spec.convert_units(points, points["error"].to_numpy() ** 2)
    if is_asymmetric or (requires_errors and "error" not in file_columns):
        raise InputError(
            f"{where}: points with asymmetric errors cannot be correlated. Remove the covariance, "
            "or give one `error` for each."
        )
    if covariance_is == "correlation":
        points["error"] = parse_positive_numbers(cells, file_columns["error"], where).to_numpy()
    elif covariance_is == "systematics":
        points["error"] = parse_numbers(cells, file_columns["error"], where).to_numpy()
        fix = "An error cannot be negative."
        reject_invalid_rows(cells, file_columns["error"], points["error"] < 0, where, fix)

    where = str(covariance) if isinstance(covariance, Path | str) else name
    matrix, row_names = _load_matrix(covariance, cells, where)
    matrix = reorder_covariance(matrix, points, covariance_order, row_names, where)
    total = convert_to_total(matrix, points, covariance_is, where)
    error_column = file_columns.get("error") or guess_error_column(cells, file_columns["value"])
    problem = None
    if table_errors := TableErrors.from_column(cells, error_column, spec):
        is_ordered = covariance_order is not None
        problem = diagnose_with_errors(total, table_errors, covariance_is, is_ordered)
    elif not covariance_is:
        problem = diagnose_without_errors(total, spec.get_max_errors(points["value"].to_numpy()))
    if problem:
        raise InputError(f"{where}: {problem}")
    points["error"] = np.sqrt(total if total.ndim == 1 else total.diagonal())
    return spec.convert_units(points, total)


def _read_table_cells(spec: TableSpec, path: Path, columns: ColumnMapping) -> pd.DataFrame:
    """Return the cells of `path`, under a header that has the names in `spec` or `columns`."""
    cells = read_cells(path, [*spec.list_header_names(), *map(str, columns.values())])
    if not columns:
        cells = spec.assign_default_header(cells)
    is_mapped_by_number = any(str(column).isdecimal() for column in columns.values())
    if cells.columns[0] == "1" and not is_mapped_by_number:
        return read_cells(path)  # the header may be a comment with unrecognized names
    return cells


def _load_matrix(
    covariance: CovarianceSource, table: pd.DataFrame, where: str
) -> tuple[Array, list[str]]:
    """Return a validated copy of the `covariance` of `table`, and any names of its rows.

    Errors start with `where`.
    """
    if isinstance(covariance, Path | str):
        path = Path(covariance).expanduser()
        return read_covariance(path, len(table)), read_row_names(path)
    if np.ndim(covariance) > 1:
        check_size_limit(len(table), where)  # before the copy
    matrix = np.array(covariance)
    if matrix.shape == (len(table),):
        return parse_numbers(table.assign(variance=matrix), "variance", where).to_numpy(), []
    labels = covariance.columns if isinstance(covariance, pd.DataFrame) else ()
    row_names = [label for label in labels if isinstance(label, str)]
    return validate_covariance(matrix, len(table), where), row_names


def _parse_columns(
    spec: TableSpec, cells: pd.DataFrame, file_columns: Mapping[str, str], where: str
) -> pd.DataFrame:
    """Return the `file_columns` of `cells` as `spec` parses them, then its other columns.

    A row without a `name` gets its `parameter`, or else its number. Errors start with `where`.
    """
    parsers = {**_DEFAULT_PARSERS, **spec.parsers}
    parsed = {}
    for name, column in file_columns.items():
        if name == "name":
            parsed[name] = parse_labels(cells, column)
        elif name in parsers:
            parsed[name] = parsers[name](cells, column, where)
        else:
            parsed[name] = infer_numeric_column(cells[column])
    renamed = [c for name, c in file_columns.items() if normalize_column_name(c) == name]
    other_columns = [column for column in cells if column not in renamed and column not in parsed]
    table = pd.DataFrame(parsed | {c: infer_numeric_column(cells[c]) for c in other_columns})

    row_numbers = pd.Series(range(1, len(table) + 1), index=table.index).astype(str)
    default_names = parsed.get("parameter", row_numbers)
    names = parsed.get("name", default_names)
    table["name"] = names.where(names != "", default_names)
    return table
