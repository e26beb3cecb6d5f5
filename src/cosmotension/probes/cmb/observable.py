"""CMB band powers: window functions applied to the lensed spectra, and the maps' calibrations."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from cosmotension.arrays import Array
from cosmotension.data.grouping import Grouping
from cosmotension.data.observable import LinearPrediction, OffsetTemplate, PlotHints
from cosmotension.parameters import Parameter, parse_prior
from cosmotension.probes.observable import (
    ProbeObservable,
    create_fractional_template,
    declare_storage_key,
)
from cosmotension.theory.boltzmann.protocol import SPECTRA
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.precision import STANDARD_PRECISION
from cosmotension.theory.products import Product
from cosmotension.theory.requirements import Requirements

_GROUP_EDGES = (2, 30, 400, 800, 1200, 1600, 2000, STANDARD_PRECISION.l_max, 3200)  # in ℓ
_PRIMARY_SPECTRA = ("TT", "TE", "EE")

type Divisor = tuple[tuple[str, int], ...]  # a product of parameters, each with its exponent


@dataclass(frozen=True, eq=False)
class BandPowers(ProbeObservable):
    """A row's prediction is its `constant` plus a weighted sum of C_ℓ.

    TT, TE and EE are divided by the square of a calibration, and by a polarization efficiency once
    for each E. PP is not.

    windows: Rows of (table row, index in `SPECTRA`, ℓ, weight).
    calibrations: By experiment, or under "" for all, the parameter names of its `calibration` and
        its `polarisation_efficiency`. Either may be absent.
    priors: Those of a user's calibrations, as the config writes them.
    """

    windows: Array = field(metadata=declare_storage_key("windows"))
    calibrations: Mapping[str, Mapping[str, str]] = field(
        metadata=declare_storage_key("calibrations")
    )
    priors: Mapping[str, Any] = field(default_factory=dict, metadata=declare_storage_key("priors"))

    tag = "BandPowers"
    plot_hints = PlotHints(unit_label=r"$\mu$K$^2$", has_panel_per_series=True)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, BandPowers)
            and (self.calibrations, self.priors) == (other.calibrations, other.priors)
            and np.array_equal(self.windows, other.windows)
        )

    def __hash__(self) -> int:
        return hash(self.windows.shape)

    @property
    def requirements(self) -> Requirements:
        """Those of all rows of the source, so that every subset uses the same theory."""
        if self._theory_product == Product.LENSING:
            return Requirements(lensing=True)
        return Requirements(l_max=int(self.windows[:, 2].max()))

    def get_dependencies(self, table: pd.DataFrame) -> set[str]:
        return {self._theory_product}

    def get_nuisances(self) -> list[Parameter]:
        names = [name for roles in self.calibrations.values() for name in roles.values()]
        return [
            Parameter(name, parse_prior(self.priors[name], name), 1.0, limits=(0.0, np.inf))
            if name in self.priors
            else self.builtin_nuisances[name]
            for name in dict.fromkeys(names)
        ]

    def build_linear_model(
        self, table: pd.DataFrame, prior_samples: CosmologyBatch
    ) -> LinearPrediction:
        """Bin the emulator's coefficients. Its features recur once for each distinct divisor."""
        emulator = prior_samples.theory.get_product(self._theory_product)
        experiments = table.get("experiment", pd.Series("", table.index)).to_numpy()
        designs: dict[Divisor, Array] = {}
        for spectrum in ["PP"] if self._theory_product == Product.LENSING else SPECTRA:
            coefficients = emulator.coefficients[spectrum].T
            windows = self._build_window_matrix(spectrum, len(coefficients))
            windows = windows[table["row"].to_numpy()]
            binned_coefficients = windows @ coefficients
            for experiment in dict.fromkeys(experiments[np.diff(windows.indptr) > 0]):
                divisor = self._get_divisor(experiment, spectrum)
                contribution = binned_coefficients * (experiments == experiment)[:, None]
                designs[divisor] = designs.get(divisor, 0) + contribution

        def compute_features(cosmology: CosmologyBatch) -> Array:
            basis = emulator.compute_features(cosmology)
            features = [basis / _evaluate_divisor(divisor, cosmology) for divisor in designs]
            return np.hstack(np.broadcast_arrays(*features))

        design = np.hstack(list(designs.values()))
        return LinearPrediction(table["constant"].to_numpy(), design, compute_features)

    def build_templates(self, prediction: Array, table: pd.DataFrame) -> list[OffsetTemplate]:
        return [create_fractional_template(prediction)]

    def get_default_grouping(self, table: pd.DataFrame) -> Grouping:
        is_combination = "experiment" in table and table["experiment"].nunique() > 1
        return Grouping("ell", bins=_GROUP_EDGES, within="series" if is_combination else "spectrum")

    @cached_property
    def _theory_product(self) -> Product:
        return (
            Product.LENSING
            if (self.windows[:, 1] == SPECTRA.index("PP")).all()
            else Product.SPECTRA
        )

    def _build_window_matrix(self, spectrum: str, multipole_count: int) -> sparse.csr_array:
        """Return the weights of `spectrum`, of shape (source rows, `multipole_count`)."""
        row, spectrum_index, ell, weight = self.windows.T
        mask = spectrum_index == SPECTRA.index(spectrum)
        indices = row[mask].astype(int), ell[mask].astype(int)
        return sparse.csr_array((weight[mask], indices), (int(row.max()) + 1, multipole_count))

    def _get_divisor(self, experiment: str, spectrum: str) -> Divisor:
        names = self.calibrations.get(experiment, self.calibrations.get("", {}))
        exponents = {
            "calibration": 2 if spectrum in _PRIMARY_SPECTRA else 0,
            "polarisation_efficiency": spectrum.count("E"),
        }
        return tuple((name, exponents[role]) for role, name in names.items() if exponents[role])


def _evaluate_divisor(divisor: Divisor, cosmology: CosmologyBatch) -> Array | float:
    return math.prod(cosmology[name] ** exponent for name, exponent in divisor)
