"""The expected log predictive density of a group given the other data: elpd = ln p(y_g | y_-g).

The chain is reweighted by 1 / p(y_g | y_-g, θ), with Pareto-smoothed importance sampling (Vehtari
et al., arXiv:1507.02646). Where that is unreliable, or misses a mode, the posterior without the
group is integrated directly.
"""

import logging
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import logsumexp

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.check_results import EmulatorCheck
from cosmotension.fitting.checks import (
    estimate_checked_evidence,
    require_recombination_coverage,
)
from cosmotension.fitting.emulator_validation import compute_extrapolation
from cosmotension.fitting.evidence import EvidenceEstimate, estimate_evidence
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.sampling.resampling import compute_effective_sample_size, resample_points
from cosmotension.statistics.conditional import ConditionalLikelihood
from cosmotension.statistics.estimate import Estimate
from cosmotension.statistics.hidden_modes import HiddenModeSearch

log = logging.getLogger(__name__)

MAX_K_HAT = 0.7
MIN_GROUPS_FOR_ERROR = 5
_REFIT_LN_Z_ERROR = 0.012
_MIN_ESS_FRACTION_FOR_CONTOURS = 0.08


@dataclass(frozen=True)
class LeaveOutPrediction:
    """The prediction of one group of rows from all the others.

    elpd, elpd_error: ln p(y_g | y_-g), and its Monte Carlo error.
    k_hat: The Pareto shape of the importance weights. They are unreliable above `MAX_K_HAT`.
    method: Whether `elpd` comes from those weights or from a refit.
    lppd: The in-sample score, ln ⟨p(y_g | y_-g, θ)⟩ over the full posterior.
    surprise: KL(full posterior ‖ posterior without the group), in nats.
    points, weights: A weighted sample of the posterior without the group.
    """

    elpd: float
    elpd_error: float
    k_hat: float
    method: Literal["psis", "refit"]
    lppd: float
    surprise: float
    points: Array = field(repr=False)
    weights: Array = field(repr=False)


class LeaveOutPredictor:
    """Leave-out predictions for groups of rows of one component.

    fit: The fit to all the data.
    component_index: The component that `rows` index, in every method.
    group_count: The number of groups. With many, each has little influence and fewer draws suffice.
    may_run_solver: Whether a refit outside the emulator's validated region may run the Boltzmann
        solver to validate or refine it. Otherwise such a refit raises `TheoryError`.
    """

    def __init__(
        self, fit: Fit, component_index: int, group_count: int, may_run_solver: bool = True
    ) -> None:
        self.fit, self.component_index, self.may_run_solver = fit, component_index, may_run_solver
        points = fit.select_draws(max(4000, 5_000_000 // group_count))
        self.conditional = ConditionalLikelihood(fit.likelihood, component_index, points)
        self.hidden_modes = HiddenModeSearch(fit, component_index)
        # These three change when a refit refines the emulator.
        self.likelihood, self.ln_z = fit.likelihood, fit.ln_z
        self.emulator_check: EmulatorCheck | None = None

    def predict_rows(self, rows: Array, rng: np.random.Generator) -> LeaveOutPrediction:
        """Predict `rows` by reweighting where that is reliable, and otherwise by a refit."""
        reweighted = self.predict_by_reweighting(rows)
        # No weight can restore the region that a table's bounds have cut from the chain.
        is_tabulated = np.isin(rows, list(self.conditional.component.block.tabulated_rows)).any()
        is_reliable = reweighted.k_hat <= MAX_K_HAT and not is_tabulated
        if not (is_reliable or self.likelihood.may_be_multimodal):
            return self.predict_by_refitting(rows, reweighted, rng)
        modes = self.hidden_modes.find_missed_modes(rows, reweighted.points, reweighted.weights)
        if is_reliable and modes is None:
            return reweighted
        return self.predict_by_refitting(rows, reweighted, rng, modes)

    def ensure_dense_weights(
        self, rows: Array, prediction: LeaveOutPrediction, rng: np.random.Generator
    ) -> LeaveOutPrediction:
        """Return `prediction` of `rows`, or a refit with `rng` if it is too sparse for contours."""
        if prediction.method == "refit":
            return prediction
        min_ess = _MIN_ESS_FRACTION_FOR_CONTOURS * len(prediction.weights)
        if compute_effective_sample_size(prediction.weights) < min_ess:
            return self.predict_by_refitting(rows, prediction, rng)
        return prediction

    def predict_by_reweighting(self, rows: Array) -> LeaveOutPrediction:
        """Return elpd = ln Σ wₛ p(y_g | y_-g, θₛ), with smoothed wₛ ∝ 1 / p(y_g | y_-g, θₛ)."""
        log_density, points = self.conditional.compute_log_density(rows), self.conditional.points
        efficiency = min(1.0, self.fit.chain.ess / len(points))
        if np.ptp(log_density) < 1e-9:
            log_weights, k_hat = np.full(len(points), -np.log(len(points))), 0.0
        else:
            # This function of ArviZ takes the log likelihood, and negates it itself.
            with np.errstate(all="ignore"):  # weights tie on the plateau of a tabulated likelihood
                log_weights, k_hat = array_stats.psislw(log_density, r_eff=efficiency)
        weights, peak = np.exp(log_weights), log_density.max()
        elpd = float(logsumexp(log_weights + log_density))
        error = np.linalg.norm(np.exp(log_weights + log_density - elpd) - weights) / efficiency**0.5
        return LeaveOutPrediction(
            elpd=elpd,
            elpd_error=float(error),
            k_hat=float(k_hat),
            method="psis",
            lppd=peak + np.log(np.exp(log_density - peak).mean()),
            surprise=log_density.mean() - elpd,
            points=points,
            weights=weights,
        )

    def predict_by_refitting(
        self,
        rows: Array,
        reweighted: LeaveOutPrediction,
        rng: np.random.Generator,
        modes: Array | None = None,
    ) -> LeaveOutPrediction:
        """Return elpd = ln Z(y) - ln Z(y_-g), with the evidence without `rows` sampled by `rng`.

        The search starts from draws of the `reweighted` prediction, and from any known `modes`.
        """
        log.info("k-hat is %.2f: refitting without %d points", reweighted.k_hat, len(rows))
        reduced = self.likelihood.exclude_rows(self.component_index, rows)
        starts = [self.fit.best, resample_points(reweighted.points, reweighted.weights, 3, rng)]
        if modes is not None:
            starts.append(modes)
        evidence = estimate_evidence(reduced, rng, _REFIT_LN_Z_ERROR, np.vstack(starts))
        draws = evidence.resample(2000, rng)
        require_recombination_coverage(reduced, draws)
        if compute_extrapolation(reduced.create_cosmology(draws)) > 1:
            evidence = self._integrate_with_refined_emulator(reduced, rng)
        elpd = self.ln_z - evidence.ln_z
        return LeaveOutPrediction(
            elpd=elpd,
            elpd_error=float(np.hypot(self.fit.ln_z_error, evidence.ln_z_error)),
            k_hat=reweighted.k_hat,
            method="refit",
            lppd=reweighted.lppd,
            surprise=reweighted.surprise + reweighted.elpd - elpd,
            points=evidence.points,
            weights=evidence.weights,
        )

    def _integrate_with_refined_emulator(
        self, reduced: Likelihood, rng: np.random.Generator
    ) -> EvidenceEstimate:
        """Return the evidence of `reduced`, and adopt the emulator that was validated for it."""
        if not self.may_run_solver:
            raise TheoryError("The refit lies outside the emulator's validated region.")
        evidence, checks = estimate_checked_evidence(reduced, rng)
        self.emulator_check = checks.emulator
        # Both evidences of the ratio must come from one emulator.
        self.likelihood = self.likelihood.with_theory(evidence.likelihood.theory)
        self.ln_z = estimate_evidence(self.likelihood, rng).ln_z
        return evidence


def sum_with_error(terms: Array) -> Estimate:
    """Return the sum of n `terms`, with error √n std(terms). The error is NaN for too few terms."""
    std = np.std(terms, ddof=1) if len(terms) >= MIN_GROUPS_FOR_ERROR else np.nan
    return Estimate(float(np.sum(terms)), float(np.sqrt(len(terms)) * std))
