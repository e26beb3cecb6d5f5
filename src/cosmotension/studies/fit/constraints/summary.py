"""The summary of a table of constraints. Each field's name is its JSON key."""

from dataclasses import dataclass

from cosmotension.fitting.summary import ParameterSummary, StoredInterval
from cosmotension.studies.summary import StudySummary


@dataclass(frozen=True, kw_only=True)
class FitConstraints:
    """
    One fit of the table, with fields as in `FitStudySummary`.

    `points` and `chi2` are None for a chain without its data.
    """

    data: str
    model: str
    parameters: dict[str, ParameterSummary]
    constrained: list[str]
    priors: dict[str, StoredInterval]
    points: int | None
    chi2: float | None
    w_bins: list[int | float] | None


@dataclass(frozen=True, kw_only=True)
class ConstraintsSummary(StudySummary):
    """The `constraints` of each fit. `shown` are the parameters that the user asked for."""

    kind: str = "constraints"
    constraints: list[FitConstraints]
    shown: list[str]
