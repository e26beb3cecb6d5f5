"""The density of some data points given all others. With correlations it is not their marginal."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.protocols import ConditionalComponent

_NOISE_DRAW_COUNT = 200_000


@dataclass(frozen=True, eq=False)
class ConditionalLikelihood:
    """p(y_rows | y_others, θ) for rows of one component, at fixed parameter points.

    likelihood: The likelihood of all the data.
    component_index: The component that `rows` index, in every method.
    points: The values of θ, of shape (points, parameters).
    """

    likelihood: Likelihood
    component_index: int
    points: Array

    @property
    def component(self) -> ConditionalComponent:
        return self.likelihood.require_conditioning("A leave-out prediction")[self.component_index]

    @cached_property
    def features(self) -> Array:
        """The component's features, a row for each parameter point."""
        return self.likelihood.evaluate_in_chunks(
            lambda x: self.component.compute_features(self.likelihood.create_cosmology(x)),
            self.points,
        )

    def compute_residuals(self, rows: Array) -> Array:
        """Return a vector for each point, whose squared norm is the conditional χ² of `rows`."""
        return self.component.compute_conditional_residuals(rows, self.features)[0]

    def compute_chi2(self, rows: Array) -> Array:
        """Return χ²(all rows) - χ²(all but `rows`) at each point."""
        chi2: Array = np.square(self.compute_residuals(rows)).sum(axis=1)
        return chi2

    def compute_log_density(self, rows: Array) -> Array:
        """Return ln p(y_rows | y_others, θ) = ln L(all) - ln L(others), under any noise model."""
        residuals, log_det = self.component.compute_conditional_residuals(rows, self.features)
        rows_chi2 = np.einsum("ij,ij->i", residuals, residuals)
        ln_l_others = self._compute_modified_log_likelihood(-rows_chi2, -len(rows))
        return self._full_log_likelihood - ln_l_others - log_det / 2

    def compute_predictive_density(self, rows: Array, combinations: Array, grid: Array) -> Array:
        """Return the density that the other data predict for linear combinations of `rows`.

        rows: The withheld rows.
        combinations: Of shape (rows, measurements). A column weights the rows into one measurement.
        grid: Evenly spaced offsets from the measured value, in the measurement's unit.

        The result has shape (measurements, grid), and is averaged over the parameter points.
        Non-Gaussian rows, which are independent, have no closed form and are simulated.
        """
        component = self.component
        loadings = component.block.whitener.compute_conditional_loadings(rows, combinations)
        residuals = component.project_conditional_residuals(rows, loadings, self.features)
        if not component.is_gaussian:
            rng = np.random.default_rng(0)
            noise = component.draw_noise(_NOISE_DRAW_COUNT, rng)[:, rows] @ loadings
            return _estimate_histogram_density(noise - np.resize(residuals, noise.shape), grid)
        stds = np.linalg.norm(loadings, axis=0)
        rows_chi2 = self.compute_chi2(rows)
        ln_l_others = self._compute_modified_log_likelihood(-rows_chi2, -len(rows))
        densities = []
        for residual, std in zip(residuals.T, stds, strict=True):
            ln_l_with_measurement = self._compute_modified_log_likelihood(
                ((grid[:, None] + residual) / std) ** 2 - rows_chi2, 1 - len(rows)
            )
            densities.append(np.exp(ln_l_with_measurement - ln_l_others).mean(axis=1) / std)
        return np.array(densities)

    def _compute_modified_log_likelihood(self, chi2_change: Array, row_count_change: int) -> Array:
        """Return ln L, without its ln|C| term, with the component's χ² and row count changed."""
        likelihood, index = self.likelihood, self.component_index
        chi2 = list(self._chi2_by_component.T)
        row_counts = list(likelihood.row_counts)
        chi2[index] = chi2[index] + chi2_change
        row_counts[index] += row_count_change
        values = likelihood.prior.to_named_values(self.points)
        return likelihood.compute_log_likelihood_from_chi2(chi2, row_counts, values)

    @cached_property
    def _chi2_by_component(self) -> Array:
        return self.likelihood.compute_chi2(self.points)

    @cached_property
    def _full_log_likelihood(self) -> Array:
        return self._compute_modified_log_likelihood(np.zeros(1), 0)


def _estimate_histogram_density(draws: Array, grid: Array) -> Array:
    """Return the density of each column of `draws`, in bins that are centered on `grid`."""
    step = grid[1] - grid[0]
    edges = np.append(grid - step / 2, grid[-1] + step / 2)
    return np.array([np.histogram(column, edges)[0] for column in draws.T]) / (step * len(draws))
