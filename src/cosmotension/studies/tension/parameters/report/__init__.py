"""The report of a `parameters` result. Editing it reruns no fit and no statistic."""

from cosmotension.studies.report.definition import FigureFunctions, Report
from cosmotension.studies.tension.parameters.report.verdict import format_verdict
from cosmotension.studies.tension.parameters.summary import ParameterTensionSummary
from cosmotension.studies.tension.report.text import format_subject, list_methods


def _load_figures() -> FigureFunctions[ParameterTensionSummary]:
    from cosmotension.studies.tension.report.posteriors import plot_posteriors

    return {"posteriors": plot_posteriors}


REPORT = Report(
    summary_type=ParameterTensionSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
    list_methods=list_methods,
)
