"""A fit's key covers the content of its data, model, noise model and solver, and no label."""

from copy import deepcopy
from typing import get_args

import pytest

from cosmotension.config.fields import NOISE_MODEL_PARAMETERS, NoiseModelName
from cosmotension.likelihoods.noise_models import NOISE_MODELS
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.planning.fits import FitPlanner

BASELINE = {
    "datasets": {
        "rates": {"observable": "hubble_rate", "table": "rates.csv"},
        "near": {"base": "desi_dr2", "select": "z < 1"},
    },
    "models": {"mine": {"base": "wcdm"}},
}


@pytest.fixture(autouse=True)
def table_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rates.csv").write_text("z,value,error\n0.5,90,5\n")
    return tmp_path / "rates.csv"


def compute_key(config=BASELINE, data="rates+near+bbn", solver="camb", noise=("gaussian", None)):
    planner = FitPlanner(DatasetRegistry(config["datasets"]), config["models"], {})
    return planner.plan_fit(data, "mine", solver, "study", *noise).key


def change_entry(section, name, **keys):
    config = deepcopy(BASELINE)
    config[section][name] |= keys
    return config


def test_labels_and_the_order_of_members_leave_the_key_unchanged():
    keys = {
        compute_key(),
        compute_key(data="bbn + near + rates"),
        compute_key(change_entry("datasets", "rates", label="Rates")),
        compute_key(change_entry("models", "mine", label="Mine")),
        compute_key(noise=("gaussian", "rates")),
    }
    assert len(keys) == 1


def test_each_change_of_content_gives_another_key(table_path):
    keys = [
        compute_key(),
        compute_key(change_entry("datasets", "near", select="z < 2")),
        compute_key(change_entry("models", "mine", priors={"w0": [-2, 0]})),
        compute_key(noise=("scaled", "rates")),
        compute_key(noise=("scaled", "near")),
        compute_key(solver="class"),
    ]
    table_path.write_text("z,value,error\n0.5,91,5\n")
    keys.append(compute_key())
    assert len(set(keys)) == len(keys)


def test_the_planner_knows_each_noise_model_and_its_parameters():
    assert get_args(NoiseModelName) == tuple(NOISE_MODELS)
    names = [name for model in NOISE_MODELS.values() for name in model.priors]
    assert tuple(names) == NOISE_MODEL_PARAMETERS
