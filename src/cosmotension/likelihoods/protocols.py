"""
What a component of a likelihood must provide, and what it may provide.

`LikelihoodComponent` is enough for ln L, and so for the samplers. Each later protocol extends
the one before it. A statistic calls the matching `require_...` method of the joint likelihood,
which returns the components with that type, or raises an `InputError`.

In the shapes, n is the number of parameter points, and k the component's `residual_count`.
"""

from collections.abc import Iterator
from typing import Protocol, Self, runtime_checkable

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.observable import LinearPrediction
from cosmotension.theory.cosmology import CosmologyBatch


class LikelihoodComponent(Protocol):
    """The likelihood of one block of data."""

    @property
    def block(self) -> Block: ...

    def log_likelihood(self, cosmology: CosmologyBatch) -> Array:
        """Return the normalized ln L, of shape (n,)."""


@runtime_checkable
class ResidualComponent(LikelihoodComponent, Protocol):
    """
    A component with -2 ln L = |r|² + `log_det` + `row_count` ln 2π, for residuals r.

    Best fits, profiles and noise models need this.
    """

    @property
    def row_count(self) -> int:
        """The number of data points, without any excluded ones."""

    @property
    def residual_count(self) -> int:
        """The length of r, which may be far below `row_count`."""

    @property
    def log_det(self) -> float:
        """ln |C|, for the covariance C of the data."""

    def predict(self, cosmology: CosmologyBatch) -> Array:
        """Return the prediction, with a column for each row of the block's table."""

    def compute_residuals(self, cosmology: CosmologyBatch) -> Array:
        """Return r, of shape (n, k)."""

    def compute_point_residuals(self, cosmology: CosmologyBatch) -> Array:
        """Return residuals of the same norm, with a column for each row of the block's table."""

    def temper(self, beta: float) -> Self:
        """Return the component with its whitened differences scaled by √`beta`."""


@runtime_checkable
class SimulationComponent(ResidualComponent, Protocol):
    """
    A component whose residuals are `to_deviance` of linear ones, which are linear in the data.

    Adding a vector to the linear residuals is therefore equivalent to fitting other data. They are
    also linear in the features of `prediction`, which have shape (n, `feature_count`).
    """

    @property
    def prediction(self) -> LinearPrediction: ...

    @property
    def feature_count(self) -> int: ...

    @property
    def whitened_design(self) -> Array:
        """The derivatives of the whitened prediction, of shape (data point, feature)."""

    @property
    def is_gaussian(self) -> bool:
        """Whether `to_deviance` is the identity."""

    def compute_features(self, cosmology: CosmologyBatch) -> Array: ...

    def compute_linear_residuals(self, features: Array) -> Array:
        """Return the linear residuals, of shape (n, k)."""

    def to_deviance(self, linear_residuals: Array) -> Array:
        """Convert `linear_residuals` to those whose squared norm is χ²."""

    def draw_noise(self, count: int, rng: np.random.Generator) -> Array:
        """Draw the linear residuals of `count` repeated experiments at the true parameters."""

    def compute_chi2_contributions(self, features: Array, reference_features: Array) -> Array:
        """Return each data point's part of χ²(`features`) - χ²(`reference_features`), for n = 1."""

    def split_features(self, mask: Array) -> Self:
        """Return the component with the features twice: for the rows in `mask`, then the rest."""


@runtime_checkable
class ConditionalComponent(SimulationComponent, Protocol):
    """A component whose rows can be excluded, shifted, or predicted from the other rows."""

    def exclude_rows(self, rows: Array) -> Self:
        """Return the marginal likelihood of the other rows."""

    def profile_offset(self, direction: Array) -> Self:
        """Return the component with χ² minimized over an offset along a whitened `direction`."""

    def compute_conditional_residuals(self, rows: Array, features: Array) -> tuple[Array, float]:
        """Return residuals whose squared norm is χ²(rows | others), and ln |Cov(rows | others)|."""

    def project_conditional_residuals(self, rows: Array, loadings: Array, features: Array) -> Array:
        """
        Return linear combinations of the linear residuals of `rows` given the other rows.

        `loadings` is a result of the whitener's `compute_conditional_loadings`. The result has a
        row for each row of `features`, and a column for each column of `loadings`.
        """

    def iterate_loo_residuals(self, features: Array) -> Iterator[Array]:
        """Yield each data point's residual given all others, in chunks of shape (n, data point)."""
