"""Comparison of a model with one nested in it, from the larger model's posterior samples."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.prior import Prior
from cosmotension.parameters import EXTENSIONS, Normal, Uniform
from cosmotension.sampling.resampling import compute_effective_sample_size
from cosmotension.statistics.estimate import UNDEFINED_ESTIMATE, Estimate
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model

type Priors = Mapping[str, Any]  # of a fit's sampled parameters, as in `PosteriorSamples.priors`

_KERNEL_BANDWIDTH = 0.22  # in posterior standard deviations
_MIN_KERNEL_ESS = 15
_JACKKNIFE_BLOCK_COUNT = 16
_PRIOR_SCALES = np.geomspace(0.05, 4, 41)
_MIN_RETAINED_ESS = 25


def find_nested_point(
    small: Priors, large: Priors, models: tuple[Model, Model], nested_at: Mapping[str, float] = {}
) -> dict[str, float]:
    """Return the values of the extra parameters that reduce the larger fit to the smaller one.

    The result is empty if there are none within the larger fit's prior.

    small, large: The priors of the smaller and of the larger fit.
    models: Their models, in that order.
    nested_at: The values that reduce the larger model to ΛCDM, if they have been verified.
    """
    small_model, large_model = models
    is_lcdm_when_nested = nested_at and small_model.physics_key == MODELS["lcdm"].physics_key
    if small_model.physics_key != large_model.physics_key and not is_lcdm_when_nested:
        return {}
    small_values = {**EXTENSIONS, **nested_at, **small_model.fixed_values}
    large_values = {**EXTENSIONS, **large_model.fixed_values}
    extra = [name for name in large if name not in small]
    if not (set(small) <= set(large) and set(extra) <= set(small_values)):
        return {}
    if large_model.dark_energy != small_model.dark_energy and {"w0", "wa"} & {*small_model.priors}:
        return {}
    unsampled = {*small_model.fixed_values, *large_model.fixed_values} - set(large)
    if is_lcdm_when_nested and not small_model.custom_parameters:
        # The nesting was verified with these parameters at their fixed values.
        unsampled -= set(large_model.custom_parameters) - set(nested_at)
    if any(small_values.get(name) != large_values.get(name) for name in unsampled):
        return {}
    ranges = Prior(large).ranges
    is_inside = all(ranges[name][0] <= small_values[name] <= ranges[name][1] for name in extra)
    return {name: small_values[name] for name in extra} if is_inside else {}


def has_same_shared_priors(small: Priors, large: Priors) -> bool:
    """Return whether every parameter of `small` has the same prior in `large`."""
    return Prior(small).distributions.items() <= Prior(large).distributions.items()


def compute_prior_delta_chi2(
    priors: tuple[Priors, Priors], best_fits: Sequence[Mapping[str, float]]
) -> float:
    """Return the first fit's χ² less the second's, of the normal `priors` that both have.

    Such a prior is a measurement, so it belongs in Δχ². `best_fits` has each fit's values by name.
    """
    first, second = (Prior(entries).distributions for entries in priors)
    return sum(
        ((best_fits[0][name] - prior.mean) ** 2 - (best_fits[1][name] - prior.mean) ** 2)
        / prior.std**2
        for name, prior in first.items()
        if isinstance(prior, Normal) and prior == second.get(name)
    )


def compute_savage_dickey_ratio(
    samples: pd.DataFrame, point: Mapping[str, float], small: Priors, large: Priors
) -> Estimate:
    """Return ln B = ln π(θ₀) - ln p(θ₀ | y) in favor of the larger model, with a jackknife error.

    samples: The larger model's posterior samples.
    point: θ₀, the nested values of the extra parameters.
    small, large: The priors of the smaller and of the larger fit.

    The result is undefined if few samples lie near θ₀, θ₀ is near a prior boundary, or the shared
    priors differ. The density is a Gaussian fitted to the kernel-weighted samples. That is exact
    for a Gaussian posterior at any bandwidth, so it has little of a kernel estimate's tail bias.
    """
    if not has_same_shared_priors(small, large):
        return UNDEFINED_ESTIMATE
    offsets = samples[list(point)].to_numpy() - [*point.values()]
    cholesky = np.linalg.cholesky(np.atleast_2d(np.cov(offsets.T)))
    bandwidth = _KERNEL_BANDWIDTH * len(point) ** 0.5 * cholesky
    small_prior, large_prior = Prior(small), Prior(large)
    ranges = large_prior.ranges
    boundary_distances = [
        min(value - ranges[name][0], ranges[name][1] - value) for name, value in point.items()
    ]
    if (boundary_distances < np.linalg.norm(bandwidth, axis=1)).any():
        return UNDEFINED_ESTIMATE
    scaled = np.linalg.solve(bandwidth, offsets.T).T
    kernel = np.exp(-np.square(scaled).sum(axis=1) / 2)
    if kernel.sum() < 1 or compute_effective_sample_size(kernel) < _MIN_KERNEL_ESS:
        return UNDEFINED_ESTIMATE

    blocks = np.arange(len(scaled)) * _JACKKNIFE_BLOCK_COUNT // len(scaled)
    jackknife = [
        _estimate_log_density_at_origin(scaled[blocks != block], kernel[blocks != block])
        for block in range(_JACKKNIFE_BLOCK_COUNT)
    ]
    error = np.sqrt(_JACKKNIFE_BLOCK_COUNT - 1) * np.std(jackknife)
    ln_posterior = (
        _estimate_log_density_at_origin(scaled, kernel) - np.log(np.diag(bandwidth)).sum()
    )
    # The shared parameters' prior densities cancel, so any sample serves for their values.
    sample = samples.iloc[[kernel.argmax()]].assign(**point)
    ln_large, ln_small = (
        prior.compute_log_density(sample[prior.names].to_numpy())[0]
        for prior in (large_prior, small_prior)
    )
    ln_prior = ln_large - ln_small if np.isfinite(ln_large) else np.nan
    return Estimate(float(ln_prior - ln_posterior), float(error))


def scan_prior_width(
    samples: pd.DataFrame,
    point: Mapping[str, float],
    large: Priors,
    ln_b: float,
    ess: float,
    is_contained: bool,
) -> pd.DataFrame:
    """Tabulate ln B + ln f - ln(V′/V), with the extra parameters' ranges scaled about `point`.

    f is the fraction of the posterior within the scaled prior, and V′/V its relative volume. The
    columns are `scale`, `ln_b` and `ln_b_error`. Non-uniform priors give only the row of scale 1.

    samples, ess: The larger model's posterior samples, and their effective size.
    point: The nested values of the extra parameters.
    large, ln_b: The larger fit's priors, and the log Bayes factor under them.
    is_contained: Whether those priors contain the posterior. Only then are wider ones included.
    """
    rows, original = [], Prior(large)
    if not all(isinstance(original.distributions[name], Uniform) for name in point):
        return pd.DataFrame([{"scale": 1.0, "ln_b": ln_b, "ln_b_error": 0.0}])
    for scale in np.union1d(_PRIOR_SCALES[is_contained | (_PRIOR_SCALES < 1)], [1.0]):
        scaled_ranges = {
            name: tuple(value + scale * (np.array(original.ranges[name]) - value))
            for name, value in point.items()
        }
        try:
            prior = Prior({**large, **scaled_ranges})
        except InputError:
            continue
        fraction = prior.contains(samples[prior.names].to_numpy()).mean()
        if fraction * ess >= _MIN_RETAINED_ESS:
            change = np.log(fraction) - prior.log_volume + original.log_volume
            error = np.sqrt((1 - fraction) / (fraction * ess))
            rows.append({"scale": scale, "ln_b": ln_b + change, "ln_b_error": error})
    return pd.DataFrame(rows)


def _estimate_log_density_at_origin(x: Array, kernel: Array) -> float:
    """Return the local Gaussian estimate from samples `x` with `kernel` weights exp(-|x|²/2)."""
    mean = kernel @ x / kernel.sum()
    covariance = np.atleast_2d(np.cov(x.T, aweights=kernel))
    log_det = np.linalg.slogdet(2 * np.pi * covariance)[1]
    return float(np.log(kernel.mean()) - (mean @ np.linalg.solve(covariance, mean) + log_det) / 2)
