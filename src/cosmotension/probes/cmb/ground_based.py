"""Readers of ACT DR6, SPT-3G D1, and the joint lensing of ACT, Planck and SPT."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.probes.catalog_entry import FileLocator
from cosmotension.probes.cmb.bands import (
    BandSet,
    compute_form_factor,
    create_bands,
    create_sparse_window,
)

_SPT_BIN_COUNTS = {"TT": 52, "TE": 72, "EE": 72}
_SPT_FIRST_ELL, _SPT_BIN_WIDTH, _SPT_L_MAX = 400, 50, 4095
_SPT_TAPER_ANGLE = np.radians(30.1)
_SPT_ABERRATION = 0.0004826  # -(v/c) ⟨cos θ⟩, for the angle θ between the dipole and SPT's field
_ACT_LENSING_BINS = slice(2, 12)  # the baseline range, L from 40 to 763
_LENSING_SIMULATION_COUNT = 400


def read_act_spectra(locate_file: FileLocator) -> BandSet:
    """Read 45 bins each of TT, TE and EE. All three use one file of windows, with ℓ first."""
    values_by_spectrum = np.split(np.loadtxt(locate_file("act_dr6_lite/bandpowers.txt")), 3)
    table = np.loadtxt(locate_file("act_dr6_lite/windows.txt"))
    bands = [
        band
        for spectrum, values in zip(("TT", "TE", "EE"), values_by_spectrum, strict=True)
        for band in create_bands("ACT", spectrum, "D_ell", values, table[:, 0], table[:, 1:].T)
    ]
    return bands, np.loadtxt(locate_file("act_dr6_lite/cov.txt"))


def read_spt_spectra(locate_file: FileLocator) -> BandSet:
    """Read TT, TE and EE, with modeled windows that include aberration."""
    all_values = np.loadtxt(locate_file("spt3g_d1_lite/bandpowers.txt"))
    values_by_spectrum = np.split(all_values, np.cumsum([*_SPT_BIN_COUNTS.values()])[:-1])
    ell = np.arange(2, _SPT_L_MAX + 1)
    windows = compute_spt_windows(ell)
    weights = _apply_aberration(windows * compute_form_factor("TT", "D_ell", ell), ell)
    bands = [
        replace(band, window=create_sparse_window(spectrum, ell, weights[index]))
        for spectrum, values in zip(_SPT_BIN_COUNTS, values_by_spectrum, strict=True)
        for index, band in enumerate(
            create_bands("SPT", spectrum, "D_ell", values, ell, windows[: len(values)])
        )
    ]
    return bands, np.loadtxt(locate_file("spt3g_d1_lite/cov.txt"))


def compute_spt_windows(ell: Array) -> Array:
    """Return a model of SPT-3G's windows, of shape (bins, `ell`).

    Each is a top-hat, convolved with the transform of an angular taper,
    ∫ (1 + cos(πt/t₀)) cos(Δℓ t) dt from 0 to t₀. The angle t₀ was fitted to part of the TT windows.
    """
    bin_starts = _SPT_FIRST_ELL + _SPT_BIN_WIDTH * np.arange(max(_SPT_BIN_COUNTS.values()))
    lags = np.arange(-_SPT_L_MAX - _SPT_BIN_WIDTH, _SPT_L_MAX + 1)
    x = lags * _SPT_TAPER_ANGLE / np.pi
    kernel = np.sinc(x) + (np.sinc(x - 1) + np.sinc(x + 1)) / 2
    top_hat = np.convolve(kernel / kernel.sum(), np.ones(_SPT_BIN_WIDTH))[: len(lags)]
    indices: Array = ell - bin_starts[:, None] - lags[0]
    return top_hat[indices] / _SPT_BIN_WIDTH


def read_joint_lensing(locate_file: FileLocator) -> BandSet:
    """Read the bins of C_L^κκ.

    The covariance is marginalized over the primary spectra, so the windows need no correction
    that depends on those.
    """
    bands = []
    for name, bins in (("ACT", _ACT_LENSING_BINS), ("Planck", slice(None))):
        values = np.loadtxt(locate_file(f"cmb_lensing/bandpowers_{name.lower()}.txt"))[bins]
        windows = np.loadtxt(locate_file(f"cmb_lensing/windows_{name.lower()}.txt"))[bins]
        bands += create_bands(name, "PP", "kappa", values, np.arange(windows.shape[1]), windows)
    with np.load(locate_file("cmb_lensing/spt_muse.npz")) as file:
        values, windows = file["d_kk"], file["bpwf"]
    bands += create_bands("SPT", "PP", "kappa", values, 1 + np.arange(windows.shape[1]), windows)

    covariance = np.loadtxt(locate_file("cmb_lensing/cov.txt"))
    rows = np.arange(len(covariance))
    act_rows = rows[_ACT_LENSING_BINS]
    rows = np.append(act_rows, rows[len(act_rows) - len(bands) :])
    hartlap_factor = (_LENSING_SIMULATION_COUNT - len(bands) - 2) / (_LENSING_SIMULATION_COUNT - 1)
    return bands, covariance[np.ix_(rows, rows)] / hartlap_factor


def _apply_aberration(weights: Array, ell: Array) -> Array:
    """Return weights of C_ℓ equivalent to `weights` of C_ℓ + a ℓ dC_ℓ/dℓ (central differences)."""
    slope_weights = _SPT_ABERRATION * ell * weights
    interior, correction = slope_weights[:, 1:-1] / 2, np.zeros_like(weights)
    correction[:, 2:] += interior
    correction[:, :-2] -= interior
    correction[:, :2] += slope_weights[:, :1] * [-1, 1]  # one-sided differences at the ends
    correction[:, -2:] += slope_weights[:, -1:] * [-1, 1]
    return weights + correction
