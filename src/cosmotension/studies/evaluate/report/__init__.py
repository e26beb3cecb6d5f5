"""The report of an evaluate study. Editing this package reruns no computation."""

from cosmotension.studies.evaluate.report.verdict import format_subject, format_verdict
from cosmotension.studies.evaluate.summary import EvaluateSummary
from cosmotension.studies.report.definition import FigureFunctions, Report


def _load_figures() -> FigureFunctions[EvaluateSummary]:
    from cosmotension.studies.evaluate.report.figures import FIGURES

    return FIGURES


REPORT = Report(
    summary_type=EvaluateSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
)
