"""The verdict on a fit."""

from cosmotension.fitting.summary import PriorEdges
from cosmotension.reporting.text.estimates import format_estimates
from cosmotension.reporting.text.formatting import (
    MAX_PRINTED_PROBABILITY,
    format_decimal,
    format_degrees_of_freedom,
    format_p_value,
    format_with_error,
    join_words,
)
from cosmotension.studies.fit.report.offsets import format_named_offsets
from cosmotension.studies.fit.summary import FitStudySummary
from cosmotension.studies.result import Result


def format_subject(result: Result[FitStudySummary]) -> str:
    return result.get_data_label(result.record.data)


def format_verdict(result: Result[FitStudySummary]) -> list[str]:
    summary = result.record
    estimates = format_estimates(summary.parameters, summary.constrained)
    qualifier = "At face value, " if summary.misfits else ""
    return [
        f"{qualifier}{estimates} in {result.get_model_label(summary.model)}.",
        *_format_pivot(summary),
        *_format_goodness_of_fit(summary),
        *_format_prior_edges(summary.prior_edges),
        *format_named_offsets(result),
    ]


def _format_pivot(summary: FitStudySummary) -> list[str]:
    z_pivot = summary.parameters.get("z_pivot")
    if z_pivot is None or z_pivot.std != 0:  # a sampled `z_pivot` is a user-defined parameter
        return []
    w_pivot = summary.parameters["w_pivot"]
    w = format_with_error(w_pivot.mean, w_pivot.std)
    return [f"At the pivot, z = {format_decimal(z_pivot.mean, 2)}, w = {w}."]


def _format_goodness_of_fit(summary: FitStudySummary) -> list[str]:
    chi2, dof, p = summary.chi2_total, summary.chi2_dof, summary.chi2_p
    if dof is None or p is None or summary.misfits:
        return []
    has_normal_prior = any("normal" in prior for prior in summary.prior_distributions.values())
    includes_priors = has_normal_prior and chi2 == summary.chi2 + summary.prior_chi2
    qualifier = "With the normal priors as measurements, " if includes_priors else ""
    sentences = [
        f"{qualifier}χ² = {chi2:.1f} for {format_degrees_of_freedom(dof)} ({format_p_value(p)})."
    ]
    if p > MAX_PRINTED_PROBABILITY:
        sentences.append("That is lower than chance allows, so the errors may be too large.")
    return sentences


def _format_prior_edges(edges: PriorEdges) -> list[str]:
    by_phrase = {"The best fit lies on": edges.best_fit, "The posterior touches": edges.posterior}
    return [
        f"{phrase} the prior's edge at {join_words(bounds)}."
        for phrase, bounds in by_phrase.items()
        if bounds
    ]
