"""Validation of the emulators along a profile, which can leave the region of the posterior."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.fitting.checks import require_recombination_coverage
from cosmotension.fitting.emulator_validation import compute_extrapolation, validate_emulators
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.refinement import condition_on_run, locate_optimum
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.sampling.resampling import select_spaced_indices
from cosmotension.studies.profile.scan import MAX_DELTA_CHI2, Scan

_CONDITIONING_RUN_COUNT = 8  # for each scan
_VALIDATION_POINT_COUNT = 7


def refine_emulators(fit: Fit, scans: Sequence[Scan], min_chi2: float) -> Fit | None:
    """
    Return `fit` with its emulators conditioned on solver runs at the unvalidated nodes of `scans`.

    Only nodes within `MAX_DELTA_CHI2` of `min_chi2` count. Return None if there are none, or if
    the solver fails at all of them.
    """
    likelihood, theory = fit.likelihood, fit.theory
    if not theory.emulators:
        return None
    for scan in scans:
        is_relevant = scan.chi2 < min_chi2 + MAX_DELTA_CHI2
        points = scan.points[find_unvalidated_nodes(likelihood, scan, min_chi2) & is_relevant]
        for point in points[select_spaced_indices(len(points), _CONDITIONING_RUN_COUNT)]:
            with suppress(TheoryError):
                theory, _ = condition_on_run(theory, locate_optimum(likelihood, point))
    if theory is fit.theory:
        return None
    theory, _ = condition_on_run(theory, locate_optimum(likelihood, fit.best))
    # The leverage is now small at these points, so only new solver runs can validate them.
    emulators = {
        product: replace(emulator, max_validated_leverage=1e-9)
        for product, emulator in theory.emulators.items()
    }
    return replace(fit, likelihood=likelihood.with_theory(theory.with_products(**emulators)))


def find_unvalidated_nodes(likelihood: Likelihood, scan: Scan, min_chi2: float) -> Array:
    """
    Return a mask of the nodes of `scan` at which an emulator of `likelihood` is not validated.

    Nodes beyond the validated region count as validated if their χ² is within `MAX_DELTA_CHI2` of
    `min_chi2`, and the solver confirms a sample of such nodes that includes the farthest.
    """
    is_finite = np.isfinite(scan.chi2)
    extrapolation = np.zeros(len(scan.chi2))
    extrapolation[is_finite] = [
        _compute_point_extrapolation(likelihood, point) for point in scan.points[is_finite]
    ]
    is_relevant = scan.chi2 < min_chi2 + MAX_DELTA_CHI2
    candidates = np.flatnonzero((extrapolation > 1) & np.isfinite(extrapolation) & is_relevant)
    if candidates.size:
        farthest_first = candidates[np.argsort(-extrapolation[candidates])]
        ranks = np.linspace(0, candidates.size - 1, _VALIDATION_POINT_COUNT).astype(int)
        with suppress(TheoryError):  # if the solver fails there, the nodes stay unvalidated
            if validate_emulators(likelihood, scan.points[farthest_first[ranks]]).passed:
                return extrapolation > extrapolation[candidates].max()
    return extrapolation > 1


def _compute_point_extrapolation(likelihood: Likelihood, point: Array) -> float:
    """Return `compute_extrapolation` at `point`; infinity beyond the recombination fit's range."""
    try:
        require_recombination_coverage(likelihood, point[None])
    except TheoryError:
        return np.inf
    return compute_extrapolation(likelihood.create_cosmology(point[None]))
