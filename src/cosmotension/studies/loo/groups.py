"""The groups of data points that a leave-out study withholds."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.data.grouping import Grouping
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.statistics.leave_out import sum_with_error

type Presets = Mapping[str, Sequence[str]]  # group names by preset name


def find_group_rows(
    dataset: Dataset, member: str, grouping: Grouping | None
) -> tuple[int, dict[str, Array]]:
    """
    Return the index of the block of `dataset` that contains the data set `member`, and the row
    indices in that block of each group. `grouping` defaults to that of the block's observable.
    """
    for block_index, block in enumerate(dataset.blocks):
        rows = np.flatnonzero(block.table["dataset"] == member)
        if rows.size and not block.auxiliary:
            table = block.table.iloc[rows]
            groups = (grouping or block.observable.get_default_grouping(table)).split_rows(table)
            return block_index, {name: rows[indices] for name, indices in groups.items()}
    raise InputError(f"leave_out: '{member}' is not a part of '{dataset.name}'.")


def validate_groups(dataset: Dataset, grouping: Grouping | None, presets: Presets) -> None:
    """Raise InputError unless `grouping` splits `dataset` into the groups that `presets` name."""
    validate_presets(presets, find_group_rows(dataset, dataset.name, grouping)[1])


def validate_presets(presets: Presets, group_names: Collection[str]) -> None:
    """Raise InputError if one of `presets` names a group that is not in `group_names`."""
    for preset, requested_names in presets.items():
        if unknown := [name for name in requested_names if name not in group_names]:
            raise build_unknown_name_error("group", unknown[0], group_names, f"preset '{preset}'")


def sum_group_scores(scores: pd.Series, has_overlap: bool) -> tuple[float, float]:
    """Return the sum of `scores` and its error, which is NaN if the groups share points."""
    total = sum_with_error(scores.to_numpy())
    return total.value, np.nan if has_overlap else total.error
