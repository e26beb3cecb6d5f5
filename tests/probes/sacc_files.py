"""A SACC file of shear spectra."""

import numpy as np
import sacc

import shear_files as survey

ELL = np.arange(100, 700)
TOP_HATS = np.column_stack([ELL < 400, ELL >= 400]) / 300


def create_spectra(weights=TOP_HATS, values=(2e-9, 6e-10), ell=ELL):
    content = survey.create_sacc_with_sources()[0]
    window = sacc.BandpowerWindow(ell, weights)
    content.add_ell_cl("cl_ee", "far", "far", [250, 550], values, window=window)
    return content
