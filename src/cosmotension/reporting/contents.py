"""The names and captions of a report's files. Snakemake reads this, so it does not import NumPy."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path

import yaml


@dataclass(frozen=True)
class ReportContents:
    """
    The contents.yaml of one kind of result.

    title: The name of the kind on the front page.
    figures, tables, pages: The caption of each, by name.
    columns, headings: By table, the description and the heading of its columns.
    hidden: By table, the columns that only the CSV file has.
    page_only: By table, the columns that the LaTeX file omits so as to fit one block.
    figure_sources: By figure, the table or detail without which it is omitted.
    collapsed: The tables that start collapsed on the front page.
    citations: By heading, the citation keys of the methods and software that the kind always uses.
    """

    title: str
    figures: Mapping[str, str] = field(default_factory=dict)
    tables: Mapping[str, str] = field(default_factory=dict)
    pages: Mapping[str, str] = field(default_factory=dict)
    columns: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    headings: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    hidden: Mapping[str, Sequence[str]] = field(default_factory=dict)
    page_only: Mapping[str, Sequence[str]] = field(default_factory=dict)
    figure_sources: Mapping[str, str] = field(default_factory=dict)
    collapsed: Sequence[str] = ()
    citations: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def captions(self) -> dict[str, str]:
        """The caption of each HTML, PNG and CSV file, by file name."""
        by_extension = {"html": self.pages, "png": self.figures, "csv": self.tables}
        return {
            f"{name}.{extension}": caption
            for extension, captions in by_extension.items()
            for name, caption in captions.items()
        }

    @property
    def files(self) -> list[str]:
        """The names of all the files that the report writes."""
        pdf_files = [f"{name}.pdf" for name in self.figures]
        tex_files = [f"{name}.tex" for name in self.tables]
        return ["summary.json", "section.html", *self.captions, *pdf_files, *tex_files]

    def without(self, omitted: Collection[str]) -> ReportContents:
        """Return a copy without the figures, tables and pages whose names are in `omitted`."""
        figures, tables, pages = (
            {name: caption for name, caption in captions.items() if name not in omitted}
            for captions in (self.figures, self.tables, self.pages)
        )
        return replace(self, figures=figures, tables=tables, pages=pages)


@cache
def read_contents(path: Path) -> ReportContents:
    return ReportContents(**yaml.safe_load(path.read_text(encoding="utf-8")))


def write_caption_file(caption: str, path: Path) -> Path:
    """Write `caption` to `path` if it differs: `snakemake --report` reads captions from files."""
    if not path.exists() or path.read_text(encoding="utf-8") != caption:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(caption, encoding="utf-8")
    return path.resolve()
