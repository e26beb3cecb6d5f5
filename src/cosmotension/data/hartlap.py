"""The correction of a covariance that was estimated from a finite number of simulations."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cosmotension.data.block import Block
from cosmotension.data.filtering import evaluate_row_filter
from cosmotension.exceptions import InputError


def apply_hartlap_factor(
    block: Block, simulation_count: int, points: int | str | None, where: str
) -> Block:
    """Return `block` with its covariance multiplied by (n - 1) / (n - p - 2).

    The inverse is then unbiased (Hartlap et al. 2007, arXiv:astro-ph/0608064).

    simulation_count: n.
    points: p, or a row filter that selects p rows, or None for all rows.
    where: The data set's config key, for error messages.
    """
    simulation_count = int(simulation_count)
    if isinstance(points, str):
        point_count = int(evaluate_row_filter(block.table, points).sum())
    else:
        point_count = int(points or len(block.table))
    if simulation_count <= point_count + 2:
        raise InputError(
            f"{where}.hartlap: {simulation_count} simulations cannot give an invertible covariance "
            f"of {point_count} points. Correct the number, or cut the data in this entry to at "
            f"most {max(simulation_count - 3, 0)} points."
        )
    factor = (simulation_count - 1) / (simulation_count - point_count - 2)

    def scale_errors(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(error=table["error"] * np.sqrt(factor))

    assert block.source_table is not None and block.source_covariance is not None
    return replace(
        block,
        table=scale_errors(block.table),
        source_table=scale_errors(block.source_table),
        source_covariance=factor * block.source_covariance,
    )
