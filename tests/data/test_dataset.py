"""Cutting, joining and storing data sets, and their covariance."""

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import block_diag

from cosmotension import fit, load, own_data
from cosmotension.exceptions import InputError
from cosmotension.probes.storage import load_dataset, save_dataset
from linear import LineProblem


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("pantheon_plus+union3", "share supernovae"),
        ("desi_dr1+desi_dr2", "share DESI's galaxies"),
        ("sh0es+pantheon_sh0es", "share Cepheid"),
        ("planck+cmb_compressed", "share Planck's maps"),
        ("pantheon_plus+pantheon_sh0es", "1590 points in common"),
    ],
)
@pytest.mark.integration
def test_datasets_that_share_objects_are_refused(load_public_dataset, data, reason):
    with pytest.raises(InputError, match=reason):
        load_public_dataset(data)


def test_two_cuts_of_one_source_keep_their_correlation():
    line = LineProblem.simulate(0)
    dataset = line.to_dataset()
    joined = dataset.select("x < 1", "near") + dataset.select("x >= 1", "far")
    (block,) = joined.blocks
    assert block.whitener.log_det == pytest.approx(np.linalg.slogdet(line.covariance)[1])


@pytest.mark.integration
def test_cuts_of_planck_keep_its_constraints_and_count_them_once(load_public_dataset):
    low, high = (load_public_dataset("planck").select(f"ell {sign} 800") for sign in ("<", ">="))
    assert list(low.table["name"].tail(2)) == ["tau", "A_planck"]
    assert len(low + high) == len(load_public_dataset("planck"))


def test_a_stored_dataset_keeps_its_table_and_factor(tmp_path):
    dataset = load("desi_dr2+bbn")
    save_dataset(dataset, tmp_path)
    stored = load_dataset(tmp_path)
    pd.testing.assert_frame_equal(stored.table, dataset.table, check_dtype=False)
    assert np.array_equal(stored.blocks[0].whitener.factor, dataset.blocks[0].whitener.factor)


def test_a_dataset_stored_in_format_1_has_the_same_covariance(tmp_path):
    dataset = load("desi_dr2+bbn")
    save_dataset(dataset, tmp_path)
    for number, block in enumerate(dataset.blocks):
        (tmp_path / f"factor_{number}.npy").unlink()
        factor = block.whitener.factor
        inverse = np.linalg.inv(factor) if factor.ndim == 2 else 1 / factor
        np.save(tmp_path / f"whitener_{number}.npy", inverse)
    for stored, block in zip(load_dataset(tmp_path).blocks, dataset.blocks, strict=True):
        assert stored.whitener.whiten(block.values) == pytest.approx(
            block.whitener.whiten(block.values)
        )


@pytest.mark.integration
def test_magnitudes_give_the_cosmology_of_moduli_and_other_values_are_refused():
    z = np.geomspace(0.02, 1.5, 30)
    moduli = 5 * np.log10(4283 * z * (1 + 0.77 * z - 0.14 * z**2)) + 25
    table = pd.DataFrame({"z": z, "value": moduli, "error": 0.05})
    moduli_fit, magnitude_fit = (
        fit(
            own_data("sn", "distance_modulus", table.assign(value=moduli + level)),
            effective_samples=500,
        )
        for level in (0, -19.3)
    )
    assert magnitude_fit.best == pytest.approx(moduli_fit.best - [0, 19.3], abs=1e-3)
    with pytest.raises(InputError, match=r"lie -19\.\d mag from"):
        own_data("sn", "distance_modulus", table.assign(value=moduli - 19.3), calibrated=True)


def create_hubble_rates(name="rates"):
    table = pd.DataFrame({"z": [0.1, 0.5, 1.0], "value": [72.0, 90, 121], "error": [2.0, 3, 5]})
    return own_data(name, "hubble_rate", table)


def test_the_covariance_is_block_diagonal_in_the_order_of_the_table():
    line = LineProblem.simulate(0)
    dataset = create_hubble_rates() + line.to_dataset().select("batch != 1", "subset")
    rows = np.flatnonzero(np.arange(12) % 3 != 1)
    assert list(dataset.table["dataset"].unique()) == ["subset", "rates"]
    expected = block_diag(line.covariance[np.ix_(rows, rows)], np.diag([4, 9, 25]))
    assert dataset.covariance == pytest.approx(expected, rel=1e-12)


def test_the_covariance_of_joined_cuts_has_their_cross_terms():
    line = LineProblem.simulate(0)
    dataset = line.to_dataset()
    joined = dataset.select("x < 1", "near") + dataset.select("x >= 1", "far")
    rows = np.searchsorted(line.x, joined.table["x"])
    assert not np.array_equal(rows, np.arange(12))
    assert joined.covariance == pytest.approx(line.covariance[np.ix_(rows, rows)], rel=1e-12)


def test_a_stored_dataset_has_the_same_covariance(tmp_path):
    dataset = load("desi_dr2+bbn")
    save_dataset(dataset, tmp_path)
    assert load_dataset(tmp_path).covariance == pytest.approx(dataset.covariance, rel=1e-12)


def test_editing_the_returned_covariance_leaves_the_dataset_unchanged():
    dataset = load("desi_dr2")
    dataset.covariance[:] = 0
    assert np.sqrt(dataset.covariance.diagonal()) == pytest.approx(dataset.table["error"])


def test_a_dense_covariance_beyond_the_size_limit_is_refused(monkeypatch):
    monkeypatch.setattr("cosmotension.data.dataset.MAX_COVARIANCE_SIZE", 2)
    with pytest.raises(InputError, match="3 points, more than the limit of 2"):
        _ = create_hubble_rates().covariance


@pytest.mark.parametrize("name", ["A_planck", "M", "offset_mine", "Omega_m"])
def test_an_offset_cannot_have_the_name_of_a_built_in_parameter(name):
    with pytest.raises(InputError, match=f"the name '{name}' is taken"):
        create_hubble_rates().with_offsets({name: {"prior": [-1, 1]}})
