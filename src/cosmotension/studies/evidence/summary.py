"""The summary of an evidence study. Each field's name is its JSON key."""

from dataclasses import dataclass

from cosmotension.fitting.summary import StoredInterval
from cosmotension.statistics.averaging import MixtureMoments
from cosmotension.storage.records import JsonObject, Number
from cosmotension.studies.summary import StudySummary


@dataclass(frozen=True, kw_only=True)
class ModelEvidence:
    """
    One model's evidence, marginalized over the auxiliary choices.

    prior, probability: Its prior and posterior probabilities.
    ln_b: Its `ln_z`, less that of the first model.
    """

    ln_z: Number
    ln_z_error: Number
    prior: Number
    probability: Number
    ln_b: Number


@dataclass(frozen=True, kw_only=True)
class EvidenceSummary(StudySummary):
    """
    The evidences of a grid of models and auxiliary choices.

    models: By name. The first is the one with which the others are compared.
    averaged: The parameters averaged over the grid. `between` is the variance between models.
    axes: The posterior probability of each option of each auxiliary axis.
    comparisons: The rows of the table of that name, which has a column for each axis.
    ranges: By model, the widest prior range of each of its parameters.
    """

    kind: str = "evidence"
    data: str
    models: dict[str, ModelEvidence]
    averaged: dict[str, MixtureMoments]
    axes: dict[str, dict[str, Number]]
    comparisons: list[JsonObject]
    ranges: dict[str, dict[str, StoredInterval]]

    @property
    def varied_axes(self) -> list[str]:
        """The axes that have more than one option."""
        return [axis for axis, options in self.axes.items() if len(options) > 1]
