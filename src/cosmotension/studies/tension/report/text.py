"""The phrases and criteria that the reports of all kinds of tension share."""

from collections.abc import Iterable

from cosmotension.reporting.text.formatting import (
    TENSION_SIGMA,
    format_sigma,
    join_words,
    pluralize,
)
from cosmotension.studies.report.citations import list_cross_check_citations
from cosmotension.studies.result import Result
from cosmotension.studies.tension.summary import (
    PairStudySummary,
    PriorBoundEffect,
    Side,
    TensionEstimate,
    get_reported_name,
)

MIN_SIGMA_REDUCTION = 0.3  # a smaller reduction does not count as easing a tension
_OUTSIDE_PRIOR_CHI2 = 16.0  # active bounds that cost a side more than this exclude its data


def get_side_label[S: PairStudySummary](result: Result[S], side: Side) -> str:
    """Return the label of the data set on one `side`."""
    return result.get_data_label(result.record.get_data_name(side))


def format_subject[S: PairStudySummary](result: Result[S]) -> str:
    """Return the phrase that names both sides and the model."""
    model = result.get_model_label(result.record.model)
    return f"{get_side_label(result, 'a')} against {get_side_label(result, 'b')}, in {model}"


def list_methods(summary: PairStudySummary) -> list[str]:
    """Return the citation keys of the cross-checks that were computed."""
    return list_cross_check_citations(check.statistic for check in summary.cross_checks)


def format_significance(tension: TensionEstimate) -> str:
    """Return the size of `tension`, as "2.1σ" or "over 3.6σ"."""
    return format_sigma(tension.sigma, tension.is_lower_limit)


def capitalize_first_letter(text: str) -> str:
    """Capitalize `text`, without lowering the other characters as `str.capitalize` does."""
    return text[0].upper() + text[1:]


def list_reported_names(parameters: Iterable[str]) -> list[str]:
    """Return the name under which each of `parameters` is reported."""
    return [get_reported_name(parameter) for parameter in parameters]


def list_uncompared_parameters(tension: TensionEstimate) -> list[str]:
    """Return the reported names of the parameters that only one side measures."""
    return list_reported_names(name for names in tension.not_compared.values() for name in names)


def format_compared_parameters(tension: TensionEstimate) -> str:
    """Return what `tension` applies to, as "Omega_m and H0" or "1 combination of ..."."""
    names = list_reported_names(tension.shared_parameters)
    combinations = pluralize(tension.dof, "combination")
    if not names:
        return f"{combinations} of parameters"
    if tension.dof < len(names):
        return f"{combinations} of {join_words(names)}"
    return join_words(names)


def format_flat_direction_tension(sigma: float, sigma_with_flat_directions: float | None) -> str:
    """Return a phrase on a tension that only the prior-dominated directions show, or else ""."""
    if (
        sigma_with_flat_directions is None
        or not sigma_with_flat_directions >= TENSION_SIGMA > sigma
    ):
        return ""
    significance = format_sigma(sigma_with_flat_directions)
    return f"{significance} with the directions that a prior's range limits"


def is_outside_prior(effect: PriorBoundEffect) -> bool:
    """Return whether a side's data lie so far beyond a prior bound that no significance holds."""
    return any(bounds.delta_chi2 > _OUTSIDE_PRIOR_CHI2 for bounds in effect.held.values())


def has_cosmic_shear[S](result: Result[S]) -> bool:
    """Return whether a side has two-point data, whose tension is quoted in S8."""
    return "bin_pairs" in result.details
