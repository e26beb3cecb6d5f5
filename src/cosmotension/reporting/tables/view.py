"""The rows, columns and formatted cells of a table, as both the HTML page and LaTeX show them."""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.reporting import symbols
from cosmotension.reporting.contents import ReportContents
from cosmotension.reporting.symbols import Math
from cosmotension.reporting.tables.cells import Cell
from cosmotension.reporting.tables.column_formats import format_cell, has_value, load_column_formats

MAX_ROWS = 100  # displayed at once


@dataclass(frozen=True)
class ColumnView:
    """
    One displayed column.

    name: The column's name in the CSV file.
    is_key: Whether it identifies the row, and so stays visible while the table scrolls.
    is_printed: Whether the LaTeX file includes it.
    sort_orders: The indices of the whole table's first rows in ascending and descending order.
    """

    name: str
    heading: Cell
    description: str
    is_numeric: bool
    is_key: bool
    is_printed: bool
    sort_orders: tuple[list[int], list[int]]


@dataclass(frozen=True)
class TableView:
    """
    A displayed table.

    rows: The cells by row index in the CSV file, for the rows that some sort order displays.
    order: The row indices before any sort. Every prefix is a representative selection.
    length: The number of rows in the whole table.
    ranked_by: The heading of the column that selected `order`, if `length` exceeds `MAX_ROWS`.
    constants: The heading and value of each text column that is omitted because it is constant.
    """

    columns: list[ColumnView]
    rows: dict[int, list[Cell]]
    order: list[int]
    length: int
    ranked_by: Cell | None
    constants: list[tuple[Cell, Cell]]


def build_table_view(name: str, table: pd.DataFrame, contents: ReportContents) -> TableView:
    """Format `table` by columns.yaml and by the entries that `contents` has for `name`."""
    formats, table = load_column_formats(), table.reset_index(drop=True).infer_objects()
    headings = {**formats.headings, **contents.headings.get(name, {})}
    descriptions = {**formats.descriptions, **contents.columns.get(name, {})}
    hidden, page_only = contents.hidden.get(name, ()), contents.page_only.get(name, ())
    error_columns = {
        column: error_column
        for column in table
        if (error_column := _find_error_column(column, table)) not in (None, *hidden, *page_only)
    }
    visible = _select_columns(table, {*hidden, *error_columns.values(), *formats.hidden})
    text_columns = [column for column in visible if not _is_numeric(table[column])]
    constant_columns = _find_constant_columns(table, text_columns)
    visible = [column for column in visible if column not in constant_columns] or visible
    key_count = next((i for i, column in enumerate(visible) if column not in text_columns), 1) or 1

    def get_heading(column: Any) -> Cell:
        return symbols.parse_inline_math(headings[column]) if column in headings else column

    columns = [
        ColumnView(
            name=column if isinstance(column, str) else "",
            heading=get_heading(column),
            description=descriptions.get(column, ""),
            is_numeric=column not in text_columns,
            is_key=index < key_count,
            is_printed=column not in page_only,
            sort_orders=_compute_sort_orders(table[column]),
        )
        for index, column in enumerate(visible)
    ]
    rank_column = None
    if len(table) > MAX_ROWS:
        rank_column = next((column for column in formats.rank_columns if column in visible), None)
    order = _select_leading_rows(table, rank_column)
    indices = sorted(set(order).union(*(rows for view in columns for rows in view.sort_orders)))
    records = table.loc[indices].to_dict("records")
    rows = {
        index: [format_cell(column, record, error_columns.get(column)) for column in visible]
        for index, record in zip(indices, records, strict=True)
    }
    constants = [
        (get_heading(column), format_cell(column, records[0], None))
        for column in constant_columns
        if column not in visible
    ]
    ranked_by = get_heading(rank_column) if rank_column else None
    return TableView(columns, rows, order, len(table), ranked_by, constants)


def _select_columns(table: pd.DataFrame, hidden: Collection[Any]) -> list[Any]:
    """Return the columns that are neither `hidden` nor all blank or False, key columns first."""
    keys = load_column_formats().key_columns
    columns = [
        column
        for column in table
        if column not in hidden
        and any(value is not False and has_value(value) for value in table[column])
    ]
    return sorted(columns, key=lambda column: keys.index(column) if column in keys else np.inf)


def _find_constant_columns(table: pd.DataFrame, text_columns: Sequence[Any]) -> list[Any]:
    """Return the `text_columns` with one value. Of a single row, only the later key columns."""
    constant = [column for column in text_columns if table[column].nunique(dropna=False) == 1]
    if len(table) > 1:
        return constant
    return [column for column in constant[1:] if column in load_column_formats().key_columns]


def _find_error_column(column: Hashable, table: pd.DataFrame) -> str | None:
    names = (f"{column}_error", load_column_formats().error_columns.get(column))
    return next((name for name in names if name in table and _is_numeric(table[column])), None)


def _select_leading_rows(table: pd.DataFrame, rank_column: str | None) -> list[int]:
    """Select up to `MAX_ROWS` rows by decreasing |`rank_column`|, round-robin over data sets."""
    if rank_column is None:
        return list(table.index[:MAX_ROWS])
    table = table.sort_values(rank_column, key=lambda values: -values.abs(), kind="stable")
    groups = [column for column in ("dataset", "data", "model") if column in table]
    rank_in_group = table.groupby(groups).cumcount() if groups else pd.Series(0, table.index)
    return list(rank_in_group.sort_values(kind="stable").index[:MAX_ROWS])


def _compute_sort_orders(column: pd.Series) -> tuple[list[int], list[int]]:
    """Return the first `MAX_ROWS` indices in ascending and descending order, blank cells last."""
    values = column.dropna()
    if column.dtype.kind not in "iufb":
        values = values[values != ""].map(_get_sort_key)
    blank_rows = list(column.index.difference(values.index)[:MAX_ROWS])

    def sort_rows(is_ascending: bool) -> list[int]:
        rows = values.sort_values(ascending=is_ascending, kind="stable").index
        return [*rows[:MAX_ROWS], *blank_rows][:MAX_ROWS]

    return sort_rows(True), sort_rows(False)


def _get_sort_key(value: Any) -> tuple[float, str]:
    """Return a natural sort key, by which ℓ=90 precedes ℓ=800."""
    if isinstance(value, Math):
        return (np.inf, value.tex) if np.isnan(value.value) else (value.value, "")
    if isinstance(value, int | float):
        return value, ""
    text = str(value).casefold()
    return np.inf, re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), text)


def _is_numeric(column: pd.Series) -> bool:
    if column.dtype.kind != "O":
        return column.dtype.kind in "iuf"
    return any(isinstance(cell, Math) and not np.isnan(cell.value) for cell in column)
