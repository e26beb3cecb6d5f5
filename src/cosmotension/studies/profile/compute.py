"""A profile likelihood, its confidence intervals, and the marginal posterior for comparison."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.fitting.fit import Fit
from cosmotension.optimize.least_squares import minimize_least_squares
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.profile.checks import get_sampled_parameter, require_sampled_parameters
from cosmotension.studies.profile.emulator_validation import (
    find_unvalidated_nodes,
    refine_emulators,
)
from cosmotension.studies.profile.intervals import summarize_profile, tabulate_intervals
from cosmotension.studies.profile.scan import Scan, scan_line, scan_plane
from cosmotension.studies.profile.summary import VALUE_COLUMNS, ProfileSummary
from cosmotension.studies.result import Result
from cosmotension.studies.summary import collect_fit_diagnostics

_MAX_SCAN_PASSES = 3


def compute_profile(fit: Fit, names: Sequence[str], where: str) -> Result[ProfileSummary]:
    """
    Profile the likelihood of `fit` in the one or two parameters `names`.

    With two, each also gets its own profile, from which its intervals come. `where` is the config
    key that an error names.
    """
    require_sampled_parameters(fit.dataset, fit.theory.model, names, where)
    prior = fit.likelihood.prior
    indices = [prior.names.index(get_sampled_parameter(name)[0]) for name in names]
    factors = np.array([get_sampled_parameter(name)[1] for name in names])
    refined_fit, scans, initial_chi2 = _scan_with_refinement(fit, indices)
    masks = [find_unvalidated_nodes(refined_fit.likelihood, scan, initial_chi2) for scan in scans]
    best, min_chi2 = _refine_best_fit(refined_fit, scans, masks)

    details, profiles, ranges = {}, {}, {}
    for name, index, factor, scan, mask in zip(names, indices, factors, scans, masks, strict=False):
        line = details[f"line.{name}"] = _tabulate_scan(scan, mask, min_chi2, factor, prior.names)
        profiles[name] = summarize_profile(fit, name, factor * best[index], line, scan.points)
        ranges[name] = (factor * prior.low[index], factor * prior.high[index])
    details["samples"] = fit.samples[list(names)]
    is_line, diagnostics = len(names) == 1, collect_fit_diagnostics([fit.posterior_samples])
    summary = ProfileSummary(
        data=fit.dataset.name,
        model=fit.theory.model.name,
        parameter=names[0] if is_line else None,
        headline=profiles[names[0]] if is_line else None,
        parameters=profiles,
        posterior={name: fit.typed_summary.parameters[name] for name in names},
        priors=ranges,
        chi2=min_chi2,
        unchecked=int(sum(mask.sum() for mask in masks)),
        fits=diagnostics,
        misfits=find_misfits(diagnostics),
        caveats=fit.typed_summary.caveats,
    )
    tables = {
        "intervals": tabulate_intervals(summary),
        "profile": _tabulate_scan(scans[-1], masks[-1], min_chi2, factors, prior.names),
    }
    return Result.from_record(summary, tables, details)


def _scan_with_refinement(fit: Fit, indices: list[int]) -> tuple[Fit, list[Scan], float]:
    """
    Scan the parameters `indices`, and scan again whenever that leads to a refined emulator.

    Return `fit` with the emulators of the last pass; a scan of each parameter, followed by their
    plane if there are two; and the χ² of the fit's best point.
    """
    for remaining_passes in reversed(range(_MAX_SCAN_PASSES)):
        chi2 = float(np.square(fit.likelihood.compute_penalized_residuals(fit.best[None])).sum())
        scans = [scan_line(fit, index, chi2) for index in indices]
        if len(indices) > 1:
            scans.append(scan_plane(fit, indices, scans, chi2))
        if not remaining_passes or (refined_fit := refine_emulators(fit, scans, chi2)) is None:
            break
        fit = refined_fit
    return fit, scans, chi2


def _refine_best_fit(
    fit: Fit, scans: Sequence[Scan], unvalidated_masks: Sequence[Array]
) -> tuple[Array, float]:
    """
    Return the best fit and its χ², from minimizations that start at the best point of `fit`, and at
    the best node of each of `scans` outside its entry in `unvalidated_masks`.
    """
    best_nodes = [
        scan.points[np.where(mask, np.inf, scan.chi2).argmin()]
        for scan, mask in zip(scans, unvalidated_masks, strict=True)
    ]
    starts = np.array([start for start in (fit.best, *best_nodes) if np.isfinite(start).all()])
    points, chi2 = minimize_least_squares(
        fit.likelihood.compute_penalized_residuals, fit.likelihood.prior, starts
    )
    return points[chi2.argmin()], float(chi2.min())


def _tabulate_scan(
    scan: Scan,
    is_unvalidated: Array,
    min_chi2: float,
    factors: Array | float,
    sampled_names: Sequence[str],
) -> pd.DataFrame:
    """
    Return a row for each node of `scan`: its values times `factors`, its χ² minus `min_chi2`, and
    its best fit of each of `sampled_names`.

    Δχ² is infinite where the priors allow no cosmology, and NaN at a node that `is_unvalidated`.
    """
    table = pd.DataFrame(factors * scan.values, columns=VALUE_COLUMNS[: scan.values.shape[1]])
    table["delta_chi2"] = np.where(is_unvalidated, np.nan, np.maximum(scan.chi2 - min_chi2, 0))
    points = np.where(is_unvalidated[:, None], np.nan, scan.points)
    best_fits = pd.DataFrame(points, columns=sampled_names).add_prefix("best_")
    return table.assign(unchecked=is_unvalidated).join(best_fits)
