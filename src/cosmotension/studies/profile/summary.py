"""The summary of a profile study. Each field's name is its JSON key."""

from dataclasses import dataclass
from typing import Literal

from cosmotension.fitting.summary import ParameterSummary
from cosmotension.storage.records import InliningRecord, Number, inline_field, optional_field
from cosmotension.studies.summary import StudySummary

type BoundSide = Literal["lower", "upper"]

VALUE_COLUMNS = ("value", "value_2")  # of the profiled parameters, in the table `profile`


@dataclass(frozen=True, kw_only=True)
class Intervals:
    """
    The 68% and 95% intervals of one parameter. An end that is unknown is NaN.

    `pieces` has the disjoint segments of each level, keyed "68" and "95". The other fields are
    their outermost ends.
    """

    lower_68: Number
    upper_68: Number
    lower_95: Number
    upper_95: Number
    pieces: dict[str, list[tuple[Number, Number]]]


@dataclass(frozen=True, kw_only=True)
class FeldmanCousinsIntervals(Intervals):
    """The intervals that allow for a physical `boundary` of the parameter."""

    boundary: float


@dataclass(frozen=True, kw_only=True)
class CoverageFailure:
    """
    Why a profile's intervals lack their nominal coverage.

    at: The value of the profiled parameter at which the assumptions fail.
    unidentified: The parameters that have no effect there. If there are none, the profile near
        that boundary is not that of a Gaussian estimate.
    """

    at: float
    unidentified: list[str]


@dataclass(frozen=True, kw_only=True)
class ParameterProfile(Intervals):
    """
    One parameter's `best` fit, and its intervals by Wilks' theorem.

    at_prior_edge: The sides on which a prior bound truncates the 95% interval.
    """

    best: Number
    at_prior_edge: list[BoundSide]
    feldman_cousins: FeldmanCousinsIntervals | None = None
    uncalibrated: CoverageFailure | None = None


@dataclass(frozen=True, kw_only=True)
class ProfileSummary(StudySummary, InliningRecord):
    """
    The summary of a `profile` result.

    parameter, headline: The name and the profile of the parameter, if only one is profiled.
    parameters, posterior, priors: Each profiled parameter's profile, marginal posterior and range.
    chi2: The minimum χ², normal priors included.
    unchecked: The number of nodes at which an emulator is not validated.
    """

    kind: str = "profile"
    data: str
    model: str
    parameter: str | None = optional_field()
    headline: ParameterProfile | None = inline_field("parameter")
    parameters: dict[str, ParameterProfile]
    posterior: dict[str, ParameterSummary]
    priors: dict[str, tuple[Number, Number]]
    chi2: Number
    unchecked: int
