"""A proposal close to the posterior, by population Monte Carlo (Cappé et al., arXiv:0710.4242)."""

from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import ConvergenceError
from cosmotension.optimize.modes import Modes
from cosmotension.sampling.protocols import Proposal, Target
from cosmotension.sampling.resampling import compute_effective_sample_size
from cosmotension.sampling.t_mixture import HIGH_DIMENSION, StudentTMixture
from cosmotension.sampling.truncated_normal_mixture import (
    TruncatedNormalMixture,
    estimate_truncated_moments,
)

# The fractions of a proposal's samples that come from each of its defensive components.
_TEMPERED_FRACTION, _LAPLACE_FRACTION, _PRIOR_FRACTION = 0.12, 0.05, 0.04
_NEGLIGIBLE_MASS = 1e-6
_TARGET_EFFICIENCY = 0.6
_ACCEPTABLE_EFFICIENCY = 0.3  # at which an adaptation in many dimensions may stall
_MAX_ADAPTED_MODES = 16  # with more, the tempered mixture keeps Laplace's approximation
_MAX_COMPONENTS = 48
_MAX_ROUNDS = 16
_MAX_SAMPLES_PER_ROUND = 60_000


@dataclass(frozen=True)
class MixtureProposal:
    """The `primary` proposal, with `fraction` of the samples drawn from `secondary`."""

    primary: Proposal
    secondary: Proposal
    fraction: float

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array:
        secondary_count = rng.binomial(count, self.fraction)
        primary = self.primary.draw_samples(count - secondary_count, rng)
        secondary = self.secondary.draw_samples(secondary_count, rng)
        return np.vstack([primary, secondary])[rng.permutation(count)]

    def compute_log_density(self, coordinates: Array) -> Array:
        primary = np.log1p(-self.fraction) + self.primary.compute_log_density(coordinates)
        secondary = np.log(self.fraction) + self.secondary.compute_log_density(coordinates)
        return np.logaddexp(primary, secondary)


class PopulationMonteCarlo:
    """
    Builds proposals for `posterior` with `rng`, from a Gaussian at each mode among `optima`.

    has_excess_modes: Whether more modes matter than a proposal can have components.
    """

    def __init__(self, posterior: Target, optima: Array, rng: np.random.Generator) -> None:
        self.posterior, self.modes, self._rng = posterior, posterior.find_modes(optima), rng
        self._dimension = dimension = optima.shape[1]
        # Each dimension reduces the overlap of a tempered fit with the posterior.
        self._beta = max(0.35, 1 - 1.95 / np.sqrt(dimension))
        self._max_modes = int(np.clip(100_000 // dimension**2, _MAX_ADAPTED_MODES, 1024))
        self._max_components = int(np.clip(12_800 // dimension**2, 4, _MAX_COMPONENTS))
        masses = self.modes.compute_mass_fractions()
        self.has_excess_modes = (masses > _NEGLIGIBLE_MASS).sum() > self._max_modes
        # A few parameters near their bounds cost less than the loss of a t distribution's tails.
        self._is_truncated = self._count_bounded_parameters(int(masses.argmax())) * dimension > 20

    def build_proposal(self, prior: Proposal | None = None) -> Proposal:
        """
        Adapt a mixture to the tempered likelihood, and then to the posterior.

        The tempered fit finds the tails of a curved posterior. It stays in the proposal as a
        defensive component, as do the Gaussians at the modes and, if it is given, the `prior`.
        """
        laplace = self._build_laplace_mixture(self.modes, 1.0)
        tempered = self._build_laplace_mixture(self.modes, self._beta)
        if len(laplace) <= _MAX_ADAPTED_MODES:
            tempered = self._adapt_mixture(tempered, self._beta)
        if len(laplace) == 1:
            initial = laplace if self._dimension > HIGH_DIMENSION else tempered
        else:
            initial = laplace if len(laplace) > _MAX_ADAPTED_MODES else laplace.mix(tempered, 0.5)
        adapted = self._to_proposal(self._adapt_mixture(initial, 1.0))
        proposal = MixtureProposal(adapted, self._to_proposal(tempered), _TEMPERED_FRACTION)
        if len(laplace) > 1:
            proposal = MixtureProposal(proposal, self._to_proposal(laplace), _LAPLACE_FRACTION)
        return proposal if prior is None else MixtureProposal(proposal, prior, _PRIOR_FRACTION)

    def extend_proposal(self, proposal: Proposal, missed_points: Array) -> Proposal:
        """Mix `proposal` with one adapted from `missed_points`, where it undersamples."""
        points = self._rng.permutation(np.unique(missed_points, axis=0))[: self._max_modes // 4]
        tempered = self._build_laplace_mixture(self.posterior.find_modes(points), self._beta)
        adapted = self._to_proposal(self._adapt_mixture(tempered, 1.0))
        extension = MixtureProposal(adapted, self._to_proposal(tempered), 0.2)
        return MixtureProposal(proposal, extension, 0.5)

    def _count_bounded_parameters(self, mode_index: int) -> int:
        """Count the parameters within two standard deviations of a bound, at one mode."""
        (low, high), center = self.posterior.bounds, self.modes.points[mode_index]
        covariance = np.linalg.inv(self.modes.compute_precisions()[mode_index])
        stds = np.sqrt(np.diag(covariance)) * self.modes.widths
        return int((np.minimum(center - low, high - center) < 2 * stds).sum())

    def _build_laplace_mixture(self, modes: Modes, beta: float) -> StudentTMixture:
        """Approximate L^`beta` by a component at each of `modes` that has significant mass."""
        posterior_masses = modes.compute_mass_fractions()
        masses = np.maximum(modes.compute_mass_fractions(beta), posterior_masses)
        rows = np.argsort(-masses, kind="stable")[: self._max_modes]
        rows = rows[posterior_masses[rows] > _NEGLIGIBLE_MASS]
        centers, widths = modes.points[rows], modes.widths
        if self._is_truncated:
            lower, upper = ((bound - centers) / widths for bound in self.posterior.bounds)
            curvatures, gradients = beta * modes.curvatures[rows], beta * modes.gradients[rows]
            shifts, covariances = estimate_truncated_moments(curvatures, gradients, lower, upper)
            centers = centers + shifts * widths
        else:
            covariances = np.linalg.inv(modes.compute_precisions(beta)[rows])
        weights = masses[rows] / masses[rows].sum()
        weights = 0.9 * weights + 0.1 / len(rows)  # Laplace's masses are approximate
        return StudentTMixture(weights, centers, covariances * np.outer(widths, widths))

    def _to_proposal(self, mixture: StudentTMixture) -> Proposal:
        if self._is_truncated:
            return TruncatedNormalMixture(mixture, *self.posterior.bounds)
        return mixture

    def _adapt_mixture(self, mixture: StudentTMixture, beta: float) -> StudentTMixture:
        """Refit `mixture` to weighted samples of L^`beta` π, doubling its size if that stalls."""
        is_high_dimensional = self._dimension > HIGH_DIMENSION
        max_components = max(self._max_components, len(mixture))
        previous_efficiency, best_efficiency, best_mixture = 0.0, 0.0, mixture
        for _ in range(_MAX_ROUNDS):
            samples, log_weights = self._draw_weighted_samples(mixture, beta)
            weights = np.exp(log_weights - log_weights.max())
            efficiency = compute_effective_sample_size(weights) / len(samples)
            is_large = is_high_dimensional or len(mixture) > _MAX_ADAPTED_MODES
            if efficiency > _TARGET_EFFICIENCY:
                # With many free parameters, one more refit adds as much noise as it removes.
                return mixture if is_large else mixture.refit(samples, weights, len(mixture))
            if efficiency > best_efficiency:
                best_efficiency, best_mixture = efficiency, mixture
            has_stalled = efficiency < 1.3 * previous_efficiency
            if has_stalled and is_high_dimensional and best_efficiency > _ACCEPTABLE_EFFICIENCY:
                break
            is_near_max_size = len(mixture) > 0.75 * max_components
            if has_stalled and is_near_max_size and efficiency > (0.05 if is_large else 0.2):
                break
            while compute_effective_sample_size(weights) < 0.05 * len(samples):
                log_weights = 0.7 * log_weights
                weights = np.exp(log_weights - log_weights.max())
            size = min(2 * len(mixture), max_components) if has_stalled else len(mixture)
            mixture, previous_efficiency = mixture.refit(samples, weights, size), efficiency
        return best_mixture

    def _draw_weighted_samples(self, mixture: StudentTMixture, beta: float) -> tuple[Array, Array]:
        """Return the samples of `mixture` with finite ln L, and their log weights for L^`beta`."""
        proposal = self._to_proposal(mixture)
        samples_per_component = self._dimension * max(40, 4 * self._dimension)
        count = min(3000 + samples_per_component * len(mixture), _MAX_SAMPLES_PER_ROUND)
        samples = proposal.draw_samples(count, self._rng)
        _, log_prior, ln_l = self.posterior.evaluate(samples)
        is_finite, min_count = np.isfinite(ln_l), 10 * self._dimension
        if is_finite.sum() < min_count:
            raise ConvergenceError(
                f"Only {is_finite.sum()} of {count} proposal samples have a finite log posterior "
                f"for {self.posterior.label} ({min_count} required). Check the model's `priors`, "
                "and that custom functions return finite values."
            )
        samples = samples[is_finite]
        log_target = log_prior[is_finite] + beta * ln_l[is_finite]
        return samples, log_target - proposal.compute_log_density(samples)
