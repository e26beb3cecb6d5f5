"""Each data point's influence on the posterior, and its probability given the other points."""

import numpy as np
import pandas as pd
from scipy.special import ndtr

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.statistics.conditional import ConditionalLikelihood
from cosmotension.statistics.failures import STATISTIC_ERRORS
from cosmotension.statistics.leave_out import LeaveOutPredictor

_COLUMNS = ["surprise", "tail_probability", "k_hat"]
_MAX_UNSMOOTHED_LOG_WEIGHT_RANGE = 2.0


def compute_surprises(fit: Fit, rng: np.random.Generator) -> pd.DataFrame:
    """Tabulate leave-one-out statistics for each data row i of `fit`. `rng` samples any refits.

    surprise: KL(p(θ | y) ‖ p(θ | y_-i)), in nats.
    tail_probability: The two-sided tail probability of yᵢ under p(yᵢ | y_-i). It is NaN for a
        non-Gaussian point.
    k_hat: The Pareto shape of the importance weights, if they needed smoothing.

    All are NaN if the posterior without the point is too wide for an emulator of CLASS, or if the
    point is a prior that reweighting cannot remove.
    """
    draws = fit.select_draws(int(np.clip(40_000_000 // len(fit.dataset), 1000, 10_000)))
    may_run_solver = fit.theory.solver.code == "camb"
    tables = []
    for index, component in enumerate(fit.likelihood.require_conditioning("A surprise")):
        features = ConditionalLikelihood(fit.likelihood, index, draws).features
        table = np.vstack([*map(_reweight_rows, component.iterate_loo_residuals(features))])
        table[list(component.block.tabulated_rows)] = np.nan
        predictor = LeaveOutPredictor(fit, index, group_count=500, may_run_solver=may_run_solver)
        if fit.likelihood.may_be_multimodal:
            search = predictor.hidden_modes
            may_hide_mode = [
                search.find_candidates(np.square(residuals)).any(axis=0)
                for residuals in component.iterate_loo_residuals(search.pool.features)
            ]
            table[np.concatenate(may_hide_mode)] = np.nan
        if not component.block.is_prior:
            for row in np.flatnonzero(np.isnan(table[:, 0])):
                table[row] = _predict_influential_row(predictor, int(row), rng)
        table[list(component.block.non_gaussian_rows), 1] = np.nan
        tables.append(table)
    return pd.DataFrame(np.vstack(tables), columns=_COLUMNS)


def _reweight_rows(residuals: Array) -> Array:
    """Return `_COLUMNS` by unsmoothed importance sampling, or NaN where the weights vary too much.

    `residuals` are the conditional residuals, of shape (draws, data rows).
    """
    log_weights = residuals**2 / 2
    log_weights -= log_weights.max(axis=0)
    weights = np.exp(log_weights)
    surprise = np.log(weights.mean(axis=0)) - log_weights.mean(axis=0)
    tail_probability = _compute_tail_probability(residuals, weights)
    table = np.column_stack([surprise, tail_probability, np.full(len(surprise), np.nan)])
    is_reliable = log_weights.min(axis=0) > -_MAX_UNSMOOTHED_LOG_WEIGHT_RANGE
    return np.where(is_reliable[:, None], table, np.nan)


def _predict_influential_row(
    predictor: LeaveOutPredictor, row: int, rng: np.random.Generator
) -> Array:
    """Return `_COLUMNS` for `row`, from the smoothed weights of `predictor` or a refit by `rng`."""
    rows, conditional = np.array([row]), predictor.conditional
    try:
        prediction = predictor.predict_rows(rows, rng)
    except STATISTIC_ERRORS:
        return np.full(len(_COLUMNS), np.nan)
    if prediction.method == "refit":
        conditional = ConditionalLikelihood(
            conditional.likelihood, conditional.component_index, prediction.points
        )
    residuals = conditional.compute_residuals(rows)
    tail_probability = _compute_tail_probability(residuals, prediction.weights[:, None])
    return np.array([max(prediction.surprise, 0), tail_probability.item(), prediction.k_hat])


def _compute_tail_probability(residuals: Array, weights: Array) -> Array:
    """Return 2 min(P, 1 - P), where P = ⟨Φ(±residual)⟩ over the weighted draws of each column."""
    sign = np.sign((weights * residuals).sum(axis=0))
    tail = (weights * ndtr(-sign * residuals)).sum(axis=0) / weights.sum(axis=0)
    return 2 * np.minimum(tail, 1 - tail)
