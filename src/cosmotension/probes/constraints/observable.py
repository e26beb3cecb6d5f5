"""Published constraints on parameters or derived quantities."""

from dataclasses import dataclass

import pandas as pd

from cosmotension.data.grouping import Grouping
from cosmotension.data.observable import LinearPrediction, PlotHints
from cosmotension.parameters import Parameter, get_dependencies
from cosmotension.probes.observable import ProbeObservable
from cosmotension.probes.supernovae.zero_points import (
    MAGNITUDE_RANGE,
    OFFSET_RANGE,
    ZERO_POINT_PREFIX,
    create_zero_point,
)
from cosmotension.theory.cosmology import CosmologyBatch


@dataclass(frozen=True)
class ParameterConstraints(ProbeObservable):
    """Each row measures the quantity that its column `parameter` names."""

    tag = "Parameters"
    is_parameter_constraint = True
    plot_hints = PlotHints(has_value_panel=False)

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        return {dependency for name in table["parameter"] for dependency in get_dependencies(name)}

    def get_external_parameters(self, table: pd.DataFrame) -> list[Parameter]:
        """Add each zero point, whose value shows if it is of magnitudes or of distance moduli."""
        zero_points = [
            create_zero_point(name, MAGNITUDE_RANGE if value < MAGNITUDE_RANGE[1] else OFFSET_RANGE)
            for name, value in zip(table["parameter"], table["value"], strict=True)
            if name.startswith(ZERO_POINT_PREFIX)
        ]
        return [*zero_points, *super().get_external_parameters(table)]

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        names = list(table["parameter"])
        return LinearPrediction.from_function(
            len(names), lambda cosmology: cosmology.stack_columns(*names)
        )

    def get_default_grouping(self, table: pd.DataFrame) -> Grouping:
        return Grouping("name")
