"""Template variables of a table, with the data that tables.js needs to sort and export it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from markupsafe import Markup

from cosmotension.reporting.symbols import to_html
from cosmotension.reporting.tables.cells import Cell
from cosmotension.reporting.tables.latex import LatexLayout
from cosmotension.reporting.tables.view import ColumnView, TableView


@dataclass(frozen=True)
class TableContext:
    """
    The variables of the macro in table.html.

    length, max_rows: The number of rows in the whole table, and the most that the page displays.
    rows: The HTML of the rows that are displayed initially.
    script_data: The JSON object that tables.js reads.
    """

    name: str
    length: int
    max_rows: int
    columns: list[ColumnView]
    rows: list[Markup]
    ranked_by: Markup | None
    constants: list[tuple[Markup, Markup]]
    script_data: dict[str, Any]


def build_table_context(
    name: str, view: TableView, layout: LatexLayout | None = None
) -> TableContext:
    """Render `view` as the table `name`. With a `layout`, it opens with the LaTeX file's rows."""
    rows = {index: _render_row(cells, view.columns) for index, cells in view.rows.items()}
    script_data: dict[str, Any] = {
        "rows": rows,
        "order": view.order if view.ranked_by is None else sorted(view.order),
        "orders": [column.sort_orders for column in view.columns],
    }
    if layout:
        script_data |= {"frame": layout.frame, "lines": layout.lines}
    return TableContext(
        name=name,
        length=view.length,
        max_rows=len(view.order),
        columns=[replace(column, heading=_to_markup(column.heading)) for column in view.columns],
        rows=[Markup(rows[index]) for index in (layout.rows if layout else view.order)],
        ranked_by=None if view.ranked_by is None else _to_markup(view.ranked_by),
        constants=[(_to_markup(heading), _to_markup(value)) for heading, value in view.constants],
        script_data=script_data,
    )


def _to_markup(cell: Cell) -> Markup:
    return Markup(to_html(cell))


def _render_row(cells: Sequence[Cell], columns: Sequence[ColumnView]) -> str:
    return f"<tr>{''.join(map(_render_cell, cells, columns, strict=True))}</tr>"


def _render_cell(cell: Cell, column: ColumnView) -> str:
    content = to_html(cell)
    if column.is_key:
        return f"<th scope=row class=key><span>{content}</span></th>"
    return f"<td>{content}</td>" if column.is_numeric else f"<td class=text>{content}</td>"
