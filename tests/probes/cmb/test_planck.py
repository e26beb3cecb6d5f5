"""Planck's binning and calibration."""

import numpy as np
import pytest

from cosmotension.likelihoods.joint import Likelihood
from cosmotension.theory.boltzmann.protocol import SPECTRA
from cosmotension.theory.emulation.emulator import ExactOutputs
from cosmotension.theory.precision import STANDARD_PRECISION
from probes.predictions import THEORY, predict_first_block

L_MAX = STANDARD_PRECISION.l_max


def create_theory(spectra):
    """Return a theory with views of `spectra`, which has the four spectra concatenated."""
    parts = np.split(spectra, len(SPECTRA), axis=1)
    return THEORY.with_products(spectra=ExactOutputs(dict(zip(SPECTRA, parts, strict=True))))


@pytest.mark.parametrize(
    ("cut", "expected"),
    {
        "spectrum == 'TT' and ell > 30": -101.581231,
        "spectrum != 'PP' and ell > 30": -291.334812,
        "spectrum == 'TT'": -104.202283,
        "spectrum != 'PP'": -293.955865,
    }.items(),
)
def test_plik_lite_reproduces_the_log_likelihood_of_planck_lite_py(
    load_public_dataset, locate_public_file, cut, expected
):
    ell, *d_ell = np.loadtxt(locate_public_file("planck_check/Dl_planck2015fit.dat"), unpack=True)
    spectra = np.zeros((1, len(SPECTRA) * (L_MAX + 1)))
    for name, values in zip(("TT", "TE", "EE"), d_ell, strict=True):
        mask = ell <= L_MAX
        spectra[0, SPECTRA.index(name) * (L_MAX + 1) + ell[mask].astype(int)] = (
            2 * np.pi * values / ell / (ell + 1)
        )[mask]
    likelihood = Likelihood.from_dataset(
        load_public_dataset("planck").select(cut), create_theory(spectra)
    )
    residuals = likelihood.require_residuals()[0].compute_residuals(
        likelihood.theory.create_cosmology({"A_planck": 1.0})
    )
    assert -np.sum(residuals**2) / 2 == pytest.approx(expected, abs=1e-5)


def test_planck_calibration_scales_the_maps_and_not_the_lensing_potential(load_public_dataset):
    spectra = np.ones((1, len(SPECTRA) * (L_MAX + 1)))
    maps, theory = (
        load_public_dataset("planck").select("spectrum == 'EE'"),
        create_theory(spectra),
    )
    assert predict_first_block(maps, theory, A_planck=1.1) == pytest.approx(1 / 1.1**2)

    spectra[0, : SPECTRA.index("PP") * (L_MAX + 1)] = 0
    lensing = load_public_dataset("planck").select("spectrum == 'PP'")
    assert predict_first_block(lensing, theory, A_planck=1.1) == pytest.approx(
        predict_first_block(lensing, theory, A_planck=1)
    )
    spectra[:] = 0
    assert predict_first_block(lensing, theory, A_planck=1)[0] == pytest.approx(-2.8366826e-07)
