"""The verdict on a profile."""

import math

from cosmotension.parameters import PARAMETERS
from cosmotension.reporting.text.estimates import format_estimates
from cosmotension.reporting.text.formatting import (
    count_decimals,
    format_decimal,
    join_words,
    pluralize,
)
from cosmotension.reporting.text.warnings import MISFIT_WARNING
from cosmotension.studies.profile.summary import CoverageFailure, Intervals, ProfileSummary
from cosmotension.studies.result import Result


def format_subject(result: Result[ProfileSummary]) -> str:
    """Return the phrase that names the profiled parameters and the data."""
    summary = result.record
    return f"{join_words(summary.parameters)} from {result.get_data_label(summary.data)}"


def format_verdict(result: Result[ProfileSummary]) -> list[str]:
    """Return the sentences of the verdict."""
    summary = result.record
    if summary.misfits:
        return [MISFIT_WARNING]
    sentences = [text for name in summary.parameters for text in _describe_profile(result, name)]
    sentences.append(f"The posterior gives {format_estimates(summary.posterior, ())}.")
    if summary.unchecked:
        points = pluralize(summary.unchecked, "point")
        sentences.append(f"Δχ² is blank at {points} where the emulator is not known to hold.")
    return sentences


def _describe_profile(result: Result[ProfileSummary], name: str) -> list[str]:
    """Give the best fit and the intervals of the parameter `name`."""
    summary = result.record
    profile, decimals = summary.parameters[name], count_decimals(summary.posterior[name].std / 3)
    unit = f" {PARAMETERS[name].unit}".rstrip() if name in PARAMETERS else ""
    sentences = [
        f"In {result.get_model_label(summary.model)}, the profile is lowest at {name} = "
        f"{_format_value(profile.best, decimals)}{unit}."
    ]
    boundary = profile.feldman_cousins.boundary if profile.feldman_cousins else None
    if profile.uncalibrated:
        range_68, range_95 = _format_ranges(profile, decimals)
        sentences.append(f"Δχ² is under 1 {range_68}, and under 3.84 {range_95}.")
        sentences.append(_describe_coverage_failure(name, profile.uncalibrated))
    else:
        range_68, range_95 = _format_ranges(profile.feldman_cousins or profile, decimals)
        subject = "Its interval"
        if boundary is not None:
            subject = f"Beside the boundary at {boundary:g}, its Feldman-Cousins interval"
        sentences.append(f"{subject} runs {range_68} at 68%, and {range_95} at 95%.")
    bounds = dict(zip(("lower", "upper"), summary.priors[name], strict=True))
    if cutoffs := [bounds[side] for side in profile.at_prior_edge if bounds[side] != boundary]:
        values = join_words(_format_value(cutoff, decimals) for cutoff in cutoffs)
        sentences.append(f"The prior, and not the data, ends it at {values}.")
    return sentences


def _format_ranges(intervals: Intervals, decimals: int) -> list[str]:
    """Return the phrases "from ... to ..." for the 68% and for the 95% level."""
    ranges = []
    for level in ("68", "95"):
        segments = [
            f"from {_format_value(low, decimals)} to {_format_value(high, decimals)}"
            for low, high in intervals.pieces[level]
        ]
        ranges.append(join_words(segments) if segments else "nowhere that is known")
    return ranges


def _format_value(value: float, decimals: int) -> str:
    return "an unknown value" if math.isnan(value) else format_decimal(value, decimals)


def _describe_coverage_failure(name: str, failure: CoverageFailure) -> str:
    prefix, point = "These ranges have no confidence level", f"{name} = {failure.at:g}"
    if failure.unidentified:
        return (
            f"{prefix}: at {point} the prediction does not depend on "
            f"{join_words(failure.unidentified, 'or')}. An evidence study calibrates that value."
        )
    return (
        f"{prefix}: beside the boundary at {point}, the profile is not that of a Gaussian estimate."
    )
