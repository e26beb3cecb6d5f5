"""A study's section of the front page: its verdict, figures, tables, checks and citations."""

import struct
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from cosmotension.reporting.citations import Reference
from cosmotension.reporting.contents import ReportContents
from cosmotension.reporting.html.rendering import render_template
from cosmotension.reporting.html.table_context import build_table_context
from cosmotension.reporting.tables.latex import LatexLayout
from cosmotension.reporting.tables.view import TableView

_DISPLAY_SCALE = 0.75  # screen pixels per image pixel
_MIN_DISPLAY_SCALE = 0.57  # on a narrow screen; an 8-point label is then 10 pixels high
_MAX_EXPANDED_ROWS = 30  # a longer table starts collapsed


@dataclass(frozen=True, kw_only=True)
class Section:
    """
    What a study's section displays.

    tables: The view and the LaTeX layout of each table, by name.
    checks: The table of convergence and accuracy checks.
    warnings: Sentences that precede `checks`.
    citations: The references to cite, by heading.
    """

    subject: str
    verdict: str
    contents: ReportContents
    tables: Mapping[str, tuple[TableView, LatexLayout]]
    checks: TableView
    warnings: Sequence[str]
    citations: Mapping[str, Sequence[Reference]]


@dataclass(frozen=True)
class _FigureContext:
    """The template variables of a figure. Sizes are in screen pixels."""

    name: str
    caption: str
    width: int
    height: int
    min_width: int


def render_section(section: Section, directory: Path) -> str:
    """
    Render `section` as HTML. Its figures must already be in the study's `directory`.

    Links are relative to the front page, which is two levels above `directory`.
    """
    contents = section.contents
    tables = [
        build_table_context(name, view, layout)
        for name, (view, layout) in section.tables.items()
        if view.rows
    ]
    return render_template(
        "section.html",
        name=directory.name,
        section=section,
        figures=[
            _build_figure_context(directory / f"{name}.png", caption)
            for name, caption in contents.figures.items()
        ],
        tables=tables,
        expanded={
            table.name
            for table in tables
            if table.name not in contents.collapsed and table.length <= _MAX_EXPANDED_ROWS
        },
        checks=build_table_context("checks", section.checks),
    )


def _build_figure_context(path: Path, caption: str) -> _FigureContext:
    """Read the size of the PNG file at `path`, so that the page does not reflow as it loads."""
    with path.open("rb") as file:
        width, height = struct.unpack(">16xII", file.read(24))  # from the IHDR chunk
    return _FigureContext(
        name=path.stem,
        caption=caption,
        width=round(_DISPLAY_SCALE * width),
        height=round(_DISPLAY_SCALE * height),
        min_width=round(_MIN_DISPLAY_SCALE * width),
    )
