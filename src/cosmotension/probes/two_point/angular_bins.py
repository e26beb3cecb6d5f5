"""The edges of the angular bins over which ξ± is averaged."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.probes.two_point.theta_edges import CORRELATIONS, THETA_RANGE

# For ξ ∝ 1/θ, the average over a bin with this ratio of edges is 1.4% below the central value.
_MAX_RATIO_WITHOUT_EDGES = 1.4
_MIN_GRID_SIZE = 4  # fewer angles than this, in a format that allows samples, are not bins
_ROUNDING_TOLERANCE = 1.01  # the factor by which a listed angle may lie outside its bin
# Where a listed angle may lie in ln θ between edges from `theta_edges`. The geometric centre is at
# 0.5, and the area-weighted mean of a bin a decade wide is at 0.83.
_POSITION_RANGE = (0.2, 0.9)


def complete_edges(
    table: pd.DataFrame,
    is_selected: Array,
    configured_edges: Mapping[str, tuple[float, ...]],
    is_binned: bool,
    where: str,
) -> tuple[pd.DataFrame, bool]:
    """Return `table` with valid `low` and `high` in the rows of ξ± that are `is_selected`.

    Points without edges get `low = high = scale`. The second result says whether that happened
    without `theta_edges: none`.

    configured_edges: The parsed key `theta_edges`, which overrides the file's edges.
    is_binned: As in `TwoPointData`.
    where: The prefix of error messages.
    """
    table, has_missing_edges = table.copy(), False
    for statistic in CORRELATIONS:
        is_statistic = table["statistic"] == statistic
        rows = table.index[is_statistic & is_selected]
        if statistic in configured_edges:
            edges = _assign_edges(table.loc[rows], configured_edges[statistic], where)
            table.loc[rows, ["low", "high"]] = edges
            continue
        missing = rows[table.loc[rows, ["low", "high"]].isna().any(axis=1)]
        if len(missing):
            _check_spacing(table, is_statistic, is_binned, where)
            table.loc[missing, "low"] = table.loc[missing, "high"] = table.loc[missing, "scale"]
            has_missing_edges = True
        _check_edges(table.loc[rows], where)
    return table, has_missing_edges


def _assign_edges(points: pd.DataFrame, edges: tuple[float, ...], where: str) -> Array:
    """Return the bin of `edges` for each of `points`, of shape (points, 2).

    Empty `edges` give bins of zero width. Errors start with `where`.
    """
    theta = points["scale"].to_numpy()
    if not edges:
        return np.column_stack([theta, theta])
    bounds = np.array(edges)
    index = (np.searchsorted(bounds, theta) - 1).clip(0, len(edges) - 2)
    low, high = bounds[index], bounds[index + 1]
    position = np.log(theta / low) / np.log(high / low)
    is_off_center = (position < _POSITION_RANGE[0]) | (position > _POSITION_RANGE[1])
    is_shared = points.assign(index=index).duplicated(["pair", "index"]) & ~points.duplicated(
        ["pair", "scale"]
    )
    if (is_invalid := is_off_center | is_shared.to_numpy()).any():
        row = is_invalid.argmax()
        problem = "is not near its middle" if is_off_center[row] else "shares it with another angle"
        raise InputError(
            f"{where}: under `theta_edges`, the bin nearest to {points['name'].iloc[row]} runs "
            f"from {low[row]:.4g}′ to {high[row]:.4g}′, and the point {problem}. Give the edges, "
            "in arcminutes, with which the data were measured."
        )
    return np.column_stack([low, high])


def _check_edges(points: pd.DataFrame, where: str) -> None:
    """Refuse `points` whose bin is out of range or does not enclose their angle."""
    low, theta, high = (points[name] for name in ("low", "scale", "high"))
    is_valid = (low > 0) & (low <= high) & (high <= _ROUNDING_TOLERANCE * THETA_RANGE[1])
    is_valid &= theta.between(low / _ROUNDING_TOLERANCE, high * _ROUNDING_TOLERANCE)
    if not is_valid.all():
        point = points[~is_valid].iloc[0]
        raise InputError(
            f"{where}: the bin of {point['name']} runs from {point['low']:.4g}′ to "
            f"{point['high']:.4g}′. Edges must enclose the angle, above 0 and up to "
            f"{THETA_RANGE[1]:g}′. Give the right ones as `theta_edges`, or remove the point with "
            "`scale_cuts`."
        )


def _check_spacing(
    table: pd.DataFrame, is_statistic: pd.Series, is_binned: bool, where: str
) -> None:
    """Refuse the rows `is_statistic` of `table` if their angles are spaced like wide bins.

    `is_binned` is as in `TwoPointData`. The error starts with `where`, and suggests the edges.
    """
    by_pair = table[is_statistic & (table["scale"] > 0)].groupby(["sources", "pair"])["scale"]
    angles = max(by_pair.unique(), key=len)
    if len(angles) < (2 if is_binned else _MIN_GRID_SIZE):
        return
    steps = np.diff(np.log(np.sort(angles)))
    if (ratio := np.exp(np.median(steps))) <= _MAX_RATIO_WITHOUT_EDGES:
        return
    example = "as a list in arcminutes"
    all_angles = table["scale"][table["statistic"].isin(CORRELATIONS) & (table["scale"] > 0)]
    positions = np.log(all_angles / all_angles.min()) / steps.mean()
    if np.abs(positions - positions.round()).max() < 0.05:
        half_width = np.exp(steps.mean() / 2)
        low, high = all_angles.min() / half_width, all_angles.max() * half_width
        example += (
            ". If the listed angles are the geometric centres, that is `theta_edges: "
            f"{{from: {low:.4g}, to: {high:.4g}, bins: {round(positions.max()) + 1}}}`"
        )
    raise InputError(
        f"{where}: it has no bin edges, and its angles are a factor of {ratio:.2g} apart, so ξ at "
        f"a listed angle differs from its bin's average. Give `theta_edges` {example}. To predict "
        "ξ at the listed angles, set `theta_edges: none`."
    )
