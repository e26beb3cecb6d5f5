"""
Sequential Monte Carlo from the prior (Del Moral et al. 2006, J. R. Stat. Soc. B 68, 411).

It uses neither the optima nor a proposal, so it is an independent check of a difficult posterior.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from cosmotension.arrays import Array
from cosmotension.sampling.protocols import UnitCubePrior
from cosmotension.sampling.resampling import (
    compute_effective_sample_size,
    select_systematic_indices,
)

_ISLAND_COUNT, _PARTICLES_PER_ISLAND = 8, 400
_MAX_STAGES = 200
_MIN_LOG_LIKELIHOOD = -1e300  # replaces -inf


@dataclass(frozen=True)
class SmcResult:
    """Equally weighted posterior `points`, and ln Z with the error of the islands' mean."""

    points: Array
    ln_z: float
    ln_z_error: float


def run_smc(
    log_likelihood: Callable[[Array], Array], prior: UnitCubePrior, rng: np.random.Generator
) -> SmcResult:
    """
    Raise β from 0 to 1 in `prior` × L^β, for a batched `log_likelihood`, drawing with `rng`.

    Islands of particles share the sequence of β, and are otherwise independent.
    """
    beta, ln_z = 0.0, np.zeros(_ISLAND_COUNT)
    points = prior.draw_samples(_ISLAND_COUNT * _PARTICLES_PER_ISLAND, rng)
    particles = prior.to_unit(points)
    ln_l = np.maximum(log_likelihood(points), _MIN_LOG_LIKELIHOOD)
    for stage in range(_MAX_STAGES):
        step = 1 - beta if stage == _MAX_STAGES - 1 else _select_beta_step(ln_l, 1 - beta)
        beta, log_weights = beta + step, step * ln_l.reshape(_ISLAND_COUNT, -1)
        ln_z += logsumexp(log_weights, axis=1) - np.log(_PARTICLES_PER_ISLAND)
        rows = _resample_islands(softmax(log_weights, axis=1), rng)
        particles, ln_l = particles[rows], ln_l[rows]
        for _ in range(6 + points.shape[1] // 2):
            _mutate_particles(log_likelihood, prior, particles, ln_l, beta, rng)
        if beta >= 1 - 1e-12:
            break
    ratios = np.exp(ln_z - ln_z.max())
    error = ratios.std(ddof=1) / ratios.mean() / np.sqrt(_ISLAND_COUNT)
    mean_ln_z = ln_z.max() + np.log(ratios.mean())
    return SmcResult(prior.from_unit(particles), float(mean_ln_z), float(error))


def _select_beta_step(ln_l: Array, max_step: float) -> float:
    """Return an increase of β that leaves half of the particles with finite `ln_l` effective."""
    ln_l, step = ln_l[ln_l > _MIN_LOG_LIKELIHOOD], max_step
    while (
        len(ln_l)
        and compute_effective_sample_size(np.exp(step * (ln_l - ln_l.max()))) < len(ln_l) / 2
    ):
        step *= 0.8
    return step


def _resample_islands(weights: Array, rng: np.random.Generator) -> Array:
    """Return the flat indices of particles resampled within each row of `weights`."""
    indices = [select_systematic_indices(w, _PARTICLES_PER_ISLAND, rng.random()) for w in weights]
    return (indices + _PARTICLES_PER_ISLAND * np.arange(_ISLAND_COUNT)[:, None]).ravel()


def _mutate_particles(
    log_likelihood: Callable[[Array], Array],
    prior: UnitCubePrior,
    particles: Array,
    ln_l: Array,
    beta: float,
    rng: np.random.Generator,
) -> None:
    """
    Update `particles`, in the unit cube of `prior`, and their `ln_l` in place.

    This is one Metropolis step on `beta` × `log_likelihood`, by differential evolution. `rng`
    draws its scale, and whether it changes all parameters or a few.
    """
    count, dimension = particles.shape
    island_starts = np.arange(count) // _PARTICLES_PER_ISLAND * _PARTICLES_PER_ISLAND
    first, second = island_starts + rng.integers(_PARTICLES_PER_ISLAND, size=(2, count))
    is_changed = rng.random(particles.shape) < rng.choice([1, 1 / dimension], (count, 1))
    is_changed[np.arange(count), rng.integers(dimension, size=count)] = True
    scales = 1.7 / np.sqrt(is_changed.sum(axis=1)) * 10 ** (-2.5 * rng.random(count) ** 2)
    scales[rng.random(count) < 0.15] = 1  # which jumps between modes
    trials = particles + scales[:, None] * is_changed * (particles[first] - particles[second])
    rows = np.flatnonzero(((trials > 0) & (trials < 1)).all(axis=1))
    points = prior.from_unit(trials[rows])
    is_allowed = prior.contains(points)
    rows, trial_ln_l = rows[is_allowed], log_likelihood(points[is_allowed])
    accepted = -rng.standard_exponential(len(rows)) < beta * (trial_ln_l - ln_l[rows])
    particles[rows[accepted]], ln_l[rows[accepted]] = trials[rows[accepted]], trial_ln_l[accepted]
