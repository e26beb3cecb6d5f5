"""CMB band powers with their window functions, and their conversion to blocks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.probes.cmb.observable import BandPowers
from cosmotension.theory.boltzmann.protocol import SPECTRA


@dataclass(frozen=True)
class Band:
    """One band power, predicted as `constant` + Σ weight · C_ℓ over the rows of `window`.

    form: The convention of `value`; see `compute_form_factor`.
    window: The result of `create_sparse_window`.
    """

    experiment: str
    spectrum: str
    form: str
    ell: float
    value: float
    window: Array
    constant: float = 0.0


type BandSet = tuple[list[Band], Array]  # bands and their covariance


def compute_form_factor(spectrum: str, form: str, ell: Array) -> Array:
    """Return the factor that converts C_ℓ of `spectrum` to `form`, at the multipoles `ell`.

    It is 1 for "C_ell", ℓ(ℓ+1) / 2π for "D_ell" and ℓ(ℓ+1) / 4 for "kappa". For the spectrum
    "PP", ℓ(ℓ+1) is squared.
    """
    modes = (ell * (ell + 1.0)) ** (2 if spectrum == "PP" else 1)
    return {"C_ell": np.ones(len(ell)), "D_ell": modes / (2 * np.pi), "kappa": modes / 4}[form]


def create_sparse_window(spectrum: str, ell: Array, weights: Array) -> Array:
    """Return rows of (index of `spectrum` in `SPECTRA`, `ell`, weight) for nonzero `weights`."""
    rows = np.column_stack(np.broadcast_arrays(SPECTRA.index(spectrum), ell, weights))
    return rows[weights != 0]


def create_bands(
    experiment: str, spectrum: str, form: str, values: Array, ell: Array, windows: Array
) -> list[Band]:
    """Create a band of `experiment` for each of `values`, which measure `spectrum` in `form`.

    `windows` has shape (values, `ell`), and weights the spectrum in that same form.
    """
    centers = windows @ ell / windows.sum(axis=1)
    weights = windows * compute_form_factor(spectrum, form, ell)
    sparse_windows = [create_sparse_window(spectrum, ell, row) for row in weights]
    return [
        Band(experiment, spectrum, form, round(center, 1), value, window)
        for center, value, window in zip(centers, values, sparse_windows, strict=True)
    ]


def stack_windows(windows: Sequence[Array]) -> Array:
    """Concatenate sparse `windows`, with the index of each as a new first column."""
    return np.vstack([np.insert(window, 0, row, axis=1) for row, window in enumerate(windows)])


def create_band_block(
    source: str, calibrations: Mapping[str, Mapping[str, str]], *band_sets: BandSet
) -> Block:
    """Join independent `band_sets` into the block of `source`; `calibrations` as in BandPowers."""
    bands = [band for members, _ in band_sets for band in members]
    columns = ["experiment", "spectrum", "form", "ell", "value", "constant"]
    table = pd.DataFrame({key: [getattr(band, key) for band in bands] for key in columns})
    series = table["spectrum"]
    if table["experiment"].nunique() > 1:
        series = table["experiment"] + " " + series
    table.insert(0, "name", series + table["ell"].map(" ℓ={:.0f}".format))
    observable = BandPowers(stack_windows([band.window for band in bands]), calibrations)
    covariance = block_diag(*(covariance for _, covariance in band_sets))
    return Block.from_source(source, observable, table.assign(series=series), covariance)
