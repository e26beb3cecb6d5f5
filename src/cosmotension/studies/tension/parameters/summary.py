"""The summary of a tension between two posteriors. Each field's name is its JSON key."""

from dataclasses import dataclass
from typing import Literal

from cosmotension.storage.records import Number
from cosmotension.studies.tension.summary import PairStudySummary


@dataclass(frozen=True, kw_only=True)
class ParameterTensionSummary(PairStudySummary):
    """
    The summary of a `parameters` result, whose `q` is the χ² of the Gaussian parameter shift.

    is_gaussian: Whether `p` and `sigma` are the Gaussian shift's, and not the sampled shift's.
    sigma_with_flat_directions: The Gaussian shift with the directions that flat priors dominate
        included, or None if there are no such directions.
    """

    kind: Literal["parameters"] = "parameters"
    is_gaussian: bool
    gaussian_sigma: Number
    sigma_with_flat_directions: float | None
