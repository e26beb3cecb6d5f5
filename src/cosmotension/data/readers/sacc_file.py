"""Opening a SACC file, and extracting its covariance and its windows."""

import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.readers.fits_file import open_fits, translate_read_errors
from cosmotension.exceptions import InputError

type Window = tuple[Array, Array]  # multipoles and their weights

_MAX_TOP_HAT_ELL = 1_000_000


def is_sacc_file(path: Path) -> bool:
    """Return whether `path` is HDF5, or FITS with SACC's extensions. Other content is refused."""
    import h5py

    with translate_read_errors(path, "HDF5"):
        if h5py.is_hdf5(path):
            return True
    with open_fits(path, "FITS or HDF5") as hdus:
        return any("SACCTYPE" in hdu.header for hdu in hdus)


def load_sacc(path: Path) -> Any:
    """Return the `sacc.Sacc` in `path`."""
    import sacc

    # sacc prints a deprecation notice for files from before its version 1.0, such as HSC's.
    with translate_read_errors(path, "SACC"), redirect_stdout(io.StringIO()):
        return sacc.Sacc.load(str(path))


def extract_covariance(content: Any, indices: list[int], path: Path) -> Array:
    """Return the covariance of the points `indices` of `content`, the `sacc.Sacc` in `path`."""
    if not content.has_covariance():
        raise InputError(f"{path}: it has no covariance. Add one with `Sacc.add_covariance`.")
    if content.covariance.size != len(content.data):
        raise InputError(
            f"{path}: its covariance has {content.covariance.size} rows for {len(content.data)} "
            "data points. Remove points with `Sacc.keep_indices`, which cuts both."
        )
    return content.covariance.dense[np.ix_(indices, indices)].astype(float)


def extract_ell_window(point: Any, path: Path) -> Window | None:
    """Return the window of a C_ℓ data point, or None if it has none.

    A top-hat covers `range(min, max)` and sums to 1. Tabulated weights are returned unchanged.
    """
    import sacc

    window = point.get_tag("window")
    if window is None:
        return None
    if isinstance(window, sacc.TopHatWindow):
        if not (window.min >= 0 and np.ceil(window.min) < window.max <= _MAX_TOP_HAT_ELL):
            raise InputError(
                f"{path}: a top-hat window runs from ℓ = {window.min:g} to {window.max:g}. It must "
                f"include an integer from 0 to {_MAX_TOP_HAT_ELL:,}, and excludes its upper limit."
            )
        ell = np.arange(np.ceil(window.min), window.max)
        is_logarithmic = isinstance(window, sacc.LogTopHatWindow)
        weights = 1 / ell.clip(1) if is_logarithmic else np.ones(len(ell))
        return ell, weights / weights.sum()
    ell = np.asarray(window.values, dtype=float)
    columns, index = np.reshape(window.weight, (len(ell), -1)).T, point.get_tag("window_ind")
    if index is None and len(columns) == 1:
        index = 0
    if index not in range(len(columns)):
        raise InputError(
            f"{path}: a point of {point.data_type} has window_ind = {index}, and its window has "
            f"{len(columns)} columns. Add the points with `Sacc.add_ell_cl`, which sets it."
        )
    weights = columns[int(index)].astype(float)
    if not (np.isfinite(ell).all() and np.isfinite(weights).all()):
        raise InputError(f"{path}: a window of {point.data_type} has NaN or infinite entries.")
    return ell, weights
