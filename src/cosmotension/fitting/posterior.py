"""A likelihood and its prior as a target for the samplers, in coordinates that suit them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.log_scale import LogTransform, get_log_transform
from cosmotension.optimize.modes import Modes
from cosmotension.sampling.protocols import TargetValues
from cosmotension.theory.cosmology import solve_for_acoustic_angle

_ACOUSTIC_NODE_COUNT = 6  # any smooth h(θ*) gives exact results, so a coarse quadrature suffices
_FALLBACK_H = 0.68  # where no h gives θ*; any constant serves


@dataclass(frozen=True)
class Posterior:
    """
    Implements `sampling.protocols.Target`. A log-uniform parameter is sampled in its logarithm.

    Beyond ΛCDM, the CMB's acoustic angle confines the posterior to a thin, curved surface. If
    `theta_star` is given, the coordinates flatten it: ω_m replaces Ω_m, and ln(h / h*) replaces h,
    where h* gives that angle. This is a shear transformation, so the Jacobian is just 1/h.
    """

    likelihood: Likelihood
    theta_star: float | None = None

    @classmethod
    def from_best_fit(cls, likelihood: Likelihood, best: Array) -> Posterior:
        """Use the acoustic coordinates, with θ* at the point `best`, wherever they apply."""
        dataset = likelihood.dataset
        constrained_names = set(dataset.table.get("parameter", ()))
        has_cmb = dataset.requirements.precision or "theta_star" in constrained_names
        can_transform = {"Omega_m", "h"} <= set(likelihood.prior.names)
        if has_cmb and can_transform and likelihood.theory.model.free_parameters:
            return cls(likelihood, likelihood.create_cosmology(best).theta_star.item())
        return cls(likelihood)

    @property
    def label(self) -> str:
        return self.likelihood.label

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        low, high = self._transform.prior.low.copy(), self._transform.prior.high.copy()
        if self.theta_star is not None:
            matter, h = self._acoustic_columns
            low[matter], high[matter] = 0, high[matter] * high[h] ** 2
            low[h], high[h] = -10, 10
        return low, high

    def to_parameters(self, coordinates: Array) -> Array:
        acoustic = self._transform.to_parameters(coordinates)
        if self.theta_star is None:
            return acoustic
        matter, h = self._acoustic_columns
        points = acoustic.copy()
        points[:, h] = np.exp(acoustic[:, h]) * self._solve_for_h(acoustic, self.theta_star)
        points[:, matter] /= points[:, h] ** 2
        return points

    def to_coordinates(self, points: Array) -> Array:
        if self.theta_star is None or not len(points):
            return self._transform.to_coordinates(points)
        matter, h = self._acoustic_columns
        acoustic = points.copy()
        acoustic[:, matter] *= points[:, h] ** 2
        acoustic[:, h] = np.log(points[:, h] / self._solve_for_h(acoustic, self.theta_star))
        return self._transform.to_coordinates(acoustic)

    def evaluate(self, coordinates: Array) -> TargetValues:
        points = self.to_parameters(coordinates)
        log_prior, ln_l = self.compute_log_prior(points), np.full(len(points), -np.inf)
        if (is_allowed := np.isfinite(log_prior)).any():
            ln_l[is_allowed] = self.likelihood.log_likelihood(points[is_allowed])
        return TargetValues(points, log_prior, ln_l)

    def compute_log_prior(self, points: Array) -> Array:
        """Return the prior's log density in the sampling coordinates, at parameter `points`."""
        transform = self._transform
        log_prior = transform.prior.compute_log_density(transform.to_coordinates(points))
        if self.theta_star is not None:
            is_allowed, (_, h) = np.isfinite(log_prior), self._acoustic_columns
            log_prior[is_allowed] -= np.log(points[is_allowed, h])
        return log_prior

    def compute_penalty(self, points: Array) -> Array:
        return self.likelihood.prior.compute_penalty(points)

    def find_modes(self, points: Array) -> Modes:
        def compute_residuals(coordinates: Array) -> Array:
            return self.likelihood.compute_penalized_residuals(self.to_parameters(coordinates))

        coordinates = self.to_coordinates(points)
        chi2 = -2 * self.likelihood.compute_penalized_log_likelihood(points)
        return Modes.from_optima(coordinates, chi2, compute_residuals, self._transform.prior)

    @property
    def _transform(self) -> LogTransform:
        return get_log_transform(self.likelihood.prior)

    @cached_property
    def _acoustic_columns(self) -> tuple[int, int]:
        names = self.likelihood.prior.names
        return names.index("Omega_m"), names.index("h")

    def _solve_for_h(self, acoustic: Array, theta_star: float) -> Array:
        """Return the h that gives `theta_star` at points whose Ω_m column holds ω_m."""
        theory = replace(self.likelihood.theory, node_count=_ACOUSTIC_NODE_COUNT)

        def solve_chunk(chunk: Array) -> Array:
            omega_m = chunk[:, [self._acoustic_columns[0]]]
            cosmology = theory.create_cosmology(self.likelihood.prior.to_named_values(chunk))
            return solve_for_acoustic_angle(cosmology, omega_m, theta_star, iteration_count=1)["h"]

        h = self.likelihood.evaluate_in_chunks(solve_chunk, acoustic)[:, 0]
        return np.nan_to_num(h, nan=_FALLBACK_H)


@dataclass(frozen=True)
class PriorProposal:
    """The prior of `posterior`, as a proposal in its coordinates."""

    posterior: Posterior

    def draw_samples(self, count: int, rng: np.random.Generator) -> Array:
        points = self.posterior.likelihood.prior.draw_samples(count, rng)
        return self.posterior.to_coordinates(points)

    def compute_log_density(self, coordinates: Array) -> Array:
        return self.posterior.compute_log_prior(self.posterior.to_parameters(coordinates))
