"""Direct measurements of H(z), such as cosmic chronometers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.observable import LinearPrediction, OffsetTemplate, PlotHints
from cosmotension.parameters import Dependency
from cosmotension.probes.observable import ProbeObservable, create_fractional_template
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.quadrature import compute_redshift_nodes

_MAX_ROWS_WITHOUT_INTERPOLATION = 3000


@dataclass(frozen=True)
class HubbleRate(ProbeObservable):
    """Each row measures H at its redshift `z`, in km/s/Mpc."""

    tag = "HubbleRate"
    plot_hints = PlotHints(value_label=r"$H(z)$ [km s$^{-1}$ Mpc$^{-1}$]")

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        return {Dependency.EXPANSION, "h"}

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        z, node_count = table["z"].to_numpy(), prior_samples.theory.node_count
        if prior_samples.model.breaks and len(z) <= _MAX_ROWS_WITHOUT_INTERPOLATION:
            node_count = len(z)  # a polynomial cannot interpolate a discontinuity
        nodes, interpolation = compute_redshift_nodes(z, node_count)
        return LinearPrediction(
            np.zeros(len(table)), interpolation, lambda cosmology: cosmology.hubble_rate(nodes)
        )

    def predict(self, table: pd.DataFrame, cosmology: CosmologyBatch) -> Array:
        return cosmology.hubble_rate(table["z"].to_numpy())

    def build_templates(self, prediction: Array, table: pd.DataFrame) -> list[OffsetTemplate]:
        return [create_fractional_template(prediction)]
