"""χ² of cosmic shear and of growth rates at single points, against CosmoSIS and CAMB."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import cosmotension
from cosmotension.config.solvers import SOLVERS

pytestmark = pytest.mark.integration

PREDICTIONS_DIRECTORY = os.environ.get("COSMOTENSION_PREDICTIONS")  # CosmoSIS's data vectors
KIDS = {"omega_c": 0.1157, "omega_b": 0.02233, "h": 0.6898, "n_s": 0.969, "S8": 0.777}
HYBRID = {"omega_c": 0.11812972, "omega_b": 0.02593937, "h": 0.76665505, "n_s": 0.90076975}
HYBRID |= {"S8": 0.79, "m_nu_sum": 0.0774, "log10_T_AGN": 7.8}
DES = {"A_IA": 0.4, "eta_IA": 1.5, "dz1": 0.01, "dz2": -0.015, "dz3": 0.005, "dz4": 0.02}
POINTS = {
    "kids_legacy": ("lcdm", KIDS | {"log10_T_AGN": 8.0}, 163.35),
    "des_y3": ("mnu", HYBRID | {f"{name}_des_y3": x for name, x in DES.items()}, 297.14),
    "kids_1000": ("mnu", HYBRID | {"A_IA_kids_1000": 0.8, "eta_IA_kids_1000": -1}, 96.98),
}


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize("name", POINTS)
def test_shear_chi2_and_prediction_match_cosmosis(load_public_dataset, name, solver):
    """A whitened squared difference of 0.05 may move χ² by about twice its root."""
    (model, values, chi2), block = POINTS[name], load_public_dataset(name).blocks[0]
    points = cosmotension.evaluate(load_public_dataset(name), model, values, solver=solver).tables[
        "points"
    ]
    prediction = points["prediction"][: len(block.table)].to_numpy()
    assert np.square(block.whitener.whiten(block.values - prediction)).sum() == pytest.approx(
        chi2, abs=0.45
    )
    if PREDICTIONS_DIRECTORY:
        expected = pd.read_csv(Path(PREDICTIONS_DIRECTORY) / f"{name}.csv").iloc[:, -1].to_numpy()
        expected = expected[block.table["row"] - block.table["row"].min()]
        assert np.square(block.whitener.whiten(prediction - expected)).sum() < 0.05


@pytest.mark.parametrize("solver", SOLVERS)
@pytest.mark.parametrize(
    ("row_filter", "chi2", "tolerance"),
    [("z < 0.2", 2.0, 0.05), ("0.2 < z < 1", 5.94, 0.05), ("z > 1", 8.78, 0.2)],
)
def test_growth_rate_chi2_matches_camb(load_public_dataset, row_filter, chi2, tolerance, solver):
    values = {"omega_b": 0.02225203, "omega_c": 0.1198657, "h": 0.6725}
    values |= {"ln10As": 3.0929, "n_s": 0.9647522}
    result = cosmotension.evaluate(
        load_public_dataset("sdss_rsd").select(row_filter), "lcdm", values, solver=solver
    )
    assert result.summary["chi2"] == pytest.approx(chi2, abs=tolerance)
