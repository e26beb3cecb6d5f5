"""The verdict on an evidence study."""

import math

import pandas as pd

from cosmotension.reporting.text.estimates import format_estimates
from cosmotension.reporting.text.formatting import (
    format_percent,
    format_sigma,
    format_signed,
    join_words,
)
from cosmotension.reporting.text.warnings import MISFIT_WARNING
from cosmotension.studies.evidence.summary import EvidenceSummary
from cosmotension.studies.result import Result

# The smallest |ln B| of each grade of Jeffreys' scale, as in Trotta, arXiv:0803.4089.
_JEFFREYS_SCALE = ((5.0, "strongly"), (2.5, "moderately"), (1.0, "weakly"))
_DECISIVE_PROBABILITY = 0.9  # of an axis's option


def format_subject(result: Result[EvidenceSummary]) -> str:
    return result.get_data_label(result.record.data)


def format_verdict(result: Result[EvidenceSummary]) -> list[str]:
    summary = result.record
    if summary.misfits:
        return [MISFIT_WARNING]
    baseline, *alternatives = summary.models
    sentences = [
        f"{_format_preference(result, name, baseline)} ({_format_scores(result, name, baseline)})."
        for name in alternatives
    ]
    if alternatives:
        probabilities = (
            f"{result.get_model_label(name)} {format_percent(model.probability)}"
            for name, model in summary.models.items()
        )
        sentences.append(f"Probabilities: {', '.join(probabilities)}.")
    for axis in summary.varied_axes:
        option, probability = max(summary.axes[axis].items(), key=lambda item: item[1])
        if probability > _DECISIVE_PROBABILITY:
            percentage = format_percent(probability)
            sentences.append(f"The data choose '{option}' for {axis} ({percentage}).")
    if quoted := {name: row for name, row in summary.averaged.items() if name in ("H0", "Omega_m")}:
        sentences.append(f"Averaged over the grid, {format_estimates(quoted, quoted)}.")
    return sentences


def _format_preference(result: Result[EvidenceSummary], model: str, baseline: str) -> str:
    """Grade the Bayes factor of `model` against `baseline` in `result` on Jeffreys' scale."""
    labels = result.get_model_label(model), result.get_model_label(baseline)
    ln_b = result.record.models[model].ln_b
    favored, disfavored = labels if ln_b > 0 else labels[::-1]
    for threshold, adverb in _JEFFREYS_SCALE:
        if abs(ln_b) >= threshold:
            return f"{favored} is {adverb} favoured over {disfavored}"
    return f"The evidence does not decide between {join_words(labels)}"


def _format_scores(result: Result[EvidenceSummary], model: str, baseline: str) -> str:
    """Quote ln B of `model` against `baseline` in `result`, with its range or else with Δχ²."""
    table, axes = result.tables["comparisons"], result.record.varied_axes
    rows = table[(table["model"] == model) & (table["against"] == baseline)]
    label = result.get_model_label(model)
    ln_b = f"ln B = {format_signed(result.record.models[model].ln_b)} for {label}"
    if not axes:
        return (
            f"{ln_b}; {_format_delta_chi2(rows.iloc[0], label, result.get_model_label(baseline))}"
        )
    low, high = format_signed(rows["ln_b"].min()), format_signed(rows["ln_b"].max())
    dependence = "whatever" if low == high else f"from {low} to {high} with"
    return f"{ln_b}, {dependence} the choice of {join_words(axes)}"


def _format_delta_chi2(comparison: pd.Series, label: str, baseline_label: str) -> str:
    """Quote the Δχ² in `comparison` of the model `label` against `baseline_label`."""
    delta_chi2, law = comparison["delta_chi2"], comparison["law"]
    if law in ("simulation", "bound"):
        sigma = format_sigma(comparison["sigma"], is_bound=law == "bound")
        return (
            f"{label} gains Δχ² = {delta_chi2:z.1f}, or {sigma} by simulation, "
            "as Wilks' theorem does not hold here"
        )
    if not math.isnan(comparison["wilks_sigma"]):
        sigma = format_sigma(comparison["wilks_sigma"])
        return f"{label} fits better by Δχ² = {delta_chi2:z.1f}, or {sigma}"
    better = label if delta_chi2 > 0 else baseline_label
    text = f"{better} fits better by Δχ² = {abs(delta_chi2):.1f}"
    reason = comparison["note"].partition(";")[0].removeprefix("no Wilks' sigma: ")
    if reason in ("", "not nested"):
        return text
    return f"{text}, whose significance is not computed: {reason}"
