"""Predictions of band powers from given spectra."""

import numpy as np

from cosmotension.theory.boltzmann.protocol import SPECTRA
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.emulation.emulator import ExactOutputs
from cosmotension.theory.precision import HIGH_ELL_PRECISION
from cosmotension.theory.theory import Theory

ELL = np.arange(HIGH_ELL_PRECISION.l_max + 1.0)
UNIT_CALIBRATIONS = dict.fromkeys(("A_act", "P_act", "T_spt", "E_spt"), 1.0)


def predict_band_powers(dataset, spectra, **values):
    exact = ExactOutputs({name: spectra.get(name, 0 * ELL)[None] for name in SPECTRA})
    cosmology = (
        Theory(MODELS["lcdm"])
        .with_products(spectra=exact, lensing=exact)
        .create_cosmology(UNIT_CALIBRATIONS | values)
    )
    block = dataset.blocks[0]
    return block.observable.predict(block.table, cosmology)[0]


def compute_chi2(dataset, spectra, **values):
    block = dataset.blocks[0]
    return np.sum(
        block.whitener.whiten(block.values - predict_band_powers(dataset, spectra, **values)) ** 2
    )


def read_spectra(path):
    ell, *d_ell = np.loadtxt(path, usecols=range(4), unpack=True)
    return {
        name: np.interp(ELL, ell, 2 * np.pi * values / (ell * (ell + 1)), 0, 0)
        for name, values in zip(("TT", "TE", "EE"), d_ell, strict=True)
    }
