"""The table of constraints of several fits."""

import re

import pandas as pd
import pytest

import cosmotension
from cosmotension import Model
from cosmotension.exceptions import InputError
from parameter_constraints import create_constraints

pytestmark = pytest.mark.integration

FIRST = create_constraints("first", Omega_m=(0.3, 0.02), w0=(-1, 0.1))
SECOND = create_constraints("second", Omega_m=(0.35, 0.01), w0=(-0.5, 0.1), H0=(70, 2))
MODELS = ["lcdm", Model("thawing", {"w0": (-1, 1)})]


@pytest.fixture(scope="module")
def result():
    return cosmotension.fit([FIRST, SECOND], models=MODELS, effective_samples=3000)


def test_each_fit_has_its_intervals_or_its_limit(result):
    table = result.tables["constraints"].set_index(["data", "model", "parameter"])
    assert len(table.groupby(["data", "model"])) == 4
    bounds = table.loc[("second", "lcdm", "H0"), ["lower_95", "lower_68", "upper_68", "upper_95"]]
    assert list(bounds) == pytest.approx([66.08, 68, 72, 73.92], abs=0.3)
    limit = table.loc["first", "thawing", "w0"]
    assert (limit["limit"], limit["upper_95"]) == ("upper", pytest.approx(-0.804, abs=0.015))


def test_the_latex_has_a_row_per_fit_and_a_column_per_parameter(result, tmp_path):
    cosmotension.save(result, tmp_path)
    text = (tmp_path / "constraints.tex").read_text(encoding="utf-8")
    assert r"\Omega_\mathrm{m}" in text
    assert re.search(r"thawing.*0\.\d{3} \\pm 0\.0\d\d.*\{<\}\\,\{-0\.\d+\}", text)
    assert (tmp_path / "triangle.pdf").exists()
    assert len(pd.read_csv(tmp_path / "constraints.csv")) == len(result.tables["constraints"])


def test_a_chain_without_its_data_has_its_limit_too(tmp_path):
    fit = cosmotension.fit(FIRST, MODELS[1], effective_samples=3000)
    fit.posterior_samples.save(tmp_path)
    chain = cosmotension.load_chain(tmp_path / "chain", "wcdm")
    table = cosmotension.fit([chain]).tables["constraints"].set_index("parameter")
    assert table["limit"]["w0"] == "upper"
    assert table["upper_95"]["w0"] == pytest.approx(-0.804, abs=0.015)


def test_subsets_of_one_data_set_get_separate_rows():
    desi = cosmotension.load("desi_dr2")
    data = [desi, desi.select("z > 1")]
    constraints = cosmotension.fit(data, effective_samples=300).summary["constraints"]
    assert [fit["points"] for fit in constraints] == [13, 6]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "lcdm", "models": ["wcdm"]}, "either `model` or `models`"),
        ({"parameters": ["omega"]}, "omega"),
        ({"parameters": ["H0"], "effective_samples": 100}, "H0"),
    ],
)
def test_invalid_keys_are_rejected(keys, message):
    with pytest.raises(InputError, match=message):
        cosmotension.fit([FIRST], **keys)
