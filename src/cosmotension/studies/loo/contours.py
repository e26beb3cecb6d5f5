"""Posterior contours with few vertices, fast enough to compute for hundreds of subsets."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from contourpy import contour_generator
from matplotlib.path import Path as Polygon

from cosmotension.arrays import Array
from cosmotension.fitting.samples import to_getdist
from cosmotension.parameters import Interval

CONTOUR_LEVELS = (0.95, 0.68)
_SMOOTHING_SCALE = 0.45  # in standard deviations; fixed, so that all subsets are smoothed alike
_BIN_COUNT = 96
_MAX_VERTICES = 64
_MIN_ENCLOSED_FRACTION = 0.01  # of the distinct draws, for a polygon to be kept
_BOUND_DISTANCE = 0.3  # in standard deviations: a prior bound this near to a draw is active


def tabulate_contours(draws: pd.DataFrame, prior_ranges: Mapping[str, Interval]) -> pd.DataFrame:
    """
    Return the result of `compute_contours` with a row for each vertex. Its columns are the index
    of the `level`, the index of the polygon (`ring`), and the two coordinates.
    """
    columns = [*draws, "density"][:2]
    tables = {
        (level_index, polygon_index): pd.DataFrame(polygon.astype(np.float32), columns=columns)
        for level_index, polygons in enumerate(compute_contours(draws, prior_ranges))
        for polygon_index, polygon in enumerate(polygons)
    }
    return pd.concat(tables, names=["level", "ring"]).reset_index(["level", "ring"])


def compute_contours(
    draws: pd.DataFrame, prior_ranges: Mapping[str, Interval]
) -> list[list[Array]]:
    """
    Return a list of polygons, of shape (vertices, 2), for each level.

    If `draws` has two columns, the levels are `CONTOUR_LEVELS`. If it has one, there is one level
    with one polygon, which is the area under the density.
    """
    draws, prior_ranges = draws.astype(float), add_derived_ranges(prior_ranges)
    active_ranges = {
        name: prior_ranges[name]
        for name in draws
        if _is_near_bound(draws[name], prior_ranges[name])
    }
    if draws.shape[1] == 2:
        return _compute_credible_regions(draws, active_ranges)
    return [[_compute_density_polygon(draws, active_ranges)]]


def add_derived_ranges(prior_ranges: Mapping[str, Interval]) -> dict[str, Interval]:
    """Add ranges of Ω_m and S8, in which cosmic shear is plotted even if they are not sampled."""
    return {"Omega_m": (0, 1), "S8": (0, 2), **prior_ranges}


def _is_near_bound(values: pd.Series, prior_range: Interval) -> bool:
    low, high = prior_range
    return min(values.min() - low, high - values.max()) < _BOUND_DISTANCE * values.std()


def _compute_density_polygon(draws: pd.DataFrame, active_ranges: Mapping[str, Interval]) -> Array:
    """Return the normalized density of one parameter, closed at zero at both ends."""
    density = to_getdist(draws, active_ranges).get1DDensity(
        draws.columns[0], smooth_scale_1D=_SMOOTHING_SCALE
    )
    x = np.linspace(density.x[0], density.x[-1], 2 * _MAX_VERTICES)
    y = np.interp(x, density.x, density.P)
    return np.column_stack([[x[0], *x, x[-1]], [0, *y / np.trapezoid(y, x), 0]])


def _compute_credible_regions(
    draws: pd.DataFrame, active_ranges: Mapping[str, Interval]
) -> list[list[Array]]:
    """
    Return the polygons of each of the `CONTOUR_LEVELS` for two parameters.

    GetDist needs a grid fifty times larger for a tight degeneracy, so a shear transform first
    removes the correlation. It may only change a parameter that is not in `active_ranges`.
    """
    transform, covariance = np.eye(2), draws.cov().to_numpy()
    if unbounded := [index for index, name in enumerate(draws) if name not in active_ranges]:
        sheared, fixed = unbounded[0], 1 - unbounded[0]
        transform[fixed, sheared] = -covariance[fixed, sheared] / covariance[fixed, fixed]
    transformed = pd.DataFrame(draws.to_numpy() @ transform, columns=draws.columns)
    density = to_getdist(transformed, active_ranges).get2DDensity(
        *draws.columns, fine_bins_2D=_BIN_COUNT, smooth_scale_2D=_SMOOTHING_SCALE
    )
    points = transformed.to_numpy()
    # Thresholds are quantiles over the draws, so that smoothing does not widen a curved posterior.
    thresholds = np.quantile(density.Prob(*points.T), 1 - np.array(CONTOUR_LEVELS))
    # Padding with zeros closes the contour lines that end on a prior bound.
    x, y = (np.pad(axis, 1, mode="edge") for axis in (density.x, density.y))
    generator = contour_generator(x, y, np.pad(density.P, 1))
    regions = []
    for threshold in thresholds:
        lines = [_thin_vertices(np.asarray(line)) for line in generator.lines(threshold)]
        polygons = _drop_spurious_polygons(lines, points)
        regions.append([polygon @ np.linalg.inv(transform) for polygon in polygons])
    return regions


def _drop_spurious_polygons(polygons: Sequence[Array], points: Array) -> Sequence[Array]:
    """Drop the `polygons` that enclose few distinct `points`, which resampling may repeat."""
    if len(polygons) == 1:
        return polygons
    distinct_points = np.unique(points, axis=0)
    fractions = [Polygon(polygon).contains_points(distinct_points).mean() for polygon in polygons]
    min_fraction = min(_MIN_ENCLOSED_FRACTION, max(fractions))
    return [
        polygon
        for polygon, fraction in zip(polygons, fractions, strict=True)
        if fraction >= min_fraction
    ]


def _thin_vertices(polygon: Array) -> Array:
    return polygon[np.linspace(0, len(polygon) - 1, min(len(polygon), _MAX_VERTICES)).astype(int)]
