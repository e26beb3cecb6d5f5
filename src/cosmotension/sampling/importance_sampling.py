"""The evidence Z = ∫ L π dθ, by importance sampling from a fixed proposal."""

import logging
from dataclasses import dataclass, replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import ConvergenceError
from cosmotension.optimize.modes import SIGNIFICANT_MASS
from cosmotension.sampling.population_monte_carlo import PopulationMonteCarlo
from cosmotension.sampling.protocols import Proposal, Target
from cosmotension.sampling.resampling import compute_effective_sample_size, resample_points
from cosmotension.sampling.smc import SmcResult

log = logging.getLogger(__name__)

MAX_LN_Z_ERROR = 0.03
_MIN_BATCH_SIZE = 6000
_SAMPLE_BUDGET = 360_000
_MAX_SAMPLE_COUNT = 1_500_000
_MAX_IMPORTANCE_WEIGHT = 50  # relative to the mean; a point with a higher one is undersampled
_MAX_EXTENSIONS = 3
_SMC_VALIDATION_POINT_COUNT = 16


@dataclass(frozen=True)
class ImportanceSamplingResult:
    """
    ln Z of `posterior`, and the `points` with normalized `weights` that sample it.

    best: The best fit among the points.
    efficiency: The effective sample size per sample of `proposal`.
    validation_points: Points of the posterior that were found without the proposal.
    """

    posterior: Target
    proposal: Proposal
    best: Array
    points: Array
    weights: Array
    ln_z: float
    ln_z_error: float
    efficiency: float
    validation_points: Array

    def resample(self, count: int, rng: np.random.Generator) -> Array:
        """Draw `count` equally weighted points."""
        return resample_points(self.points, self.weights, count, rng)

    def is_undersampled(self, points: Array) -> Array:
        """Return whether the proposal's density is far below the posterior's at each point."""
        coordinates = self.posterior.to_coordinates(points)
        _, log_prior, ln_l = self.posterior.evaluate(coordinates)
        log_weights = log_prior + ln_l - self.proposal.compute_log_density(coordinates) - self.ln_z
        return log_weights > np.log(_MAX_IMPORTANCE_WEIGHT)

    def require_precision(self) -> None:
        """Raise if `ln_z_error` exceeds `MAX_LN_Z_ERROR`."""
        if not self.ln_z_error <= MAX_LN_Z_ERROR:
            reason = f"is uncertain by {self.ln_z_error:.2f}, over {MAX_LN_Z_ERROR}"
            raise _create_convergence_error(self.posterior, reason)


def run_importance_sampling(
    adaptation: PopulationMonteCarlo,
    proposal: Proposal,
    rng: np.random.Generator,
    target_error: float,
) -> ImportanceSamplingResult:
    """
    Sample `proposal` with `rng` until ln Z has `target_error`, or the budget is spent.

    `adaptation` built the proposal, and supplies the posterior and its modes. The samples are new
    and independent, so the variance of their weights gives the error.
    """
    posterior, modes = adaptation.posterior, adaptation.modes
    budget = _SAMPLE_BUDGET // 6 if adaptation.has_excess_modes else _SAMPLE_BUDGET
    batches, scores, log_weights, count = [], [], np.empty(0), 0
    while True:
        batch_size = int(np.clip(count // 4, _MIN_BATCH_SIZE, 10 * _MIN_BATCH_SIZE))
        coordinates = proposal.draw_samples(batch_size, rng)
        points, log_prior, ln_l = posterior.evaluate(coordinates)
        count, is_finite = count + len(coordinates), np.isfinite(ln_l)
        batches.append(points[is_finite])
        scores.append(ln_l[is_finite] - posterior.compute_penalty(batches[-1]))
        log_proposal = proposal.compute_log_density(coordinates[is_finite])
        log_weights = np.append(log_weights, (log_prior + ln_l)[is_finite] - log_proposal)
        weights = np.exp(log_weights - log_weights.max())
        effective_size = compute_effective_sample_size(weights)
        error = float(np.sqrt(max(1 / effective_size - 1 / count, 0)))
        # Exceed the budget only if more samples can bring the error safely below its limit.
        max_recoverable_error = MAX_LN_Z_ERROR * np.sqrt(_MAX_SAMPLE_COUNT / count)
        is_recoverable = 0.8 * MAX_LN_Z_ERROR < error < max_recoverable_error
        if error < target_error or (count >= budget and not is_recoverable):
            break
    points = np.vstack(batches)
    significant_modes = modes.points[modes.compute_mass_fractions() > SIGNIFICANT_MASS]
    return ImportanceSamplingResult(
        posterior=posterior,
        proposal=proposal,
        best=points[np.concatenate(scores).argmax()],
        points=points[weights > 0],
        weights=weights[weights > 0] / weights.sum(),
        ln_z=float(log_weights.max() + np.log(weights.sum() / count)),
        ln_z_error=error,
        efficiency=effective_size / count,
        validation_points=posterior.to_parameters(significant_modes),
    )


def reconcile_with_smc(
    result: ImportanceSamplingResult,
    smc: SmcResult,
    adaptation: PopulationMonteCarlo,
    rng: np.random.Generator,
    target_error: float,
) -> ImportanceSamplingResult:
    """
    Extend the proposal of `result` until it covers the particles of `smc`, and sample it again.

    `adaptation`, `rng` and `target_error` are as in `run_importance_sampling`. Either method
    underestimates ln Z if it misses mass, so only a higher ln Z from `smc` is an error.
    """
    tolerance = 0.1 + 4 * np.hypot(smc.ln_z_error, MAX_LN_Z_ERROR)
    for _ in range(_MAX_EXTENSIONS):
        is_missed = result.is_undersampled(smc.points)
        agrees = result.ln_z_error <= MAX_LN_Z_ERROR and smc.ln_z < result.ln_z + tolerance
        cannot_be_covered = adaptation.has_excess_modes and is_missed.mean() > 0.5
        if (agrees and is_missed.mean() < 0.01) or cannot_be_covered or not is_missed.any():
            break
        log.info("The proposal misses %.0f%% of the tempered sample", 100 * is_missed.mean())
        proposal = adaptation.extend_proposal(result.proposal, smc.points[is_missed])
        result = run_importance_sampling(adaptation, proposal, rng, target_error)
    if smc.ln_z > result.ln_z + tolerance:
        raise _create_convergence_error(
            result.posterior,
            f"is {result.ln_z:.2f} by importance sampling and {smc.ln_z:.2f} by tempering, "
            "so some of its modes were missed",
        )
    particles = smc.points[rng.choice(len(smc.points), _SMC_VALIDATION_POINT_COUNT)]
    return replace(result, validation_points=np.vstack([result.validation_points, particles]))


def _create_convergence_error(posterior: Target, reason: str) -> ConvergenceError:
    return ConvergenceError(
        f"ln Z of {posterior.label} {reason}. Narrow the priors, fix a parameter or add data."
    )
