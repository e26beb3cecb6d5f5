"""Supernova distance moduli: μ = 5 log10[(1 + z_helio) D_M(z) / Mpc] + 25 + zero point."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.data.grouping import Grouping
from cosmotension.data.observable import LinearPrediction, PlotHints
from cosmotension.parameters import Dependency, Interval, Parameter
from cosmotension.probes.observable import ProbeObservable, declare_storage_key
from cosmotension.probes.supernovae.duplicates import (
    estimate_zero_point_shift,
    find_shared_supernovae,
)
from cosmotension.probes.supernovae.zero_points import create_zero_point
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.quadrature import compute_redshift_nodes


@dataclass(frozen=True)
class DistanceModulus(ProbeObservable):
    """A row with a `host_distance` is a calibrator: that modulus replaces the cosmological one.

    zero_point: The name of the free offset, or None for a calibrated sample.
    prior: The range of a user's zero point. A built-in one has its prior in the catalog.
    """

    zero_point: str | None = field(metadata=declare_storage_key("zero_point"))
    prior: Interval | None = field(default=None, metadata=declare_storage_key("prior"))

    tag = "DistanceModulus"
    offset_unit = "mag"
    plot_hints = PlotHints(
        value_label=r"$\mu$ or $m_B$ [mag]", unit_label="mag", has_absolute_residuals=True
    )

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        is_calibrator = np.isfinite(get_host_distances(table))
        if is_calibrator.all():
            return set()
        return (
            {Dependency.EXPANSION, "h"}
            if is_calibrator.any() or not self.zero_point
            else {Dependency.EXPANSION}
        )

    def get_nuisances(self) -> list[Parameter]:
        if not self.zero_point:
            return []
        if self.prior is None:
            return [self.builtin_nuisances[self.zero_point]]
        return [create_zero_point(self.zero_point, self.prior)]

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        z, host_distances = table["z"].to_numpy(), get_host_distances(table)
        is_hubble_flow = np.isnan(host_distances)
        # D_M / z is smooth down to z = 0, so a few nodes interpolate it.
        nodes, interpolation = compute_redshift_nodes(z, prior_samples.theory.node_count)
        constant = 5 * np.log10((1 + table["z_helio"].to_numpy()) * z) + 25
        design = np.column_stack([interpolation * is_hubble_flow[:, None], np.ones(len(z))])
        has_hubble_flow = is_hubble_flow.any()

        def compute_features(cosmology: CosmologyBatch) -> Array:
            features = np.zeros((cosmology.size, len(nodes) + 1))
            if has_hubble_flow:
                features[:, :-1] = 5 * np.log10(cosmology.transverse_distance(nodes) / nodes)
            if self.zero_point:
                features[:, -1:] = cosmology[self.zero_point]
            return features

        constant = np.where(is_hubble_flow, constant, host_distances)
        return LinearPrediction(constant, design, compute_features)

    def predict(self, table: pd.DataFrame, cosmology: CosmologyBatch) -> Array:
        moduli = np.tile(get_host_distances(table), (cosmology.size, 1))
        if (is_hubble_flow := np.isnan(moduli[0])).any():
            z, z_helio = (table[column].to_numpy()[is_hubble_flow] for column in ("z", "z_helio"))
            luminosity_distance = (1 + z_helio) * cosmology.transverse_distance(z)
            moduli[:, is_hubble_flow] = 5 * np.log10(luminosity_distance) + 25
        return moduli + cosmology[self.zero_point] if self.zero_point else moduli

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        return replace(claims, is_supernovae=True, zero_point=self.zero_point)

    def estimate_copy_shift(
        self, first: pd.DataFrame, second: pd.DataFrame, is_published: bool
    ) -> float:
        return estimate_zero_point_shift(first, second, is_published)

    def describe_shared_objects(self, first: pd.DataFrame, second: pd.DataFrame) -> str:
        names = find_shared_supernovae(first, second)
        return f"{len(names)} supernovae, such as {names[0]}" if names else ""

    def get_default_grouping(self, table: pd.DataFrame) -> Grouping:
        for column in ("role", "survey"):
            if column in table and table[column].nunique() > 1:
                return Grouping(column)
        return Grouping("z", bins=5)


def get_host_distances(table: pd.DataFrame) -> Array:
    """Return each row's `host_distance` in mag, which is NaN in the Hubble flow."""
    return np.broadcast_to(np.asarray(table.get("host_distance", np.nan), dtype=float), len(table))
