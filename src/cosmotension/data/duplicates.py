"""Checks that the blocks of a join do not count a measurement twice."""

from collections.abc import Sequence

import pandas as pd

from cosmotension.data.block import Block
from cosmotension.data.compatibility import describe_double_counting
from cosmotension.data.overlap import count_duplicate_points
from cosmotension.exceptions import InputError

_FIX = (
    "Use one, or cut them apart with `select`. If they only look alike, as forecasts can, set "
    "`independent: true`."
)


def check_duplicates(first: Block, second: Block) -> None:
    """Raise an InputError if a user-defined block duplicates or is correlated with the other."""
    has_user_block = first.is_user_defined or second.is_user_defined
    if not has_user_block or first.independent or second.independent:
        return
    names = f"'{first.name}' and '{second.name}'"
    observable = first.observable
    is_same_type = type(observable) is type(second.observable)
    is_same_observable = is_same_type and first.claims.function == second.claims.function
    is_published = not (first.is_user_defined and second.is_user_defined)

    def count_duplicates(table: pd.DataFrame, other_table: pd.DataFrame) -> int:
        count = count_duplicate_points(table, other_table, is_same_observable)
        if count or not is_same_type or table.empty:
            return count
        shift = observable.estimate_copy_shift(table, other_table, is_published)
        return count_duplicate_points(table, other_table, is_same_observable, shift) if shift else 0

    if count := count_duplicates(first.table, second.table):
        points = "point" if count == 1 else "points"
        raise InputError(
            f"{names} have {count} {points} in common, which would count twice. {_FIX}"
        )
    if (
        is_same_type
        and is_published
        and (objects := observable.describe_shared_objects(first.table, second.table))
    ):
        raise InputError(f"{names} share {objects}, which would count twice. {_FIX}")
    if any(
        count_duplicates(block.correlated_excluded_rows, other.table)
        for block, other in ((first, second), (second, first))
    ):
        raise InputError(
            f"{names} are correlated parts of one table, loaded under two names. Load it once and "
            "cut it with `select` (and `base`), which keeps their covariance, or set "
            "`independent: true` to neglect that."
        )


def check_duplicate_constraints(blocks: Sequence[Block]) -> None:
    """Raise an InputError if a constraint repeats an auxiliary one, as on τ or a calibration."""
    auxiliary = {name: block for block in blocks if block.auxiliary for name in block.dependencies}
    for block in blocks:
        if block.auxiliary or not block.observable.is_parameter_constraint:
            continue
        is_separate_measurement = block.independent and not block.mock
        if not is_separate_measurement and (repeated := block.dependencies & auxiliary.keys()):
            name, source = min(repeated), f"'{block.name}'"
            raise InputError(describe_double_counting(name, source, auxiliary[name].name, source))
