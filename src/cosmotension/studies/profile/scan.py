"""The adaptive grid of a profile: out to 3σ or the prior bound, and refined at interval ends."""

from dataclasses import dataclass

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.parameters import LogUniform
from cosmotension.statistics.confidence import (
    CONFIDENCE_LEVELS,
    compute_wilks_threshold,
    find_segments,
)
from cosmotension.statistics.profile import ProfileLikelihood

MAX_DELTA_CHI2 = 10.0  # a scan extends until Δχ² exceeds this
DELTA_CHI2_CAP = 1e6  # replaces an infinite Δχ² in interpolations
_LINE_NODE_COUNT, _EXTENSION_NODE_COUNT, _COARSE_NODE_COUNT = 31, 6, 9
_PLANE_NODE_COUNT = 25  # along each axis
_GLOBAL_SEARCH_STRIDE = 4  # in nodes, along a line or along each axis of a plane
_REFINEMENT_COUNT = 3


@dataclass(frozen=True, eq=False)
class Scan:
    """
    A profile on a grid of nodes.

    values: The profiled parameters' values, of shape (nodes, 1 or 2).
    points: The best fit at each node, of shape (nodes, sampled parameters).
    chi2: Its χ², which is infinite where no allowed point was found.
    """

    values: Array
    points: Array
    chi2: Array


def scan_line(fit: Fit, index: int, min_chi2: float) -> Scan:
    """Profile the sampled parameter `index` of `fit`, whose least known χ² is `min_chi2`."""
    profile, prior = ProfileLikelihood(fit, [index]), fit.likelihood.prior
    low, high, max_chi2 = prior.low[index], prior.high[index], min_chi2 + MAX_DELTA_CHI2
    mode_values = fit.optima[profile.compute_chi2(fit.optima) < max_chi2][:10, index]
    scan = _extend_scan(profile, None, _select_initial_values(fit, index, mode_values))

    # A minimum with little posterior volume may lie outside the range of the chain.
    if not fit.likelihood.is_emulated:
        distribution = prior.distributions[prior.names[index]]
        values = _create_grid(fit, index, distribution.low, distribution.high, _COARSE_NODE_COUNT)
        coarse_scan = _extend_scan(profile, None, values)
        scan = _extend_scan(profile, scan, coarse_scan.values[coarse_scan.chi2 < max_chi2, 0])
    for end_index, bound in ((0, low), (-1, high)):
        while scan.chi2[end_index] < max_chi2 and (end := scan.values[end_index, 0]) != bound:
            step = np.ptp(scan.values) / 3
            new_end = np.clip(end + np.sign(bound - end) * step, low, high)
            values = _create_grid(fit, index, end, new_end, _EXTENSION_NODE_COUNT + 1)
            scan = _extend_scan(profile, scan, values)
    for _ in range(_REFINEMENT_COUNT):
        values = _select_refinement_values(scan, min(min_chi2, scan.chi2.min()))
        scan = _extend_scan(profile, scan, values)
    return scan


def scan_plane(fit: Fit, indices: list[int], line_scans: list[Scan], min_chi2: float) -> Scan:
    """
    Profile the two sampled parameters `indices` of `fit`, on a grid that spans their `line_scans`.
    `min_chi2` is the least known χ². The second parameter varies fastest.
    """
    axes = []
    for index, scan in zip(indices, line_scans, strict=True):
        delta_chi2 = np.minimum(scan.chi2 - min_chi2, DELTA_CHI2_CAP)
        ends = np.ravel(find_segments(scan.values[:, 0], delta_chi2, 0.8 * MAX_DELTA_CHI2))
        axes.append(_create_grid(fit, index, ends[0], ends[-1], _PLANE_NODE_COUNT))
    grid = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)
    profile, values = ProfileLikelihood(fit, indices), grid.reshape(-1, 2)
    coarse_values = grid[::_GLOBAL_SEARCH_STRIDE, ::_GLOBAL_SEARCH_STRIDE].reshape(-1, 2)
    starts = [profile.minimize_globally(coarse_values), *(scan.points for scan in line_scans)]
    points = profile.minimize_locally(values, np.vstack(starts))
    points = profile.restart_from_neighbors(values, points, grid.shape[:2])
    return Scan(values, points, profile.compute_chi2(points))


def _select_initial_values(fit: Fit, index: int, mode_values: Array) -> Array:
    """
    Return a grid of parameter `index` that spans the posterior of `fit` and the `mode_values`,
    together with those values and with the parameter's value in ΛCDM.
    """
    prior, model = fit.likelihood.prior, fit.theory.model
    low, high, name = prior.low[index], prior.high[index], prior.names[index]
    spanned = np.append(np.quantile(fit.points[:, index], [0.001, 0.999]), mode_values)
    margin = 0.1 * np.ptp(spanned)
    start, end = max(spanned.min() - margin, low), min(spanned.max() + margin, high)
    values = np.append(_create_grid(fit, index, start, end, _LINE_NODE_COUNT), mode_values)
    fiducial = model.get_parameter(name).fiducial_value if name in model.free_parameters else None
    is_in_prior = fiducial is not None and low <= fiducial <= high
    return np.append(values, [fiducial]) if is_in_prior else values


def _create_grid(fit: Fit, index: int, start: float, end: float, node_count: int) -> Array:
    """
    Return `node_count` values from `start` to `end`. Their spacing is logarithmic if parameter
    `index` of `fit` has a log-uniform prior, and otherwise linear.
    """
    prior = fit.likelihood.prior
    if isinstance(prior.distributions[prior.names[index]], LogUniform):
        return np.geomspace(start, end, node_count)
    return np.linspace(start, end, node_count)


def _select_refinement_values(scan: Scan, min_chi2: float) -> Array:
    """Return new nodes: the interval ends, and the midpoints of large steps in √Δχ² near them."""
    values, delta_chi2 = scan.values[:, 0], np.minimum(scan.chi2 - min_chi2, DELTA_CHI2_CAP)
    interval_ends = [
        np.ravel(find_segments(values, delta_chi2, compute_wilks_threshold(level)))
        for level in CONFIDENCE_LEVELS.values()
    ]
    is_large_step = np.abs(np.diff(np.sqrt(delta_chi2))) > 0.5
    is_relevant = np.minimum(delta_chi2[1:], delta_chi2[:-1]) < MAX_DELTA_CHI2
    midpoints = (values[1:] + values[:-1]) / 2
    candidates = np.concatenate([*interval_ends, midpoints[is_large_step & is_relevant]])
    node_distances = np.abs(candidates[:, None] - values).min(axis=1)
    return candidates[node_distances > 0.05 * np.interp(candidates, values, np.gradient(values))]


def _extend_scan(profile: ProfileLikelihood, scan: Scan | None, new_values: Array) -> Scan:
    """Return the line `scan`, or an empty one, with `profile` evaluated at `new_values` too."""
    values = np.setdiff1d(new_values, [] if scan is None else scan.values)[:, None]
    if scan is not None and not values.size:
        return scan
    # With a user-defined function, the global minimum can jump at any node. With the built-in
    # models it moves slowly.
    if profile.fit.likelihood.may_be_multimodal:
        points = profile.minimize_globally(values)
    else:
        starts = profile.minimize_globally(values[::_GLOBAL_SEARCH_STRIDE])
        if scan is not None:
            starts = np.vstack([starts, scan.points])
        points = profile.minimize_locally(values, starts)
    if scan is not None:
        values, points = np.vstack([scan.values, values]), np.vstack([scan.points, points])
    order = np.argsort(values[:, 0])
    points = profile.restart_from_neighbors(values[order], points[order], order.shape)
    return Scan(values[order], points, profile.compute_chi2(points))
