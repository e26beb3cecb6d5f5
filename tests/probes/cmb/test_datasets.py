"""The built-in CMB likelihoods against their published test values."""

import numpy as np
import pytest

from probes.cmb.spectra import (
    ELL,
    compute_chi2,
    predict_band_powers,
    read_spectra,
)


def test_act_reproduces_its_reference_chi2(load_public_dataset, locate_public_file):
    spectra = read_spectra(locate_public_file("cmb_check/act_spectra.txt"))
    assert compute_chi2(
        load_public_dataset("act"), spectra, A_act=1.01, P_act=0.95
    ) == pytest.approx(695.58704, abs=1e-4)


def test_spt_reproduces_its_reference_chi2_with_the_modeled_windows(
    load_public_dataset, locate_public_file
):
    spectra = read_spectra(locate_public_file("cmb_check/spt_spectra.txt"))
    assert compute_chi2(
        load_public_dataset("spt"), spectra, T_spt=1.001, E_spt=0.999
    ) == pytest.approx(166.09, abs=0.1)


def test_the_joint_lensing_reproduces_its_reference_chi2(load_public_dataset, locate_public_file):
    """The file ends at L = 2999, and SPT's last bin at 3073, so its last value is held."""
    kappa = np.trim_zeros(np.loadtxt(locate_public_file("cmb_check/kappa.txt")))
    kappa = np.interp(ELL, 2 + np.arange(len(kappa)), kappa)
    potential = 4 * kappa / np.maximum(ELL * (ELL + 1), 1) ** 2
    assert compute_chi2(load_public_dataset("cmb_lensing"), {"PP": potential}) == pytest.approx(
        38.17, abs=0.005
    )
    assert not predict_band_powers(
        load_public_dataset("cmb_lensing"), dict.fromkeys(("TT", "TE", "EE"), 1 + ELL)
    ).any()


def test_cmb_spa_is_the_sum_of_its_experiments(load_public_dataset, locate_public_file):
    spectra = read_spectra(locate_public_file("cmb_check/spt_spectra.txt")) | {
        "PP": 5e-7 / (1 + ELL) ** 4
    }
    parts = {
        name: compute_chi2(load_public_dataset(name), spectra)
        for name in ("p_act", "spt", "cmb_lensing", "act")
    }
    combination = load_public_dataset("cmb_spa")
    assert compute_chi2(combination, spectra) == pytest.approx(sum(parts.values()) - parts["act"])
    act = combination.select("experiment == 'ACT' and spectrum != 'PP'")
    assert compute_chi2(act, spectra) == pytest.approx(parts["act"])
    planck = combination.select("experiment == 'Planck' and ell > 30").blocks[0].table
    highest = planck.groupby("spectrum")["ell"].max()
    assert 990 < highest["TT"] < 1000
    assert 585 < highest["TE"] == highest["EE"] < 600
    assert len(load_public_dataset("act").select("ell < 1010").blocks[0].table) == 27
