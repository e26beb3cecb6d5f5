"""The interface between a data set and the probe that predicts it.

Every method takes the table of points as an argument, so one observable serves any row subset.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.data.grouping import Grouping
from cosmotension.parameters import Interval, Parameter
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.requirements import Requirements

_MAX_ROWS_GROUPED_BY_POINT = 20


@dataclass(frozen=True)
class LinearPrediction:
    """A prediction for N points, as `constant + features(cosmology) @ design.T`.

    Only the k features depend on the parameters, so the cost per sample need not grow with N.

    constant: Shape (N,).
    design: Shape (N, k).
    features: Maps a batch of n cosmologies to shape (n, k).
    """

    constant: Array
    design: Array
    features: Callable[[CosmologyBatch], Array]

    def __call__(self, cosmology: CosmologyBatch) -> Array:
        return self.constant + self.features(cosmology) @ self.design.T

    @classmethod
    def from_function(
        cls, point_count: int, predict: Callable[[CosmologyBatch], Array]
    ) -> LinearPrediction:
        """Wrap `predict` with an identity design matrix, so that each point is one feature."""
        return cls(np.zeros(point_count), np.eye(point_count), predict)


@dataclass(frozen=True)
class OffsetTemplate:
    """A possible systematic offset. `shape` is each point's shift per `unit` of amplitude."""

    name: str
    unit: str
    shape: Array


@dataclass(frozen=True)
class PlotHints:
    """How figures show an observable's points.

    value_label: The y-axis label of the values, in Matplotlib's mathtext.
    unit_label: The unit of the values, in mathtext, or "" if it is not shown.
    has_value_panel: Whether the values are drawn above the residuals.
    has_panel_per_series: Whether each series is a spectrum with its own panel.
    has_absolute_residuals: Whether residuals are in the unit of the values, instead of σ.
    """

    value_label: str = "value"
    unit_label: str = ""
    has_value_panel: bool = True
    has_panel_per_series: bool = False
    has_absolute_residuals: bool = False


class Observable(ABC):
    """The quantity that a table measures, and its prediction.

    Other packages read these traits instead of testing for a subclass.

    tag: The identifier in stored files and result tables. It must never change.
    builtin_nuisances: The nuisance parameters of all built-in data sets, by name.
    is_user_function: Whether the prediction is a user's `function`, so is of unknown smoothness.
    is_parameter_constraint: Whether each row measures the quantity in its column `parameter`.
    is_standard_ruler: Whether it measures late-time distances in units of the sound horizon.
    has_bin_pairs: Whether each row is a `statistic` of the redshift bins `bin1` and `bin2`.
    offset_unit: The unit of an additive offset of the values.
    """

    tag: ClassVar[str]
    builtin_nuisances: ClassVar[Mapping[str, Parameter]] = {}
    is_user_function: ClassVar[bool] = False
    is_parameter_constraint: ClassVar[bool] = False
    is_standard_ruler: ClassVar[bool] = False
    has_bin_pairs: ClassVar[bool] = False
    offset_unit: ClassVar[str] = ""
    plot_hints: ClassVar[PlotHints] = PlotHints()

    @property
    def requirements(self) -> Requirements:
        """The theory products that it needs, beyond the background."""
        return Requirements()

    @property
    def prior_ranges(self) -> Mapping[str, Interval]:
        """Its priors on the cosmological parameters that it cannot constrain."""
        return {}

    @abstractmethod
    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        """Return what a fit must sample to predict `table`, as in `Parameter.dependencies`."""

    @abstractmethod
    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch, /
    ) -> LinearPrediction:
        """Return the prediction of `table` under `prior_samples.theory`.

        It may interpolate, and must be accurate at `prior_samples`.
        """

    def predict(self, table: pd.DataFrame, cosmology: CosmologyBatch, /) -> Array:
        """Return the prediction, of shape (cosmologies, rows), without interpolation."""
        return self.build_linear_model(table, cosmology)(cosmology)

    def get_nuisances(self) -> list[Parameter]:
        """Return the nuisance parameters that belong to this data set."""
        return []

    def get_external_parameters(self, table: pd.DataFrame) -> list[Parameter]:
        """Return the other data sets' nuisances that `table` uses, to sample in their absence."""
        names = self.get_dependencies(table) & self.builtin_nuisances.keys()
        return [self.builtin_nuisances[name] for name in sorted(names)]

    def build_templates(self, prediction: Array, table: pd.DataFrame) -> list[OffsetTemplate]:
        """Return the systematic offsets to test, given the `prediction` of each row of `table`."""
        return [OffsetTemplate("additive", self.offset_unit, np.ones(len(table)))]

    def get_default_grouping(self, table: pd.DataFrame) -> Grouping:
        """Return the grouping of `table` for a study that specifies none."""
        if len(table) <= _MAX_ROWS_GROUPED_BY_POINT:
            return Grouping("point")
        return Grouping("z" if "z" in table else "row", bins=5)

    def get_additional_groupings(self, table: pd.DataFrame) -> list[Grouping]:
        """Return the other groupings of `table` that a tension study tries by default."""
        return []

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        """Return `claims` with the fields that are specific to this observable."""
        return claims

    def estimate_copy_shift(
        self, first: pd.DataFrame, second: pd.DataFrame, is_published: bool
    ) -> float:
        """Return the constant that would turn the values of `second` into a copy of `first`.

        Both tables are of this observable, and `is_published` says that one is built in. The
        result is 0 if a copy cannot differ by a constant.
        """
        return 0.0

    def describe_shared_objects(self, first: pd.DataFrame, second: pd.DataFrame) -> str:
        """Return a noun phrase for the cataloged objects that both tables list, or ""."""
        return ""
