"""The linear combinations of parameters that two posteriors both constrain."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.chains.aliases import is_zero_point
from cosmotension.chains.constraints import (
    compute_flat_covariance,
    find_constrained_directions,
    project_on_flat_directions,
)
from cosmotension.chains.dependence import is_function_of, select_independent_parameters
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.cross_checks import get_smaller_ess, list_shared_parameters
from cosmotension.statistics.gaussianity import compute_skewness

_MIN_SKEWNESS_REDUCTION = 0.05


@dataclass(frozen=True, eq=False)
class SharedDirections:
    """The space in which two posteriors are compared.

    names: The parameters that both sides have, less any that is a function of the others.
    directions: A column for each combination, and a row for each parameter that enters one.
    """

    names: list[str]
    directions: pd.DataFrame

    def project_samples(self, *sides: PosteriorSamples) -> list[Array]:
        """Return each side's samples of the combinations, of shape (draws, combinations)."""
        return [
            (side.samples[self.directions.index] @ self.directions).to_numpy() for side in sides
        ]


def find_shared_directions(a: PosteriorSamples, b: PosteriorSamples) -> SharedDirections:
    """Return the directions in which flat priors explain little of the variance of θ_a - θ_b.

    If a side lists parameters under `compare`, the directions are exactly those parameters.
    """
    requested = [compare for side in (a, b) if (compare := side.typed_summary.compare)]
    names = [
        name
        for name in list_shared_parameters(a, b)
        if not is_zero_point(name) and all(name in side_names for side_names in requested)
    ]
    names = select_independent_parameters(names, a.samples, b.samples)
    if requested:
        return SharedDirections(names, pd.DataFrame(np.eye(len(names)), index=names))
    return _select_least_skewed(a, b, _find_directions_among(names, a, b))


def _find_directions_among(
    names: list[str], a: PosteriorSamples, b: PosteriorSamples
) -> SharedDirections:
    """Return the combinations of `names` that the data of both `a` and `b` constrain."""
    covariance = a.samples[names].cov() + b.samples[names].cov()
    flat_covariance = _get_flat_covariance(a, names) + _get_flat_covariance(b, names)
    return SharedDirections(names, find_constrained_directions(covariance, flat_covariance))


def _select_least_skewed(
    a: PosteriorSamples, b: PosteriorSamples, shared: SharedDirections
) -> SharedDirections:
    """Return `shared` in the equivalent parameters in which `a` - `b` is least skewed.

    A shift depends on the parametrization: shear is nearly Gaussian in Ω_m and S8, and far from it
    in Ω_m and σ8. A parameter is replaced only if that lowers the skewness by more than its noise.
    """
    if not (rank := shared.directions.shape[1]):
        return shared
    noise = 2 * rank * (rank + 1) * (rank + 2) / get_smaller_ess(a, b)
    alternatives = [
        name
        for name in a.samples
        if name in b.samples and name not in shared.names and not is_zero_point(name)
    ]
    for alternative in alternatives:
        if not _is_determined(alternative, shared.names, a, b):
            continue
        max_skewness = compute_skewness(*shared.project_samples(a, b)) - (
            _MIN_SKEWNESS_REDUCTION + noise
        )
        for replaced in reversed(shared.directions.index):  # the primary parameters come first
            names = [alternative if name == replaced else name for name in shared.names]
            if not _is_determined(replaced, names, a, b):
                continue
            candidate = _find_directions_among(names, a, b)
            has_same_rank = candidate.directions.shape[1] == rank
            if has_same_rank and compute_skewness(*candidate.project_samples(a, b)) < max_skewness:
                shared = candidate
                break
    return shared


def _is_determined(name: str, basis: list[str], *sides: PosteriorSamples) -> bool:
    """Return whether `name` is a function of the parameters `basis` on all `sides`."""
    return all(is_function_of(side.samples[name], side.samples[basis]) for side in sides)


def _get_flat_covariance(side: PosteriorSamples, names: list[str]) -> pd.DataFrame:
    """Return the covariance of `names` that is due to flat priors. An external chain stores it."""
    if stored := side.typed_summary.flat_covariance:
        return pd.DataFrame(stored).loc[names, names]
    ranges = side.typed_summary.priors
    sampled = side.samples[[name for name in side.samples if name in ranges]]
    return compute_flat_covariance(side.samples[names], project_on_flat_directions(sampled, ranges))
