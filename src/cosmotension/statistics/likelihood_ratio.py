"""The null distribution of Δχ² = χ²_min(nested model) - χ²_min(larger model), by simulation."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal

import numpy as np
from scipy import special

from cosmotension.arrays import Array
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import (
    compute_jacobian,
    compute_squared_norms,
    minimize_least_squares,
)
from cosmotension.parameters import Normal
from cosmotension.statistics.sigma import (
    compute_binomial_tail,
    compute_empirical_tail,
    convert_p_to_sigma,
    estimate_p_value,
)
from cosmotension.statistics.significance import FALSE_ALARM_RATE, is_chi2_distributed
from cosmotension.storage.records import Number

_BATCH_SIZE = 2000  # the first batch is enough to test Wilks' theorem
_SUFFICIENT_TAIL_COUNT = 100  # gives p to 10%
_TEMPLATE_COUNT = 2048
_CHI2_TOLERANCE = 1e-3


@dataclass(frozen=True)
class DeltaChi2Calibration:
    """The simulated significance of an observed Δχ².

    simulated_p, simulated_p_error: The fraction of simulations that reach it, and its error.
    simulated_sigma: The two-sided significance of `simulated_p`.
    simulated_bound: Whether none reached it. `simulated_p` is then a 95% limit with a NaN error.
    simulations: The number of simulations that were run.
    law: The source of the significance to quote: "wilks" if the simulations follow Wilks' theorem.
    """

    simulated_p: float
    simulated_p_error: Number
    simulated_sigma: float
    simulated_bound: bool
    simulations: int
    law: Literal["wilks", "simulation", "bound"]


@dataclass(frozen=True, eq=False)
class NullHypothesis:
    """The hypothesis that the best fit of a nested model is the truth.

    likelihood: The likelihood of the larger model.
    truth: The nested model's best fit, in the larger model's parameters.
    nesting_parameters: The parameters whose values in `truth` reduce it to the nested model.
    unidentified_parameters: Its other extra parameters, which have no effect at those values.
    """

    likelihood: Likelihood
    truth: Array
    nesting_parameters: Sequence[str]
    unidentified_parameters: Sequence[str] = ()

    def simulate_delta_chi2(self, count: int, rng: np.random.Generator) -> Array:
        """Return Δχ² for `count` simulations, with both models refitted within the prior.

        χ² includes the normal priors that both models have.
        """
        likelihood, prior = self.likelihood, self.likelihood.prior
        compute_residuals = likelihood.compute_penalized_linear_residuals
        to_deviance = likelihood.to_deviance
        minimize = partial(
            minimize_least_squares, tolerance=_CHI2_TOLERANCE, to_deviance=to_deviance
        )
        true_residuals = compute_residuals(self.truth[None])
        is_simulated = self._build_simulated_mask(true_residuals.shape[1])
        shifts = (self._draw_noise(count, len(is_simulated), rng) - true_residuals) * is_simulated

        shared_prior = Prior({name: prior.distributions[name] for name in self._shared_parameters})
        starts = np.tile(self.truth[self._get_columns(self._shared_parameters)], (count, 1))
        shared_values, _ = minimize(
            lambda x: compute_residuals(self._embed_points(x)), shared_prior, starts, shifts
        )
        null_fits = self._embed_points(shared_values)
        full_fits, chi2 = minimize(compute_residuals, prior, null_fits, shifts)
        if self.unidentified_parameters or likelihood.may_be_multimodal:
            null_residuals = compute_residuals(null_fits) + shifts
            for starts in self._find_matched_filter_starts(null_fits, null_residuals):
                refits, refit_chi2 = minimize(
                    compute_residuals, prior, starts, shifts, iterations=60
                )
                full_fits[refit_chi2 < chi2] = refits[refit_chi2 < chi2]
                chi2 = np.minimum(chi2, refit_chi2)
        null_chi2, full_chi2 = (
            compute_squared_norms(to_deviance(compute_residuals(x) + shifts)[:, is_simulated])
            for x in (null_fits, full_fits)
        )
        return null_chi2 - full_chi2

    def _build_simulated_mask(self, residual_count: int) -> Array:
        """Mark the data's residuals, and the pulls of normal priors that both models have.

        Such a prior is a measurement, so it is redrawn like the data.
        """
        is_shared = [
            name in self._shared_parameters
            for name, distribution in self.likelihood.prior.distributions.items()
            if isinstance(distribution, Normal)
        ]
        return np.array([True] * (residual_count - len(is_shared)) + is_shared)

    def _draw_noise(self, count: int, residual_count: int, rng: np.random.Generator) -> Array:
        """Draw linear residuals about the truth from `rng`, of shape (count, residual_count)."""
        noise, start = rng.standard_normal((count, residual_count)), 0
        for component in self.likelihood.require_simulation("The null distribution of Δχ²"):
            stop = start + component.residual_count
            if not component.is_gaussian:
                noise[:, start:stop] = component.draw_noise(count, rng)
            start = stop
        return noise

    def _find_matched_filter_starts(self, null_fits: Array, residuals: Array) -> list[Array]:
        """Return two starts for each simulation, in the basins that best fit its `residuals`.

        A template is the change of the residuals under a draw of the extra parameters, less the
        part that the shared parameters can absorb. Its amplitude may shrink toward the nested
        point. `null_fits` are the nested model's best fits.
        """
        prior, truth, rng = self.likelihood.prior, self.truth, np.random.default_rng(0)
        compute_residuals = self.likelihood.compute_penalized_linear_residuals
        nesting = self._get_columns(self.nesting_parameters)
        shared = self._get_columns(self._shared_parameters)
        draws = prior.draw_samples(_TEMPLATE_COUNT, rng)
        draws[:, shared] = truth[shared]
        shrinkage = 10 ** rng.uniform(-2, 0, (_TEMPLATE_COUNT, 1))
        shrinkage[::2] = 1
        draws[:, nesting] = truth[nesting] + shrinkage * (draws - truth)[:, nesting]

        jacobian = compute_jacobian(compute_residuals, truth[None], prior.width, high=prior.high)
        shared_jacobian = jacobian[0, shared]
        templates = compute_residuals(draws) - compute_residuals(truth[None])
        templates = np.nan_to_num(templates, posinf=0, neginf=0)
        absorbed = templates @ np.linalg.pinv(shared_jacobian, rtol=1e-6)
        templates -= absorbed @ shared_jacobian

        overlaps, norms = -residuals @ templates.T, compute_squared_norms(templates) + 1e-300
        amplitudes = np.clip(overlaps / norms, 0, 1)
        chi2_reductions = amplitudes * (2 * overlaps - amplitudes * norms)
        starts, rows = [], np.arange(len(null_fits))
        for half in np.array_split(np.arange(_TEMPLATE_COUNT), 2):
            best = half[chi2_reductions[:, half].argmax(axis=1)]
            x, amplitude = draws[best], amplitudes[rows, best][:, None]
            x[:, nesting] = truth[nesting] + amplitude * (x - truth)[:, nesting]
            x[:, shared] = null_fits[:, shared] - amplitude * absorbed[best] * prior.width[shared]
            starts.append(x)
        return starts

    @cached_property
    def _shared_parameters(self) -> list[str]:
        extra = (*self.nesting_parameters, *self.unidentified_parameters)
        return [name for name in self.likelihood.prior.names if name not in extra]

    def _get_columns(self, names: Sequence[str]) -> list[int]:
        return [self.likelihood.prior.names.index(name) for name in names]

    def _embed_points(self, shared_values: Array) -> Array:
        """Convert points of the nested model to points of the larger model."""
        x = np.tile(self.truth, (len(shared_values), 1))
        x[:, self._get_columns(self._shared_parameters)] = shared_values
        return x


def calibrate_delta_chi2(
    null: NullHypothesis,
    observed: float,
    may_follow_wilks: bool,
    simulation_count: int,
    rng: np.random.Generator,
) -> DeltaChi2Calibration:
    """Return P(Δχ² ≥ `observed`) under `null`, from up to `simulation_count` draws of `rng`.

    `may_follow_wilks` is False if the theorem's conditions are known to fail. Expensive refits stop
    after the first batch if that batch follows the theorem.
    """
    simulated = null.simulate_delta_chi2(min(simulation_count, _BATCH_SIZE), rng)
    dof = len(null.nesting_parameters)
    follows_wilks = may_follow_wilks and _is_wilks_distributed(simulated, observed, dof)
    is_expensive = null.likelihood.is_emulated or null.likelihood.may_be_multimodal
    if follows_wilks and is_expensive:
        simulation_count = len(simulated)

    def count_tail() -> int:
        return int((simulated >= observed - _CHI2_TOLERANCE).sum())

    while len(simulated) < simulation_count and count_tail() < _SUFFICIENT_TAIL_COUNT:
        count = min(simulation_count - len(simulated), _BATCH_SIZE)
        simulated = np.append(simulated, null.simulate_delta_chi2(count, rng))
    tail_count = count_tail()
    p = estimate_p_value(tail_count, len(simulated))
    error = compute_empirical_tail(tail_count, len(simulated)).error if tail_count else np.nan
    return DeltaChi2Calibration(
        simulated_p=p,
        simulated_p_error=error,
        simulated_sigma=convert_p_to_sigma(p),
        simulated_bound=not tail_count,
        simulations=len(simulated),
        law="wilks" if follows_wilks else "simulation" if tail_count else "bound",
    )


def _is_wilks_distributed(simulated: Array, observed: float, dof: int) -> bool:
    """Test `simulated` against χ²(`dof`), in its shape and in its count beyond `observed`."""
    tail_count, p = int((simulated >= observed).sum()), special.chdtrc(dof, max(observed, 0))
    tail_p = compute_binomial_tail(tail_count, len(simulated), p)
    return is_chi2_distributed(np.maximum(simulated, 0), dof) and tail_p > FALSE_ALARM_RATE
