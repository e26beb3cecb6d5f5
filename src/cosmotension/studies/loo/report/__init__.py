"""The report of a `loo` result. Editing it reruns no fit and no statistic."""

from cosmotension.studies.loo.report.verdict import format_subject, format_verdict
from cosmotension.studies.loo.summary import LooSummary
from cosmotension.studies.report.definition import FigureFunctions, PageFunctions, Report


def _load_figures() -> FigureFunctions[LooSummary]:
    from cosmotension.studies.loo.report.explorer_figure import plot_explorer
    from cosmotension.studies.loo.report.score_figure import plot_scores

    return {"elpd": plot_scores, "explorer": plot_explorer}


def _load_pages() -> PageFunctions[LooSummary]:
    from cosmotension.studies.loo.report.explorer_page import render_explorer

    return {"explorer": render_explorer}


REPORT = Report(
    summary_type=LooSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
    load_pages=_load_pages,
    get_group_dataset=lambda summary: summary.leave_out,
    list_refit_checks=lambda summary: summary.refit_checks,
)
