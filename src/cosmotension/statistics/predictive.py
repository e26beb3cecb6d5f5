"""The posterior predictive distribution of one data set, given the posterior of another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.batching import stack_columns
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.protocols import SimulationComponent
from cosmotension.statistics.sigma import compute_chi2_tail
from cosmotension.theory.cosmology import CosmologyBatch

_ROW_CHUNK_SIZE = 2000  # so that no array of shape (draws, all data rows) is allocated


@dataclass(frozen=True)
class PredictiveCheck:
    """The data's χ² under the predictive distribution and its p-value; NaN if it is undefined."""

    chi2: float
    p: float


@dataclass(frozen=True, eq=False)
class PosteriorPredictive:
    """The predictions of `likelihood` at the posterior `draws` of another data set."""

    likelihood: Likelihood
    draws: CosmologyBatch

    def compute_band(self) -> Array:
        """Return each data point's central 68% interval of predictions, of shape (2, data rows)."""
        limits = []
        for component, features in zip(self._components, self._features, strict=True):
            design, constant = component.prediction.design, component.prediction.constant
            for start in range(0, len(component.block.table), _ROW_CHUNK_SIZE):
                rows = slice(start, start + _ROW_CHUNK_SIZE)
                quantiles = np.quantile(design[rows] @ features.T, [0.15865, 0.84135], axis=1)
                limits.append(constant[rows] + quantiles)
        return np.hstack(limits)

    def draw_replicate(self, rng: np.random.Generator) -> Array:
        """Return the prediction at the first draw, plus one draw of the data's noise."""
        values = []
        for component, features in zip(self._components, self._features, strict=True):
            prediction, noise = component.prediction, component.block.draw_noise(rng)
            values.append(prediction.constant + prediction.design @ features[0] + noise)
        return np.concatenate(values)

    def compute_check(self, refitted_count: int) -> PredictiveCheck:
        """Return χ² = (y - ⟨m⟩)ᵀ (C + Cov[m])⁻¹ (y - ⟨m⟩), with moments over the draws.

        Each of the `refitted_count` directions that were fitted to y removes a degree of freedom.
        The check is undefined for non-Gaussian data.
        """
        if not self.likelihood.dataset.is_gaussian:
            return PredictiveCheck(np.nan, np.nan)
        pairs = zip(self._components, self._features, strict=True)
        residuals = stack_columns(
            [component.compute_linear_residuals(features) for component, features in pairs]
        )
        mean = residuals.mean(axis=0)
        covariance = np.eye(len(mean)) + np.cov(residuals.T)
        chi2 = float(mean @ np.linalg.solve(covariance, mean))
        dof = max(len(self.likelihood.dataset) - refitted_count, 1)
        return PredictiveCheck(chi2, compute_chi2_tail(chi2, dof).p)

    @property
    def _components(self) -> Sequence[SimulationComponent]:
        return self.likelihood.require_simulation("A posterior prediction")

    @cached_property
    def _features(self) -> list[Array]:
        """Each component's features, at the draws at which all of them are finite."""
        features = []
        for component in self._components:
            with np.errstate(all="ignore"):
                values = component.compute_features(self.draws)
            features.append(np.broadcast_to(values, (self.draws.size, values.shape[1])))
        is_finite = np.isfinite(np.hstack(features)).all(axis=1)
        return [values[is_finite] for values in features]
