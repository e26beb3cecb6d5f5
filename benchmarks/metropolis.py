"""A peer's cost as its CPU time per step, times the steps that a tuned Metropolis chain needs."""

import time
from collections.abc import Callable, Mapping
from functools import cache, partial
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

import cosmotension as ct
from benchmarks.internals import compute_log_posterior
from benchmarks.row import Cost

type Point = Mapping[str, float]

_CHAIN_COUNT, _CHAIN_LENGTH = 32, 8000
# Multiples of the posterior's Cholesky factor / √d. The first is optimal for a Gaussian, and
# a curved or truncated posterior may prefer the second.
_PROPOSAL_SCALES = (2.38, 1.7)
_TIMING_SECONDS = 5.0


@cache
def get_fit(data: str, model: str) -> ct.Fit:
    """Return an untimed fit, whose posterior the peers are measured on."""
    return ct.fit(data, model)


def draw_samples(fit: ct.Fit, count: int = 100) -> pd.DataFrame:
    return fit.samples.sample(count, random_state=0)


def measure_step(evaluate: Callable[[Point], object], fit: ct.Fit) -> float:
    """Return the mean CPU seconds of `evaluate` at posterior samples, after one untimed call."""
    points = cycle(draw_samples(fit).to_dict("records"))
    evaluate(next(points))
    start_seconds, call_count = time.process_time(), 0
    while time.process_time() - start_seconds < _TIMING_SECONDS:
        evaluate(next(points))
        call_count += 1
    return (time.process_time() - start_seconds) / call_count


def extrapolate_chain(
    fit: ct.Fit, effective_samples: int, measure_seconds: Callable[[], float], detail: str = ""
) -> Cost:
    """Return the cost of a chain with `effective_samples` of the posterior of `fit`.

    Each step takes `measure_seconds()`. `detail` precedes the step count in the table.
    """
    step_count = effective_samples * count_steps_per_sample(fit)
    steps = f"{round(step_count, -2):,.0f} steps"
    return Cost(step_count * measure_seconds(), f"{detail}, {steps}" if detail else steps)


@cache
def count_steps_per_sample(fit: ct.Fit) -> float:
    """Count the likelihood calls per effective sample of the worst parameter, at the best scale."""
    return min(_run_chains(fit, scale) for scale in _PROPOSAL_SCALES)


def list_sampled_parameters(fit: ct.Fit) -> list[str]:
    """List the parameters of a peer's chain, which marginalises M analytically."""
    return [name for name in fit.summary()["constrained"] if name != "M"]


def create_log_posterior(fit: ct.Fit) -> Callable[[Any], Any]:
    """Return the log posterior, up to a constant, at rows of `list_sampled_parameters`."""
    names = fit.summary()["constrained"]
    if "M" not in names:
        return partial(compute_log_posterior, fit)
    index, magnitudes = names.index("M"), fit.samples["M"].mean() + np.array([-0.05, 0, 0.05])

    def compute_marginal(points: Any) -> Any:
        """Return the maximum over M. As the curvature in M is constant, that marginalizes it."""
        low, middle, high = (
            compute_log_posterior(fit, np.insert(points, index, value, axis=1))
            for value in magnitudes
        )
        with np.errstate(invalid="ignore"):
            peak = middle + (high - low) ** 2 / (8 * (2 * middle - low - high))
        return np.where(np.isfinite(middle), peak, -np.inf)

    return compute_marginal


def _run_chains(fit: ct.Fit, scale: float) -> float:
    """Return the calls per effective sample. A proposal outside the prior costs no call."""
    rng, names = np.random.default_rng(1), list_sampled_parameters(fit)
    proposal_factor = np.linalg.cholesky(fit.samples[names].cov()) * scale / np.sqrt(len(names))
    log_posterior = create_log_posterior(fit)
    points = draw_samples(fit, _CHAIN_COUNT)[names].to_numpy(copy=True)
    log_density, call_count = log_posterior(points), 0
    chains = np.empty((len(names), _CHAIN_COUNT, _CHAIN_LENGTH))
    for step in range(_CHAIN_LENGTH):
        proposed = points + rng.standard_normal(points.shape) @ proposal_factor.T
        proposed_log_density = log_posterior(proposed)
        call_count += np.isfinite(proposed_log_density).sum()
        is_accepted = np.log(rng.random(_CHAIN_COUNT)) < proposed_log_density - log_density
        points[is_accepted], log_density[is_accepted] = (
            proposed[is_accepted],
            proposed_log_density[is_accepted],
        )
        chains[:, :, step] = points.T
    return float(call_count / np.min(array_stats.ess(chains)))
