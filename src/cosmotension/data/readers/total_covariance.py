"""Converting a user's matrix to the total covariance of the table's rows, in their order.

A vector stands for a diagonal matrix.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import linalg

from cosmotension.arrays import Array
from cosmotension.data.columns import find_column
from cosmotension.exceptions import InputError

# "table", the column by which the matrix is sorted, or its rows by name or by number from 1.
type CovarianceOrder = str | Sequence[int | str]

_UNIT_DIAGONAL_TOLERANCE = 1e-3


def reorder_covariance(
    matrix: Array,
    table: pd.DataFrame,
    order: CovarianceOrder | None,
    row_names: list[str],
    where: str,
) -> Array:
    """Return `matrix` in the row order of `table`.

    order: The key `covariance_order`.
    row_names: The matrix's labels. Without `order`, they give the order if they name every row.
    where: The prefix of error messages.
    """
    rows = (
        _find_named_rows(table, row_names) if order is None else _parse_order(table, order, where)
    )
    if rows is None or (np.diff(rows) > 0).all():
        return matrix
    indices = np.argsort(rows)
    return matrix[indices] if matrix.ndim == 1 else matrix[np.ix_(indices, indices)]


def convert_to_total(matrix: Array, table: pd.DataFrame, kind: str | None, where: str) -> Array:
    """Return the total covariance of `table`, from a `matrix` whose `covariance_is` is `kind`.

    Errors start with `where`.
    """
    diagonal = matrix if matrix.ndim == 1 else matrix.diagonal()
    statistical_variances = table["error"].to_numpy() ** 2 if kind == "systematics" else 0
    if (is_invalid := (diagonal < 0) | (diagonal + statistical_variances == 0)).any():
        raise InputError(
            f"{where}, row {is_invalid.argmax() + 1}: the variance on the diagonal is "
            f"{diagonal[is_invalid][0]:g}, and the total must be positive. If the table's errors "
            "are still to be added, set `covariance_is: systematics`."
        )
    if kind == "systematics":
        total = matrix.copy()
        total[np.diag_indices(len(total), total.ndim)] += statistical_variances
        return total
    if kind == "correlation":
        if not has_unit_diagonal(matrix):
            raise InputError(
                f"{where}: a correlation matrix is square with 1 on its diagonal, and this is not. "
                "Correct `covariance_is`."
            )
        return matrix * np.outer(table["error"], table["error"])
    if kind == "inverse":
        if (inverse := invert_positive_definite(matrix)) is None:
            raise InputError(
                f"{where}: it is not positive definite, so it is not the inverse of a covariance. "
                "Check `covariance_is`, and that the file has enough digits."
            )
        return inverse
    return matrix


def has_unit_diagonal(matrix: Array) -> bool:
    """Return whether `matrix` is two-dimensional, with the diagonal of a correlation matrix."""
    return matrix.ndim == 2 and np.abs(matrix.diagonal() - 1).max() <= _UNIT_DIAGONAL_TOLERANCE


def invert_positive_definite(matrix: Array) -> Array | None:
    """Return the inverse of `matrix`, or None if it is not positive definite."""
    if matrix.ndim == 1:
        return 1 / matrix
    factor, failed_row = linalg.lapack.dpotrf(matrix, lower=True)
    if failed_row:
        return None
    lower = linalg.lapack.dpotri(factor, lower=True, overwrite_c=True)[0]
    return lower + np.tril(lower, -1).T


def _parse_order(table: pd.DataFrame, order: CovarianceOrder, where: str) -> Array:
    """Return the index in `table` of each matrix row in `order`. Errors start with `where`."""
    where = f"{where}, `covariance_order`"
    if isinstance(order, str):
        if order == "table":
            return np.arange(len(table))
        return table[find_column(table, order, where)].argsort(kind="stable").to_numpy()
    entries = np.asarray(order)
    if entries.dtype.kind in "iu" and np.array_equal(np.sort(entries), table.index + 1):
        return entries - 1
    if (rows := _find_named_rows(table, list(map(str, order)))) is not None:
        return rows
    raise InputError(
        f"{where}: list each of the table's {len(table)} rows once, in the matrix's order, by its "
        "number from 1 or by its name."
    )


def _find_named_rows(table: pd.DataFrame, row_names: list[str]) -> Array | None:
    """Return the index in `table` of each of `row_names`, or None unless they name every row."""
    for names in (table[column] for column in ("name", "parameter") if column in table):
        if len(row_names) == len(names) and names.is_unique and set(row_names) == set(names):
            return pd.Index(names).get_indexer(pd.Index(row_names))
    return None
