"""The report of a `profile` result. Editing it reruns no fit and no statistic."""

from cosmotension.studies.profile.report.tables import format_profile_table
from cosmotension.studies.profile.report.verdict import format_subject, format_verdict
from cosmotension.studies.profile.summary import ProfileSummary
from cosmotension.studies.report.definition import FigureFunctions, Report


def _load_figures() -> FigureFunctions[ProfileSummary]:
    from cosmotension.studies.profile.report.figures import plot_profile

    return {"profile": plot_profile}


REPORT = Report(
    summary_type=ProfileSummary,
    format_subject=format_subject,
    format_verdict=format_verdict,
    load_figures=_load_figures,
    tables={"profile": format_profile_table},
)
