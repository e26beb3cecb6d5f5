"""The keys `hartlap` and `quantity`, and the copying of a user's arrays."""

import numpy as np
import pandas as pd
import pytest

import shear_files as survey
from cosmotension import own_data
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.probes.two_point.observable import Shear
from data.advice import follow_advice, get_error

Z = np.linspace(0.2, 1.6, 8)
HUBBLE_RATES = pd.DataFrame({"z": Z, "value": 65 + 55 * Z, "tracer": list("aaaaabbb")})
COVARIANCE = 20 * np.eye(8) + 5


def build_from_config(entries, name):
    datasets = DatasetRegistry(entries)
    return build_part([datasets.specs[name]], None, datasets.nuisance_names)


@pytest.mark.integration
def test_hartlap_makes_the_inverse_of_a_sample_covariance_unbiased():
    rng, simulation_count = np.random.default_rng(0), 30
    traces = []
    for _ in range(200):
        samples = rng.multivariate_normal(np.zeros(8), COVARIANCE, simulation_count)
        dataset = own_data("mine", "hubble_rate", HUBBLE_RATES, np.cov(samples.T), hartlap=30)
        whitener = dataset.blocks[0].whitener
        traces.append(np.square(whitener.whiten(np.linalg.cholesky(COVARIANCE))).sum())
    assert np.mean(traces) == pytest.approx(8, abs=4 * np.std(traces) / np.sqrt(200))


def test_hartlap_counts_the_points_that_the_entry_keeps(tmp_path):
    HUBBLE_RATES.to_csv(tmp_path / "clocks.csv", index=False)
    np.savetxt(tmp_path / "covariance.txt", COVARIANCE)
    entry = {"observable": "hubble_rate", "select": "tracer != 'b'", "hartlap": 50}
    entry |= {"table": str(tmp_path / "clocks.csv"), "covariance": str(tmp_path / "covariance.txt")}
    entries = {"mine": entry, "cut": {"base": "mine", "select": "z < 0.5"}}
    for dataset in (
        own_data("mine", **entry),
        own_data("mine", **entry | {"select": None, "hartlap": {"simulations": 50, "points": 5}}),
        *(build_from_config(entries, name) for name in entries),
    ):
        np.testing.assert_allclose(dataset.blocks[0].source_covariance, COVARIANCE * 49 / 43)
        np.testing.assert_allclose(dataset.table["error"], 5 * np.sqrt(49 / 43))


@pytest.mark.integration
def test_hartlap_scales_the_shear_after_its_cuts_and_not_its_priors(tmp_path):
    entry = {"observable": "shear", "table": str(survey.write_fits(tmp_path / "shear.fits"))}
    entry |= {"scale_cuts": {"xim": [20, 300]}, "shifts": [{"normal": [0, 0.01]}] * 3}
    uncorrected = own_data("mine", **entry)
    entry |= {"hartlap": 200, "theta_unit": "arcmin", "nz": entry["table"]}
    corrected = build_from_config({"mine": entry}, "mine")
    ratios = (corrected.table["error"] / uncorrected.table["error"]) ** 2
    np.testing.assert_allclose(ratios, [199 / (200 - 54 - 2)] * 54 + [1] * 3)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"hartlap": 10}, "at most 7 points"),
        ({"hartlap": 0.96}, "number of simulations"),
        ({"hartlap": True}, "number of simulations"),
        ({"hartlap": {"simulations": 50, "point": 3}}, "Did you mean 'points'"),
        ({"hartlap": 50, "covariance": None}, "corrects a `covariance`"),
        ({"hartlap": 50, "covariance_is": "systematics"}, "total covariance"),
    ],
)
def test_a_hartlap_factor_that_cannot_apply_is_refused(keys, message):
    assert message in get_error("hubble_rate", HUBBLE_RATES, **{"covariance": COVARIANCE} | keys)


def test_the_advice_for_a_missing_quantity_column_loads_the_table(tmp_path):
    np.savetxt(tmp_path / "growth.txt", [[0.3, 0.47, 0.05], [0.9, 0.41, 0.04]])
    columns = {"z": 1, "value": 2, "error": 3}
    table = follow_advice("bao", tmp_path / "growth.txt", columns=columns).table
    assert table["quantity"].tolist() == ["f_sigma8"] * 2
    assert table["value"].tolist() == [0.47, 0.41]


def test_row_labels_may_be_runs_in_the_config(tmp_path):
    (tmp_path / "bao.csv").write_text("z,value,error\n0.5,13,0.2\n1,23,0.3\n1,17,0.3\n")
    entry = {"observable": "bao", "table": str(tmp_path / "bao.csv")}
    entry["quantity"] = [["DM_over_rs", 2], "DH_over_rd"]
    table = build_from_config({"mine": entry}, "mine").table
    assert table["quantity"].tolist() == ["DM_over_rd", "DM_over_rd", "DH_over_rd"]


@pytest.mark.parametrize(
    ("columns", "keys", "message"),
    [
        ({}, {"quantity": [["f_sigma8", 10**12]]}, "the table has 1"),
        ({}, {"quantity": [["f_sigma8", 0]]}, "row counts"),
        ({}, {"spectrum": "TT"}, "belongs to band_powers"),
        ({"Quantity": "f_sigma8"}, {"quantity": "F_AP"}, "Remove the key"),
    ],
)
def test_row_labels_that_contradict_the_table_are_refused(columns, keys, message):
    table = pd.DataFrame([{"z": 0.5, "value": 0.45, "error": 0.04} | columns])
    assert message in get_error("bao", table, **keys)


@pytest.mark.parametrize("covariance", [COVARIANCE, np.diag(COVARIANCE), pd.DataFrame(COVARIANCE)])
def test_the_table_and_the_covariance_are_copied(covariance):
    covariance, cells = covariance.copy(), np.column_stack([Z, 65 + 55 * Z, Z])
    table = pd.DataFrame(cells, columns=["z", "value", "weight"], copy=False)
    block = own_data("mine", "hubble_rate", table, covariance).blocks[0]
    expected_table, expected_covariance = block.table.copy(), block.source_covariance.copy()
    cells *= 2
    if isinstance(covariance, pd.DataFrame):
        covariance.iloc[:] = 0.0
    else:
        covariance *= 100
    pd.testing.assert_frame_equal(block.table, expected_table)
    np.testing.assert_array_equal(block.source_covariance, expected_covariance)


@pytest.mark.integration
def test_windows_and_distributions_are_copied(tmp_path):
    windows = np.column_stack([np.arange(200.0, 210), np.full(10, 0.1)])
    table = pd.DataFrame({"value": [5600.0], "error": 50.0})
    bands = own_data("mine", "band_powers", table, spectrum="TT", windows=windows, form="D_ell")
    assert not np.shares_memory(bands.blocks[0].observable.windows, windows)
    nz = np.column_stack([survey.Z, *map(survey.compute_source_density, (1, 2, 3))])
    shear = own_data("mine", "shear", survey.write_fits(tmp_path / "shear.fits"), nz=nz)
    observable = shear.blocks[0].observable
    assert isinstance(observable, Shear)
    assert not np.shares_memory(observable.redshift_distributions, nz)
