"""The key `theta_edges`. This module does not import NumPy."""

from collections.abc import Iterable, Mapping
from itertools import islice, pairwise
from numbers import Real
from typing import Any

from cosmotension.exceptions import InputError

CORRELATIONS = ("xip", "xim")
THETA_RANGE = (0.1, 1200)  # arcminutes
_MAX_BIN_COUNT = 1000


def parse_theta_edges(value: Any, where: str) -> dict[str, tuple[float, ...]]:
    """Return the bin edges in arcminutes, by statistic. They are empty for `none`.

    `value` applies to both `CORRELATIONS`, unless it is a mapping from some of them.
    """
    if isinstance(value, Mapping) and set(value) <= set(CORRELATIONS):
        return {name: _parse_edges(edges, f"{where}.{name}") for name, edges in value.items()}
    return dict.fromkeys(CORRELATIONS, _parse_edges(value, where))


def _parse_edges(value: Any, where: str) -> tuple[float, ...]:
    if isinstance(value, str) and value.lower() == "none":
        return ()
    if isinstance(value, Mapping):
        value = _expand_logarithmic_bins(value)
    edges = list(islice(value, _MAX_BIN_COUNT + 2)) if isinstance(value, Iterable) else []
    is_valid = 2 <= len(edges) <= _MAX_BIN_COUNT + 1 and all(map(_is_angle, edges))
    if not is_valid or any(low >= high for low, high in pairwise(edges)):
        raise InputError(
            f"{where}: give the edges of up to {_MAX_BIN_COUNT} bins in arcminutes, above 0 and "
            f"up to {THETA_RANGE[1]}: an ascending list, logarithmic bins as {{from: 0.5, to: 300, "
            "bins: 9}, or `none` to predict ξ at the listed angles."
        )
    return tuple(map(float, edges))


def _expand_logarithmic_bins(keys: Mapping[str, Any]) -> list[float]:
    """Return the edges of {from, to, bins}, or an empty list if `keys` is invalid."""
    if set(keys) != {"from", "to", "bins"}:
        return []
    low, high, count = keys["from"], keys["to"], keys["bins"]
    if not (_is_angle(low) and _is_angle(high) and count in range(1, _MAX_BIN_COUNT + 1)):
        return []
    return [low * (high / low) ** (index / count) for index in range(int(count))] + [high]


def _is_angle(value: object) -> bool:
    return isinstance(value, Real) and 0 < float(value) <= THETA_RANGE[1]
