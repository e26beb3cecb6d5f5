"""The calibrations, dependencies and default groups of band powers."""

import pytest

from cosmotension.statistics.attribution import list_groups
from cosmotension.theory.boltzmann.protocol import SPECTRA
from cosmotension.theory.builtin_models import MODELS
from probes.cmb.spectra import (
    ELL,
    predict_band_powers,
)


def test_each_calibration_scales_only_its_experiment(load_public_dataset):
    data, spectra = load_public_dataset("cmb_spa"), dict.fromkeys(SPECTRA, 1 / (1 + ELL) ** 2)
    scaled = predict_band_powers(data, spectra, A_act=1.02, P_act=1.03, T_spt=1.05, E_spt=1.07)
    table = data.blocks[0].table.assign(ratio=predict_band_powers(data, spectra) / scaled)
    expected = {f"{name} PP": 1 for name in ("ACT", "Planck", "SPT")}
    for power, spectrum in enumerate(("TT", "TE", "EE")):
        expected[f"Planck {spectrum}"] = 1.02**2
        expected[f"ACT {spectrum}"] = 1.02**2 * 1.03**power
        expected[f"SPT {spectrum}"] = 1.05**2 * 1.07**power
    assert table["ratio"].to_numpy() == pytest.approx(table["series"].map(expected).to_numpy())


def test_lensing_alone_samples_no_optical_depth(load_public_dataset):
    data = load_public_dataset("desi_dr2+cmb_lensing+bbn")
    assert set(MODELS["lcdm"].list_required_parameters(data.dependencies)) == {
        "Omega_m",
        "h",
        "omega_b",
        "ln10As",
        "n_s",
    }
    assert "tau" in MODELS["lcdm"].list_required_parameters(
        load_public_dataset("cmb_lensing+planck_tt").dependencies
    )


def test_default_groups_are_by_experiment_spectrum_and_band_and_include_calibrations(
    load_public_dataset,
):
    names = {group.name for group in list_groups(load_public_dataset("cmb_spa"), {})}
    assert {"SPT EE ℓ 800–1200", "Planck PP ℓ 30–400", "A_act", "T_spt", "tau"} <= names
    assert "TT ℓ 2000–2508" in {
        group.name for group in list_groups(load_public_dataset("planck"), {})
    }
