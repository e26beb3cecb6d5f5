"""Stored data sets: round trips, stable keys and older formats."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import own_data
from cosmotension.exceptions import InputError
from cosmotension.probes.observable import get_observable_type
from cosmotension.probes.registry import PROBES
from cosmotension.probes.storage import load_dataset, save_dataset
from cosmotension.storage.frames import read_frames, write_frames
from cosmotension.storage.serialization import write_arrays
from cosmotension.theory.boltzmann.protocol import SPECTRA
from probes.cmb.spectra import (
    ELL,
    compute_chi2,
)


def test_stored_band_powers_give_the_same_chi2(load_public_dataset, tmp_path):
    save_dataset(load_public_dataset("spt"), tmp_path)
    spectra = dict.fromkeys(SPECTRA, 1 / (1 + ELL))
    stored, original = (
        compute_chi2(d, spectra, E_spt=1.1)
        for d in (load_dataset(tmp_path), load_public_dataset("spt"))
    )
    assert stored == original


def test_the_keys_of_stored_observables_are_those_of_earlier_releases():
    keys = {
        probe.storage_tag: list(get_observable_type(probe.storage_tag).get_stored_fields())
        for probe in PROBES.values()
    }
    expected = {
        "DistanceModulus": ["zero_point", "prior"],
        "Bao": [],
        "Shear": ["sources", "filters", "survey", "priors", "cosmological_priors", "red_fractions"],
        "BandPowers": ["windows", "calibrations", "priors"],
        "Parameters": [],
        "HubbleRate": [],
        "CustomPrediction": ["function", "priors", "shared"],
    }
    assert expected.items() <= keys.items()


def write_format_1_dataset(directory, tag, covariance):
    table = pd.DataFrame({"dataset": "old", "row": [0, 1], "value": [1.0, 2.0]})
    block = {"source": "old", "objects": [], "auxiliary": False, "caveat": ""}
    block |= {"observable": tag, "settings": {}}
    write_frames(directory / "tables.npz", {"0": table}, {"name": "old", "blocks": [block]})
    windows = np.array([[0, 5, 1.0], [1, 2 * 2509 + 7, 0.5]])
    write_arrays(directory / "observable_0.npz", {"windows": windows})
    np.save(directory / "whitener_0.npy", np.linalg.inv(np.linalg.cholesky(covariance)))


def test_band_powers_of_format_1_are_migrated(tmp_path):
    covariance = np.array([[4.0, 1.0], [1.0, 3.0]])
    write_format_1_dataset(tmp_path, "BandPowers", covariance)
    dataset = load_dataset(tmp_path)
    (block,) = dataset.blocks
    assert vars(block.observable)["windows"].tolist() == [[0, 0, 5, 1], [1, 2, 7, 0.5]]
    assert block.whitener.factor @ block.whitener.factor.T == pytest.approx(covariance)
    assert (dataset.label, list(dataset.nuisances)) == ("old", ["A_planck"])


def test_an_observable_of_a_later_release_is_refused(tmp_path):
    write_format_1_dataset(tmp_path, "TimeDelay", np.eye(2))
    with pytest.raises(InputError, match="unknown observable 'TimeDelay'"):
        load_dataset(tmp_path)


def test_asymmetric_errors_and_flags_survive_storage(tmp_path):
    table = pd.DataFrame({"z": [0.5], "value": 90.0, "error_plus": 8.0, "error_minus": 4.0})
    save_dataset(own_data("mine", "hubble_rate", table, independent=True), tmp_path)
    (block,) = load_dataset(tmp_path).blocks
    assert block.is_user_defined and block.independent
    assert block.compute_pulls(np.array([98.0])) == pytest.approx([-1])
    assert read_frames(tmp_path / "tables.npz")[1]["blocks"][0]["is_own"]
