"""The profile likelihood χ²(φ) = min over ψ of χ²(φ, ψ), with the normal priors included."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.optimize.best_fit import build_objective
from cosmotension.optimize.least_squares import compute_squared_norms, minimize_least_squares
from cosmotension.optimize.multistart import (
    LOCAL_SEARCH,
    SMOOTH_SEARCH,
    WARM_START_SEARCH,
    MultistartSettings,
    run_multistart,
)

_PENALTY_WIDTH = 1e-3  # in posterior standard deviations of the profiled parameter
_SCREENED_START_COUNT = 3
_MIN_CHI2_IMPROVEMENT = 1e-3
_MAX_SWEEPS = 30


@dataclass(frozen=True, eq=False)
class ProfileLikelihood:
    """The profile of `fit` in the parameters φ at `columns`.

    φ is fixed by a quadratic penalty, not removed. Every value is then one row of a single batch,
    and the constraint w0 + wa < 0 acts as in any fit. In each method, `values` of φ have shape
    (values, columns), and points have shape (values, parameters), with NaN where none was found.
    """

    fit: Fit
    columns: list[int]

    def __post_init__(self) -> None:
        self.fit.likelihood.require_residuals("A profile")

    def compute_chi2(self, x: Array) -> Array:
        """Return χ² at each point, or infinity where the point is NaN."""
        is_finite = np.isfinite(x).all(axis=1)
        chi2 = np.full(len(x), np.inf)
        if is_finite.any():
            residuals = self.fit.likelihood.compute_penalized_residuals(x[is_finite])
            chi2[is_finite] = compute_squared_norms(residuals)
        return chi2

    def minimize_globally(self, values: Array) -> Array:
        """Return the best point at each of `values`, from a multistart search of the prior."""
        objective = build_objective(self.fit.likelihood)
        points: list[Array] = []
        for value, shift in zip(values, self._compute_shifts(values), strict=True):
            fixed_values = dict(zip(self.columns, value, strict=True))
            penalized = replace(
                objective,
                residual_function=partial(self._compute_shifted_residuals, shift=shift),
                fixed_start_values={**objective.fixed_start_values, **fixed_values},
            )
            starts = self._project_points(np.vstack([self._warm_starts, *points[-1:]]), value)
            starts = starts[np.isfinite(starts).all(axis=1)]
            search = run_multistart(penalized, starts[:0], self._search_settings, starts)
            has_solution = len(search.solutions) > 0
            points.append(search.best if has_solution else np.full(starts.shape[1], np.nan))
        return self._project_points(np.array(points), values)

    def minimize_locally(self, values: Array, pool: Array) -> Array:
        """Return the best point at each of `values`, by descents from a few points of `pool`.

        This is much faster than `minimize_globally`.
        """
        pool = np.vstack([self.fit.optima, pool[np.isfinite(pool).all(axis=1)]])
        starts_by_value = np.array([self._select_starts(pool, value) for value in values])
        x = np.full((len(values), pool.shape[1]), np.nan)
        for starts in starts_by_value.transpose(1, 0, 2):
            self._restart_rows(x, values, np.arange(len(x)), starts)
        return x

    def restart_from_neighbors(self, values: Array, x: Array, shape: tuple[int, ...]) -> Array:
        """Refit each of the points `x` from its neighbors, until no χ² improves.

        `values` and `x` are a grid of the given `shape`, flattened in row-major order.
        """
        x, indices = x.copy(), np.arange(len(x)).reshape(shape)
        neighbor_pairs = [
            (np.delete(indices, end, axis).ravel(), np.delete(indices, -1 - end, axis).ravel())
            for axis in range(len(shape))
            for end in (0, -1)
        ]
        has_improved = np.ones(len(x), dtype=bool)
        for _ in range(_MAX_SWEEPS):
            previous_chi2 = self.compute_chi2(x)
            for rows, neighbors in neighbor_pairs:
                is_active = has_improved[neighbors]
                self._restart_rows(x, values, rows[is_active], x[neighbors[is_active]])
            has_improved = self.compute_chi2(x) < previous_chi2 - _MIN_CHI2_IMPROVEMENT
            if not has_improved.any():
                break
        return x

    @cached_property
    def _search_settings(self) -> MultistartSettings:
        likelihood = self.fit.likelihood
        if likelihood.may_be_multimodal:
            return WARM_START_SEARCH
        return LOCAL_SEARCH if likelihood.is_emulated else replace(SMOOTH_SEARCH, min_rounds=1)

    @cached_property
    def _warm_starts(self) -> Array:
        return np.vstack([self.fit.optima, self.fit.select_draws(500)])

    @cached_property
    def _penalty_weights(self) -> Array:
        return 1 / (_PENALTY_WIDTH * self.fit.points[:, self.columns].std(axis=0))

    @cached_property
    def _residual_count(self) -> int:
        return self.fit.likelihood.compute_penalized_residuals(self.fit.best[None]).shape[1]

    def _compute_residuals(self, x: Array) -> Array:
        """Return the fit's residuals, followed by the penalty that would fix φ at 0."""
        residuals = self.fit.likelihood.compute_penalized_residuals(x)
        return np.hstack([residuals, x[:, self.columns] * self._penalty_weights])

    def _compute_shifted_residuals(self, x: Array, shift: Array) -> Array:
        return self._compute_residuals(x) + shift

    def _compute_shifts(self, values: Array) -> Array:
        """Return what to add to the residuals to center the penalty on each of `values`."""
        zeros = np.zeros((len(values), self._residual_count))
        return np.hstack([zeros, -values * self._penalty_weights])

    def _project_points(self, x: Array, values: Array) -> Array:
        """Set φ of the points `x` to `values`, and move ψ into the prior; NaN if that fails."""
        prior, x = self.fit.likelihood.prior, x.copy()
        x[:, self.columns] = values
        is_free = np.delete(np.eye(len(prior)), self.columns, axis=0).any(axis=0)
        for normal, limit in zip(*prior.constraints, strict=True):
            if (direction := normal * is_free).any():
                violation = np.maximum(x @ normal - limit, 0)
                x -= violation[:, None] * direction / (direction @ direction)
        clipped = prior.clip(x)
        is_feasible = (np.abs(clipped - x) < 1e-9 * prior.width).all(axis=1)
        return np.where(is_feasible[:, None], clipped, np.nan)

    def _select_starts(self, pool: Array, value: Array) -> Array:
        """Project `pool` to φ = `value`, and return the nearest point and those of lowest χ²."""
        projected = self._project_points(pool, value)
        distances = compute_squared_norms((pool[:, self.columns] - value) * self._penalty_weights)
        order = np.argsort(self.compute_chi2(projected), kind="stable")
        return projected[[distances.argmin(), *np.resize(order, _SCREENED_START_COUNT)]]

    def _restart_rows(self, x: Array, values: Array, rows: Array, starts: Array) -> None:
        """Refit `rows` of `values` from `starts`, and update `x` in place where χ² decreases."""
        starts = self._project_points(starts, values[rows])
        is_feasible = np.isfinite(starts).all(axis=1)
        rows, starts = rows[is_feasible], starts[is_feasible]
        if rows.size:
            prior, shifts = self.fit.likelihood.prior, self._compute_shifts(values[rows])
            solutions, _ = minimize_least_squares(self._compute_residuals, prior, starts, shifts)
            solutions = self._project_points(solutions, values[rows])
            is_lower = self.compute_chi2(solutions) < self.compute_chi2(x[rows])
            x[rows[is_lower]] = solutions[is_lower]
