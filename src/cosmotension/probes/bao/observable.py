"""Baryon acoustic oscillations, and the growth rate fσ8 that is measured with them."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.grouping import Grouping
from cosmotension.data.observable import LinearPrediction, OffsetTemplate, PlotHints
from cosmotension.parameters import Dependency
from cosmotension.probes.observable import ProbeObservable
from cosmotension.theory.background import HUBBLE_DISTANCE
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.products import Product

# Each quantity but fσ8 is f(z) (D_M / r_d)^p (D_H / r_d)^q. The values are (p, q, f).
QUANTITIES: dict[str, tuple[float, float, Callable[[float], float]]] = {
    "DV_over_rd": (2 / 3, 1 / 3, lambda z: z ** (1 / 3)),
    "DM_over_rd": (1, 0, lambda z: 1),
    "DH_over_rd": (0, 1, lambda z: 1),
    "DA_over_rd": (1, 0, lambda z: 1 / (1 + z)),
    "rd_over_DV": (-2 / 3, -1 / 3, lambda z: z ** (-1 / 3)),
    "Hz_rd": (0, -1, lambda z: 100 * HUBBLE_DISTANCE),
    "F_AP": (1, -1, lambda z: 1),
    "f_sigma8": (0, 0, lambda z: 1),
}


@dataclass(frozen=True)
class Bao(ProbeObservable):
    """Each row measures its `quantity`, one of `QUANTITIES`, at its redshift `z`."""

    tag = "Bao"
    is_standard_ruler = True
    plot_hints = PlotHints(value_label="BAO distance")

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        is_growth = _get_growth_mask(table)
        dependencies: set[str] = {Dependency.EXPANSION}
        if is_growth.any():
            dependencies |= {Product.GROWTH, "S8"}
        if not is_growth.all():
            dependencies.add(Dependency.SOUND_HORIZON)
        return dependencies

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        z, z_index = np.unique(table["z"], return_inverse=True)
        p, q = _get_exponents(table)
        rows = zip(table["quantity"], table["z"], strict=True)
        factor = np.array([QUANTITIES[quantity][2](redshift) for quantity, redshift in rows])
        is_growth = _get_growth_mask(table)

        def predict_distances(cosmology: CosmologyBatch) -> Array:
            r_d = cosmology["r_d"]
            ln_d_m = np.log(cosmology.transverse_distance(z) / r_d)
            ln_d_h = np.log(100 * HUBBLE_DISTANCE / (cosmology.hubble_rate(z) * r_d))
            return factor * np.exp(p * ln_d_m[:, z_index] + q * ln_d_h[:, z_index])

        def predict_rows(cosmology: CosmologyBatch) -> Array:
            if not is_growth.any():
                return predict_distances(cosmology)
            growth = cosmology.f_sigma8(z)[:, z_index]
            if is_growth.all():
                return growth
            return np.where(is_growth, growth, predict_distances(cosmology))

        return LinearPrediction.from_function(len(table), predict_rows)

    def build_templates(self, prediction: Array, table: pd.DataFrame) -> list[OffsetTemplate]:
        """Return rescalings of all distances, of D_M / D_H at fixed D_V, and of fσ8."""
        p, q = _get_exponents(table)
        return [
            OffsetTemplate("isotropic", "%", (p + q) * prediction / 100),
            OffsetTemplate("D_M against D_H", "%", (p - 2 * q) / 3 * prediction / 100),
            OffsetTemplate("growth", "%", _get_growth_mask(table) * prediction / 100),
        ]

    def get_default_grouping(self, table: pd.DataFrame) -> Grouping:
        return Grouping("tracer")


def _get_growth_mask(table: pd.DataFrame) -> Array:
    return (table["quantity"] == "f_sigma8").to_numpy()


def _get_exponents(table: pd.DataFrame) -> Array:
    """Return p and q of each row, of shape (2, rows)."""
    return np.array([QUANTITIES[quantity][:2] for quantity in table["quantity"]]).T
