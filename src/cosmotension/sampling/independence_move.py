"""An independence Metropolis-Hastings move for emcee: its proposals ignore the walkers' states."""

from collections.abc import Iterator
from typing import Any

import emcee
import numpy as np

from cosmotension.arrays import Array
from cosmotension.sampling.protocols import Proposal, Target

_BATCH_SIZE = 4096  # proposals


class IndependenceMove(emcee.moves.Move):
    """
    Moves `walker_count` walkers over `posterior`, drawing from `proposal` with `rng`.

    A state's `log_prob` is its log importance weight, which is all that this move compares.
    Proposals are evaluated many steps ahead, because one step's batch is too small to be fast.
    `best_point` is the best fit among all evaluated points.
    """

    def __init__(
        self, posterior: Target, proposal: Proposal, walker_count: int, rng: np.random.Generator
    ) -> None:
        self.posterior, self.proposal, self.rng = posterior, proposal, rng
        self.best_point, self._best_score = np.empty(0), -np.inf
        self._proposed_states = self._generate_states(walker_count)

    def compute_log_weights(self, coordinates: Array) -> Array:
        """Return ln(posterior / proposal) at `coordinates`, and update `best_point`."""
        points, log_prior, ln_l = self.posterior.evaluate(coordinates)
        rows = np.flatnonzero(np.isfinite(ln_l))
        log_weights = log_prior + ln_l
        log_weights[rows] -= self.proposal.compute_log_density(coordinates[rows])
        scores = ln_l[rows] - self.posterior.compute_penalty(points[rows])
        if scores.max(initial=-np.inf) > self._best_score:
            self.best_point, self._best_score = points[rows[scores.argmax()]], scores.max()
        return log_weights

    def propose(self, model: Any, state: emcee.State) -> tuple[emcee.State, Array]:
        """Take one step from `state`, as emcee requires. Its `model` is not used."""
        proposed = next(self._proposed_states)
        log_uniform = -self.rng.standard_exponential(len(state.log_prob))
        accepted = state.log_prob + log_uniform < proposed.log_prob
        return self.update(state, proposed, accepted), accepted

    def _generate_states(self, walker_count: int) -> Iterator[emcee.State]:
        step_count = max(1, _BATCH_SIZE // walker_count)
        while True:
            coordinates = self.proposal.draw_samples(step_count * walker_count, self.rng)
            log_weights = np.split(self.compute_log_weights(coordinates), step_count)
            yield from map(emcee.State, np.split(coordinates, step_count), log_weights, strict=True)
