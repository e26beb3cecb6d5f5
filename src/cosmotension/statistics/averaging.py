"""Marginalization of evidences over auxiliary choices, and Bayesian model averaging."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from cosmotension.arrays import Array


@dataclass(frozen=True, eq=False)
class MarginalEvidence:
    """The evidence of a set of alternatives, and the posterior probability of each."""

    ln_z: float
    ln_z_error: float
    probabilities: Array


@dataclass(frozen=True)
class MixtureMoments:
    """The moments of a mixture. std² is the variance `within` plus that `between` components."""

    mean: float
    std: float
    within: float
    between: float


def marginalize_evidence(ln_z: Array, ln_z_error: Array, prior_weights: Array) -> MarginalEvidence:
    """Return ln Σ wᵢ Zᵢ, where w are the `prior_weights` normalized to a sum of 1.

    `ln_z` and `ln_z_error` have one entry for each alternative, with independent errors.
    """
    with np.errstate(divide="ignore"):
        ln_terms = ln_z + np.log(prior_weights / np.sum(prior_weights))
    probabilities = softmax(ln_terms)
    error = np.linalg.norm(probabilities * ln_z_error)
    return MarginalEvidence(float(logsumexp(ln_terms)), float(error), probabilities)


def compute_mixture_moments(means: Array, stds: Array, probabilities: Array) -> MixtureMoments:
    """Return μ = Σ pᵢ μᵢ and σ² = Σ pᵢ σᵢ² + Σ pᵢ (μᵢ - μ)².

    `means` (μᵢ), `stds` (σᵢ) and `probabilities` (pᵢ) have one entry for each component.
    """
    mean = float(probabilities @ means)
    within = float(probabilities @ np.square(stds))
    between = float(probabilities @ np.square(means - mean))
    return MixtureMoments(mean, (within + between) ** 0.5, within, between)
