"""
What the samplers need of a target and of a proposal.

`points` are in the model's parameters, and `coordinates` in those in which a target is sampled.
Both have shape (point, parameter), and each log density has shape (point,).
"""

from typing import NamedTuple, Protocol

import numpy as np

from cosmotension.arrays import Array
from cosmotension.optimize.modes import Modes


class Proposal(Protocol):
    """A normalized distribution over a target's coordinates."""

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array: ...

    def compute_log_density(self, coordinates: Array) -> Array: ...


class UnitCubePrior(Protocol):
    """A prior that is uniform on the part of the unit cube that it `contains`."""

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array: ...

    def to_unit(self, points: Array) -> Array: ...

    def from_unit(self, unit_points: Array) -> Array: ...

    def contains(self, points: Array) -> Array: ...


class TargetValues(NamedTuple):
    """The `points` of some coordinates, the log prior density in those coordinates, and ln L."""

    points: Array
    log_prior: Array
    log_likelihood: Array


class Target(Protocol):
    """An unnormalized posterior, whose integral is the evidence."""

    @property
    def label(self) -> str:
        """A phrase that identifies it in messages."""

    @property
    def bounds(self) -> tuple[Array, Array]:
        """The lower and upper corners of a box of coordinates that contains the support."""

    def to_parameters(self, coordinates: Array) -> Array: ...

    def to_coordinates(self, points: Array) -> Array: ...

    def evaluate(self, coordinates: Array) -> TargetValues:
        """Return the values at `coordinates`. ln L is -inf outside the support."""

    def compute_penalty(self, points: Array) -> Array:
        """Return what is subtracted from ln L to rank `points` as best fits."""

    def find_modes(self, points: Array) -> Modes:
        """Return the distinct modes among `points`, in coordinates and with their curvatures."""
