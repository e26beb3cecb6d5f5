"""Published tension statistics that use the posteriors of two independent data sets.

Arrays of samples are equally weighted, and have shape (draws, parameters).
"""

from dataclasses import dataclass, replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.gaussian_mixture import fit_gaussian_mixture
from cosmotension.statistics.gaussianity import compute_cumulants, estimate_gaussian_error
from cosmotension.statistics.offsets import NOT_GAUSSIAN
from cosmotension.statistics.sigma import (
    compute_chi2_tail,
    compute_empirical_tail,
    compute_upper_limit,
    convert_p_to_sigma,
    estimate_p_value,
)
from cosmotension.storage.records import optional_field

_DIFFERENCE_COUNT, _TRAINING_COUNT = 200_000, 10_000
_SURPRISE_SIMULATIONS = 1_000_000
_MAX_SKEWNESS = 0.3
_MIN_TAIL_SIGMA = 2.0
# Tolerances between the Gaussian and the sampled significance.
_SKEWED_SIGMA_TOLERANCE, _TAIL_SIGMA_TOLERANCE = 0.1, 0.3
_TAIL_RELATIVE_TOLERANCE = 0.1


@dataclass(frozen=True)
class CrossCheck:
    """One row of the table of tension statistics. A field that does not apply is None.

    statistic: Its name in the table.
    value, error: The statistic and its Monte Carlo error.
    dof, dof_error: The degrees of freedom of its χ² distribution, and their error if estimated.
    p, sigma: Its tail probability, and the two-sided significance.
    bound: Whether `p` is a 95% upper limit, and `sigma` a lower limit.
    note: Why fields are blank.
    """

    statistic: str
    value: float | None = None
    error: float | None = None
    dof: int | float | None = None
    p: float | None = None
    sigma: float | None = None
    bound: bool = False
    dof_error: float | None = optional_field()
    note: str | None = optional_field()


@dataclass(frozen=True)
class ShiftChecks:
    """The statistics that need only two sets of samples.

    `gaussian` and `sampled` are the two forms of the parameter shift.
    """

    gaussian: CrossCheck
    sampled: CrossCheck
    surprise: CrossCheck


def compute_cross_checks(a: Fit, b: Fit, joint: Fit, rng: np.random.Generator) -> list[CrossCheck]:
    """Return each statistic that applies to the independent fits `a` and `b` and their `joint` fit.

    `rng` draws the simulated null distributions. The evidence ratio is omitted if the fits' priors
    differ. For non-Gaussian data, the fields that assume a Gaussian are blank.
    """
    checks = []
    is_gaussian = joint.dataset.is_gaussian
    sides = a.posterior_samples, b.posterior_samples
    if names := list_shared_parameters(*sides):
        samples_a, samples_b = (side.samples[names].to_numpy() for side in sides)
        shifts = compute_shift_checks(samples_a, samples_b, get_smaller_ess(*sides), rng)
        gaussian, surprise = (
            check if is_gaussian else replace(_clear_tail(check), value=None, error=None)
            for check in (shifts.gaussian, shifts.surprise)
        )
        checks += [gaussian, shifts.sampled, surprise]
    suspiciousness = compute_suspiciousness(a, b, joint)
    checks.append(suspiciousness if is_gaussian else _clear_tail(suspiciousness))
    joint_priors = joint.likelihood.prior.distributions.items()
    if all(side.likelihood.prior.distributions.items() <= joint_priors for side in (a, b)):
        checks.append(compute_evidence_ratio(a, b, joint))
    return checks


def list_shared_parameters(a: PosteriorSamples, b: PosteriorSamples) -> list[str]:
    """Return the parameters that one side constrains, and the other constrains or derives."""
    constrained = dict.fromkeys([*a.typed_summary.constrained, *b.typed_summary.constrained])
    return [name for name in constrained if name in a.samples and name in b.samples]


def get_smaller_ess(a: PosteriorSamples, b: PosteriorSamples) -> float:
    """Return the effective sample size that limits a comparison of `a` and `b`."""
    return min(a.typed_summary.ess, b.typed_summary.ess)


def compute_shift_checks(a: Array, b: Array, ess: float, rng: np.random.Generator) -> ShiftChecks:
    """Compare samples `a` and `b` of effective size `ess`, with simulations drawn from `rng`."""
    return ShiftChecks(
        compute_gaussian_shift(a, b, ess),
        compute_sampled_shift(a, b, ess, rng),
        compute_gaussian_surprise(a, b, ess, rng),
    )


def is_gaussian_shift_reliable(a: Array, b: Array, ess: float, shifts: ShiftChecks) -> bool:
    """Return whether the Gaussian shift holds for samples `a` and `b` of effective size `ess`.

    In `shifts`, it must agree with the sampled shift in the tails, and everywhere if the difference
    is skewed. Samples resolve a tail poorly, so there the cumulants must also imply no error.
    """
    gaussian, sampled = shifts.gaussian, shifts.sampled
    assert gaussian.sigma is not None and sampled.sigma is not None
    cumulants, discrepancy = compute_cumulants(a, b), sampled.sigma - gaussian.sigma
    if abs(cumulants.third[0, 0, 0]) > _MAX_SKEWNESS + 2 * np.sqrt(6 / ess):
        return bool(not sampled.bound and abs(discrepancy) < _SKEWED_SIGMA_TOLERANCE)
    if max(sampled.sigma, gaussian.sigma) < _MIN_TAIL_SIGMA:
        return True  # on a plateau, only noise in the fitted density would rank the points
    tolerance = max(_TAIL_SIGMA_TOLERANCE, _TAIL_RELATIVE_TOLERANCE * gaussian.sigma)
    if estimate_gaussian_error(cumulants, ess) > tolerance:
        return False
    if sampled.error is None:  # its sigma is a lower limit
        return bool(discrepancy < _TAIL_SIGMA_TOLERANCE)
    sigma_error = sampled.error * np.sqrt(np.pi / 2) * np.exp(sampled.sigma**2 / 2)
    return bool(abs(discrepancy) < _TAIL_SIGMA_TOLERANCE + 2 * sigma_error)


def compute_gaussian_shift(a: Array, b: Array, ess: float) -> CrossCheck:
    """Return Δᵀ (Σ_a + Σ_b)⁻¹ Δ, which is χ²-distributed for Gaussian posteriors.

    Δ is the difference of the means of `a` and `b`. Their effective size `ess` sets the error.
    """
    shift = a.mean(axis=0) - b.mean(axis=0)
    chi2 = float(shift @ np.linalg.solve(_compute_covariance(a) + _compute_covariance(b), shift))
    error = np.sqrt((4 * chi2 + 2 * chi2**2) / ess)
    tail = compute_chi2_tail(chi2, len(shift))
    return CrossCheck("Parameter shift, Gaussian", chi2, error, len(shift), tail.p, tail.sigma)


def compute_sampled_shift(a: Array, b: Array, ess: float, rng: np.random.Generator) -> CrossCheck:
    """Return p = P[f(Δθ) < f(0)], with Δθ = θ_a - θ_b (Raveri & Doux, arXiv:2105.03324).

    `rng` draws Δθ from `a` and `b`. Its density f is a Gaussian mixture, fitted to separate draws.
    The effective sample size `ess` sets the error, and the smallest p that is resolved.
    """
    differences = rng.choice(a, _DIFFERENCE_COUNT) - rng.choice(b, _DIFFERENCE_COUNT)
    log_density = fit_gaussian_mixture(differences[:_TRAINING_COUNT], rng)
    differences = differences[_TRAINING_COUNT:]
    tail_count = int((log_density(differences) < log_density(np.zeros((1, a.shape[1])))).sum())
    p = compute_empirical_tail(tail_count, len(differences)).value
    trial_count = min(ess, len(differences))
    # A chain resolves a tail only if at least one of its effective samples is expected there.
    is_bound = bool(p * trial_count < 1 or not tail_count)
    if is_bound:
        p = compute_upper_limit(trial_count * tail_count / len(differences), trial_count)
    error = None if is_bound else np.sqrt(p * (1 - p) / ess)
    sigma = convert_p_to_sigma(p)
    return CrossCheck("Parameter shift, from samples", p, error, p=p, sigma=sigma, bound=is_bound)


def compute_gaussian_surprise(
    a: Array, b: Array, ess: float, rng: np.random.Generator
) -> CrossCheck:
    """Return S = ½ [Δᵀ Σ_a⁻¹ Δ - tr(1 + Σ_a⁻¹ Σ_b)] (Seehars et al., arXiv:1402.3593).

    For Gaussian posteriors with samples `a` and `b`, S is KL(b ‖ a) less its expectation. Its null
    distribution, a weighted sum of χ²(1), is drawn from `rng`. `ess` sets the error.
    """
    cholesky = np.linalg.cholesky(_compute_covariance(a))
    shift = np.linalg.solve(cholesky, b.mean(axis=0) - a.mean(axis=0))
    weights = 1 + np.linalg.eigvalsh(_compute_covariance(np.linalg.solve(cholesky, b.T).T))
    null_chi2 = np.square(rng.standard_normal((_SURPRISE_SIMULATIONS, len(shift)))) @ weights
    chi2 = shift @ shift
    surprise = (chi2 - weights.sum()) / 2
    tail_count = int((null_chi2 >= chi2).sum())
    p = estimate_p_value(tail_count, len(null_chi2))
    error = np.sqrt((shift**2 @ weights + 2 * surprise**2) / ess)
    sigma = convert_p_to_sigma(p)
    return CrossCheck("Surprise", surprise, error, p=p, sigma=sigma, bound=tail_count == 0)


def compute_suspiciousness(a: Fit, b: Fit, joint: Fit) -> CrossCheck:
    """Return ln S = ⟨ln L⟩_joint - ⟨ln L⟩_a - ⟨ln L⟩_b (Handley & Lemos, arXiv:1902.04029).

    d - 2 ln S is distributed as χ²(d), where d = d_a + d_b - d_joint, and the dimensionality of
    each of `a`, `b` and `joint` is 2 Var(ln L).
    """
    fits, signs = (joint, a, b), np.array([1, -1, -1])
    ln_s = float(signs @ [fit.ln_likelihood.mean() for fit in fits])
    error = float(np.linalg.norm([fit.estimate_mean_error(fit.ln_likelihood) for fit in fits]))
    squares = [2 * np.square(fit.ln_likelihood - fit.ln_likelihood.mean()) for fit in fits]
    d = float(-signs @ [square.mean() for square in squares])
    d_errors = [fit.estimate_mean_error(square) for fit, square in zip(fits, squares, strict=True)]
    d_error = float(np.linalg.norm(d_errors))
    check = CrossCheck("Suspiciousness ln S", ln_s, error, d, dof_error=d_error)
    if d > 0:
        tail = compute_chi2_tail(d - 2 * ln_s, d)
        return replace(check, p=tail.p, sigma=tail.sigma)
    return check


def compute_evidence_ratio(a: Fit, b: Fit, joint: Fit) -> CrossCheck:
    """Return ln R = ln Z(`joint`) - ln Z(`a`) - ln Z(`b`), which grows with the prior volume."""
    error = float(np.linalg.norm([fit.ln_z_error for fit in (a, b, joint)]))
    return CrossCheck("Evidence ratio ln R", joint.ln_z - a.ln_z - b.ln_z, error)


def _clear_tail(check: CrossCheck) -> CrossCheck:
    """Blank the probability of a `check` whose null distribution assumes Gaussian errors."""
    return replace(check, p=None, sigma=None, bound=False, note=NOT_GAUSSIAN)


def _compute_covariance(samples: Array) -> Array:
    return np.atleast_2d(np.cov(samples.T))
