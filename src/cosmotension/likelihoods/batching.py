"""Helpers for functions of a batch of parameter points, which have one row for each point."""

from collections.abc import Callable, Sequence

import numpy as np

from cosmotension.arrays import Array

CHUNK_SIZE = 1024  # parameter points; few enough for the processor's cache


def stack_columns(arrays: Sequence[Array]) -> Array:
    """Concatenate `arrays` along axis 1, repeating any that has a single row."""
    row_count = max(len(array) for array in arrays)
    return np.hstack(
        [array if len(array) == row_count else np.repeat(array, row_count, 0) for array in arrays]
    )


def evaluate_in_chunks(
    function: Callable[[Array], Array], points: Array, chunk_size: int = CHUNK_SIZE
) -> Array:
    """Apply `function` to `chunk_size` rows of `points` at a time, without NumPy's warnings."""
    starts = range(0, len(points), chunk_size)
    with np.errstate(all="ignore"):
        return np.concatenate([function(points[start : start + chunk_size]) for start in starts])
