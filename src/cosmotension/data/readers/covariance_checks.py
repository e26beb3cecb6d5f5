"""Cross-checks of a covariance against its table, to detect a matrix of the wrong kind or order.

The table's errors are either the diagonal of the total covariance, or its statistical part. In the
second case no point's error is below the table's, even conditional on all other points.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import count_decimals
from cosmotension.data.readers.table_spec import TableSpec
from cosmotension.data.readers.total_covariance import has_unit_diagonal, invert_positive_definite

_MAX_INVERTED_ROWS = 500  # bounds the cost of the check
_ERROR_RTOL = 0.02  # the relative tolerance of equal errors, beyond rounding
# Limits on the ratio of the covariance's errors to the table's: the median, the smallest, and the
# median of the errors conditional on all other points.
_MIN_MEDIAN_RATIO = 0.9
_MIN_RATIO = 0.7
_MIN_CONDITIONAL_RATIO, _MAX_CONDITIONAL_RATIO = 0.5, 4
_OVERRIDE_HINT = "or `covariance_is: total` to use it as it is"


@dataclass(frozen=True)
class TableErrors:
    """The positive errors `values` at the indices `rows` of a table's `column`.

    If they are `is_approximate`, the covariance's errors may be well below them.
    """

    column: str
    rows: Array
    values: Array
    is_approximate: bool

    @classmethod
    def from_column(
        cls, table: pd.DataFrame, column: str | None, spec: TableSpec
    ) -> TableErrors | None:
        """Return the errors in `column` of a `table` of `spec`, or None if no row has one.

        A table that comes with a covariance may leave its errors at 0.
        """
        if column is None:
            return None
        values = pd.to_numeric(table[column], errors="coerce").to_numpy(float, na_value=np.nan)
        rows = np.flatnonzero(np.isfinite(values) & (values > 0))
        if not len(rows):
            return None
        return cls(str(column), rows, values[rows], spec.has_approximate_errors(table))

    @property
    def rounding_error(self) -> float:
        """Half a unit of the last decimal. A constant, such as 0.1, counts as exact."""
        return 0.5 * 10.0 ** -count_decimals(self.values) if np.ptp(self.values) else 0.0


def diagnose_with_errors(
    total: Array, errors: TableErrors, kind: str | None, is_ordered: bool
) -> str | None:
    """Return a message if the covariance `total` contradicts the table's `errors`.

    kind: The key `covariance_is`, from which `total` has been converted.
    is_ordered: Whether the key `covariance_order` was given.
    """
    sigma = _get_errors(total)[errors.rows]
    column = f"the table's '{errors.column}'"
    if kind == "systematics" and np.allclose(sigma, np.sqrt(2) * errors.values, rtol=1e-3, atol=0):
        return (
            f"its diagonal is already {column} squared, which `covariance_is: systematics` would "
            "count twice. Remove that key, or add the two yourself."
        )
    if kind in ("systematics", "correlation"):
        return None
    if _are_errors_equal(sigma, errors.values, errors.rounding_error):
        return None
    if not is_ordered and _is_permuted(sigma, errors):
        return (
            f"its diagonal matches {column} only in another order. Give the order of its rows in "
            "`covariance_order`, or set that to `table` if they are in order."
        )
    if kind == "total":
        return None
    if kind is None and has_unit_diagonal(total):
        return (
            f"its diagonal is 1, unlike {column}. Set `covariance_is: correlation`, "
            f"{_OVERRIDE_HINT}."
        )
    return _diagnose_scale(total, errors, is_inverted=kind == "inverse")


def diagnose_without_errors(total: Array, max_errors: Array | float | None) -> str | None:
    """Return a message if `total` is implausible as a covariance with errors below `max_errors`."""
    if max_errors is None:
        return None
    if has_unit_diagonal(total) and np.count_nonzero(total) > len(total):
        return (
            "its diagonal is 1. Give the table a column `error` and set `covariance_is: "
            f"correlation`, {_OVERRIDE_HINT}."
        )
    sigma, sample = _get_errors(total), np.arange(min(len(total), _MAX_INVERTED_ROWS))
    is_too_large = np.median(sigma / max_errors) > 1
    if is_too_large and np.median(_compute_inverse_errors(total, sample)) < np.median(sigma) / 4:
        return (
            f"its errors, typically {np.median(sigma):.2g}, are too large for these values, and "
            f"its inverse's are not. Set `covariance_is: inverse`, {_OVERRIDE_HINT}."
        )
    return None


def _diagnose_scale(total: Array, errors: TableErrors, is_inverted: bool) -> str | None:
    """Return a message if `total` is an inverse, or too small or too large for `errors`.

    `is_inverted` says that `total` is the inverse of the user's matrix.
    """
    sigma, table_sigma = _get_errors(total)[errors.rows], errors.values
    column = f"the table's '{errors.column}'"
    mismatch = f"its errors are typically {np.median(sigma / table_sigma):.2g} times {column}"
    sample = np.unique(np.linspace(0, len(sigma) - 1, _MAX_INVERTED_ROWS).astype(int))
    inverse_sigma = _compute_inverse_errors(total, errors.rows[sample])
    log_ratios = np.log([inverse_sigma, sigma[sample]]) - np.log(table_sigma[sample])
    inverse_deviation, deviation = np.median(np.abs(log_ratios), axis=1)
    if deviation > 0.1 and inverse_deviation < min(deviation / 2, np.log(_MAX_CONDITIONAL_RATIO)):
        if is_inverted:
            return f"it matches {column} without being inverted. Remove `covariance_is: inverse`."
        return (
            f"{mismatch}, but its inverse fits them. Set `covariance_is: inverse`, "
            f"{_OVERRIDE_HINT}."
        )
    if is_inverted:
        return None

    conditional_ratios: Array = 1 / inverse_sigma / table_sigma[sample]
    conditional_ratio = np.median(conditional_ratios)
    ratios = sigma / (table_sigma - errors.rounding_error)
    if errors.is_approximate:
        is_too_small = conditional_ratio < _MIN_CONDITIONAL_RATIO * 0.2
    else:
        is_too_small = (
            conditional_ratio < _MIN_CONDITIONAL_RATIO
            or np.median(ratios) < _MIN_MEDIAN_RATIO
            or ratios.min() < _MIN_RATIO
        )
    if is_too_small:
        return (
            f"it is too small to include {column}, so it seems to hold systematics only. Set "
            f"`covariance_is: systematics` to add the column `error`, {_OVERRIDE_HINT}."
        )
    if conditional_ratio > _MAX_CONDITIONAL_RATIO:
        return f"{mismatch}. Check their units, and set `covariance_is: inverse`, {_OVERRIDE_HINT}."
    return None


def _get_errors(covariance: Array) -> Array:
    return np.sqrt(covariance if covariance.ndim == 1 else covariance.diagonal())


def _are_errors_equal(sigma: Array, table_sigma: Array, rounding_error: float) -> bool:
    """Return whether `sigma` equals `table_sigma`, allowing for its `rounding_error`."""
    return bool(np.allclose(sigma, table_sigma, rtol=_ERROR_RTOL, atol=rounding_error))


def _compute_inverse_errors(total: Array, rows: Array) -> Array:
    """Return √diag(C⁻¹) of `rows`, which is 1 / each point's error given the other `rows`."""
    matrix = np.diag(total[rows]) if total.ndim == 1 else total[np.ix_(rows, rows)]
    inverse = invert_positive_definite(matrix)
    return np.full(len(rows), np.inf) if inverse is None else np.sqrt(inverse.diagonal())


def _is_permuted(sigma: Array, errors: TableErrors) -> bool:
    """Return whether sorting `sigma` and the table's `errors` removes their disagreement."""
    table_sigma, rounding_error = errors.values, errors.rounding_error
    sorted_sigma, sorted_table_sigma = np.sort(sigma), np.sort(table_sigma)
    if _are_errors_equal(sorted_sigma, sorted_table_sigma, rounding_error):
        return True
    if min(np.std(np.log(sigma)), np.std(np.log(table_sigma))) < _ERROR_RTOL:
        return False
    is_uncorrelated = np.corrcoef(np.log(sigma), np.log(table_sigma))[0, 1] < 0.5
    if errors.is_approximate:
        is_same_scale = 0.5 < np.median(sigma / table_sigma) < 2
        return bool(is_uncorrelated and len(sigma) > 200 and is_same_scale)
    if (sorted_sigma < (1 - _ERROR_RTOL) * sorted_table_sigma - rounding_error).any():
        return False
    if np.median(sorted_sigma / sorted_table_sigma) > _MAX_CONDITIONAL_RATIO:
        return False
    excess, sorted_excess = sigma**2 - table_sigma**2, sorted_sigma**2 - sorted_table_sigma**2
    is_excess_constant = np.std(sorted_excess) < 0.1 * np.std(excess)
    is_any_too_small = (sigma < _MIN_MEDIAN_RATIO * table_sigma - rounding_error).any()
    return bool(is_any_too_small or (is_uncorrelated and is_excess_constant and len(sigma) > 4))
