"""The offsets of a tension's groups: the columns that are reported, and their effect on Q."""

from collections.abc import Collection, Sequence
from functools import cache

import numpy as np
import pandas as pd
from scipy import special

from cosmotension.data.dataset import Block, Dataset
from cosmotension.fitting.multiple_testing import apply_sidak_correction
from cosmotension.statistics.attribution import RemainingTension, compute_remaining_tension
from cosmotension.statistics.offsets import NOT_GAUSSIAN, OffsetCandidate
from cosmotension.statistics.tension import TensionProblem


def annotate_offsets(
    offsets: pd.DataFrame,
    candidates: Sequence[OffsetCandidate],
    dataset: Dataset,
    requested_members: Collection[str],
) -> pd.DataFrame:
    """
    Add three columns to `offsets`, the result of `fit_offsets` for `candidates` in `dataset`.

    in_own_errors: The offset over the error that the group's own points give for it.
    asked: Whether the user chose the groups, which holds for the data sets `requested_members`.
    tried: The number of distinct offsets for which `p` is corrected. For a requested group, only
        the requested ones count.
    """
    ordered = [candidates[index] for index in offsets.index]
    blocks = [dataset.blocks[candidate.group.component_index] for candidate in ordered]
    errors = list(map(_compute_group_error, ordered, blocks, strict=True))
    is_auxiliary = np.array([block.auxiliary for block in blocks])
    is_requested = offsets["dataset"].isin(requested_members) & ~is_auxiliary
    families = offsets["family"]
    test_counts = np.where(is_requested, families[is_requested].nunique(), families.nunique())
    local_p = 2 * special.ndtr(-offsets["offset_sigma"].astype(float))
    return offsets.assign(
        p=apply_sidak_correction(local_p, test_counts),
        in_own_errors=offsets["offset"] / errors,
        asked=is_requested,
        tried=test_counts,
    )


def compute_remaining_tensions(
    problem: TensionProblem,
    offsets: pd.DataFrame,
    candidates: Sequence[OffsetCandidate],
    simulate: bool,
    rng: np.random.Generator,
) -> tuple[RemainingTension, RemainingTension | None]:
    """
    Return the tension of `problem` with the first of `offsets` free, and with the first requested
    one free if there is one.

    `offsets` is indexed by position in `candidates`. With `simulate`, each tension is calibrated
    on simulations that are drawn from `rng`.
    """

    @cache  # the two can be the same offset
    def compute_with_free_offset(index: int) -> RemainingTension:
        if offsets["method"][index] == NOT_GAUSSIAN:
            return RemainingTension()
        candidate = candidates[index]
        freed = problem.with_free_offset(candidate.group.component_index, candidate.whitened)
        return compute_remaining_tension(freed, simulate, rng)

    with_first, requested = compute_with_free_offset(offsets.index[0]), offsets[offsets["asked"]]
    return with_first, None if requested.empty else compute_with_free_offset(requested.index[0])


def _compute_group_error(candidate: OffsetCandidate, block: Block) -> float:
    """Return the error of the template's amplitude, as an inverse-variance mean over its group."""
    rows, shape = candidate.group.rows, candidate.template.shape
    weights = np.zeros(len(block.table))
    weights[rows] = shape[rows] / block.table["error"].to_numpy()[rows] ** 2
    return block.whitener.compute_weighted_sum_std(weights / (weights @ shape))
