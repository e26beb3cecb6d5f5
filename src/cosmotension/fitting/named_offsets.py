"""The offsets that a user named in advance, and the significance of each."""

import logging
from dataclasses import replace

import numpy as np
from scipy import special

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.check_results import FixedOffset, FreeOffset, NamedOffset
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.multiple_testing import apply_sidak_correction
from cosmotension.fitting.refinement import Optimum, locate_optimum, optimize_with_validation
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.best_fit import rank_optima, run_best_fit_search
from cosmotension.optimize.multistart import LOCAL_SEARCH, SMOOTH_SEARCH, WARM_START_SEARCH
from cosmotension.theory.theory import Theory

log = logging.getLogger(__name__)

_UNCONSTRAINED_HALF_WIDTH = 1000  # of an offset's range, in units of the data's largest error


def estimate_named_offsets(fit: Fit) -> list[NamedOffset]:
    """Return a record for each named offset in the data of `fit`."""
    prior = fit.likelihood.prior
    dataset_names = {
        name: "+".join(block.table["dataset"][indicator > 0].unique())
        for block in fit.dataset.blocks
        for name, indicator in block.offset_indicators.items()
    }
    free_count = sum(name in prior.names for name in dataset_names)
    offsets: list[NamedOffset] = []
    for name, data in dataset_names.items():
        if name in prior.names:
            offsets.append(_estimate_free_offset(fit, name, data, free_count))
        else:
            unit = fit.dataset.nuisances[name].unit
            offsets.append(FixedOffset(name=name, data=data, unit=unit, value=prior.fixed[name]))
    return offsets


def _estimate_free_offset(fit: Fit, name: str, data: str, free_count: int) -> FreeOffset:
    """Summarize the offset `name` of `data` in `fit`, as one of `free_count` tests."""
    samples = fit.points[:, fit.likelihood.prior.names.index(name)]
    offset = FreeOffset(
        name=name,
        data=data,
        unit=fit.dataset.nuisances[name].unit,
        mean=float(samples.mean()),
        std=float(samples.std()),
        sigma=None,
        p=None,
    )
    if (delta_chi2 := _compute_delta_chi2(fit, name)) is None:
        return offset
    sigma = float(np.sqrt(max(delta_chi2, 0)))
    p = float(apply_sidak_correction(2 * special.ndtr(-sigma), free_count))
    return replace(offset, sigma=sigma, p=p, named=free_count)


def _compute_delta_chi2(fit: Fit, name: str) -> float | None:
    """
    Return 2 Δln L between the best fits with the offset `name` unconstrained and at zero.

    Neither uses the offset's prior: a normal one would add its pull, and a bound would invalidate
    the χ²(1) distribution. The result is None if the solver fails at a refit.
    """
    prior, column = fit.likelihood.prior, fit.likelihood.prior.names.index(name)
    blocks = [block for block in fit.dataset.blocks if name in block.offset_indicators]
    max_error = max(block.table["error"].max() for block in blocks)
    half_width = abs(fit.best[column]) + _UNCONSTRAINED_HALF_WIDTH * max_error
    free_prior = Prior(prior.distributions | {name: (-half_width, half_width)}, prior.fixed)
    other_distributions = {key: value for key, value in prior.distributions.items() if key != name}

    def fit_both_hypotheses(theory: Theory) -> tuple[Likelihood, Array]:
        free = replace(fit.likelihood.with_theory(theory), prior=free_prior, known_optima=None)
        null_best = np.delete(fit.best, column)
        if other_distributions:
            null_prior = Prior(other_distributions, prior.fixed | {name: 0.0})
            null_best = _find_best_fit(replace(free, prior=null_prior), null_best)
        return free, np.array([_find_best_fit(free, fit.best), np.insert(null_best, column, 0.0)])

    def list_optima(result: tuple[Likelihood, Array]) -> list[Optimum]:
        likelihood, points = result
        return [locate_optimum(likelihood, point) for point in points]

    try:
        likelihood, points = optimize_with_validation(fit.theory, fit_both_hypotheses, list_optima)
    except TheoryError as error:
        log.warning("The significance of the offset %s was not computed: %s", name, error)
        return None
    return float(-2 * np.diff(likelihood.compute_penalized_log_likelihood(points))[0])


def _find_best_fit(likelihood: Likelihood, start: Array) -> Array:
    """Return the best fit, from a search that includes `start`."""
    if likelihood.is_emulated:
        settings = LOCAL_SEARCH
    else:
        settings = WARM_START_SEARCH if likelihood.may_be_multimodal else SMOOTH_SEARCH
    search = run_best_fit_search(likelihood, start[None], settings)
    return rank_optima(likelihood, search.best[None])[0]
