"""Tables of likelihood, and the advice for those that are declared wrongly."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import own_data
from data.advice import follow_advice, get_error, parse_advice

X = np.linspace(60, 82, 111)
CHI2 = ((X - 70) / 2) ** 2


@pytest.mark.parametrize(
    ("kind", "values"),
    [("likelihood", np.exp(-CHI2 / 2)), ("chi2", 40 + CHI2), ("ln_likelihood", -20 - CHI2 / 2)],
)
def test_the_error_for_a_headerless_likelihood_table_suggests_its_columns(tmp_path, kind, values):
    np.savetxt(tmp_path / "curve.txt", np.column_stack([X, values]))
    advice = parse_advice(get_error("parameters", tmp_path / "curve.txt", along="H0"))
    assert advice == [{"columns": {"value": 1, kind: 2}}]
    row = follow_advice("parameters", tmp_path / "curve.txt", along="H0").table.iloc[0]
    assert (row["value"], row["error"]) == pytest.approx((70, 2), abs=1e-3)


@pytest.mark.parametrize(
    ("values", "declared", "actual"),
    [
        (np.exp(-CHI2 / 2), "chi2", "likelihood"),
        (5000 * np.exp(-CHI2 / 2), "chi2", "likelihood"),
        (np.exp(-CHI2 / 2), "ln_likelihood", "likelihood"),
        (np.exp(-((X - 60) ** 2) / 50), "chi2", "likelihood"),
        (CHI2, "likelihood", "chi2"),
        (CHI2, "ln_likelihood", "chi2"),
        (9 * (1 - np.exp(-CHI2 / 9)) - 0.02 * np.abs(X - 70) ** 2 + 1, "likelihood", "chi2"),
        (-CHI2 / 2, "chi2", "ln_likelihood"),
    ],
)
def test_the_error_for_a_misdeclared_column_names_its_kind(values, declared, actual):
    table = pd.DataFrame({"H0": X, "f": values})
    message = get_error("parameters", table, along="H0", columns={declared: "f"})
    assert parse_advice(message) == [{actual: "f"}]
    assert len(own_data("mine", "parameters", table, along="H0", columns={actual: "f"})) == 1


@pytest.mark.parametrize(
    "column",
    [
        {"chi2": (X - 60) ** 2 / 20},
        {"ln_likelihood": -((X - 60) ** 2) / 40},
        {"chi2": CHI2 / 50},
        {"likelihood": np.exp(-CHI2 * 2) + np.exp(-((X - 78) ** 2) / 2)},
    ],
)
def test_one_sided_broad_and_bimodal_likelihoods_are_accepted(column):
    assert len(own_data("mine", "parameters", pd.DataFrame({"H0": X} | column), along="H0")) == 1


@pytest.mark.parametrize("columns", [{}, {"likelihood": 3}, {"value": 2, "likelihood": 3}])
def test_a_two_dimensional_likelihood_is_refused(tmp_path, columns):
    a, b = (grid.ravel() for grid in np.meshgrid(np.linspace(34, 42, 9), np.linspace(8, 10, 7)))
    np.savetxt(tmp_path / "grid.txt", np.column_stack([a, b, np.exp(-((a - 38) ** 2) - b)]))
    along = {"quantity": "DH_over_rd", "z": 2.3}
    message = get_error("bao", tmp_path / "grid.txt", along=along, columns=columns)
    assert "2-dimensional grid" in message


def test_a_likelihood_of_alpha_requires_a_scale():
    table = pd.DataFrame({"value": X / 70, "chi2": CHI2})
    along = {"quantity": "DM_over_rd", "z": 0.85}
    assert "`along.scale`" in get_error("bao", table, along=along)
    dataset = own_data("mine", "bao", table, along=along | {"scale": 20.4})
    assert dataset.table["value"][0] == pytest.approx(20.4)
