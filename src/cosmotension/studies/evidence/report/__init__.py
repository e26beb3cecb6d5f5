"""The report of an evidence study. Editing this package reruns no computation."""

from cosmotension.studies.evidence.report.verdict import format_subject, format_verdict
from cosmotension.studies.evidence.summary import EvidenceSummary
from cosmotension.studies.report.definition import FigureFunctions, Report


def _load_figures() -> FigureFunctions[EvidenceSummary]:
    from cosmotension.studies.evidence.report.figures import FIGURES

    return FIGURES


REPORT = Report(
    summary_type=EvidenceSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
)
