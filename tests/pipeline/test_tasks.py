"""Which tasks' digests a change to the config alters, and which files each task verifies."""

from copy import deepcopy
from pathlib import Path

import pytest

from cosmotension.pipeline.plan import Plan
from cosmotension.pipeline.tasks import TaskGraph
from cosmotension.planning.provenance import restore_mock_labels
from workflow.harness import CONFIG, ROOT, write_inputs

BASELINE = CONFIG | {
    "datasets": CONFIG["datasets"] | {"mock": {"base": "clocks", "simulate": {"model": "own"}}},
    "models": CONFIG["models"] | {"own": {"dark_energy": "density.py:compute_density"}},
    "studies": {
        "fitted": {"kind": "fit", "data": "mock+desi_dr2", "model": "narrow"},
        "point": {"kind": "evaluate", "data": "custom", "model": "own", "values": {"h": 0.7}},
    },
}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    write_inputs(tmp_path)
    (tmp_path / "density.py").write_text("def compute_density(z):\n    return 1 + 0 * z\n")
    monkeypatch.chdir(tmp_path)


def build_tasks(config):
    graph, names = TaskGraph(Plan(deepcopy(config), ROOT)), ["studies/fitted", "studies/point"]
    for name in names:
        names += set(graph.get_task(name).inputs) - set(names)
    return {name: graph.get_task(name) for name in names}


def list_changed_tasks(before, after):
    return {name for name, task in after.items() if task.digest != before[name].digest}


@pytest.mark.parametrize(
    ("section", "name", "expected"),
    [
        ("datasets", "mock", {"studies/fitted"}),
        ("datasets", "custom", {"studies/point"}),
        ("models", "narrow", {"studies/fitted"}),
        ("models", "own", {"studies/fitted", "studies/point"}),
    ],
)
def test_a_label_changes_only_the_presentation(section, name, expected):
    labelled = deepcopy(BASELINE)
    labelled[section][name]["label"] = "A new label"
    assert list_changed_tasks(build_tasks(BASELINE), build_tasks(labelled)) == expected


def test_a_mock_is_described_with_its_models_label():
    summary = {"fits": [{"checks": {"mocks": [{"how": "own at the usual values"}]}}]}
    restore_mock_labels(summary, {"own": "My model"})
    assert summary["fits"][0]["checks"]["mocks"] == [{"how": "My model at the usual values"}]


def test_a_models_file_changes_its_mock_and_a_study_that_has_no_fit():
    before = build_tasks(BASELINE)
    Path("density.py").write_text("def compute_density(z):\n    return 1 + z\n")
    unchanged = {"data/custom", "data/desi_dr2", "emulators/recombination"}
    assert list_changed_tasks(before, build_tasks(BASELINE)) == set(before) - unchanged


def test_each_task_verifies_the_users_files_that_its_settings_name():
    files = {name: set(task.checksums) for name, task in build_tasks(BASELINE).items()}
    assert {name: paths for name, paths in files.items() if paths} == {
        "data/mock": {"clocks.csv", "density.py"},
        "data/custom": {"rates.csv", "rates.py"},
        "numbers/point/result": {"density.py"},
    }


def test_the_order_of_keys_that_orders_parameters_changes_the_digest():
    def configure(parameters):
        config = deepcopy(BASELINE)
        config["datasets"]["custom"]["parameters"] = dict.fromkeys(parameters, [0, 1])  # noqa: RUF024
        return build_tasks(config)

    assert "data/custom" in list_changed_tasks(configure("ab"), configure("ba"))
