"""
A multistart search of the whole prior for the minima of χ², independent of any sampler.

Each round screens a Latin hypercube, and minimizes from its best points and from random ones.
The rounds double in size while they find optima that only one start reached: by the Good-Turing
estimate, the fraction of such optima is the fraction that no start has reached yet.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import (
    ResidualFunction,
    compute_squared_norms,
    minimize_least_squares,
)
from cosmotension.optimize.log_scale import get_log_transform
from cosmotension.optimize.modes import Modes

MAX_UNSEEN_MASS = 0.01
_MAX_UNSEEN_BASIN_FRACTION = 0.1
_CHI2_TOLERANCE = 0.01  # within which two minima are the same
_MAX_REFINED_DELTA_CHI2 = 40.0  # a coarse solution farther above the best is not refined
_SCREENING_BATCH_SIZE = 4096


@dataclass(frozen=True)
class MultistartSettings:
    """
    The size of a search. `draw_count` and `start_count` are those of the first round.

    It has converged once two starts reach the best fit or, with `find_all_modes`, once little
    mass and few basins are unseen.
    """

    draw_count: int
    start_count: int
    min_rounds: int
    max_rounds: int
    find_all_modes: bool = False


LOCAL_SEARCH = MultistartSettings(0, 8, 0, 0)  # only the given starts
SMOOTH_SEARCH = MultistartSettings(512, 16, 0, 3)  # for built-in models and data
EXHAUSTIVE_SEARCH = MultistartSettings(8192, 128, 2, 5, find_all_modes=True)  # for user functions
# For user functions, where the optima of a fit to nearly the same data are known.
WARM_START_SEARCH = MultistartSettings(4096, 32, 1, 4)
WARM_START_MODE_SEARCH = MultistartSettings(4096, 64, 1, 4, find_all_modes=True)


@dataclass(frozen=True, eq=False)
class LeastSquaresObjective:
    """
    χ² = |`residual_function`|² over `prior`.

    custom_columns: The columns of the parameters of user-defined functions.
    fixed_start_values: The value, by column, that every drawn start has.
    """

    prior: Prior
    residual_function: ResidualFunction
    custom_columns: Sequence[int] = ()
    fixed_start_values: Mapping[int, float] = field(default_factory=dict)

    def compute_chi2(self, points: Array) -> Array:
        batches = np.split(points, range(_SCREENING_BATCH_SIZE, len(points), _SCREENING_BATCH_SIZE))
        return np.concatenate(
            [compute_squared_norms(self.residual_function(batch)) for batch in batches]
        )

    def draw_latin_hypercube(self, count: int, rng: np.random.Generator) -> Array:
        """Draw `count` points from the prior, one in each stratum of every parameter."""
        strata = rng.permuted(np.tile(np.arange(count), (len(self.prior), 1)), axis=1).T
        points = self.prior.from_unit((strata + rng.random(strata.shape)) / count)
        points[:, list(self.fixed_start_values)] = list(self.fixed_start_values.values())
        return self.prior.clip(points)

    def draw_perturbations(self, point: Array, count: int, rng: np.random.Generator) -> Array:
        """Copy `point` `count` times, with a few parameters or all custom ones redrawn by `rng`."""
        draws, dimension = self.draw_latin_hypercube(count, rng), len(point)
        is_redrawn = rng.random(draws.shape) < rng.uniform(0, 3 / dimension, (count, 1))
        is_redrawn[np.arange(count), rng.integers(dimension, size=count)] = True
        if 0 < len(self.custom_columns) < dimension:
            is_redrawn[::2] = np.isin(np.arange(dimension), self.custom_columns)
        is_redrawn[:, list(self.fixed_start_values)] = False
        return self.prior.clip(np.where(is_redrawn, draws, point))

    def select_lowest_chi2(self, points: Array, count: int) -> Array:
        """Return the `count` best of `points`, or all of them if there are no more."""
        if len(points) <= count:
            return points
        return points[np.argsort(self.compute_chi2(points), kind="stable")[:count]]


@dataclass(frozen=True, eq=False)
class MultistartResult:
    """
    The solution from each start, and its `chi2`.

    start_weights: The number of independent starts that each solution counts as.
    draw_count: The number of prior samples that were screened.
    """

    objective: LeastSquaresObjective
    solutions: Array
    chi2: Array
    start_weights: Array
    draw_count: int = 0

    @property
    def best(self) -> Array:
        return self.solutions[self.chi2.argmin()]

    @cached_property
    def modes(self) -> Modes:
        """The distinct solutions, in the coordinates of the prior's `LogTransform`."""
        transform = get_log_transform(self.objective.prior)

        def compute_residuals(coordinates: Array) -> Array:
            return self.objective.residual_function(transform.to_parameters(coordinates))

        coordinates = transform.to_coordinates(self.solutions)
        return Modes.from_optima(coordinates, self.chi2, compute_residuals, transform.prior)

    @property
    def optima(self) -> Array:
        """The distinct solutions, best first."""
        prior = self.objective.prior
        return prior.clip(get_log_transform(prior).to_parameters(self.modes.points))

    @property
    def unseen_mass(self) -> float:
        """The fraction of the mass in modes that at most one independent start reached."""
        start_counts = np.bincount(self.modes.labels, self.start_weights)
        return float(self.modes.compute_mass_fractions() @ (start_counts < 2))

    def with_starts(self, starts: Array, weight: int, is_coarse: bool = False) -> MultistartResult:
        """
        Add the solutions from `starts`, each of which counts as `weight` independent starts.

        If `is_coarse`, only those near the lowest χ² are refined to the full tolerance.
        """
        if not len(starts):
            return self
        minimize = partial(
            minimize_least_squares, self.objective.residual_function, self.objective.prior
        )
        if is_coarse:
            solutions, chi2 = minimize(starts, tolerance=1e-3, iterations=40)
            min_chi2 = min(chi2.min(), self.chi2.min(initial=np.inf))
            if (rows := np.flatnonzero(chi2 < min_chi2 + _MAX_REFINED_DELTA_CHI2)).size:
                solutions[rows], chi2[rows] = minimize(solutions[rows], iterations=100)
        else:
            solutions, chi2 = minimize(starts)
        is_finite = np.isfinite(chi2)
        return replace(
            self,
            solutions=np.vstack([self.solutions, solutions[is_finite]]),
            chi2=np.append(self.chi2, chi2[is_finite]),
            start_weights=np.append(self.start_weights, np.full(is_finite.sum(), weight)),
        )

    def has_converged(self, settings: MultistartSettings) -> bool:
        if not len(self.solutions):
            return False
        if not settings.find_all_modes:
            is_best = self.chi2 < self.chi2.min() + _CHI2_TOLERANCE
            return bool(self.start_weights[is_best].sum() >= 2)
        # Basins are distinguished by their χ², so that a curved valley counts as one.
        minima = np.sort(self.chi2[self.start_weights > 0])
        is_gap = np.r_[True, np.diff(minima) > _CHI2_TOLERANCE + 1e-5 * minima[1:], True]
        singleton_count = (is_gap[:-1] & is_gap[1:]).sum()
        has_few_singletons = singleton_count < _MAX_UNSEEN_BASIN_FRACTION * len(minima)
        return bool(has_few_singletons and self.unseen_mass < MAX_UNSEEN_MASS)


def run_multistart(
    objective: LeastSquaresObjective,
    starts: Array,
    settings: MultistartSettings,
    warm_starts: Array | None = None,
) -> MultistartResult:
    """
    Minimize `objective` from `starts`, from the best `warm_starts`, and then from the whole prior.

    `warm_starts` are the optima of related fits. `settings` limits the rounds over the prior.
    """
    rng, dimension = np.random.default_rng(0), len(objective.prior)
    if warm_starts is None:
        warm_starts = starts[:0]
    warm_starts = objective.select_lowest_chi2(warm_starts, settings.start_count)
    result = MultistartResult(objective, starts[:0], np.empty(0), np.empty(0))
    if settings.min_rounds:
        result = result.with_starts(starts, weight=1).with_starts(warm_starts, weight=2)
    else:
        result = result.with_starts(np.vstack([starts, warm_starts]), weight=1)
    max_rounds = settings.max_rounds - (dimension > 10) - (dimension > 20)
    for round_index in range(max(max_rounds, settings.min_rounds)):
        if round_index >= settings.min_rounds and result.has_converged(settings):
            break
        draws = objective.draw_latin_hypercube(settings.draw_count << round_index, rng)
        half_count = (settings.start_count << round_index) // 2
        screened = objective.select_lowest_chi2(draws[half_count:], half_count)
        result = result.with_starts(np.vstack([draws[:half_count], screened]), 1, is_coarse=True)
        result = replace(result, draw_count=result.draw_count + len(draws))
        if settings.min_rounds and len(result.solutions):
            perturbed = _select_perturbed_starts(result, len(draws) // 2, half_count // 2, rng)
            result = result.with_starts(perturbed, 0, is_coarse=True)
    return result


def _select_perturbed_starts(
    result: MultistartResult, draw_count: int, start_count: int, rng: np.random.Generator
) -> Array:
    """
    Draw `draw_count` perturbations of the best point of `result` with `rng`, and return up to
    `start_count` whose χ² is far below that of its basin's quadratic approximation.

    In many dimensions, a draw of all parameters fits too poorly to reveal a mode in a few of them.
    """
    objective, best_row = result.objective, [result.chi2.argmin()]
    basin = replace(result, solutions=result.solutions[best_row], chi2=result.chi2[best_row]).modes
    points = objective.draw_perturbations(result.best, draw_count, rng)
    delta_chi2: Array = objective.compute_chi2(points) - result.chi2.min()
    coordinates = get_log_transform(objective.prior).to_coordinates(points)
    rows = np.flatnonzero(delta_chi2 < 0.25 * basin.predict_delta_chi2(0, coordinates) - 1e-3)
    order = np.argsort(delta_chi2[rows])
    best_rows: Array = rows[order[:start_count]]
    return points[best_rows]
