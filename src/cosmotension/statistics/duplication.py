"""Parameter duplication: one copy of the parameters for each of two correlated data sets.

The second side's copy of a parameter has `COPY_SUFFIX` appended to its name.
"""

from collections.abc import Collection, Iterable, Mapping

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.batching import stack_columns
from cosmotension.likelihoods.prior import COPY_SUFFIX, Prior
from cosmotension.likelihoods.protocols import SimulationComponent
from cosmotension.theory.cosmology import CosmologyBatch


def duplicate_prior(prior_a: Prior, prior_b: Prior, tied: Collection[str]) -> Prior:
    """Return `prior_a` joined with a copy of each parameter of `prior_b` that is not `tied`."""
    copies = {
        name + COPY_SUFFIX: distribution
        for name, distribution in prior_b.distributions.items()
        if name not in tied
    }
    return Prior(prior_a.distributions | copies, prior_a.fixed)


def split_copies(values: Mapping[str, Array], tied: Iterable[str] = ()) -> list[dict[str, Array]]:
    """Return the first side's `values` and, if any are duplicated, the second side's.

    The second side takes the first's value of each `tied` parameter.
    """
    first = {name: value for name, value in values.items() if not name.endswith(COPY_SUFFIX)}
    second = {
        name.removesuffix(COPY_SUFFIX): value
        for name, value in values.items()
        if name.endswith(COPY_SUFFIX)
    }
    if not second:
        return [first]
    return [first, {name: first[name] for name in tied if name in first} | second]


def compute_split_features(
    component: SimulationComponent, cosmology_a: CosmologyBatch, cosmology_b: CosmologyBatch
) -> Array:
    """Return the features of a `component` that is a result of `split_features`.

    The first half is evaluated at `cosmology_a`, and the second at `cosmology_b`.
    """
    features_a, features_b = map(component.compute_features, (cosmology_a, cosmology_b))
    half = component.feature_count // 2
    return stack_columns([features_a[:, :half], features_b[:, half:]])


def cross_warm_starts(points: Array, prior: Prior, max_count: int) -> Array:
    """Pair the first side's values of each of `points` with the second side's of every other.

    At most `max_count` evenly spaced points are used. If `prior` has no copies, none is changed.
    """
    is_copy = np.array([name.endswith(COPY_SUFFIX) for name in prior.names])
    if not (is_copy.any() and len(points)):
        return points
    count = min(len(points), max_count)
    points = points[np.arange(count) * len(points) // count]
    return np.where(is_copy, points[None], points[:, None]).reshape(-1, len(prior))
