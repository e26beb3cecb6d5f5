"""One fit of an evidence study's grid."""

from dataclasses import dataclass

from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.theory.model import Model


@dataclass(frozen=True, eq=False)
class GridCell:
    """
    A model under one option of each auxiliary axis.

    choices: The option of each axis, including "scatter".
    weight, model_weight: The unnormalized prior probabilities of `choices` and of `model`.
    fit: The fit with its likelihood. Without it, Δχ² is not calibrated by simulation.
    """

    model: Model
    choices: dict[str, str]
    posterior: PosteriorSamples
    weight: float = 1.0
    model_weight: float = 1.0
    fit: Fit | None = None
