"""Vectorized emcee with an independence move, run until ArviZ's diagnostics show convergence."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import ConvergenceError
from cosmotension.sampling.importance_sampling import ImportanceSamplingResult

log = logging.getLogger(__name__)

MAX_R_HAT = 1.01
_BURN_IN_STEPS = 20  # the walkers start within the posterior
_INITIAL_STEPS = 400
_MAX_STEPS = 60_000
_MIN_THINNING = 2  # every other step retains most of the effective sample size


@dataclass(frozen=True)
class McmcChain:
    """
    Equally weighted `points`, of shape (walker, step, parameter).

    ess, r_hat: The smallest effective sample size and the largest R-hat of any parameter.
    best_point: The best fit among all points that the sampler evaluated, if it is known.
    """

    points: Array
    ess: float
    r_hat: float
    best_point: Array | None = None

    @classmethod
    def from_points(cls, points: Array) -> McmcChain:
        """Compute the rank-normalized R-hat and bulk ESS (Vehtari et al., arXiv:1903.08008)."""
        from arviz_stats.base import array_stats

        by_parameter = np.ascontiguousarray(np.moveaxis(points, -1, 0))
        ess, r_hat = array_stats.ess(by_parameter), array_stats.rhat(by_parameter)
        return cls(points, float(np.min(ess)), float(np.max(r_hat)))

    def estimate_length_factor(self, effective_samples: int) -> float:
        """Return the length needed for convergence over the present one. R-hat² - 1 ∝ 1/length."""
        return max(effective_samples / self.ess, (self.r_hat**2 - 1) / (MAX_R_HAT**2 - 1))


def run_mcmc(
    importance_sample: ImportanceSamplingResult,
    effective_samples: int,
    rng: np.random.Generator,
    max_steps: int = _MAX_STEPS,
) -> McmcChain:
    """
    Sample the posterior of `importance_sample` with `rng`, from its proposal and its points.

    Raises `ConvergenceError` unless the chain has `effective_samples`, and R-hat below
    `MAX_R_HAT`, within `max_steps`.
    """
    import emcee

    from cosmotension.sampling.independence_move import IndependenceMove

    posterior, walker_count = importance_sample.posterior, max(32, effective_samples // 130)
    move = IndependenceMove(posterior, importance_sample.proposal, walker_count, rng)
    # A walker that starts where the proposal seldom goes stays there, which R-hat then shows.
    validation_points = rng.permutation(importance_sample.validation_points)[: walker_count // 2]
    starts = posterior.to_coordinates(validation_points)
    starts = starts[np.isfinite(move.compute_log_weights(starts))]
    resampled = importance_sample.resample(walker_count - len(starts), rng)
    starts = np.vstack([starts, posterior.to_coordinates(resampled)])
    sampler = emcee.EnsembleSampler(
        *starts.shape, move.compute_log_weights, moves=move, vectorize=True
    )
    state = sampler.run_mcmc(starts, _BURN_IN_STEPS, store=False, skip_initial_state_check=True)
    steps = min(_INITIAL_STEPS, max_steps)
    while True:
        state = sampler.run_mcmc(state, steps - sampler.iteration, skip_initial_state_check=True)
        thinning = max(_MIN_THINNING, steps // _INITIAL_STEPS)
        coordinates = sampler.get_chain(thin=thinning).swapaxes(0, 1)
        points = posterior.to_parameters(coordinates.reshape(-1, coordinates.shape[2]))
        chain = McmcChain.from_points(points.reshape(coordinates.shape))
        log.info("%d steps: R-hat %.4f, %.0f effective samples", steps, chain.r_hat, chain.ess)
        length_factor = chain.estimate_length_factor(effective_samples)
        if length_factor < 1:
            return replace(chain, best_point=move.best_point)
        if steps >= max_steps:
            raise ConvergenceError(
                f"The chain of {posterior.label} did not converge in {steps} steps: R-hat "
                f"{chain.r_hat:.3f} (needs < {MAX_R_HAT}), {chain.ess:.0f} effective samples "
                f"(needs {effective_samples}). Narrow the priors or add data."
            )
        steps = min(int(steps * min(4, 1.2 * length_factor)), max_steps)
