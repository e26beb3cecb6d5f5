"""Whether one fitted model is nested in another, and whether Wilks' theorem then applies."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.likelihoods.prior import Prior
from cosmotension.parameters import Normal
from cosmotension.statistics.nested_models import find_nested_point
from cosmotension.theory.model import Model

# Distances from a bound of the prior, in standard deviations of the posterior.
_BOUNDARY_DISTANCE = 0.5  # a closer nested point counts as on the bound
_NEGLIGIBLE_BOUND_DISTANCE = 4.0  # a farther bound has no effect on the best fit


@dataclass(frozen=True)
class Nesting:
    """
    The relation of a smaller model to a larger one.

    point: The values at which the larger model equals the smaller. It is empty if there are none.
    unidentified: The larger model's other extra parameters, which have no effect there.
    wilks_violation: The reason why Wilks' theorem cannot hold, or "".
    differing_priors: The shared parameters whose priors differ where the posteriors lie. With any,
        Δχ² has no null distribution, by Wilks' theorem or by simulation.
    """

    point: dict[str, float]
    unidentified: list[str]
    wilks_violation: str
    differing_priors: list[str]

    @classmethod
    def from_fits(
        cls, small: PosteriorSamples, large: PosteriorSamples, models: tuple[Model, Model]
    ) -> Nesting:
        """Find how the fit `small` is nested in the fit `large`. `models` are theirs, in order."""
        small_model, large_model = models
        nested_at = _get_verified_nested_at(large, models)
        is_at_nested_values = nested_at and all(
            name not in small.priors and small_model.fixed_values.get(name, value) == value
            for name, value in nested_at.items()
        )
        extra = set(large.priors) - {*small.priors, *small_model.fixed_values}
        unidentified = [
            name
            for name in large_model.unidentified_parameters
            if name in extra and is_at_nested_values
        ]
        identified_priors = exclude_priors(large.priors, unidentified)
        point = find_nested_point(small.priors, identified_priors, models, nested_at)
        if not point:
            return cls({}, [], "", [])
        differing = [name for name in small.priors if _has_different_prior(name, small, large)]
        violations = [
            *(f"the models' priors of {name} differ" for name in differing),
            *(f"{name} has no effect at the nested point" for name in unidentified),
            *_list_prior_violations(point, large),
        ]
        return cls(point, unidentified, next(iter(violations), ""), differing)


def exclude_priors(priors: Mapping[str, Any], names: Collection[str]) -> dict[str, Any]:
    return {name: prior for name, prior in priors.items() if name not in names}


def _get_verified_nested_at(
    large: PosteriorSamples, models: tuple[Model, Model]
) -> Mapping[str, float]:
    """Return the larger model's `nested_at` if its check passed and applies to this pair."""
    check = large.typed_summary.checks.nested_at
    if check is None or not check.passed:
        return {}
    is_applicable = not check.keeps_settings or models[0].physics_key == models[1].physics_key
    return check.values if is_applicable else {}


def _list_prior_violations(point: Mapping[str, float], large: PosteriorSamples) -> Iterator[str]:
    """Yield each way in which the priors of `large` break Wilks' theorem at the nested `point`."""
    ranges = Prior(large.priors).ranges
    for name, value in point.items():
        if "normal" in large.priors[name]:
            yield f"a normal prior restrains {name}"
        distance = np.abs(np.subtract(ranges[name], value)).min()
        if distance < _BOUNDARY_DISTANCE * large.samples[name].std():
            yield f"the nested point is on the edge of {name}'s prior"


def _has_different_prior(name: str, small: PosteriorSamples, large: PosteriorSamples) -> bool:
    """Return whether the priors of `name` in `small` and `large` differ enough to move a fit."""
    first, second = (Prior(fit.priors).distributions[name] for fit in (small, large))
    if isinstance(first, Normal) or isinstance(second, Normal):
        return first != second
    for fit in (small, large):
        values = fit.samples[name]
        margin = _NEGLIGIBLE_BOUND_DISTANCE * values.std()
        low = min(values.mean() - margin, fit.best[name])
        high = max(values.mean() + margin, fit.best[name])
        if first.low != second.low and low <= max(first.low, second.low):
            return True
        if first.high != second.high and high >= min(first.high, second.high):
            return True
    return False
