"""The keys `quantity`, `spectrum` and `parameter`, which label the rows in place of a column.

This module does not import NumPy.
"""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

from cosmotension.exceptions import InputError

# One label for all rows, or runs in the table's order: each a label, or a label and a row count.
type RowLabels = str | Sequence[str | Sequence[Any]]

ROW_LABEL_EXAMPLES = {"quantity": "f_sigma8", "spectrum": "TT", "parameter": "H0"}


def expand_row_labels(key: str, labels: RowLabels, row_count: int, where: str) -> list[str]:
    """Return the label of each of `row_count` rows, from the value `labels` of `key`.

    Errors start with `where`.
    """
    runs = (
        [(labels, row_count)] if isinstance(labels, str) else parse_label_runs(key, labels, where)
    )
    if (labeled_count := sum(count for _, count in runs)) != row_count:
        raise InputError(
            f"{where}: `{key}` labels {labeled_count} rows, and the table has {row_count}. Count "
            "the rows before any `select`."
        )
    return [label for label, count in runs for _ in range(count)]


def parse_label_runs(key: str, labels: object, where: str) -> list[tuple[str, int]]:
    """Return (label, row count) for each run in the list `labels` of the key `where`.`key`."""
    runs = []
    for run in labels if isinstance(labels, list | tuple) else [None]:
        match run:
            case str():
                runs.append((run, 1))
            case [str() as label, Integral() as count] if int(count) > 0:
                runs.append((label, int(count)))
            case _:
                example = ROW_LABEL_EXAMPLES[key]
                raise InputError(
                    f"{where}.{key}: give one name for all rows, as {example}, or a list of names "
                    f"with their row counts in the table's order, as [[{example}, 3], …]."
                )
    return runs
