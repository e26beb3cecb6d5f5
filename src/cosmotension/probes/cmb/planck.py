"""Readers of Planck 2018: plik-lite, two low-ℓ temperature bins, and the lensing reconstruction."""

from collections.abc import Mapping

import numpy as np
from scipy.io import FortranFile

from cosmotension.arrays import Array
from cosmotension.probes.catalog_entry import FileLocator
from cosmotension.probes.cmb.bands import Band, BandSet, compute_form_factor, create_sparse_window

PLIK_BIN_COUNTS = {"TT": 215, "TE": 199, "EE": 199}


def read_plik_lite(
    locate_file: FileLocator, bin_counts: Mapping[str, int] = PLIK_BIN_COUNTS
) -> BandSet:
    """Read the first `bin_counts` bins of each spectrum, as C_ℓ in μK²."""
    ell, value, _ = np.loadtxt(locate_file("planck_plik_lite/cl_cmb_plik_v22.dat"), unpack=True)
    bins = _read_bins(locate_file, "planck_plik_lite/{}.dat", first_ell=30)
    layout = [(name, index) for name, count in PLIK_BIN_COUNTS.items() for index in range(count)]
    rows, bands = [], []
    for row, (spectrum, index) in enumerate(layout):
        if index < bin_counts.get(spectrum, 0):
            window = create_sparse_window(spectrum, *bins[index])
            rows.append(row)
            bands.append(Band("Planck", spectrum, "C_ell", ell[row], value[row], window))
    with FortranFile(locate_file("planck_plik_lite/c_matrix_plik_v22.dat")) as file:
        lower = np.tril(file.read_reals().reshape(len(layout), -1))  # the file fills one triangle
    return bands, (lower + np.tril(lower, -1).T)[np.ix_(rows, rows)]


def read_low_ell_temperature(locate_file: FileLocator) -> BandSet:
    """Read the two independent TT bins below ℓ = 30, as C_ℓ in μK²."""
    path = locate_file("planck_low_ell/CTT_bin_low_ell_2018.dat")
    centers, values, errors = np.loadtxt(path, unpack=True)
    bins = _read_bins(locate_file, "planck_low_ell/{}_low_ell.dat", first_ell=2)
    bands = [
        Band("Planck", "TT", "C_ell", center, value, create_sparse_window("TT", ell, weights))
        for (ell, weights), center, value in zip(bins, centers, values, strict=True)
    ]
    return bands, np.diag(errors**2)


def read_lensing(locate_file: FileLocator) -> BandSet:
    """Read the bins of [L(L+1)]² C_L / 2π, with a correction that is linear in all four spectra."""
    measurements = np.loadtxt(locate_file("planck_lensing/bandpowers.dat"))
    fiducial = np.loadtxt(locate_file("planck_lensing/lensing_fiducial_correction.dat"))[:, 1]
    bands = []
    for number, (center, value) in enumerate(measurements[:, 3:5], start=1):
        window = _read_lensing_window(locate_file, number)
        bands.append(Band("Planck", "PP", "D_ell", center, value, window, -fiducial[number - 1]))
    return bands, np.loadtxt(locate_file("planck_lensing/cov.dat"))


def _read_lensing_window(locate_file: FileLocator, number: int) -> Array:
    """Return the sparse window of bin `number` (from 1), including its linear correction."""
    binning = np.loadtxt(locate_file(f"planck_lensing/window/window{number}.dat"))
    correction = np.loadtxt(locate_file(f"planck_lensing/lens_delta_window/window{number}.dat"))
    terms = [("PP", binning[:, 0], binning[:, 1])] + [
        (spectrum, correction[:, 0], correction[:, column])
        for column, spectrum in enumerate(("TT", "EE", "TE", "PP"), start=1)
    ]
    return np.vstack(
        [
            create_sparse_window(name, ell, weights * compute_form_factor(name, "D_ell", ell))
            for name, ell, weights in terms
        ]
    )


def _read_bins(locate_file: FileLocator, pattern: str, first_ell: int) -> list[tuple[Array, Array]]:
    """Return each bin's multipoles and weights, from the files that `locate_file` finds.

    `pattern` is the file name, with {} for its stem. The limits in the files are inclusive, and
    count from `first_ell`.
    """
    low, high, weights = (
        np.loadtxt(locate_file(pattern.format(stem))) for stem in ("blmin", "blmax", "bweight")
    )
    spans = [np.arange(start, stop + 1, dtype=int) for start, stop in zip(low, high, strict=True)]
    return [(span + first_ell, weights[span]) for span in spans]
