"""
The verdict's sentences on the groups that account for a tension.

An offset is a group's excess over the fit to all other data. Tables of offsets are sorted by
significance, and the data cannot distinguish the offsets of one `family`.
"""

import pandas as pd

from cosmotension.reporting.surveys import add_survey_names
from cosmotension.reporting.text.formatting import (
    TENSION_SIGMA,
    format_sigma,
    format_with_error,
    join_words,
    pluralize,
)
from cosmotension.statistics.attribution import RemainingTension
from cosmotension.statistics.offsets import NOT_GAUSSIAN, REFIT_FAILED, SIGNIFICANT_OFFSET_P
from cosmotension.studies.result import Result
from cosmotension.studies.tension.report.text import MIN_SIGMA_REDUCTION
from cosmotension.studies.tension.summary import TensionSummary

_ALTERNATIVE_DELTA_CHI2 = 2.0  # an offset within this χ² of the best one fits about as well
_MAX_ALTERNATIVES = 3
_SUPERNOVA_ROLES = ("calibrators", "Hubble flow")


def get_labeled_offsets(result: Result[TensionSummary]) -> pd.DataFrame:
    """Return the table of offsets, with the labels of its data sets and surveys."""
    return add_survey_names(result.apply_labels(result.tables["offsets"]))


def format_offset_estimate(offset: float, error: float) -> str:
    """Return `offset` ± `error`, with a plus sign if it is positive."""
    return f"{'+' if offset > 0 else ''}{format_with_error(offset, error)}"


def describe_offsets(result: Result[TensionSummary]) -> list[str]:
    """Describe any requested grouping, significant or not, and then any significant group."""
    offsets = get_labeled_offsets(result)
    failure_count = int((offsets["method"] == REFIT_FAILED).sum())
    offsets = offsets[~offsets["method"].isin([NOT_GAUSSIAN, REFIT_FAILED])]
    requested, sentences = offsets[offsets["asked"]], []
    if not requested.empty:
        others = offsets[~offsets["asked"] & (offsets["family"] != requested["family"].iloc[0])]
        sentences.append(_describe_requested_offset(result, requested))
        sentences += _describe_significant_offset(result, others, "other group")
    elif not offsets.empty:
        sentences += _describe_significant_offset(result, offsets, "group of points")
    if failure_count:
        sentences.append(f"The refit failed for {pluralize(failure_count, 'offset')}.")
    return sentences


def describe_largest_offset(result: Result[TensionSummary]) -> list[str]:
    """Name the most significant offset of data that misfit, without claiming a significance."""
    offsets = get_labeled_offsets(result).dropna(subset="offset")
    if not _has_significant_offset(offsets):
        return []
    return [f"At face value, the data most need an {_format_first_family(offsets)}."]


def _has_significant_offset(offsets: pd.DataFrame) -> bool:
    return not offsets.empty and offsets["p"].iloc[0] < SIGNIFICANT_OFFSET_P


def _describe_requested_offset(result: Result[TensionSummary], offsets: pd.DataFrame) -> str:
    top = offsets.iloc[0]
    if pd.isna(top["offset"]):
        return (
            "No offset can be measured in the split that you asked for: the parameters absorb it."
        )
    trials = f" among {pluralize(top['tried'], 'offset')}" if top["tried"] > 1 else ""
    text = (
        f"The split that you asked for has an {_format_first_family(offsets)}: "
        f"{format_sigma(top['offset_sigma'])} (p = {top['p']:.1g}{trials})."
    )
    remaining = result.record.with_asked_offset
    if remaining is None or not _has_significant_offset(offsets):
        return text
    effect = _format_effect(result, top, remaining)
    return f"{text} Allowing for it would {effect}." if effect else text


def _describe_significant_offset(
    result: Result[TensionSummary], offsets: pd.DataFrame, noun: str
) -> list[str]:
    """Describe the first of `offsets` of `result`, or say that no `noun` is significant."""
    if not _has_significant_offset(offsets):
        return [f"No {noun} stands out from chance."]
    top, subject = offsets.iloc[0], _format_first_family(offsets)
    finding = f"{subject} stands out from chance (p = {top['p']:.1g})"
    remaining = result.record.with_first_offset
    is_first_overall = top["family"] == result.tables["offsets"]["family"].iloc[0]
    if result.record.sigma < TENSION_SIGMA:
        sentence = f"Even so, an {finding}."
    elif not is_first_overall or _get_remaining_sigma(remaining) is None:
        sentence = f"An {finding}."
    elif effect := _format_effect(result, top, remaining):
        sentence = f"An {subject} would {effect}."
    else:
        sentence = f"An {finding}, but does not explain it."
    return [sentence, *_describe_alternatives(offsets)]


def _format_effect(
    result: Result[TensionSummary], offset: pd.Series, remaining: RemainingTension
) -> str:
    """Say how freeing `offset` lowers the tension of `result` to `remaining`; "" if it does not."""
    sigma, remaining_sigma = result.record.sigma, _get_remaining_sigma(remaining)
    if sigma < TENSION_SIGMA or remaining_sigma is None:
        return ""
    if remaining_sigma > max(sigma - MIN_SIGMA_REDUCTION, TENSION_SIGMA):
        return ""
    effect = "remove the tension"
    if remaining_sigma >= TENSION_SIGMA:
        effect = f"ease the tension to {format_sigma(remaining_sigma, bool(remaining.bound))}"
    groups, unlabeled = result.tables["groups"], result.tables["offsets"].loc[offset.name]
    is_match = (groups["dataset"] == unlabeled["dataset"]) & (groups["group"] == unlabeled["group"])
    group = groups[is_match].iloc[0]
    if pd.isna(group["sigma_without"]):
        return effect
    significance = format_sigma(group["sigma_without"], group["bound_without"])
    return f"{effect}; without {_format_group_name(offset)} it is {significance}"


def _get_remaining_sigma(remaining: RemainingTension) -> float | None:
    return 0.0 if remaining.dof == 0 else remaining.sigma


def _format_first_family(offsets: pd.DataFrame) -> str:
    """Return a phrase for the first of `offsets`, and for those indistinguishable from it."""
    family = offsets[offsets["family"] == offsets["family"].iloc[0]]
    first, *others = (row for _, row in family.iterrows())
    is_opposite_pair = (
        len(others) == 1
        and others[0]["dataset"] == first["dataset"]
        and abs(others[0]["offset"] + first["offset"]) < 0.05 * first["offset_error"]
    )
    if is_opposite_pair:
        reference = _format_group_name(others[0], include_dataset=False)
        return f"offset {_format_offset(first)} against {reference}"
    alternatives = join_words(map(_format_offset, (first, *others[:_MAX_ALTERNATIVES])), "or")
    return f"offset {alternatives}{' (the data cannot tell which)' if others else ''}"


def _describe_alternatives(offsets: pd.DataFrame) -> list[str]:
    """Name the offsets of other families that improve χ² nearly as much as the first."""
    top, others = offsets.iloc[0], offsets.drop_duplicates("family").iloc[1:]
    is_close = others["offset_sigma"] ** 2 > top["offset_sigma"] ** 2 - _ALTERNATIVE_DELTA_CHI2
    phrases = [
        _format_offset(row)
        for _, row in others[is_close].head(_MAX_ALTERNATIVES).iterrows()
        if _format_group_name(row) != _format_group_name(top)
    ]
    return [f"An offset {join_words(phrases, 'or')} fits about as well."] if phrases else []


def _format_offset(row: pd.Series) -> str:
    """Return the phrase "of <estimate> in <group>" for one `row` of offsets."""
    unit = row["unit"] if row["unit"] in ("", "%") else f" {row['unit']}"
    notes = [] if row["template"] in ("additive", "fractional") else [row["template"]]
    if pd.notna(ratio := abs(row["in_own_errors"])):
        notes.append(f"{ratio:.{1 if ratio < 10 else 0}f} of its own errors")
    estimate = format_offset_estimate(row["offset"], row["offset_error"])
    suffix = f" ({'; '.join(notes)})" if notes else ""
    return f"of {estimate}{unit} in {_format_group_name(row)}{suffix}"


def _format_group_name(row: pd.Series, include_dataset: bool = True) -> str:
    if row["group"] in _SUPERNOVA_ROLES:
        return f"the {row['group']}"
    return f"{row['group']} of {row['dataset']}" if include_dataset else row["group"]
