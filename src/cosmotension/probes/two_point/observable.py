"""Two-point functions of cosmic shear: window functions applied to the spectra of bin pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.grouping import Grouping
from cosmotension.data.observable import LinearPrediction, OffsetTemplate, PlotHints
from cosmotension.parameters import Interval, Parameter
from cosmotension.probes.observable import (
    ProbeObservable,
    create_fractional_template,
    declare_storage_key,
)
from cosmotension.probes.two_point.nuisances import SurveyNuisances
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.power_grid import MULTIPOLES
from cosmotension.theory.products import Product
from cosmotension.theory.projection import LimberProjection
from cosmotension.theory.requirements import Requirements

_PIVOT_REDSHIFT, _PIVOT_LOG10_MASS = 0.62, 13.5
_GROUP_EDGES = {"theta": (5, 15, 50), "ell": (300, 800, 1600)}


@dataclass(frozen=True, eq=False)
class Shear(ProbeObservable):
    """
    redshift_distributions: A column of redshifts, then one of n(z) for each bin.
    window_functions: For each row of the source, the weights of its pair's spectrum at
        `MULTIPOLES`.
    survey, priors: The fields of its `SurveyNuisances`.
    cosmological_priors: The ranges of the cosmological parameters in the survey's analysis.
    red_fractions: Each bin's fraction of aligned galaxies, if the alignments depend on mass.
    """

    redshift_distributions: Array = field(metadata=declare_storage_key("sources"))
    window_functions: Array = field(metadata=declare_storage_key("filters"))
    survey: str = field(metadata=declare_storage_key("survey"))
    priors: Mapping[str, Any] = field(metadata=declare_storage_key("priors"))
    cosmological_priors: Mapping[str, Interval] = field(
        metadata=declare_storage_key("cosmological_priors")
    )
    red_fractions: Sequence[float] = field(
        default=(), metadata=declare_storage_key("red_fractions")
    )

    tag = "Shear"
    has_bin_pairs = True
    plot_hints = PlotHints(has_value_panel=False)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Shear)
            and self.get_nuisances() == other.get_nuisances()
            and np.array_equal(self.redshift_distributions, other.redshift_distributions)
            and np.array_equal(self.window_functions, other.window_functions)
        )

    def __hash__(self) -> int:
        return hash(self.survey)

    @property
    def requirements(self) -> Requirements:
        return Requirements(power=True)

    @property
    def prior_ranges(self) -> Mapping[str, Interval]:
        return self.cosmological_priors

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        return {Product.POWER}

    def get_nuisances(self) -> list[Parameter]:
        return self._nuisances.parameters

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        """Return a model whose features are each pair's Limber spectrum at a few multipoles."""
        theory, bins = prior_samples.theory, table[["bin1", "bin2"]].to_numpy() - 1
        pairs, pair_index = np.unique(bins, axis=0, return_inverse=True)
        resolution = theory.node_count * min(theory.panel_count, 8)
        knot_count = min(resolution * 5 // 4, len(MULTIPOLES))
        limber = LimberProjection(
            theory.get_product(Product.POWER),
            self.redshift_distributions,
            pairs,
            3 * resolution,
            knot_count,
        )
        design = np.zeros((len(table), len(pairs), knot_count))
        knot_weights = self.window_functions[table["row"].to_numpy()] @ limber.interpolation
        design[np.arange(len(table)), pair_index] = knot_weights

        def compute_features(cosmology: CosmologyBatch) -> Array:
            shifts = self._get_nuisance_values(cosmology, "shifts")
            multiplicative_bias = self._get_nuisance_values(cosmology, "calibrations")
            alignments = self._compute_alignment_amplitude(cosmology, limber.redshifts)
            spectra = limber.compute_spectra(cosmology, shifts, alignments, 1 + multiplicative_bias)
            return spectra.reshape(cosmology.size, -1)

        flat_design = design.reshape(len(table), -1)
        return LinearPrediction(np.zeros(len(table)), flat_design, compute_features)

    def build_templates(self, prediction: Array, table: pd.DataFrame) -> list[OffsetTemplate]:
        return [create_fractional_template(prediction)]

    def get_default_grouping(self, table: pd.DataFrame) -> Grouping:
        return Grouping("bin")

    def get_additional_groupings(self, table: pd.DataFrame) -> list[Grouping]:
        for column in ("theta", "mode", "ell"):
            if column in table and table[column].notna().all():
                within = "statistic" if table["statistic"].nunique() > 1 else None
                return [Grouping(column, _GROUP_EDGES.get(column), within)]
        return [Grouping("statistic")]

    def _compute_alignment_amplitude(self, cosmology: CosmologyBatch, z: Array) -> Array:
        """Return A f_red (M / M_pivot)^β [(1 + z) / (1 + z_pivot)]^η, with the factors that apply.

        The shape is (cosmologies, bins, `z`), with length 1 along an axis where it is constant.
        """
        amplitude = self._get_nuisance_values(cosmology, "alignment")[:, :1]
        if len(self.red_fractions):
            beta = self._get_nuisance_values(cosmology, "mass_slope")
            log10_mass = self._get_nuisance_values(cosmology, "masses")
            mass_factor = 10 ** (beta * (log10_mass - _PIVOT_LOG10_MASS))
            amplitude = amplitude * self.red_fractions * mass_factor
        if "alignment_slope" not in self.priors:
            return amplitude[..., None]
        eta = self._get_nuisance_values(cosmology, "alignment_slope")
        evolution = np.exp(eta * np.log((1 + z) / (1 + _PIVOT_REDSHIFT)))
        return amplitude[..., None] * evolution[:, None]

    def _get_nuisance_values(self, cosmology: CosmologyBatch, role: str) -> Array:
        """Return a column for each parameter of `role`, or else a column of 0 for each bin."""
        if names := self._nuisances.list_names(role):
            return cosmology.stack_columns(*names)
        return np.zeros((cosmology.size, self.redshift_distributions.shape[1] - 1))

    @cached_property
    def _nuisances(self) -> SurveyNuisances:
        return SurveyNuisances(self.survey, self.priors)
