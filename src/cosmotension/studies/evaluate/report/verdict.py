"""The verdict on the χ² at one point."""

from cosmotension.reporting.text.formatting import join_words, pluralize
from cosmotension.studies.evaluate.summary import EvaluateSummary
from cosmotension.studies.report.notes import format_mocks, format_solver_warnings
from cosmotension.studies.result import Result


def format_subject(result: Result[EvaluateSummary]) -> str:
    return result.get_data_label(result.record.data)


def format_verdict(result: Result[EvaluateSummary]) -> list[str]:
    summary = result.record
    total = f"χ² = {summary.chi2:,.2f} for {pluralize(summary.points, 'point')}"
    contributions = [
        f"{chi2:,.2f} from {result.get_data_label(name)}"
        for name, chi2 in summary.chi2_by_data.items()
    ]
    breakdown = f": {join_words(contributions)}" if len(contributions) > 1 else ""
    model = result.get_model_label(summary.model)
    sentences = [f"{total} at the given point of {model}{breakdown}."]
    if assumed := [f"{name} = {summary.values[name]:g}" for name in summary.assumed]:
        sentences.append(f"What was not given is at its prior's mean: {join_words(assumed)}.")
    return [
        *sentences,
        *format_mocks(result, summary.mocks),
        *format_solver_warnings(summary.solver_warnings),
    ]
