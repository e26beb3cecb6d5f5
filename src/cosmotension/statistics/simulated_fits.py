"""Batched refits of a least-squares problem to many simulated data sets."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.optimize.least_squares import (
    compute_jacobian,
    compute_squared_norms,
    minimize_least_squares,
)
from cosmotension.optimize.multistart import WARM_START_MODE_SEARCH, run_multistart
from cosmotension.statistics.least_squares_problem import LeastSquaresProblem

_MIN_PILOT_COUNT, _MAX_PILOT_COUNT = 40, 200
_SCREENED_START_COUNT = 4
_SCREENING_POOL_SIZE = 4096
_MAX_MODE_COUNT = 100
_MIN_BASIN_SEPARATION = 0.35  # in prior widths
_MAX_RESTART_DELTA_CHI2 = 2.0
_BATCH_SIZE = 2500
_TOLERANCE = 2e-4

# Arrays of shape (simulations, residuals), by a component's index or a normal prior's name.
type Noise = Mapping[int | str, Array]


class SimulatedFits:
    """The best fits of `problem` to data that are its joint best-fit prediction plus `noise`.

    A few pilot simulations are fitted from every start. All simulations then start from the pilot
    solution with their lowest χ², and again from those in other basins with nearly as low a χ².

    points: The best fit of each simulation, of shape (simulations, parameters).
    chi2: Its χ².
    """

    def __init__(self, problem: LeastSquaresProblem, noise: Noise) -> None:
        self.problem = problem
        self._is_multimodal = problem.search_settings.min_rounds > 0
        self._shifts = _compute_residual_shifts(problem, noise)
        count = len(self._shifts)
        self.points, self.chi2 = np.empty((count, len(problem.prior))), np.empty(count)

        starts = self._find_warm_starts()
        start_residuals = problem.compute_linear_residuals(starts)
        is_other_basin = self._compare_basins(starts, problem.to_deviance(start_residuals))
        for rows in np.split(np.arange(count), range(_BATCH_SIZE, count, _BATCH_SIZE)):
            self._fit_batch(rows, starts, start_residuals, is_other_basin)

    def refit_if_better(self, candidates: Array) -> None:
        """Refit each simulation from its row of `candidates`, if that point has a lower χ²."""
        self._refit_rows_if_better(np.arange(len(self.chi2)), candidates)

    def _fit_batch(
        self, rows: Array, starts: Array, start_residuals: Array, is_other_basin: Array
    ) -> None:
        """Fit the simulations `rows` from `starts`, whose linear residuals are `start_residuals`.

        `is_other_basin` is the result of `_compare_basins` for those starts.
        """
        problem, shifts = self.problem, self._shifts[rows]
        start_chi2 = self._compute_relative_chi2(start_residuals, shifts)
        selected = start_chi2.argmin(axis=1)
        max_chi2 = start_chi2.min(axis=1) + _MAX_RESTART_DELTA_CHI2
        self.points[rows], self.chi2[rows] = self._minimize_chi2(starts[selected], shifts)
        for _ in range(3 if self._is_multimodal else 1):
            start_chi2 = np.where(is_other_basin[selected], start_chi2, np.inf)
            selected, has_restart = start_chi2.argmin(axis=1), start_chi2.min(axis=1) < max_chi2
            self._restart_rows(rows[has_restart], starts[selected[has_restart]])
        is_gaussian = all(component.is_gaussian for component in problem.components.values())
        if self._is_multimodal and not is_gaussian:
            # A fit to the linear residuals is attracted only to a table's highest peak.
            candidates, _ = minimize_least_squares(
                problem.compute_linear_residuals,
                problem.prior,
                self.points[rows],
                shifts,
                _TOLERANCE,
            )
            self._refit_rows_if_better(rows, candidates)

    def _find_warm_starts(self) -> Array:
        """Return the joint best fit, any other modes, and the solutions of the pilot fits."""
        problem = self.problem
        warm_starts = problem.joint_best[None]
        if not problem.nonlinear_columns:
            return warm_starts
        pilot_count = np.clip(len(self._shifts) // 50, _MIN_PILOT_COUNT, _MAX_PILOT_COUNT)
        pilots = self._shifts[:pilot_count]
        starts = np.tile(problem.starts, (len(pilots), 1, 1))
        if self._is_multimodal:
            # Simulated data have the modes of the noiseless data, and others that fit the noise.
            observed_modes = problem.search_result.optima[:_MAX_MODE_COUNT]
            warm_starts = np.vstack([warm_starts, self._find_noiseless_modes(), observed_modes])
            rng = np.random.default_rng(0)
            pool = problem.objective.draw_perturbations(
                problem.joint_best, _SCREENING_POOL_SIZE, rng
            )
            pool = np.vstack([warm_starts, pool[np.isfinite(problem.objective.compute_chi2(pool))]])
            pool_chi2 = self._compute_relative_chi2(problem.compute_linear_residuals(pool), pilots)
            screened = np.argsort(pool_chi2, axis=1)[:, :_SCREENED_START_COUNT]
            starts[:, -_SCREENED_START_COUNT:] = pool[screened]
        starts_per_pilot = starts.shape[1]
        shifts = np.repeat(pilots, starts_per_pilot, axis=0)
        solutions, chi2 = self._minimize_chi2(starts.reshape(len(shifts), -1), shifts)
        best_starts = chi2.reshape(len(pilots), -1).argmin(axis=1)
        best_rows = np.arange(len(pilots)) * starts_per_pilot + best_starts
        return np.vstack([warm_starts, solutions[best_rows]])

    def _find_noiseless_modes(self) -> Array:
        """Return the local optima of data that equal the joint best-fit prediction."""
        problem = self.problem
        best_residuals = problem.compute_linear_residuals(problem.joint_best[None])

        def compute_residuals(x: Array) -> Array:
            return problem.to_deviance(problem.compute_linear_residuals(x) - best_residuals)

        objective = replace(problem.objective, residual_function=compute_residuals)
        settings = replace(WARM_START_MODE_SEARCH, max_rounds=2)
        search = run_multistart(objective, problem.starts, settings, problem.warm_starts)
        return search.optima[:_MAX_MODE_COUNT]

    def _compare_basins(self, points: Array, residuals: Array) -> Array:
        """Return a square mask: whether a descent from one of `points` may not reach another."""
        prior = self.problem.prior
        scaled = points / prior.width
        if not self._is_multimodal:
            return np.linalg.norm(scaled[:, None] - scaled, axis=2) > _MIN_BASIN_SEPARATION
        jacobians = compute_jacobian(
            self.problem.compute_residuals, points, prior.width, residuals, prior.high
        )
        # Two points share a basin if the linear model at one predicts the other's residuals.
        return np.array(
            [
                compute_squared_norms(residuals - residual - (scaled - point) @ jacobian) > 1
                for point, residual, jacobian in zip(scaled, residuals, jacobians, strict=True)
            ]
        )

    def _compute_relative_chi2(self, linear_residuals: Array, shifts: Array) -> Array:
        """Return χ², less a constant for each simulation, of shape (simulations, points)."""
        chi2 = compute_squared_norms(linear_residuals) + 2 * shifts @ linear_residuals.T
        first_column = 0
        for component in self.problem.components.values():
            for row, to_deviance in component.block.non_gaussian_rows.items():
                pulls = shifts[:, [first_column + row]] + linear_residuals[:, first_column + row]
                chi2 += to_deviance(pulls) ** 2 - pulls**2
            first_column += component.residual_count
        return chi2

    def _refit_rows_if_better(self, rows: Array, candidates: Array) -> None:
        problem = self.problem
        candidates = problem.prior.clip(candidates)
        residuals = problem.compute_linear_residuals(candidates) + self._shifts[rows]
        is_better = compute_squared_norms(problem.to_deviance(residuals)) < self.chi2[rows]
        self._restart_rows(rows[is_better], candidates[is_better])

    def _restart_rows(self, rows: Array, starts: Array) -> None:
        """Refit the simulations `rows` from `starts`, and keep each solution that lowers χ²."""
        if rows.size:
            solutions, chi2 = self._minimize_chi2(starts, self._shifts[rows])
            is_lower = chi2 < self.chi2[rows]
            self.points[rows[is_lower]] = solutions[is_lower]
            self.chi2[rows[is_lower]] = chi2[is_lower]

    def _minimize_chi2(self, starts: Array, shifts: Array) -> tuple[Array, Array]:
        problem = self.problem
        return minimize_least_squares(
            problem.compute_linear_residuals,
            problem.prior,
            starts,
            shifts,
            _TOLERANCE,
            to_deviance=problem.to_deviance,
        )


def _compute_residual_shifts(problem: LeastSquaresProblem, noise: Noise) -> Array:
    """Return what to add to the linear residuals of `problem` to fit each simulation."""
    weights = zip(problem.normal_prior_names, problem.pull_weights, strict=True)
    pulls = [noise[name] * weight for name, weight in weights]
    stacked_noise = np.hstack([*(noise[index] for index in problem.components), *pulls])
    return stacked_noise - problem.compute_linear_residuals(problem.joint_best[None])
