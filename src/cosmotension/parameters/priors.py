"""The prior of one parameter, parsed from the forms that the config and the library share."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from cosmotension.exceptions import InputError, build_unknown_name_error

type Interval = tuple[float, float]

UNBOUNDED = (-math.inf, math.inf)
_BULK_SIGMAS = 10  # the mass of a normal prior beyond this is below 1e-22
_SUPPORT_SIGMAS = 10_000  # optimizers and samplers need finite bounds
_MIN_RELATIVE_WIDTH = 1e-12  # below this, rounding errors would be most of the width
_KEYS = ("normal", "log_uniform", "limits")
_VALID_FORMS = "[low, high], a number, {normal: [mean, std]} or {log_uniform: [low, high]}"


@dataclass(frozen=True)
class Uniform:
    """A constant density on [low, high]."""

    low: float
    high: float

    @property
    def center(self) -> float:
        """The mean."""
        return (self.low + self.high) / 2


@dataclass(frozen=True)
class LogUniform:
    """A density proportional to 1 / x on [low, high]."""

    low: float
    high: float

    @property
    def center(self) -> float:
        """The mean."""
        return (self.high - self.low) / math.log(self.high / self.low)


@dataclass(frozen=True)
class Normal:
    """
    A Gaussian of `mean` and `std`, truncated to `limits`.

    The bulk, [low, high], holds all but a negligible mass, and sets the scale of draws and steps.
    Data can move a posterior beyond the bulk, into the rest of the support.
    """

    low: float
    high: float
    mean: float
    std: float
    limits: Interval

    @property
    def center(self) -> float:
        """The mode."""
        return min(max(self.mean, self.low), self.high)


Distribution = Uniform | LogUniform | Normal


def get_support(prior: Distribution) -> Interval:
    """Return the range in which the density is positive."""
    if not isinstance(prior, Normal):
        return prior.low, prior.high
    # A bound within the bulk truncates the distribution. At the bulk's end, the tail continues.
    half_width = _BULK_SIGMAS * prior.std
    return (
        prior.low if prior.low > prior.mean - half_width else prior.limits[0],
        prior.high if prior.high < prior.mean + half_width else prior.limits[1],
    )


def parse_prior(entry: Any, where: str, limits: Interval = UNBOUNDED) -> Distribution | float:
    """
    Parse the config `entry` as a distribution, or as the value of a fixed parameter.

    `where` is its location, for error messages. `limits` is the parameter's physical range.
    """
    if not _is_number(entry):
        return parse_distribution(entry, where, limits)
    if not math.isfinite(entry):
        raise InputError(f"{where}: a fixed value must be finite, not {entry}.")
    _require_within_limits((float(entry), float(entry)), where, limits)
    return float(entry)


def parse_distribution(entry: Any, where: str, limits: Interval = UNBOUNDED) -> Distribution:
    """
    Parse the config `entry`, at the location `where`, as a distribution.

    A normal prior is truncated at the physical `limits`. Any other must lie within them.
    """
    if isinstance(entry, Distribution):
        entry = serialize_prior(entry)
    if not isinstance(entry, Mapping):
        return Uniform(*_parse_range(entry, where, limits))
    if unknown_keys := [key for key in entry if key not in _KEYS]:
        raise build_unknown_name_error("key", unknown_keys[0], _KEYS, where)
    if ("normal" in entry) == ("log_uniform" in entry):
        raise InputError(f"{where}: give {_VALID_FORMS}.")
    low, high = _parse_pair(entry.get("limits", UNBOUNDED), f"{where}.limits", UNBOUNDED)
    if "log_uniform" in entry:
        start, end = _parse_range(entry["log_uniform"], where, limits)
        if start <= 0:
            raise InputError(f"{where}: a log-uniform prior must start above 0. Raise {start:g}.")
        return LogUniform(*_parse_range((max(start, low), min(end, high)), where, limits))
    mean, std = _parse_pair(entry["normal"], where)
    if not (math.isfinite(mean) and 0 < std < math.inf):
        raise InputError(
            f"{where}: give `normal` as [mean, std], with std above 0, not [{mean:g}, {std:g}]."
        )
    bulk, support = (
        (max(low, limits[0], mean - sigmas * std), min(high, limits[1], mean + sigmas * std))
        for sigmas in (_BULK_SIGMAS, _SUPPORT_SIGMAS)
    )
    if bulk[0] >= bulk[1]:
        raise InputError(f"{where}: {mean:g} ± {std:g} lies outside the parameter's limits.")
    return Normal(*_parse_range(bulk, where, limits), mean, std, support)


def serialize_prior(prior: Distribution | float) -> Any:
    """Return `prior` in the config's form, which `parse_prior` reads back."""
    match prior:
        case Uniform(low, high):
            return [low, high]
        case LogUniform(low, high):
            return {"log_uniform": [low, high]}
        case Normal(mean=mean, std=std):
            return {"normal": [mean, std], "limits": list(get_support(prior))}
    return prior


def _parse_range(entry: Any, where: str, limits: Interval) -> Interval:
    """Parse `entry`, at `where`, as a finite and non-empty interval within `limits`."""
    low, high = _parse_pair(entry, where, UNBOUNDED)
    if not (math.isfinite(low) and math.isfinite(high)):
        raise InputError(f"{where}: an unbounded prior has no evidence. Give two finite limits.")
    if low >= high:
        raise InputError(f"{where}: [{low:g}, {high:g}] is empty. Give [low, high].")
    if high - low < _MIN_RELATIVE_WIDTH * max(abs(low), abs(high)):
        raise InputError(
            f"{where}: [{low!r}, {high!r}] is too narrow to sample. Give one number to fix it."
        )
    _require_within_limits((low, high), where, limits)
    return low, high


def _parse_pair(
    entry: Any, where: str, defaults: Iterable[float | None] = (None, None)
) -> Interval:
    """Parse `entry`, at `where`, as two numbers. `defaults` replace those that are None."""
    items = list(entry) if isinstance(entry, Iterable) and not isinstance(entry, str) else []
    pair: list[Any] = [
        default if item is None else item for item, default in zip(items, defaults, strict=False)
    ]
    if len(items) != 2 or not all(map(_is_number, pair)):
        raise InputError(f"{where}: {entry!r} is not a valid prior. Give {_VALID_FORMS}.")
    return float(pair[0]), float(pair[1])


def _require_within_limits(interval: Interval, where: str, limits: Interval) -> None:
    """Raise `InputError` at `where` if `interval` extends beyond `limits`."""
    low, high = interval
    if low < limits[0]:
        raise InputError(f"{where}: it cannot be below {limits[0]:g}. Raise {low:g}.")
    if high > limits[1]:
        raise InputError(f"{where}: it cannot be above {limits[1]:g}. Lower {high:g}.")


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
