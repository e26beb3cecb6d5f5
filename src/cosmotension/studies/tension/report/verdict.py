"""The verdict on one pair: the size of the tension, its parameters, and its limitations."""

from cosmotension.parameters import PARAMETERS
from cosmotension.reporting.text.formatting import (
    TENSION_SIGMA,
    format_p_value,
    format_sigma,
    format_with_error,
    join_words,
)
from cosmotension.studies.result import Result
from cosmotension.studies.tension.report.offsets import describe_largest_offset, describe_offsets
from cosmotension.studies.tension.report.text import (
    capitalize_first_letter,
    format_compared_parameters,
    format_significance,
    get_side_label,
    has_cosmic_shear,
    is_outside_prior,
    list_reported_names,
    list_uncompared_parameters,
)
from cosmotension.studies.tension.summary import SIDES, TensionSummary

_OUTSIDE_PRIOR = "The data lie far beyond it: check their units, or widen the prior."
_NO_SIGNIFICANCE = (
    "Until then no significance is claimed, as the edge can hide a tension or make one."
)


def format_verdict(result: Result[TensionSummary]) -> list[str]:
    """Return the sentences of the verdict."""
    summary = result.record
    if is_outside_prior(summary):
        sentences = [*_describe_active_bounds(result), _OUTSIDE_PRIOR]
        return sentences if summary.misfits else [*sentences, _NO_SIGNIFICANCE]
    if summary.misfits:
        return describe_largest_offset(result)
    return [
        f"{_format_headline(summary)}{_format_uncompared_clause(summary)}.",
        *_describe_active_bounds(result),
        *_describe_unbounded_tension(summary),
        *describe_offsets(result),
        *_describe_most_discrepant_parameter(result),
        *_describe_pinned_distances(summary),
        *_describe_non_gaussian_data(result),
        *_describe_distance_failures(result),
    ]


def _format_headline(summary: TensionSummary) -> str:
    significance, parameters = format_significance(summary), format_compared_parameters(summary)
    if summary.held:
        return f"{capitalize_first_letter(significance)} in {parameters} within the priors"
    if summary.sigma >= TENSION_SIGMA:
        return f"{capitalize_first_letter(significance)} in {parameters}"
    return f"{significance}: no tension in {parameters} ({format_p_value(summary.p)})"


def _format_uncompared_clause(summary: TensionSummary) -> str:
    if not (names := list_uncompared_parameters(summary)):
        return ""
    verb, pronoun = ("was", "it") if len(names) == 1 else ("were", "each")
    return f"; {join_words(names)} {verb} not compared, as only one side measures {pronoun}"


def _describe_active_bounds(result: Result[TensionSummary]) -> list[str]:
    phrases = [
        f"{get_side_label(result, side)} at {join_words(bounds.edges)}"
        for side, bounds in result.record.held.items()
    ]
    return [f"The prior's edge holds {', and '.join(phrases)}."] if phrases else []


def _describe_unbounded_tension(summary: TensionSummary) -> list[str]:
    if (sigma := summary.sigma_without_edges) is None:
        return []
    is_hidden = sigma >= TENSION_SIGMA > summary.sigma
    advice = ", so the edge may hide a tension: widen the prior if you can" if is_hidden else ""
    return [f"Without edges it would be {format_sigma(sigma)}, to first order{advice}."]


def _describe_most_discrepant_parameter(result: Result[TensionSummary]) -> list[str]:
    """
    Give each side's estimate of the shared parameter in which they differ most, if there is a
    tension. With cosmic shear, always give S8.
    """
    samples = {side: result.details[f"samples.{side}"] for side in SIDES}
    a, b = samples.values()
    shared = list_reported_names(result.record.shared_parameters)
    names = [name for name in shared if name in a and name in b]
    if has_cosmic_shear(result) and "S8" in names:
        names = ["S8"]
    elif not names or result.record.sigma < TENSION_SIGMA:
        return []
    name = ((a[names].mean() - b[names].mean()) ** 2 / (a[names].var() + b[names].var())).idxmax()
    estimate_a, estimate_b = (
        f"{format_with_error(draws[name].mean(), draws[name].std())} "
        f"from {get_side_label(result, side)}"
        for side, draws in samples.items()
    )
    unit = PARAMETERS[name].unit if name in PARAMETERS else ""
    subject = f"{name}, in {unit}," if unit else name
    return [f"{subject} is {estimate_a}, and {estimate_b}."]


def _describe_pinned_distances(summary: TensionSummary) -> list[str]:
    values = [
        f"under {distance.s:.1f}" if distance.omega_b_capped else f"{distance.s:.1f}"
        for distance in summary.distance.values()
        if distance.pinned and not distance.note
    ]
    if not values:
        return []
    noun, verb = ("distances", "use") if len(values) > 1 else ("distance", "uses")
    text = (
        f"The {noun} s, {join_words(values)}, {verb} pinned hypothetical data: what one side "
        "leaves free is not refitted, which can add distance of its own."
    )
    if summary.a in ("union21", "union21_binned") and summary.b == "planck_tt":
        return [text, "Schosser et al. publish 3.3 ± 1.0 and 20.1 ± 2.9."]
    return [text]


def _describe_non_gaussian_data(result: Result[TensionSummary]) -> list[str]:
    if not (names := result.record.not_gaussian):
        return []
    return [
        f"The errors of {join_words(map(result.get_data_label, names))} are not Gaussian, so no "
        "offset was tried on those points, and their side has no distance s."
    ]


def _describe_distance_failures(result: Result[TensionSummary]) -> list[str]:
    return [
        f"{subject} in the space of {result.get_data_label(distance.space)} was not computed: "
        f"{cause}."
        for distance in result.record.distance.values()
        for subject, cause in (
            ("The distance s", distance.failure),
            ("The hypothetical posterior", distance.posterior_failure),
        )
        if cause is not None
    ]
