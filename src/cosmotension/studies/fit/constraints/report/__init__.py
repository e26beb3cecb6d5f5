"""The report of a table of constraints. Editing this package reruns no computation."""

from cosmotension.studies.fit.constraints.report.tables import pivot_constraints
from cosmotension.studies.fit.constraints.report.verdict import format_subject, format_verdict
from cosmotension.studies.fit.constraints.summary import ConstraintsSummary
from cosmotension.studies.fit.report.tables import label_component_weights
from cosmotension.studies.report.definition import FigureFunctions, Report


def _load_figures() -> FigureFunctions[ConstraintsSummary]:
    from cosmotension.studies.fit.constraints.report.figures import FIGURES

    return FIGURES


REPORT = Report(
    summary_type=ConstraintsSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
    tables={"constraints": pivot_constraints, "principal_components": label_component_weights},
)
