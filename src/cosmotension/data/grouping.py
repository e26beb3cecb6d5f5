"""Splitting a table's rows into named groups."""

import reprlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from numbers import Integral, Real

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import find_column, restore_user_columns
from cosmotension.data.limits import MAX_BINS
from cosmotension.exceptions import InputError

_SYMBOLS = {"ell": "ℓ", "theta": "θ"}
_EXAMPLE = "Write one such as {by: z, bins: 5}."


@dataclass(frozen=True)
class Grouping:
    """A rule that splits a table's rows into groups.

    by: A column, or "point" for one group per row. If the table has a pair of columns such as
        `bin1` and `bin2`, a group by "bin" has every row in which either is that bin.
    bins: The bin edges, or the number of equally populated bins. By default, each distinct value
        is a group.
    within: A second column, by which the rows are split first.
    """

    by: str
    bins: int | Sequence[float] | None = None
    within: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.by, str) or not isinstance(self.within, str | None):
            raise InputError(f"a grouping's `by` and `within` are names of columns. {_EXAMPLE}")
        if self.by == "point" and (self.bins is not None or self.within):
            raise InputError("a grouping by `point` takes no `bins` and no `within`. Remove them.")
        if self.bins is not None:
            object.__setattr__(self, "bins", _parse_bins(self.bins))

    def split_rows(self, table: pd.DataFrame) -> dict[str, Array]:
        """Return each group's row indices. A row is in one group, or a pair's row in two."""
        table = table.reset_index(drop=True)
        if self.by == "point":
            return {name: np.array([row]) for row, name in enumerate(get_unique_point_names(table))}
        if self.by not in table and {f"{self.by}1", f"{self.by}2"} <= set(table):
            return self._split_pairs(table)
        where = f"'{table['dataset'].iloc[0]}'"
        table = restore_user_columns(table)
        by = find_column(table, self.by, where)
        within = self.within and find_column(table, self.within, where)
        subsets = table.groupby(within, sort=False, dropna=False) if within else [("", table)]
        return {
            f"{prefix} {label}".strip(): subset.index.to_numpy()[rows]
            for prefix, subset in subsets
            for label, rows in self._split_column(subset[by]).items()
        }

    def _split_pairs(self, table: pd.DataFrame) -> dict[str, Array]:
        if self.bins is not None or self.within:
            raise InputError(f"a grouping by `{self.by}` takes no `bins` and no `within`.")
        pairs = table[[f"{self.by}1", f"{self.by}2"]].to_numpy()
        return {
            f"{self.by} {value}": np.flatnonzero((pairs == value).any(axis=1))
            for value in np.unique(pairs)
        }

    def _split_column(self, column: pd.Series) -> dict[str, Array]:
        """Return the indices into `column` of each distinct value or bin, by label."""
        is_numeric = pd.api.types.is_numeric_dtype(column)
        symbol = _SYMBOLS.get(self.by, self.by)
        if self.bins is None:
            codes, values = pd.factorize(column, sort=is_numeric, use_na_sentinel=False)
            labels = [f"{symbol} {value:.12g}" if is_numeric else str(value) for value in values]
        elif not is_numeric or column.isna().any():
            raise InputError(f"column '{self.by}' must hold a number in every row to be binned.")
        else:
            edges = self._compute_edges(column.to_numpy())
            codes = np.searchsorted(edges[1:-1], column, side="right")
            labels = [f"{symbol} {low:.4g}–{high:.4g}" for low, high in pairwise(edges)]
            if len(set(labels)) < len(labels):
                labels = [f"{symbol} {low}–{high}" for low, high in pairwise(edges)]
        rows = pd.Series(codes).groupby(codes).indices
        return {labels[code]: rows[code] for code in sorted(rows)}

    def _compute_edges(self, values: Array) -> Array:
        """Return the bin edges. `values` beyond explicit edges form one more bin at that end."""
        if isinstance(self.bins, int):
            edges = np.quantile(values, np.linspace(0, 1, self.bins + 1))
            rounded = np.array([float(f"{edge:.2g}") for edge in edges[1:-1]])
            if (np.abs(rounded - edges[1:-1]) < np.diff(edges).min() / 4).all():
                edges[1:-1] = rounded
            edges = np.unique(edges)
            return edges if len(edges) > 1 else np.repeat(edges, 2)
        edges = np.array(self.bins, dtype=float)
        return np.unique([min(values.min(), edges.min()), *edges, max(values.max(), edges.max())])


def get_unique_point_names(table: pd.DataFrame) -> list[str]:
    """Return the rows' names, with the row number appended to each name that is not unique."""
    names = table["name"].astype(str)
    numbered_names = names + " (row " + (table["row"] + 1).astype(str) + ")"
    return list(names.where(~names.duplicated(keep=False), numbered_names))


def _parse_bins(bins: object) -> int | tuple[float, ...]:
    if isinstance(bins, Integral) and 1 < int(bins) <= MAX_BINS:
        return int(bins)
    edges = list(islice(bins, MAX_BINS + 2)) if isinstance(bins, Iterable) else []
    are_numbers = all(isinstance(edge, Real) and edge == edge for edge in edges)  # not NaN
    if not (0 < len(edges) <= MAX_BINS + 1 and are_numbers):
        raise InputError(
            f"`bins` is {reprlib.repr(bins)}. Give a count from 2 to the limit of {MAX_BINS:,}, "
            "or a list of the edges of as many bins at most."
        )
    return tuple(map(float, edges))
