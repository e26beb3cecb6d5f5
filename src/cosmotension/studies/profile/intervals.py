"""A profile's intervals, and whether they have the coverage of confidence intervals."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.summary import ParameterSummary
from cosmotension.optimize.least_squares import compute_jacobian
from cosmotension.optimize.log_scale import get_log_transform
from cosmotension.optimize.rank import RANK_THRESHOLD
from cosmotension.statistics.confidence import (
    CONFIDENCE_LEVELS,
    Segment,
    compute_path_lengths,
    compute_wilks_threshold,
    find_feldman_cousins_segments,
    find_segments,
    is_gaussian_near_boundary,
)
from cosmotension.studies.profile.checks import get_sampled_parameter
from cosmotension.studies.profile.scan import DELTA_CHI2_CAP, MAX_DELTA_CHI2
from cosmotension.studies.profile.summary import (
    BoundSide,
    CoverageFailure,
    FeldmanCousinsIntervals,
    Intervals,
    ParameterProfile,
    ProfileSummary,
)

_BOUNDARY_TOLERANCE = 0.02  # between a prior bound and a physical boundary, in prior widths
_END_COLUMNS = ("lower_68", "upper_68", "lower_95", "upper_95")
_UNKNOWN_SEGMENT = (np.nan, np.nan)


def summarize_profile(
    fit: Fit, name: str, best: float, line: pd.DataFrame, points: Array
) -> ParameterProfile:
    """
    Return the intervals of the parameter `name` of `fit`, whose best-fit value is `best`.

    `line` is its profile, with the columns `value` and `delta_chi2`. `points` has the best fit at
    each row. Near a physical boundary, Feldman-Cousins intervals are added if they are valid.
    """
    values = line["value"].to_numpy()
    delta_chi2 = line["delta_chi2"].clip(upper=DELTA_CHI2_CAP).to_numpy()
    sampled_name, factor = get_sampled_parameter(name)
    low, high = factor * np.array(fit.likelihood.prior.ranges[sampled_name])
    ends: dict[BoundSide, tuple[int, float]] = {"lower": (0, low), "upper": (-1, high)}
    bound_delta_chi2 = {
        side: delta_chi2[index]
        for side, (index, bound) in ends.items()
        if values[index] == bound and delta_chi2[index] < MAX_DELTA_CHI2
    }
    thresholds = {key: compute_wilks_threshold(level) for key, level in CONFIDENCE_LEVELS.items()}
    segments = {key: find_segments(values, delta_chi2, thresholds[key]) for key in thresholds}
    profile = ParameterProfile(
        **vars(_build_intervals(segments)),
        best=best,
        at_prior_edge=[side for side, chi2 in bound_delta_chi2.items() if chi2 < thresholds["95"]],
    )
    if failure := _find_nesting_failure(fit, name):
        return replace(profile, uncalibrated=failure)
    sides = [side for side in bound_delta_chi2 if _is_physical_boundary(fit, sampled_name, side)]
    if not sides:
        return profile

    is_lower = min(sides, key=bound_delta_chi2.__getitem__) == "lower"
    outward = slice(None, None, 1 if is_lower else -1)  # orders the nodes from the boundary
    boundary, residuals = values[outward][0], _compute_residuals(fit, points[outward])
    distances = compute_path_lengths(residuals)
    connected_points = points[outward][np.isfinite(distances)]
    unidentified = _find_unidentified_parameters(fit, sampled_name, connected_points)
    if unidentified or not is_gaussian_near_boundary(residuals, delta_chi2[outward]):
        return replace(
            profile, uncalibrated=CoverageFailure(at=boundary, unidentified=unidentified)
        )
    segments = {
        key: find_feldman_cousins_segments(values, delta_chi2, distances[outward], level)
        for key, level in CONFIDENCE_LEVELS.items()
    }
    intervals = FeldmanCousinsIntervals(**vars(_build_intervals(segments)), boundary=boundary)
    return replace(profile, feldman_cousins=intervals)


def tabulate_intervals(summary: ProfileSummary) -> pd.DataFrame:
    """Return a row for each parameter and method, or several if its interval is disjoint."""
    rows = []
    for name, profile in summary.parameters.items():
        intervals_by_method = {
            "profile": profile,
            "Feldman-Cousins": profile.feldman_cousins,
            "posterior": summary.posterior[name],
        }
        rows += [
            (name, method, profile.best, *ends)
            for method, intervals in intervals_by_method.items()
            if intervals
            for ends in _list_segment_ends(intervals)
        ]
    return pd.DataFrame(rows, columns=["parameter", "method", "best", *_END_COLUMNS])


def _list_segment_ends(intervals: Intervals | ParameterSummary) -> list[tuple[float, ...]]:
    """
    Return the `_END_COLUMNS` of each 68% segment with the 95% segment around it, and of each 95%
    segment that contains none.
    """
    if isinstance(intervals, ParameterSummary) or max(map(len, intervals.pieces.values())) < 2:
        return [(intervals.lower_68, intervals.upper_68, intervals.lower_95, intervals.upper_95)]
    rows: list[tuple[float, ...]] = []
    for low, high in intervals.pieces["95"]:
        # The test is negated so that a segment with an unknown (NaN) end is kept.
        inner = [ends for ends in intervals.pieces["68"] if not (ends[1] < low or ends[0] > high)]
        rows += [(*ends, low, high) for ends in inner or [_UNKNOWN_SEGMENT]]
    return rows


def _build_intervals(segments: Mapping[str, list[Segment]]) -> Intervals:
    """Return the `segments` of each level together with their outermost ends."""
    (lower_68, upper_68), (lower_95, upper_95) = (
        np.ravel(segments[key] or [_UNKNOWN_SEGMENT])[[0, -1]] for key in ("68", "95")
    )
    return Intervals(
        lower_68=lower_68,
        upper_68=upper_68,
        lower_95=lower_95,
        upper_95=upper_95,
        pieces=dict(segments),
    )


def _find_nesting_failure(fit: Fit, name: str) -> CoverageFailure | None:
    """Return a failure if other parameters are unidentified where `name` has its nested value."""
    check = fit.typed_summary.checks.nested_at
    if check and check.passed and check.idle and name in check.values:
        return CoverageFailure(at=check.values[name], unidentified=check.idle)
    return None


def _is_physical_boundary(fit: Fit, name: str, side: BoundSide) -> bool:
    """
    Return whether the prior bound on this `side` of the parameter `name` of `fit` is at, or just
    inside, a physical limit, 0, or the value in ΛCDM.
    """
    model, prior = fit.theory.model, fit.likelihood.prior
    parameter = model.get_parameter(name, fit.dataset.nuisances.get(name))
    boundaries = [*parameter.limits, 0.0]
    if name in model.free_parameters and parameter.fiducial_value is not None:
        boundaries.append(parameter.fiducial_value)
    low, high = prior.ranges[name]
    gaps = [low - value if side == "lower" else value - high for value in boundaries]
    tolerance = _BOUNDARY_TOLERANCE * prior.width[prior.names.index(name)]
    return any(0 <= gap <= tolerance for gap in gaps)


def _compute_residuals(fit: Fit, points: Array) -> Array:
    """Return the whitened residuals and pulls at each row of `points`; NaN where it is NaN."""
    is_finite = np.isfinite(points).all(axis=1, keepdims=True)
    residuals = fit.likelihood.compute_penalized_residuals(np.where(is_finite, points, fit.best))
    return np.where(is_finite, residuals, np.nan)


def _find_unidentified_parameters(fit: Fit, profiled_name: str, points: Array) -> list[str]:
    """
    Return the parameters of `fit`, other than `profiled_name`, that affect the residuals at the
    last of `points` but not at the first.
    """
    prior, norms = fit.likelihood.prior, []
    for point in points[[0, -1]]:
        widths = get_log_transform(prior).compute_local_widths(point)
        jacobian = compute_jacobian(
            fit.likelihood.compute_penalized_residuals, point[None], widths, high=prior.high
        )[0]
        norms.append(np.linalg.norm(jacobian, axis=1))
    is_unidentified = (norms[0] < RANK_THRESHOLD) & (norms[1] > 10 * RANK_THRESHOLD)
    names = [prior.names[index] for index in np.flatnonzero(is_unidentified)]
    return [name for name in names if name != profiled_name]
