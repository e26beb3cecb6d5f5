"""The verdict on a tension between two posteriors."""

from cosmotension.reporting.text.formatting import (
    TENSION_SIGMA,
    format_p_value,
    format_sigma,
    join_words,
)
from cosmotension.reporting.text.warnings import MISFIT_WARNING
from cosmotension.studies.result import Result
from cosmotension.studies.tension.parameters.summary import ParameterTensionSummary
from cosmotension.studies.tension.report.text import (
    capitalize_first_letter,
    format_compared_parameters,
    format_flat_direction_tension,
    format_significance,
    get_side_label,
    list_reported_names,
)


def format_verdict(result: Result[ParameterTensionSummary]) -> list[str]:
    """Return the sentences of the verdict."""
    summary = result.record
    if summary.misfits:
        return [MISFIT_WARNING]
    return [
        _format_headline(summary),
        _describe_statistic(summary),
        *_describe_uncompared_parameters(result),
        "A chain without its data cannot say which points carry a shift.",
    ]


def _format_headline(summary: ParameterTensionSummary) -> str:
    significance = capitalize_first_letter(format_significance(summary))
    caveats = [
        f"{fit.data} is held by its prior's edge at {join_words(fit.prior_edges.best_fit)}"
        for fit in summary.fits
        if fit.prior_edges.best_fit
    ]
    if summary.sigma >= TENSION_SIGMA:
        return f"{significance}, though {join_words(caveats)}." if caveats else f"{significance}."
    if phrase := format_flat_direction_tension(summary.sigma, summary.sigma_with_flat_directions):
        caveats.append(f"it is {phrase}")
    if caveats or summary.is_lower_limit:
        reason = join_words(caveats or ["the chain is too short to resolve more"])
        return f"{significance}, which does not show agreement: {reason}."
    return f"{significance}: no tension ({format_p_value(summary.p)})."


def _describe_statistic(summary: ParameterTensionSummary) -> str:
    parameters = format_compared_parameters(summary)
    if summary.is_gaussian:
        return f"That is the Gaussian shift in {parameters}."
    return (
        f"That is the shift in {parameters}, from the samples: they are not Gaussian, and taking "
        f"them to be would give {format_sigma(summary.gaussian_sigma)}."
    )


def _describe_uncompared_parameters(result: Result[ParameterTensionSummary]) -> list[str]:
    phrases = [
        f"{join_words(list_reported_names(names))} of {get_side_label(result, side)}"
        for side, names in result.record.not_compared.items()
        if names
    ]
    return [f"Not compared: {'; '.join(phrases)}."] if phrases else []
