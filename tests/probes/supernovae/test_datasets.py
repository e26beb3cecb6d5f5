"""The conventions of each published supernova sample."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import load
from probes.predictions import THEORY, predict_first_block


def compute_covariance(dataset):
    root = dataset.blocks[0].whitener.unwhiten(np.eye(len(dataset.blocks[0].table)))
    return root @ root.T


def test_union21_is_diagonal_and_calibrated(load_public_dataset):
    union21 = load_public_dataset("union21")
    assert union21.blocks[0].whitener.is_diagonal
    assert union21.table["error"][0] == pytest.approx(0.223906, abs=1e-6)
    assert union21.dependencies == {"expansion", "h"}
    assert not union21.nuisances


@pytest.mark.integration
def test_pantheon_takes_errors_from_its_covariance_and_keeps_repeated_names(load_public_dataset):
    table = load_public_dataset("pantheon_plus").table
    assert table["error"].to_numpy() ** 2 == pytest.approx(
        np.diag(compute_covariance(load_public_dataset("pantheon_plus")))
    )
    assert not np.allclose(table["error"], table["m_b_corr_err_DIAG"], rtol=0.1)
    assert table["name"].duplicated().any()
    assert (table["z"] == table["zHD"]).all()


@pytest.mark.integration
def test_pantheon_uses_both_redshifts_and_cepheid_distances(load_public_dataset):
    table, values = (
        load_public_dataset("pantheon_sh0es").table,
        {"Omega_m": 0.3, "h": 0.73, "M": -19.25},
    )
    distance = THEORY.create_cosmology(values).transverse_distance(table["zHD"].to_numpy())[0]
    flow = 5 * np.log10((1 + table["zHEL"]) * distance) + 25
    expected = np.where(table["IS_CALIBRATOR"], table["CEPH_DIST"], flow) - 19.25
    assert (table["role"] == "calibrators").sum() == 77
    assert predict_first_block(load_public_dataset("pantheon_sh0es"), **values) == pytest.approx(
        expected, abs=1e-6
    )


def test_union3_columns_are_not_shifted_by_its_long_header(load_public_dataset):
    assert list(load_public_dataset("union3").table.loc[0, ["name", "z", "value"]]) == [
        "bin00",
        0.05,
        36.630361,
    ]


@pytest.mark.integration
def test_dovekie_is_inverted_before_it_is_cut(load_public_dataset, locate_public_file):
    dataset, packed = (
        load_public_dataset("des_dovekie"),
        np.load(locate_public_file("des_dovekie/STAT+SYS.npz"))["cov"],
    )
    covariance, is_nearby = compute_covariance(dataset), (dataset.table["z"] < 0.1).to_numpy()
    assert np.linalg.inv(covariance)[0] == pytest.approx(packed[:1820], abs=1e-6)
    assert compute_covariance(dataset.select("z < 0.1")) == pytest.approx(
        covariance[np.ix_(is_nearby, is_nearby)]
    )


@pytest.mark.integration
def test_des_y5_adds_its_statistical_errors_to_simulated_systematics(locate_public_file, tmp_path):
    table = pd.read_csv(locate_public_file("des_y5/DES-SN5YR_HD.csv"))
    (tmp_path / "covsys").write_text(f"{len(table)}\n" + "0.0004\n" * len(table) ** 2)
    dataset = load(
        "des_y5", lambda name: tmp_path / "covsys" if "covsys" in name else locate_public_file(name)
    )
    assert dataset.table["error"].to_numpy() ** 2 == pytest.approx(table["MUERR_FINAL"] ** 2 + 4e-4)
    assert dataset.table["error"].max() > 100
    assert compute_covariance(dataset)[0, 1] == pytest.approx(4e-4)


@pytest.mark.integration
def test_union21_sys_reads_a_simulated_square_table(locate_public_file, tmp_path):
    covariance = 0.04 * np.eye(580) + 0.001
    rows = ("".join(f"{value}\t" for value in row) for row in covariance)
    (tmp_path / "sys").write_text("\n".join(rows) + "\n\n")
    dataset = load(
        "union21_sys", lambda name: tmp_path / "sys" if "_sys" in name else locate_public_file(name)
    )
    assert compute_covariance(dataset) == pytest.approx(covariance)
