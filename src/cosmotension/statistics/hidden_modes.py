"""Posterior modes that appear only when some data are excluded.

Importance reweighting of the full chain cannot detect them, however small its Pareto k-hat.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.optimize.best_fit import build_objective, run_best_fit_search
from cosmotension.optimize.log_scale import get_log_transform
from cosmotension.optimize.multistart import LOCAL_SEARCH, WARM_START_SEARCH
from cosmotension.statistics.conditional import ConditionalLikelihood

_MULTIMODAL_DRAW_COUNT, _SMOOTH_DRAW_COUNT = 2048, 256  # of each of the two kinds in the pool
_CHAIN_DELTA_CHI2 = 8.0  # the chain covers points up to this far above the best fit
_MIN_MODE_MASS = 0.005  # the fraction of the posterior mass from which a mode counts


class HiddenModeSearch:
    """A search for modes of `fit` without some rows of the component at `component_index`.

    A mode can be hidden only at a point where the excluded rows contribute most of the excess χ².
    One pool of points screens every group of rows, and only groups with candidates are refitted.
    """

    def __init__(self, fit: Fit, component_index: int) -> None:
        self.fit, self.component_index = fit, component_index

    @cached_property
    def pool(self) -> ConditionalLikelihood:
        """The conditional likelihood at the best fit, the other optima, and draws of the prior."""
        likelihood, rng = self.fit.likelihood, np.random.default_rng(0)
        parts = [self.fit.best, self.fit.optima]
        if likelihood.may_be_multimodal or not likelihood.is_emulated:
            objective = build_objective(likelihood)
            count = _MULTIMODAL_DRAW_COUNT if likelihood.may_be_multimodal else _SMOOTH_DRAW_COUNT
            parts.append(objective.draw_latin_hypercube(count, rng))
            parts.append(objective.draw_perturbations(self.fit.best, count, rng))
        points = np.vstack(parts)
        points = points[np.isfinite(likelihood.log_likelihood(points))]
        return ConditionalLikelihood(likelihood, self.component_index, points)

    def find_candidates(self, excluded_chi2: Array) -> Array:
        """Return a mask of the pool's points that may lie in a hidden mode of each group.

        `excluded_chi2` is each group's conditional χ². Both have shape (points, groups).
        """
        chi2_reduction, delta_chi2 = excluded_chi2 - excluded_chi2[0], self._delta_chi2[:, None]
        if self.fit.likelihood.may_be_multimodal:
            return (delta_chi2 > _CHAIN_DELTA_CHI2) & (chi2_reduction > delta_chi2 / 2)
        # A smooth likelihood has no narrow mode between the pool's points.
        is_distant = delta_chi2 > 4 * _CHAIN_DELTA_CHI2
        return is_distant & (delta_chi2 - chi2_reduction < _CHAIN_DELTA_CHI2)

    def find_missed_modes(self, rows: Array, points: Array, weights: Array) -> Array | None:
        """Return the optima without `rows`, or None if `points` with `weights` cover every mode."""
        excluded_chi2 = self.pool.compute_chi2(rows)
        candidates = np.flatnonzero(self.find_candidates(excluded_chi2[:, None]))
        if not candidates.size:
            return None
        likelihood = self.fit.likelihood.exclude_rows(self.component_index, rows)
        candidates = candidates[np.argsort((self._delta_chi2 - excluded_chi2)[candidates])]
        if likelihood.may_be_multimodal:
            start_count, settings = 16, replace(WARM_START_SEARCH, max_rounds=2)
        else:
            start_count, settings = 4, LOCAL_SEARCH
        starts = self.pool.points[[0, *candidates[:start_count]]]
        search = run_best_fit_search(likelihood, starts, settings)
        modes = search.modes
        masses = modes.compute_mass_fractions()
        coordinates = get_log_transform(likelihood.prior).to_coordinates(points)
        for mode in np.flatnonzero(masses > _MIN_MODE_MASS).tolist():
            is_in_mode = modes.predict_delta_chi2(mode, coordinates) < 2 * len(likelihood.prior) + 6
            if weights @ is_in_mode < 0.1 * masses[mode]:
                return search.optima[masses > 1e-6]
        return None

    @cached_property
    def _delta_chi2(self) -> Array:
        """The χ² of all the data at each of the pool's points, less that of the best fit."""
        residuals = self.fit.likelihood.compute_penalized_residuals(self.pool.points)
        chi2 = np.square(residuals).sum(axis=1)
        return chi2 - chi2[0]
