"""
Noise models, the config's `scatter`: the log density of n data points as a function of their χ².

The densities omit the term in ln |C|. The scaled and Student's t forms follow Lovick, Dhawan &
Handley, arXiv:2312.02075.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from scipy.special import gammaln

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.parameters import Interval


@dataclass(frozen=True)
class NoiseModel:
    """`compute_log_density` takes χ², n and, as keywords, the parameters in `priors`."""

    compute_log_density: Callable[..., Array]
    priors: Mapping[str, Interval] = field(default_factory=dict)


def compute_gaussian_log_density(chi2: Array, n: int) -> Array:
    """Return -(χ² + n ln 2π) / 2."""
    return -(chi2 + n * np.log(2 * np.pi)) / 2


def compute_scaled_log_density(chi2: Array, n: int, scatter_scale: Array) -> Array:
    """Return the log density of `n` points with `chi2`, for a covariance `scatter_scale` × C."""
    return compute_gaussian_log_density(chi2 / scatter_scale, n) - n / 2 * np.log(scatter_scale)


def compute_student_t_log_density(chi2: Array, n: int, ln_nu: Array) -> Array:
    """
    Return the log density of `n` points with `chi2`, for one multivariate t of covariance C.

    `ln_nu` is the log of its degrees of freedom. It rescales all points, not single outliers.
    """
    nu = np.exp(ln_nu)
    log_norm = gammaln((nu + n) / 2) - gammaln(nu / 2) - n / 2 * np.log((nu - 2) * np.pi)
    return log_norm - (nu + n) / 2 * np.log1p(chi2 / (nu - 2))


NOISE_MODELS: Mapping[str, NoiseModel] = {
    "gaussian": NoiseModel(compute_gaussian_log_density),
    "scaled": NoiseModel(compute_scaled_log_density, {"scatter_scale": (0.5, 2.0)}),
    "student_t": NoiseModel(
        compute_student_t_log_density, {"ln_nu": (float(np.log(2)), float(np.log(1e6)))}
    ),
}


def compute_noise_model_mask(
    dataset: Dataset, noise_model: str, target: str | None
) -> tuple[bool, ...]:
    """Return whether `noise_model` acts on each block of `dataset`. `target` is `scatter_on`."""
    if noise_model == "gaussian":
        return (False,) * len(dataset.blocks)
    names = [block.name for block in dataset.blocks if not block.auxiliary]
    if target is None and len(names) > 1:
        raise InputError(
            f"'{noise_model}' acts on one data set: set `scatter_on` to one of {names}."
        )
    if target not in (None, *names):
        raise build_unknown_name_error("data set", target, names, "scatter_on")
    targeted = [block for block in dataset.blocks if target in (None, block.name)]
    if non_gaussian := [block.name for block in targeted if block.non_gaussian_rows]:
        raise InputError(
            f"'{noise_model}' rescales Gaussian errors, and those of '{non_gaussian[0]}' are not. "
            "Remove `scatter`, or name another data set in `scatter_on`."
        )
    return tuple(not block.auxiliary and target in (None, block.name) for block in dataset.blocks)
