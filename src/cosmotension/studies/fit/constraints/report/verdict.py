"""The verdict on a table of constraints."""

from cosmotension.reporting.text.estimates import format_estimates
from cosmotension.reporting.text.formatting import join_words, pluralize
from cosmotension.reporting.text.warnings import MISFIT_WARNING
from cosmotension.studies.fit.constraints.report.selection import select_parameters
from cosmotension.studies.fit.constraints.summary import ConstraintsSummary
from cosmotension.studies.fit.report.offsets import format_named_offsets
from cosmotension.studies.result import Result

_MAX_NAMED_DATASETS = 3
_MAX_QUOTED_FITS = 6


def format_subject(result: Result[ConstraintsSummary]) -> str:
    names = dict.fromkeys(fit.data for fit in result.record.constraints)
    if len(names) > _MAX_NAMED_DATASETS:
        return pluralize(len(names), "data set")
    return join_words(map(result.get_data_label, names))


def format_verdict(result: Result[ConstraintsSummary]) -> list[str]:
    findings = [MISFIT_WARNING] if result.record.misfits else _format_constraints(result)
    return [*findings, *format_named_offsets(result)]


def _format_constraints(result: Result[ConstraintsSummary]) -> list[str]:
    fits, names, sentences = result.record.constraints, select_parameters(result.record), []
    for fit in fits[:_MAX_QUOTED_FITS]:
        if estimates := {name: row for name, row in fit.parameters.items() if name in names}:
            sentences.append(
                f"{result.get_data_label(fit.data)} in {result.get_model_label(fit.model)} gives "
                f"{format_estimates(estimates, fit.constrained)}."
            )
    if len(fits) > _MAX_QUOTED_FITS:
        sentences.append(f"The table has {pluralize(len(fits) - _MAX_QUOTED_FITS, 'more fit')}.")
    return sentences
