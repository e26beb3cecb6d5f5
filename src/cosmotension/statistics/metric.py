"""The Fisher metric in data space. Equation numbers are those of Schosser et al., arXiv:2402.19100.

The distance s measures how far apart the posteriors of two data vectors are. It is not a number of
sigmas: it ignores the uncertainty of the experiment that the hypothetical data came from.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.batching import evaluate_in_chunks, stack_columns
from cosmotension.likelihoods.component import compute_triangular_factor
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.statistics.estimate import UNDEFINED_ESTIMATE, Estimate

_REDRAW_COUNT = 20_000
_MIN_DRAW_COUNT = 10_000
_MAX_FEATURE_VALUES = 12_000_000  # draws × features
_MIN_SINGULAR_VALUE = 1e-5
_POINT_COLUMNS = ["hypothetical", "slope", "slope_error", "n_sigma", "shift"]


@dataclass(frozen=True)
class FisherMetric:
    """The low-rank factorization F = loadings @ loadings.T.

    loadings: Of shape (data rows, directions).
    singular_values: The square roots of the eigenvalues of the whitened F, at most about 1.
    """

    loadings: Array
    singular_values: Array

    @classmethod
    def from_fit(cls, fit: Fit) -> FisherMetric:
        """Return F = C⁻¹ Cov[m(θ)] C⁻¹ (equation 28), with Cov over the posterior of `fit`."""
        likelihood = fit.likelihood
        components = likelihood.require_simulation("The Fisher metric")

        def compute_features(x: Array) -> Array:
            return stack_columns(likelihood.compute_features(likelihood.create_cosmology(x)))

        designs = [component.whitened_design for component in components]
        column_count = sum(component.feature_count + 1 for component in components)
        draws = fit.select_draws(max(_MIN_DRAW_COUNT, _MAX_FEATURE_VALUES // column_count))
        features = evaluate_in_chunks(compute_features, draws)
        # Cov[features] = factor.T @ factor, and the prediction m is linear in the features.
        factor = compute_triangular_factor(features - features.mean(axis=0))
        factor = factor / np.sqrt(len(features) - 1)
        factors = np.split(factor.T, np.cumsum([design.shape[1] for design in designs])[:-1])
        whitened = [design @ part for design, part in zip(designs, factors, strict=True)]

        _, singular_values, axes = np.linalg.svd(np.vstack(whitened), full_matrices=False)
        is_leading = singular_values > _MIN_SINGULAR_VALUE
        loadings = [
            component.block.whitener.apply_whitening_transpose(part @ axes[is_leading].T)
            for component, part in zip(components, whitened, strict=True)
        ]
        return cls(np.vstack(loadings), singular_values[is_leading])


@dataclass(frozen=True)
class MetricDistance:
    """The distance between the data y and the hypothetical data y′.

    s: The distance.
    redrawn: Samples of s, with noise of covariance C added to y′.
    points: A row for each data point: y′ᵢ (`hypothetical`), ∂s/∂ln yᵢ (`slope`) and its error,
        (yᵢ - y′ᵢ)/σᵢ (`n_sigma`), and the change of s when yᵢ is set to y′ᵢ (`shift`).
    """

    s: float
    redrawn: Array
    points: pd.DataFrame


def compute_distance(
    metric: FisherMetric, table: pd.DataFrame, hypothetical: Array, rng: np.random.Generator
) -> MetricDistance:
    """Return s² = Δᵀ F Δ (equation 8), and the slopes ∂s/∂ln yᵢ = yᵢ (F Δ)ᵢ / s (equation 35).

    F is `metric`, and Δ = y - y′ is the `value` column of `table` less `hypothetical`. `rng` draws
    the noise on y′.
    """
    y = table["value"].to_numpy()
    delta = y - hypothetical
    projected = metric.loadings.T @ delta
    s = float(np.linalg.norm(projected))

    # Noise of covariance C on y′ has each direction's singular value as its standard deviation.
    noise = metric.singular_values * rng.standard_normal((_REDRAW_COUNT, len(projected)))
    noisy = projected + noise
    redrawn = np.linalg.norm(noisy, axis=1)
    direction_covariance = np.atleast_2d(np.cov((noisy / redrawn[:, None]).T))
    slope_variance = ((metric.loadings @ direction_covariance) * metric.loadings).sum(axis=1)

    points = {
        "hypothetical": hypothetical,
        "slope": y * (metric.loadings @ projected) / max(s, 1e-300),
        "slope_error": np.abs(y) * np.sqrt(np.maximum(slope_variance, 0)),
        "n_sigma": delta / table["error"].to_numpy(),
        "shift": np.linalg.norm(projected - metric.loadings * delta[:, None], axis=1) - s,
    }
    return MetricDistance(s, redrawn, pd.DataFrame(points))


def create_undefined_distance(hypothetical: Array, n_sigma: Array) -> MetricDistance:
    """Return a distance whose s is NaN, as for non-Gaussian data, to which F does not apply."""
    points = pd.DataFrame({"hypothetical": hypothetical, "n_sigma": n_sigma})
    return MetricDistance(np.nan, np.full(1, np.nan), points.reindex(columns=_POINT_COLUMNS))


def compute_exact_kl(fit: Fit, hypothetical: Array, ln_z: float, ln_z_error: float) -> Estimate:
    """Return KL = ⟨ln L(y) - ln L(y′)⟩ - ln Z(y) + ln Z(y′) (equation 5), in nats.

    The mean is over the posterior of `fit`. y′ is `hypothetical`, whose evidence is `ln_z` ±
    `ln_z_error`. KL is undefined for a tabulated likelihood, as L(y′) is unknown at some draws.
    """
    if any(block.tabulated_rows for block in fit.dataset.blocks):
        return UNDEFINED_ESTIMATE
    likelihood = Likelihood.from_dataset(fit.dataset.with_values(hypothetical), fit.theory)
    ln_ratio = fit.ln_likelihood - likelihood.log_likelihood(fit.points)
    error = np.linalg.norm([fit.estimate_mean_error(ln_ratio), fit.ln_z_error, ln_z_error])
    return Estimate(float(ln_ratio.mean() - fit.ln_z + ln_z), float(error))
