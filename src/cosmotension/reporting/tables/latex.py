"""
A table view as one LaTeX box that fits a page and requires only booktabs.

Columns that do not fit side by side go into further blocks below, each of which repeats the key
columns. Widths are in points, and those of text are estimated from its characters.
"""

import html
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from cosmotension.reporting.symbols import Math, to_html
from cosmotension.reporting.tables.cells import Cell
from cosmotension.reporting.tables.escaping import escape_latex
from cosmotension.reporting.tables.view import TableView

type Block = list[int]  # the indices of the columns in one tabular environment

# The text area of LaTeX's `article` class, which is narrower than a journal's.
MAX_WIDTH, MAX_LINES = 340, 50
_COLUMN_GAP = 6
_MAX_COLUMN_WIDTH = 130
_MAX_KEYS_WIDTH = 200  # of all key columns together
_CHARACTER_WIDTHS = {  # in 8-point Computer Modern, rounded up
    **dict.fromkeys("0123456789acegoz/", 4.3),
    **dict.fromkeys("bdhknpquvxy±ℓ", 4.8),
    **dict.fromkeys(".,:;'[]il\N{THIN SPACE}", 2.4),
    **dict.fromkeys(" jf()rstI", 3.3),
    **dict.fromkeys("ABCDEFGHJKLNOPQRSTUVXYZwm+−", 6.7),
    **dict.fromkeys("MW%&#@<>", 8.8),
    **dict.fromkeys("×=", 10.5),
}
_DEFAULT_CHARACTER_WIDTH, _CODE_POINT_WIDTH = 7, 46
_MODEL_LABELS = {"w0waCDM": r"$w_0w_a$CDM", "wCDM": "$w$CDM"}
_TABLE_START = (
    "% Needs \\usepackage{booktabs}.\n"
    f"{{\\fontsize{{8}}{{10}}\\selectfont\\setlength{{\\tabcolsep}}{{{_COLUMN_GAP // 2}pt}}%\n"
    "\\begin{tabular}{@{}l@{}}\n"
)
_BLOCK_END = "\\bottomrule\n\\end{tabular} \\\\ \\addlinespace\n"
_TABLE_END = "\\end{tabular}}%\n"


@dataclass(frozen=True)
class LatexLayout:
    """
    The LaTeX source of a table, in parts from which the HTML page can assemble other rows.

    frame: The text before each block's rows, then the text after the last block's.
    lines: By row index, the row's line in each block.
    rows: The indices of the view's leading rows, as many as fit a page.
    """

    frame: list[str]
    lines: dict[int, list[str]]
    rows: list[int]

    def to_latex(self) -> str:
        *block_starts, end = self.frame
        blocks = (
            start + "".join(self.lines[row][index] for row in self.rows)
            for index, start in enumerate(block_starts)
        )
        return "".join(blocks) + end


def build_latex_layout(view: TableView) -> LatexLayout:
    """Choose the column widths, blocks and rows with which `view` fits a page."""
    if not view.rows:
        return LatexLayout(["% This table has no rows.\n"], {}, [])
    cell_widths = {row: list(map(_estimate_width, cells)) for row, cells in view.rows.items()}
    headings = [column.heading for column in view.columns]
    heading_widths = list(map(_estimate_width, headings))
    widths = _select_column_widths(view, list(cell_widths.values()))
    blocks = _split_into_blocks(view, widths)

    def format_line(cells: Sequence[Cell], natural_widths: Sequence[float], block: Block) -> str:
        parts = (
            _wrap_cell(cells[i], natural_widths[i], widths[i], view.columns[i].is_numeric)
            for i in block
        )
        return " & ".join(parts) + " \\\\\n"

    def count_row_lines(natural_widths: Sequence[float]) -> int:
        return sum(
            max(_count_lines(natural_widths[i], widths[i]) for i in block) for block in blocks
        )

    available_lines = MAX_LINES - count_row_lines(heading_widths) - 2 * len(blocks)
    used_lines = accumulate(count_row_lines(cell_widths[row]) for row in view.order)
    rows = [
        row for row, used in zip(view.order, used_lines, strict=True) if used <= available_lines
    ] or view.order[:1]
    if view.ranked_by is not None:
        rows.sort()

    first_start, *later_starts = (
        "\\begin{tabular}{@{}"
        + "".join("r" if view.columns[i].is_numeric else "l" for i in block)
        + f"@{{}}}}\n\\toprule\n{format_line(headings, heading_widths, block)}\\midrule\n"
        for block in blocks
    )
    table_width = max(_sum_widths(widths, block) for block in blocks) - _COLUMN_GAP
    frame = [
        _TABLE_START + first_start,
        *(_BLOCK_END + start for start in later_starts),
        _BLOCK_END + _format_footnote(view, len(rows), 0.9 * table_width) + _TABLE_END,
    ]
    lines = {
        row: [format_line(cells, cell_widths[row], block) for block in blocks]
        for row, cells in view.rows.items()
    }
    return LatexLayout(frame, lines, rows)


def _select_column_widths(view: TableView, cell_widths: Sequence[Sequence[float]]) -> list[float]:
    """Return the widest columns that give the fewest blocks. `cell_widths` is (rows, columns)."""
    heading_widths = (_estimate_wrapped_width(column.heading) for column in view.columns)
    natural_widths = list(map(max, zip(heading_widths, *cell_widths, strict=True)))
    text_limits = range(_MAX_COLUMN_WIDTH, _MAX_COLUMN_WIDTH // 2 - 1, -5)
    candidates = (_limit_widths(view, natural_widths, limit) for limit in text_limits)
    return min(candidates, key=lambda widths: len(_split_into_blocks(view, widths)))


def _limit_widths(view: TableView, natural_widths: Sequence[float], text_limit: int) -> list[float]:
    """Clip the `natural_widths` of `view`'s text columns to `text_limit`, and its keys to fit."""
    columns = list(zip(view.columns, natural_widths, strict=True))
    key_widths = [width for column, width in columns if column.is_key]
    for key_limit in range(text_limit, 10, -5):
        if sum(min(width, key_limit) + _COLUMN_GAP for width in key_widths) <= _MAX_KEYS_WIDTH:
            break
    return [
        min(width, _MAX_COLUMN_WIDTH)
        if column.is_numeric
        else min(width, key_limit if column.is_key else text_limit)
        for column, width in columns
    ]


def _split_into_blocks(view: TableView, widths: Sequence[float]) -> list[Block]:
    """Split the printed columns into the fewest blocks, of about equal width."""
    keys = [i for i, column in enumerate(view.columns) if column.is_key]
    values = [i for i, column in enumerate(view.columns) if column.is_printed and i not in keys]

    def fill_blocks(max_width: float) -> list[Block]:
        blocks = [list(keys)]
        for i in values:
            if blocks[-1] != keys and _sum_widths(widths, blocks[-1]) + widths[i] > max_width:
                blocks.append(list(keys))
            blocks[-1].append(i)
        return blocks

    return min(map(fill_blocks, range(MAX_WIDTH // 2, MAX_WIDTH + 1, 10)), key=len)


def _sum_widths(widths: Sequence[float], block: Block) -> float:
    """Return the width of `block`, with a gap after each column."""
    return sum(widths[i] + _COLUMN_GAP for i in block)


def _format_footnote(view: TableView, row_count: int, width: float) -> str:
    """Format, in a box of `width`, `view`'s constants and its length if above `row_count`."""
    notes = [f"{_format_cell(heading)}: {_format_cell(value)}" for heading, value in view.constants]
    if row_count < view.length:
        notes.append(f"The full table has {view.length:,} rows")
    if not notes:
        return ""
    text = ". ".join(note[0].upper() + note[1:] for note in notes)
    return f"\\parbox{{{max(width, _MAX_KEYS_WIDTH):.0f}pt}}{{\\raggedright {text}.}}\n"


def _wrap_cell(cell: Cell, natural_width: float, width: float, is_right_aligned: bool) -> str:
    """Format `cell`, as a paragraph (`is_right_aligned` or not) if `natural_width` > `width`."""
    if natural_width <= width or isinstance(cell, Math):
        return _format_cell(cell)
    ragged_side = "left" if is_right_aligned else "right"
    text = _format_cell(cell, width)
    return rf"\parbox[t]{{{math.ceil(width)}pt}}{{\ragged{ragged_side} {text}\strut}}"


def _format_cell(cell: Cell, width: float = _MAX_KEYS_WIDTH) -> str:
    """Format `cell` as LaTeX. A word wider than `width` may break after any character."""
    if isinstance(cell, Math):
        return f"${cell.tex}$"
    return " ".join(
        _MODEL_LABELS.get(word)
        or r"\allowbreak{}".join(
            map(escape_latex, word if _estimate_width(word) > width else [word])
        )
        for word in cell.split(" ")
    )


def _count_lines(natural_width: float, width: float) -> int:
    return 1 if natural_width <= width else math.ceil(1.25 * natural_width / width)


def _estimate_wrapped_width(heading: Cell) -> float:
    """Estimate the width of `heading` with a line break after every word."""
    if isinstance(heading, Math):
        return _estimate_width(heading)
    return max(map(_estimate_width, heading.split(" ")))


def _estimate_width(cell: Cell) -> float:
    if isinstance(cell, Math):
        cell = html.unescape(re.sub("<.*?>", "", to_html(cell)))
    return sum(
        _CHARACTER_WIDTHS.get(character)
        or (_CODE_POINT_WIDTH if "U+" in escape_latex(character) else _DEFAULT_CHARACTER_WIDTH)
        for character in cell
    )
