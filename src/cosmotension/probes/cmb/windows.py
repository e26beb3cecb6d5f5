"""The window functions of a user's band powers, from a table, an array or a SACC file."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.cells import parse_numbers
from cosmotension.data.readers.sacc_file import Window
from cosmotension.data.readers.table import read_cells
from cosmotension.exceptions import InputError
from cosmotension.theory.precision import HIGH_ELL_PRECISION

type MatrixSource = Array | pd.DataFrame | Path | str
type WindowSource = MatrixSource | Mapping[str, MatrixSource]

_MAX_TRIMMED_FRACTION = 1e-6  # of a window's total absolute weight


def read_windows(
    window_source: WindowSource, spectra: Array, first_ell: int | None, where: str
) -> list[Window]:
    """Return the window of each band, from the keys `windows` (`window_source`) and `first_ell`.

    `spectra` has each band's spectrum, in the table's order. Errors start with `where`.
    """
    if isinstance(window_source, Mapping):
        sources = {str(key).upper(): source for key, source in window_source.items()}
        if missing := [spectrum for spectrum in spectra if spectrum not in sources]:
            raise InputError(f"{where}: `windows` has none for {missing[0]}. Add them.")
        groups = [
            (np.flatnonzero(spectra == spectrum), sources[spectrum], f"{spectrum} bands")
            for spectrum in dict.fromkeys(spectra)
        ]
    else:
        groups = [(np.arange(len(spectra)), window_source, "bands")]
    windows: dict[int, Window] = {}
    for rows, source, description in groups:
        location = str(source) if isinstance(source, Path | str) else f"{where}, `windows`"
        matrix = _read_matrix(source, location)
        expectation = f"{where} has {len(rows)} {description}"
        if first_ell is None:
            ell, weights = _split_ell_column(matrix, len(rows), expectation, location)
        else:
            weights = _orient_weights(matrix, len(rows), expectation, location)
            ell = first_ell + np.arange(len(weights), dtype=float)
        windows |= {int(row): (ell, column) for row, column in zip(rows, weights.T, strict=True)}
    return [windows[row] for row in range(len(spectra))]


def trim_window(ell: Array, weights: Array, where: str) -> Window:
    """Return `ell` and `weights` without the monopole, the dipole and a negligible tail.

    Errors start with `where`.
    """
    if (ell != ell.round()).any() or (np.diff(ell) <= 0).any():
        raise InputError(f"{where}: the multipoles of its window must be ascending integers.")
    magnitudes = np.abs(weights) * (ell >= 2)
    if not magnitudes.any():
        raise InputError(f"{where}: its window is 0 at every ℓ from 2 up.")
    last_ell = ell[
        np.cumsum(magnitudes[::-1])[::-1] > _MAX_TRIMMED_FRACTION * magnitudes.sum()
    ].max()
    if last_ell > HIGH_ELL_PRECISION.l_max:
        raise InputError(
            f"{where}: its window reaches ℓ = {last_ell:.0f}, and the spectra end at "
            f"{HIGH_ELL_PRECISION.l_max}. Remove that band from the files, or end its window there."
        )
    mask = (ell >= 2) & (ell <= last_ell)
    return ell[mask], weights[mask]


def _split_ell_column(
    matrix: Array, band_count: int, expectation: str, location: str
) -> tuple[Array, Array]:
    """Split `matrix` into ℓ and weights of shape (multipoles, `band_count`).

    Rows of zeros are padding. An error names `location`, and quotes the clause `expectation`.
    """
    if matrix.shape[1] != band_count + 1:
        advice = "Give ℓ in the first column, and then one column for each band."
        if matrix.shape[1] > 1 and band_count % (matrix.shape[1] - 1) == 0:
            advice += " If several spectra share it, name it for each, as {TT: w.txt, EE: w.txt}."
        if band_count in matrix.shape and not _has_ell_column(matrix):
            advice = "If it has no ℓ, give the ℓ of its first weight, as in `first_ell: 0`."
        raise InputError(
            f"{location}: it has {matrix.shape[1]} columns and {len(matrix)} rows, and "
            f"{expectation}. {advice}"
        )
    matrix = matrix[matrix.any(axis=1)]
    if len(matrix) and not _has_ell_column(matrix):
        raise InputError(f"{location}: its first column must be ℓ, rising in steps of 1.")
    return matrix[:, 0], matrix[:, 1:]


def _has_ell_column(matrix: Array) -> bool:
    ell = matrix[:, 0]
    return bool((ell == ell.round()).all() and ell[0] >= 0 and (np.diff(ell) == 1).all())


def _orient_weights(matrix: Array, band_count: int, expectation: str, location: str) -> Array:
    """Return `matrix`, which has no ℓ, in the shape (multipoles, `band_count`).

    An error names `location`, and quotes the clause `expectation`.
    """
    if len(matrix) > 2 and _has_ell_column(matrix):
        raise InputError(f"{location}: its first column is ℓ. Remove `first_ell`.")
    if matrix.shape.count(band_count) != 1:
        raise InputError(
            f"{location}: it has {matrix.shape[1]} columns and {len(matrix)} rows, and "
            f"{expectation}. With `first_ell`, give one row or one column for each band, and no ℓ."
        )
    return matrix if matrix.shape[1] == band_count else matrix.T


def _read_matrix(source: MatrixSource, location: str) -> Array:
    source = Path(source).expanduser() if isinstance(source, Path | str) else source
    if isinstance(source, Path) and source.suffix.lower() != ".npy":
        cells = read_cells(source, ["ell"])
        return np.column_stack([parse_numbers(cells, name, location) for name in cells])
    try:
        matrix = np.array(np.load(source) if isinstance(source, Path) else source, dtype=float)
    except (OSError, EOFError, TypeError, ValueError) as error:
        raise InputError(f"{location} cannot be read as numbers: {error}") from None
    if matrix.ndim != 2 or not matrix.size or not np.isfinite(matrix).all():
        raise InputError(f"{location}: give a table of finite numbers, with a row for each ℓ.")
    return matrix
