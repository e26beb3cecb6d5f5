"""The report of a fit study. Editing this package reruns no computation."""

from cosmotension.studies.fit.report.tables import label_component_weights
from cosmotension.studies.fit.report.verdict import format_subject, format_verdict
from cosmotension.studies.fit.summary import FitStudySummary
from cosmotension.studies.report.definition import FigureFunctions, Report


def _load_figures() -> FigureFunctions[FitStudySummary]:
    from cosmotension.studies.fit.report.figures import FIGURES

    return FIGURES


REPORT = Report(
    summary_type=FitStudySummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
    tables={"principal_components": label_component_weights},
)
