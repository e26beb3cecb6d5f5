"""The verdict on leave-out scores."""

import math

from cosmotension.reporting.surveys import format_group_label
from cosmotension.reporting.text.formatting import (
    format_decimal,
    format_signed,
    format_with_error,
    join_words,
)
from cosmotension.reporting.text.warnings import MISFIT_WARNING
from cosmotension.studies.loo.summary import LooSummary, ModelComparison
from cosmotension.studies.result import Result


def format_subject(result: Result[LooSummary]) -> str:
    """Return the phrase that names what is withheld."""
    return f"{format_withheld_datasets(result)}, withheld group by group"


def format_withheld_datasets(result: Result[LooSummary]) -> str:
    """Return the joined labels of the data sets whose groups are withheld."""
    names = [scores.leave_out for scores in result.record.samples.values()]
    return join_words(dict.fromkeys(map(result.get_data_label, names)))


def format_verdict(result: Result[LooSummary]) -> list[str]:
    """Return the sentences of the verdict."""
    summary = result.record
    if summary.misfits:
        return [MISFIT_WARNING]
    if summary.comparison is None:
        return _describe_s8_shifts(result) or _describe_single_model(result)
    return [
        *_describe_comparisons(result),
        *_describe_delta_chi2_robustness(result, summary.comparison),
        *_describe_s8_shifts(result)[:1],
    ]


def _describe_single_model(result: Result[LooSummary]) -> list[str]:
    return [
        f"With {result.get_data_label(data)}, "
        f"elpd = {format_with_error(scores.elpd, scores.elpd_error)} in "
        f"{result.get_model_label(model)}, and p_loo = {scores.p_loo:.1f}."
        for data, combination in result.record.samples.items()
        for model, scores in combination.models.items()
    ]


def _describe_comparisons(result: Result[LooSummary]) -> list[str]:
    """Give the ΔELPD of the first two models, and its largest term, for each data combination."""
    table, withheld_label = result.tables["delta_elpd"], format_withheld_datasets(result)
    sentences: list[str] = []
    previous_finding = None
    for data, combination in result.record.samples.items():
        comparison = combination.comparison
        assert comparison is not None  # all combinations have the same models
        finding = _format_finding(result, comparison, combination.overlap)
        first, second = map(result.get_model_label, (comparison.first, comparison.second))
        definition = "" if sentences else f"ΔELPD ({first} − {second}) = "
        terms = table[(table["data"] == data) & (table["second"] == comparison.second)]
        largest = terms.loc[terms["delta_elpd"].abs().idxmax()]
        sentences.append(
            f"With {result.get_data_label(data)}, "
            f"{'the same' if finding == previous_finding else finding}: {definition}"
            f"{format_with_error(comparison.delta_elpd, comparison.delta_elpd_error)}; the largest "
            f"term is {format_group_label(largest['group'], withheld_label)}'s, "
            f"{format_signed(largest['delta_elpd'], 2)}."
        )
        previous_finding = finding
    return sentences


def _format_finding(
    result: Result[LooSummary], comparison: ModelComparison, has_overlap: bool
) -> str:
    """Say which model of `result` the `comparison` favors. `has_overlap` if groups share points."""
    model = result.get_model_label(comparison.elpd_favours)
    if math.isnan(comparison.delta_elpd_error):
        reason = "groups that share points" if has_overlap else "so few groups"
        return f"{model} scores higher, but {reason} give no error, and no significance is claimed"
    is_marginal = abs(comparison.delta_elpd) <= 2 * comparison.delta_elpd_error
    qualifier = ", but by under twice the error" if is_marginal else ""
    return f"{model} predicts the withheld data better{qualifier}"


def _describe_s8_shifts(result: Result[LooSummary]) -> list[str]:
    """Give the largest shift of S8 without one group, for each fit that has cosmic shear."""
    sentences = []
    for (data, model), rows in result.tables["loo"].groupby(["data", "model"], sort=False):
        if s8 := result.record.samples[data].models[model].S8:
            row = rows.loc[(rows["S8_without"] - s8.mean).abs().idxmax()]
            sentences.append(
                f"With {result.get_data_label(data)}, S8 = {format_with_error(s8.mean, s8.std)} in "
                f"{result.get_model_label(model)}. It moves most without {row['group']}, to "
                f"{format_with_error(row['S8_without'], row['S8_without_error'])}."
            )
    return sentences


def _describe_delta_chi2_robustness(
    result: Result[LooSummary], comparison: ModelComparison
) -> list[str]:
    """Give the smallest Δχ² of the first data combination with any one group withheld."""
    data, table = result.record.data, result.tables["without"]
    rows = table[(table["data"] == data) & (table["model"] == comparison.second)]
    if rows.empty or abs(comparison.delta_chi2) < 1:
        return []
    remaining = rows["delta_chi2"] * math.copysign(1, comparison.delta_chi2)
    group = format_group_label(rows["group"][remaining.idxmin()], format_withheld_datasets(result))
    return [
        f"With {result.get_data_label(data)}, {result.get_model_label(comparison.chi2_favours)} "
        f"fits better by Δχ² = {abs(comparison.delta_chi2):.1f}. Without any one group, that is at "
        f"least {format_decimal(remaining.min(), 1)}, its value without {group}."
    ]
