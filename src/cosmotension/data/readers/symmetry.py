"""Removing the numerical asymmetry of a covariance matrix, and rejecting a significant one."""

from collections.abc import Iterator

import numpy as np
from scipy import linalg

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError

BLOCK_SIZE = 256  # the matrix is processed in blocks this wide, to avoid a copy of it
_ROUNDING_TOLERANCE = 1e-4  # a difference of correlation coefficients that is always accepted
# Beyond rounding, the limit on every element of C - Cᵀ in the basis that whitens (C + Cᵀ) / 2.
_MAX_WHITENED_ASYMMETRY = 0.05


def symmetrize_covariance(matrix: Array, where: str) -> Array:
    """Overwrite the square `matrix` with (C + Cᵀ) / 2 and return it.

    A significant asymmetry raises an InputError that starts with `where`.
    """
    errors = np.sqrt(np.abs(matrix.diagonal())).clip(1e-150)
    max_asymmetry, i, j = 0.0, 0, 0
    for rows, columns in _iterate_lower_blocks(len(matrix)):
        asymmetry = np.abs(matrix[rows, columns] - matrix[columns, rows].T)
        asymmetry /= np.outer(errors[rows], errors[columns])
        if asymmetry.max() > max_asymmetry:
            offsets = np.unravel_index(asymmetry.argmax(), asymmetry.shape)
            max_asymmetry, (i, j) = asymmetry.max(), np.add(offsets, (rows.start, columns.start))
    if max_asymmetry > _ROUNDING_TOLERANCE and not _is_asymmetry_negligible(matrix):
        raise InputError(
            f"{where}: the covariance is not symmetric: row {i + 1}, column {j + 1} is "
            f"{matrix[i, j]:g}, but row {j + 1}, column {i + 1} is {matrix[j, i]:g}. "
            "Give the full matrix, with both triangles equal."
        )
    if max_asymmetry > 0:
        for rows, columns in _iterate_lower_blocks(len(matrix)):
            mean = (matrix[rows, columns] + matrix[columns, rows].T) / 2
            matrix[rows, columns], matrix[columns, rows] = mean, mean.T
    return matrix


def _iterate_lower_blocks(size: int) -> Iterator[tuple[slice, slice]]:
    for row in range(0, size, BLOCK_SIZE):
        for column in range(0, row + 1, BLOCK_SIZE):
            yield slice(row, row + BLOCK_SIZE), slice(column, column + BLOCK_SIZE)


def _is_asymmetry_negligible(matrix: Array) -> bool:
    if not (np.triu(matrix, 1).any() and np.tril(matrix, -1).any()):
        return False  # one triangle is missing, and the mean would halve the other
    factor, failed_row = linalg.lapack.dpotrf((matrix + matrix.T) / 2, lower=True, overwrite_a=True)
    if failed_row:
        return False
    half_whitened = linalg.solve_triangular(factor, matrix - matrix.T, lower=True)
    whitened = linalg.solve_triangular(factor, half_whitened.T, lower=True)
    return bool(np.abs(whitened).max() <= _MAX_WHITENED_ASYMMETRY)
