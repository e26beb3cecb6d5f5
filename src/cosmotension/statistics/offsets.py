"""The offset of a group of points from the fit to all other data, with the parameters refitted."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from cosmotension.arrays import Array
from cosmotension.data.observable import OffsetTemplate
from cosmotension.fitting.multiple_testing import apply_sidak_correction
from cosmotension.fitting.refinement import locate_optimum, optimize_with_validation
from cosmotension.likelihoods.batching import stack_columns
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import run_best_fit_search
from cosmotension.optimize.multistart import LOCAL_SEARCH, WARM_START_SEARCH, MultistartResult
from cosmotension.optimize.rank import compute_tangent_basis
from cosmotension.statistics.failures import STATISTIC_ERRORS, report_failure
from cosmotension.storage.records import serialize_record
from cosmotension.theory.theory import Theory

SIGNIFICANT_OFFSET_P = 0.01  # after the look-elsewhere correction
NOT_GAUSSIAN = "needs Gaussian errors"
NOT_MEASURABLE = "not measurable"
REFIT_FAILED = "refit failed"
_MIN_UNABSORBED_FRACTION = 1e-6  # of a template's χ², after the parameters are refitted
_MIN_FAMILY_CORRELATION = 0.995  # between the estimates of two indistinguishable offsets


@dataclass(frozen=True)
class RowGroup:
    """The group `name` of the member `dataset`: some `rows` of one component of the likelihood."""

    dataset: str
    name: str
    component_index: int
    rows: Array


@dataclass(frozen=True)
class OffsetCandidate:
    """One `template` on one `group`. `whitened` is its shape on that group's rows, whitened."""

    group: RowGroup
    template: OffsetTemplate
    whitened: Array


@dataclass(frozen=True)
class _OffsetEstimate:
    """The fitted columns of the offsets table. If they are NaN, `method` gives the reason."""

    offset: float = np.nan
    offset_error: float = np.nan
    offset_sigma: float = np.nan
    method: str = "refit"


def list_offset_candidates(
    likelihood: Likelihood, best: Array, groups: Sequence[RowGroup]
) -> list[OffsetCandidate]:
    """Pair each of `groups` with every offset template of its observable that is nonzero on it.

    The templates are evaluated for the prediction of `likelihood` at the point `best`.
    """
    cosmology = likelihood.create_cosmology(best[None])
    templates = [
        component.block.observable.build_templates(
            component.predict(cosmology)[0], component.block.table
        )
        for component in likelihood.require_conditioning("An offset")
    ]
    candidates = []
    for group in groups:
        whitener = likelihood.components[group.component_index].block.whitener
        for template in templates[group.component_index]:
            shape = np.zeros_like(template.shape)
            shape[group.rows] = template.shape[group.rows]
            if np.abs(shape).max() > 1e-12 * np.abs(template.shape).max():
                candidates.append(OffsetCandidate(group, template, whitener.whiten(shape)))
    return candidates


def fit_offsets(
    likelihood: Likelihood, best: Array, candidates: Sequence[OffsetCandidate]
) -> pd.DataFrame:
    """Fit each of `candidates` in turn, together with the parameters of `likelihood`.

    `best` is the best fit without an offset. The result has a row for each candidate, indexed by
    its position in `candidates`, most significant first:

    offset, offset_error: The data's excess over the fit to all other data, in the template's unit.
    offset_sigma: √Δχ², for the reduction of χ² by the offset.
    family: The same number for offsets that the data cannot distinguish.
    p: The probability of `offset_sigma`, with Šidák's correction for the number of families.
    """
    tangent_basis, rows, directions = _compute_point_tangent_basis(likelihood, best), [], []
    for candidate in candidates:
        group, template, whitened = candidate.group, candidate.template, candidate.whitened
        unabsorbed = _project_out_parameters(likelihood, candidate, tangent_basis)
        direction = 0 * unabsorbed
        block = likelihood.components[group.component_index].block
        if whitened[list(block.non_gaussian_rows)].any():
            estimate = _OffsetEstimate(method=NOT_GAUSSIAN)
        elif unabsorbed @ unabsorbed > _MIN_UNABSORBED_FRACTION * (whitened @ whitened):
            direction = unabsorbed / np.linalg.norm(unabsorbed)
            try:
                estimate = _fit_offset(likelihood, best, candidate)
            except STATISTIC_ERRORS as error:
                report_failure(f"The offset of {group.name}", error)
                estimate = _OffsetEstimate(method=REFIT_FAILED)
        else:
            estimate = _OffsetEstimate(method=NOT_MEASURABLE)
        directions.append(direction)
        rows.append(
            {"dataset": group.dataset, "group": group.name}
            | {"template": template.name, "unit": template.unit}
            | serialize_record(estimate)
        )

    table = pd.DataFrame(rows)
    correlations = np.array(directions) @ np.array(directions).T
    is_degenerate = np.abs(correlations) > _MIN_FAMILY_CORRELATION
    table["family"] = np.where(is_degenerate.any(axis=1), is_degenerate.argmax(axis=1), np.nan)
    local_p = 2 * special.ndtr(-table["offset_sigma"].astype(float))
    table["p"] = apply_sidak_correction(local_p, table["family"].nunique())
    # Within a family, the smaller group comes first: it is the simpler explanation.
    family_sigma = table.groupby("family")["offset_sigma"].transform("max")
    row_counts = [len(candidate.group.rows) for candidate in candidates]
    return table.iloc[np.lexsort([row_counts, -family_sigma])]


def _fit_offset(likelihood: Likelihood, best: Array, candidate: OffsetCandidate) -> _OffsetEstimate:
    """Refit `likelihood` from `best`, with the amplitude of `candidate` profiled."""
    index, whitened = candidate.group.component_index, candidate.whitened
    settings = WARM_START_SEARCH if likelihood.may_be_multimodal else LOCAL_SEARCH

    def run_search(theory: Theory) -> tuple[Likelihood, MultistartResult]:
        full = likelihood.with_theory(theory)
        profiled = full.profile_offset(index, whitened)
        return full, run_best_fit_search(profiled, best[None], settings)

    refined, search = optimize_with_validation(
        likelihood.theory, run_search, lambda result: [locate_optimum(result[0], result[1].best)]
    )
    cosmology = refined.create_cosmology(search.best[None])
    residuals = refined.require_residuals()[index].compute_point_residuals(cosmology)[0]
    tangent_basis = _compute_point_tangent_basis(refined, search.best)
    unabsorbed = _project_out_parameters(refined, candidate, tangent_basis)
    null_chi2 = np.square(likelihood.compute_penalized_residuals(best[None])).sum()
    return _OffsetEstimate(
        offset=float(whitened @ residuals / (whitened @ whitened)),
        offset_error=float(1 / np.linalg.norm(unabsorbed)),
        offset_sigma=max(null_chi2 - search.chi2.min(), 0) ** 0.5,
    )


def _compute_point_tangent_basis(likelihood: Likelihood, point: Array) -> Array:
    """Return orthonormal rows that span the Jacobian of the point residuals and prior pulls."""

    def compute_residuals(x: Array) -> Array:
        residuals = likelihood.compute_point_residuals(likelihood.create_cosmology(x))
        return stack_columns([residuals, likelihood.prior.compute_pulls(x)])

    return compute_tangent_basis(compute_residuals, point, likelihood.prior)


def _project_out_parameters(
    likelihood: Likelihood, candidate: OffsetCandidate, tangent_basis: Array
) -> Array:
    """Return the part of `candidate` that is orthogonal to the `tangent_basis` of `likelihood`."""
    preceding = likelihood.components[: candidate.group.component_index]
    start = sum(len(component.block.table) for component in preceding)
    template = np.zeros(tangent_basis.shape[1])
    template[start : start + len(candidate.whitened)] = candidate.whitened
    return template - (tangent_basis @ template) @ tangent_basis
