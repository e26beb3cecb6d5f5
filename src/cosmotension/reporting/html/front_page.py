"""The page that links to every study. Snakemake imports this module, so it needs only Jinja."""

import json
import os
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cosmotension.reporting.html.rendering import render_template
from cosmotension.storage.atomic import write_text

# By study in the config, the digest of an up-to-date result, or None if it must be rerun.
type StudyDigests = Mapping[str, str | None]

_CONSOLE_WIDTH = 88


@dataclass(frozen=True)
class _Headline:
    """The keys of a study's summary.json that the front page and the console show."""

    subject: str
    verdict: str
    digest: str | None


@dataclass(frozen=True)
class _CurrentStudy:
    """A study whose results are up to date. `section` is its HTML."""

    name: str
    headline: _Headline
    section: str
    has_explorer: bool


@dataclass(frozen=True)
class _PendingStudy:
    """A study without up-to-date results. `files` are relative to the results directory."""

    name: str
    status: str
    files: list[Path]
    is_configured: bool


def write_front_page(results_directory: Path, digests: StudyDigests | None) -> None:
    """
    Write index.html, which lists the studies in `digests` and then any other stored ones.

    `digests` is None if the config has an error.
    """
    stored = {
        path.name
        for parent in ("studies", "numbers")
        for path in results_directory.glob(f"{parent}/*/")
    }
    current, pending = [], []
    for name in (*(digests or ()), *sorted(stored - set(digests or ()))):
        if study := _read_current_study(results_directory / "studies" / name, digests):
            current.append(study)
        else:
            pending.append(_describe_pending_study(results_directory, name, digests))
    pending = [entry for entry in pending if entry.files or entry.is_configured]
    page = render_template(
        "index.html",
        current_studies=current,
        pending_studies=sorted(pending, key=lambda entry: not entry.files),
        archives=_list_archives(results_directory),
    )
    path = results_directory / "index.html"
    if not path.exists() or path.read_bytes() != page.encode():
        write_text(path, page)


def format_console_summary(results_directory: Path, names: Iterable[str]) -> str:
    """Format the verdicts and paths of the studies `names`, to print at the end of a run."""
    paragraphs = []
    for name in names:
        directory = results_directory / "studies" / name
        if headline := _read_headline(directory):
            verdict = textwrap.fill(headline.verdict, _CONSOLE_WIDTH - 2, break_on_hyphens=False)
            lines = [verdict, f"Figures and tables: {directory}{os.sep}"]
            if _has_explorer(directory):
                lines.append(f"Explorer: {directory / 'explorer.html'}")
            body = textwrap.indent("\n".join(lines), "  ")
            paragraphs.append(f"{name}: {headline.subject}\n{body}")
    front_page = (results_directory / "index.html").resolve()
    return "\n" + "\n\n".join([*paragraphs, f"All results: {front_page}"])


def _read_current_study(directory: Path, digests: StudyDigests | None) -> _CurrentStudy | None:
    """Read the study in `directory`, or return None unless it has its digest in `digests`."""
    headline, digest = _read_headline(directory), (digests or {}).get(directory.name)
    section_path = directory / "section.html"
    if not (headline and digest and headline.digest == digest and section_path.exists()):
        return None
    section = section_path.read_text(encoding="utf-8")
    return _CurrentStudy(directory.name, headline, section, _has_explorer(directory))


def _describe_pending_study(
    results_directory: Path, name: str, digests: StudyDigests | None
) -> _PendingStudy:
    """List the files of study `name` in `results_directory`, with its status by `digests`."""
    directory = results_directory / "studies" / name
    paths = [*sorted(directory.glob("[!.]*")), results_directory / "numbers" / name / "result.npz"]
    files = [
        path.relative_to(results_directory)
        for path in paths
        if path.is_file() and path.name != "section.html"
    ]
    if digests is None:
        status = "Perhaps out of date: the last run stopped at an error in the config or its files"
    elif name not in digests:
        status = "No longer in the config, so not kept up to date"
    elif _read_headline(directory):
        status = "Out of date"
    else:
        status = "Not finished" if files else "Not run yet"
    return _PendingStudy(name, status, files, is_configured=name in (digests or ()))


def _list_archives(results_directory: Path) -> dict[str, Path]:
    """Return the relative link to each archive of superseded results, by its name."""
    links = {}
    for directory in sorted(results_directory.glob("earlier/[!.]*/")):
        page = directory / "index.html"
        target = page if page.exists() else directory
        links[directory.name] = target.relative_to(results_directory)
    return links


def _has_explorer(directory: Path) -> bool:
    """Return whether the section links to explorer.html, which may be stale or only a notice."""
    return '/explorer.html"' in (directory / "section.html").read_text(encoding="utf-8")


def _read_headline(directory: Path) -> _Headline | None:
    """Read the summary.json in `directory`, or return None if it is missing or malformed."""
    try:
        content = json.loads((directory / "summary.json").read_bytes())
    except FileNotFoundError, ValueError:
        return None
    return _Headline(content.get("subject", ""), content.get("verdict", ""), content.get("digest"))
