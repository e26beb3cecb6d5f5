"""The report of a `matrix` result. Editing it reruns no fit and no statistic."""

from cosmotension.studies.report.definition import FigureFunctions, Report
from cosmotension.studies.tension.matrix.report.verdict import format_subject, format_verdict
from cosmotension.studies.tension.matrix.summary import MatrixSummary


def _load_figures() -> FigureFunctions[MatrixSummary]:
    from cosmotension.studies.tension.matrix.report.figures import plot_matrix

    return {"matrix": plot_matrix}


REPORT = Report(
    summary_type=MatrixSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
)
