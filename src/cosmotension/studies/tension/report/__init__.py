"""The report of a `tension` result. Editing it reruns no fit and no statistic."""

from cosmotension.studies.report.definition import FigureFunctions, Report
from cosmotension.studies.tension.report.tables import TABLES
from cosmotension.studies.tension.report.text import format_subject, list_methods
from cosmotension.studies.tension.report.verdict import format_verdict
from cosmotension.studies.tension.summary import TensionSummary


def _load_figures() -> FigureFunctions[TensionSummary]:
    from cosmotension.studies.tension.report.figures import FIGURES

    return FIGURES


REPORT = Report(
    summary_type=TensionSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
    tables=TABLES,
    list_methods=list_methods,
)
