"""Checking the declared kind of a likelihood table's column against its shape."""

from math import prod

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.table import infer_numeric_column
from cosmotension.exceptions import InputError

_LOW_DELTA_CHI2 = 6.0  # below it, the end of a table is not excluded
_TAIL_FRACTION = 0.05  # of a likelihood's peak, below which its tail falls


def infer_column_kind(values: Array) -> str | None:
    """Return "likelihood", "ln_likelihood" or "chi2" if `values` have an interior extremum."""
    values = values[np.isfinite(values)]
    if len(values) < 3:
        return None
    if _has_interior_peak(values):
        return "likelihood" if values.min() >= 0 else "ln_likelihood"
    return "chi2" if _has_interior_peak(-values) else None


def check_column_kind(
    kind: str, column: str, x: Array, values: Array, chi2: Array, where: str
) -> None:
    """Raise an InputError if the `values` of `column` at ascending `x` cannot be of this `kind`.

    `chi2` is their conversion as that kind, which is infinite where the likelihood is 0. The
    message starts with `where`.
    """
    is_finite = np.isfinite(chi2)
    has_finite_ends = is_finite[[0, -1]].all()
    if has_finite_ends and _is_inverted(chi2[is_finite]):
        problem = "both ends of the table would fit well, and its middle badly"
        suggestion = infer_column_kind(values)
    elif kind != "likelihood" and is_finite.all() and _resembles_likelihood(kind, x, values):
        problem, suggestion = "it would exclude no value", "likelihood"
    else:
        return
    fix = "Extend the table until the likelihood falls."
    if suggestion not in (None, kind):
        fix = (
            f"It has the shape of a {suggestion}: under `columns`, map it as "
            f"`{suggestion}: {column}` instead."
        )
    raise InputError(f"{where}: with column '{column}' as {kind}, {problem}. {fix}")


def check_one_dimensional(cells: pd.DataFrame, where: str) -> None:
    """Raise an InputError if the rows of `cells` form a grid in two or more columns."""
    row_count, counts = len(cells), cells.nunique()
    axes = [
        name
        for name in cells
        if 1 < counts[name] <= row_count / 2
        and infer_numeric_column(cells[name]).dtype.kind in "fiu"
    ]
    for end in range(2, len(axes) + 1):
        grid = axes[:end]
        if prod(counts[grid]) <= 2 * row_count and not cells.duplicated(grid).any():
            raise InputError(
                f"{where}: it is a {end}-dimensional grid, in the columns "
                f"{' and '.join(map(str, grid))}, and `along` takes a likelihood of one quantity. "
                "Marginalise it to one, or give its mean as rows with a `covariance`."
            )


def _resembles_likelihood(kind: str, x: Array, values: Array) -> bool:
    """Return whether `values` at `x`, although declared as `kind`, look like a likelihood.

    They do if they fall to 0, and either peak at 1 at most or integrate to 1.
    """
    is_normalized = values.max() <= 1 + 1e-6 or abs(float(np.trapezoid(values, x)) - 1) < 0.02
    has_tail = 0 <= values[[0, -1]].min() < _TAIL_FRACTION * values.max() and values.min() >= 0
    is_interior_minimum = kind == "chi2" and values.min() < values[[0, -1]].min() / 2
    return bool(is_normalized and has_tail and not is_interior_minimum)


def _has_interior_peak(values: Array) -> bool:
    """Return whether both ends of `values` are in the lower half of their range."""
    excess = values - values.min()
    return bool(excess[[0, -1]].max() < excess.max() / 2)


def _is_inverted(chi2: Array) -> bool:
    """Return whether χ² peaks in the interior, and is lowest at an end or is low at both."""
    ends = chi2[[0, -1]] - chi2.min()
    is_lowest_at_end = ends.min() < 1e-3 * np.ptp(chi2)
    return _has_interior_peak(chi2) and bool(is_lowest_at_end or ends.max() < _LOW_DELTA_CHI2)
