"""The summary of an evaluate study. Each field's name is its JSON key."""

from dataclasses import dataclass

from cosmotension.fitting.check_results import MockDescription
from cosmotension.fitting.summary import SolverBuild
from cosmotension.storage.records import Number
from cosmotension.studies.summary import StudySummary


@dataclass(frozen=True, kw_only=True)
class EvaluateSummary(StudySummary):
    """
    The χ² at one point of parameter space.

    given: The parameter values that the user gave.
    values: All the values that were used, and the quantities derived from them.
    points: The number of data points.
    ln_l: The normalized log likelihood.
    assumed: The nuisance parameters that were not given, so are at their prior means.
    """

    kind: str = "evaluate"
    data: str
    model: str
    given: dict[str, int | float]
    values: dict[str, Number]
    points: int
    chi2: Number
    chi2_by_data: dict[str, Number]
    chi2_by_source: dict[str, Number]
    ln_l: Number
    assumed: list[str]
    mocks: list[MockDescription]
    solver: SolverBuild | None = None  # unlike the base's, stored even if it is None
    solver_warnings: list[str]
