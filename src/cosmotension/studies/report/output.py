"""A result as a verdict and as files, through the `Report` of its kind."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cosmotension.reporting.contents import ReportContents
from cosmotension.reporting.surveys import add_survey_names
from cosmotension.reporting.tables import to_csv
from cosmotension.reporting.tables.latex import LatexLayout, build_latex_layout
from cosmotension.reporting.tables.view import TableView, build_table_view
from cosmotension.storage.atomic import write_text
from cosmotension.storage.serialization import read_json, write_json
from cosmotension.studies.registry import REPORT_REFERENCES
from cosmotension.studies.report.checks import (
    build_checks_table,
    build_checks_view,
    format_prior_edges,
)
from cosmotension.studies.report.citations import collect_citations
from cosmotension.studies.report.contents import load_contents
from cosmotension.studies.report.definition import Report
from cosmotension.studies.report.notes import format_fit_notes, format_misfits
from cosmotension.studies.result import Result
from cosmotension.studies.summary import StudySummary
from cosmotension.versions import get_versions


def load_report(kind: str) -> Report[Any]:
    """Import the `Report` of the result `kind`."""
    report: Report[Any] = resolve_name(REPORT_REFERENCES[kind])
    return report


def format_verdict(result: Result) -> str:
    """Return what `result` found in a few sentences, with every caveat that applies."""
    report = load_report(result.kind)
    return _compose_verdict(report, result.with_record_type(report.summary_type))


def write_report(result: Result, directory: Path) -> None:
    """Write the summary.json, tables, figures and pages of `result` to `directory`."""
    report = load_report(result.kind)
    _write_files(report, result.with_record_type(report.summary_type), directory)


def _compose_verdict[S: StudySummary](report: Report[S], result: Result[S]) -> str:
    findings, caveats = report.format_verdict(result), result.record.caveats or ()
    return " ".join([*format_misfits(result), *findings, *format_fit_notes(result), *caveats])


def _write_files[S: StudySummary](report: Report[S], result: Result[S], directory: Path) -> None:
    """Write the files of `result` to `directory` with the functions of `report`."""
    # These import Matplotlib and Jinja, which a verdict does not need.
    from cosmotension.reporting.html.section import Section, render_section
    from cosmotension.reporting.plots import save_figure

    summary, contents = result.record, _select_contents(result)
    subject, verdict = report.format_subject(result), _compose_verdict(report, result)
    tables = {name: _format_table(report, result, name, contents) for name in contents.tables}
    for name, (_, layout) in tables.items():
        write_text(directory / f"{name}.csv", to_csv(result.tables[name]))
        write_text(directory / f"{name}.tex", layout.to_latex())
    figures, pages = report.load_figures(), report.load_pages()
    for name in contents.figures:
        save_figure(partial(figures[name], result), directory / name)
    for name in contents.pages:
        write_text(directory / f"{name}.html", pages[name](result, directory.name))
    section = Section(
        subject=subject,
        verdict=verdict,
        # Without details, a page holds only a notice, so the section does not link to it.
        contents=contents if result.details else replace(contents, pages={}),
        tables=tables,
        checks=build_checks_view(build_checks_table(result, report.list_refit_checks(summary))),
        warnings=format_prior_edges(result),
        citations=collect_citations(result, report.list_methods(summary)),
    )
    write_text(directory / "section.html", render_section(section, directory))
    obsolete_files = _list_previous_files(directory, summary.kind) - set(contents.files)
    write_json(
        directory / "summary.json",
        {"subject": subject, "verdict": verdict, **result.summary, "versions": get_versions()},
    )
    for name in obsolete_files:
        (directory / name).unlink(missing_ok=True)


def _select_contents[S: StudySummary](result: Result[S]) -> ReportContents:
    """Return the kind's contents, less what the settings omit and what `result` has no data for."""
    contents, available = load_contents(result.kind), {*result.tables, *result.details}
    sources = {name: name for name in contents.tables} | dict(contents.figure_sources)
    unavailable = [name for name, source in sources.items() if source not in available]
    return contents.without([*result.provenance.omitted, *unavailable])


def _format_table[S: StudySummary](
    report: Report[S], result: Result[S], name: str, contents: ReportContents
) -> tuple[TableView, LatexLayout]:
    """Format the table `name` of `result`, as `report` reshapes it and `contents` describes it."""
    table = report.tables[name](result) if name in report.tables else result.tables[name]
    data_label = result.get_data_label(report.get_group_dataset(result.record))
    labeled = add_survey_names(result.apply_labels(table), data_label)
    view = build_table_view(name, labeled, contents)
    return view, build_latex_layout(view)


def _list_previous_files(directory: Path, kind: str) -> set[str]:
    """Return the files of the result of this `kind` that `directory` held before, if any."""
    try:
        previous = read_json(directory / "summary.json")
    except OSError, KeyError, ValueError:
        return set()
    if previous.get("kind") != kind:
        return set()
    return set(load_contents(kind, previous.get("omitted", ())).files)
