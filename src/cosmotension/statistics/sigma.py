"""Tail probabilities, and their conversion to two-sided numbers of standard deviations."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from cosmotension.statistics.estimate import Estimate

_UPPER_LIMIT_CONFIDENCE = 0.95


@dataclass(frozen=True)
class TailProbability:
    """A p-value, and the two-sided number of standard deviations that has that probability."""

    p: float
    sigma: float


def convert_p_to_sigma(p: float) -> float:
    """Return the σ at which P(|z| > σ) = `p` for a standard normal z."""
    return float(-special.ndtri(p / 2)) + 0.0  # adding 0.0 turns -0.0 into 0.0


def compute_chi2_tail(chi2: float, dof: float) -> TailProbability:
    """Return P(χ²(`dof`) > `chi2`). Where p underflows, sigma comes from an asymptotic series."""
    chi2 = max(chi2, 0.0)
    p = float(special.chdtrc(dof, chi2))
    if p > 1e-300:
        return TailProbability(p, convert_p_to_sigma(p))
    x, shape = chi2 / 2, dof / 2
    ln_p = (shape - 1) * np.log(x) - x - special.gammaln(shape) - np.log1p((1 - shape) / x)
    return TailProbability(p, float(-special.ndtri_exp(ln_p - np.log(2))))


def compute_empirical_tail(tail_count: int, trial_count: int) -> Estimate:
    """Return p = (`tail_count` + 1) / (`trial_count` + 1), never 0, and its binomial error."""
    p = (tail_count + 1) / (trial_count + 1)
    return Estimate(p, float(np.sqrt(p * (1 - p) / trial_count)))


def compute_upper_limit(tail_count: float, trial_count: float) -> float:
    """Return the one-sided 95% Clopper-Pearson limit on a tail probability.

    `tail_count` of `trial_count` independent draws fell in the tail. If none did, the limit is
    about 3 / `trial_count`.
    """
    return float(
        special.betaincinv(tail_count + 1, trial_count - tail_count, _UPPER_LIMIT_CONFIDENCE)
    )


def estimate_p_value(tail_count: int, trial_count: int) -> float:
    """Return the empirical p-value, or its 95% upper limit if `tail_count` is 0."""
    if tail_count:
        return compute_empirical_tail(tail_count, trial_count).value
    return compute_upper_limit(0, trial_count)


def compute_binomial_tail(success_count: int, trial_count: int, p: float) -> float:
    """Return min(P(X ≤ k), P(X ≥ k)) at k = `success_count`, for X ~ B(`trial_count`, `p`)."""
    lower_tail = special.bdtr(success_count, trial_count, p)
    return float(min(lower_tail, special.bdtrc(success_count - 1, trial_count, p)))
