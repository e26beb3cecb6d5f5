"""The library and the workflow give the same results, and refuse the same mistakes."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import cosmotension
from cosmotension.exceptions import InputError
from cosmotension.pipeline.library import executor
from cosmotension.pipeline.plan import Plan
from cosmotension.pipeline.preflight import run_preflight_checks
from cosmotension.studies.result import Result
from workflow.harness import (
    CONFIG,
    PACKAGE,
    ROOT,
    SMALL_SAMPLING,
    copy_sources,
    create_project,
    write_inputs,
)

pytestmark = pytest.mark.integration

OFFSETS = {"step": {"select": "z < 0.6", "prior": [-1, 1]}}
MOCK = {"at": {"h_rd": 99, "step": 0.2}, "error_scale": 0.5, "noise": True}
DATASETS = {
    "clocks": CONFIG["datasets"]["clocks"] | {"label": "Cosmic clocks"},
    "other_clocks": {"observable": "hubble_rate", "table": "rates.csv"},
    "near": {"base": "desi_dr2", "select": "z < 1"},
    "far": {"base": "desi_dr2", "select": "z > 1"},
    "mock": {"base": "desi_dr2", "offsets": OFFSETS, "simulate": MOCK},
}
MODELS = {"tight": {"base": "wcdm", "priors": {"w0": {"normal": [-1, 0.1]}}, "label": "Tight w"}}
PRIOR_AXES = {"prior": {"wide": {}, "narrow": {"priors": {"Omega_m": [0.2, 0.4]}}}}
STUDIES = {
    "one": {"kind": "fit", "data": "clocks+desi_dr2", "model": "tight"},
    "table": {"kind": "fit", "data": ["clocks", "desi_dr2"], "models": ["lcdm", "tight"]},
    "scan": {"kind": "profile", "data": "clocks", "parameter": "H0"},
    "pair": {"kind": "tension", "a": "clocks", "b": "desi_dr2", "groups": {"desi_dr2": "tracer"}},
    "contest": {"kind": "tension", "a": "desi_dr2", "b": "clocks", "models": ["lcdm", "tight"]},
    "point": {"kind": "evaluate", "data": "mock", "values": {"Omega_m": 0.3, "h_rd": 100}},
    "chain": {"kind": "tension", "a": "bare", "b": "clocks"},
    "grid": {"kind": "evidence", "data": "clocks", "models": ["lcdm"], "axes": PRIOR_AXES},
    "bins": {
        "kind": "loo",
        "data": ["clocks", "desi_dr2"],
        "models": ["lcdm", "tight"],
        "by": "z",
        "bins": 2,
        "explorer": False,
    },
}
TOY_FILES = {
    "__init__.py": "",
    "config.py": """
from cosmotension.config.fields import Text
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.steps import RuleSpec, SamplesRef, defer
from cosmotension.planning.studies import StudyConfig

compute = LazyModule("cosmotension.studies.toy.compute")

class ToyConfig(StudyConfig):
    data: Text

    def create_plan(self, planner):
        samples = SamplesRef(planner.plan_fit(self.data, "lcdm")).placeholder
        call = defer(compute.count_points)(samples=samples)
        return planner.create_plan("toy", planner.create_step(RuleSpec("count_points"), call))
""",
    "compute.py": """
import pandas as pd
from cosmotension.studies.result import Result
from cosmotension.studies.summary import StudySummary, collect_fit_diagnostics

def count_points(samples):
    summary = StudySummary(kind="toy", fits=collect_fit_diagnostics([samples]))
    table = pd.DataFrame({"points": [samples.summary["points"]]})
    return Result.from_record(summary, {"count": table})
""",
    "report/contents.yaml": "{title: Toy, tables: {count: The number of points.}}",
    "report/__init__.py": """
from cosmotension.studies.report.definition import Report
from cosmotension.studies.summary import StudySummary

REPORT = Report(
    summary_type=StudySummary,
    format_subject=lambda result: "counting",
    format_verdict=lambda result: [f"It has {result.tables['count']['points'][0]} points."],
)
""",
}
TOY_REGISTRATION = """
from cosmotension.studies.toy.config import ToyConfig

STUDY_KINDS = {
    "toy": StudyKind(ToyConfig, {"toy": "cosmotension.studies.toy.report:REPORT"}),
"""


def add_toy_study(studies_directory):
    """Write the package of the kind `toy`, and its entry in the registry."""
    for name, text in TOY_FILES.items():
        (path := studies_directory / "toy" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
    registry = studies_directory / "registry.py"
    registry.write_text(registry.read_text().replace("STUDY_KINDS = {\n", TOY_REGISTRATION))


def create_library_objects(directory):
    """Return the library's object for each entry of the config, by name."""
    clocks, other_clocks = (
        cosmotension.own_data(name, **entry | {"table": directory / entry["table"]})
        for name, entry in DATASETS.items()
        if "table" in entry
    )
    desi = cosmotension.load("desi_dr2")
    priors = MODELS["tight"]["priors"]
    return {
        "clocks": clocks,
        "other_clocks": other_clocks,
        "clocks+desi_dr2": desi + clocks,
        "near": desi.select("z < 1", "near"),
        "far": desi.select("z > 1", "far"),
        "mock": cosmotension.simulate(desi.with_offsets(OFFSETS), **MOCK, name="mock"),
        "tight": cosmotension.Model("tight", ("w0",), priors, label="Tight w"),
    }


def substitute_objects(value, objects):
    if isinstance(value, dict):
        return {key: substitute_objects(item, objects) for key, item in value.items()}
    if isinstance(value, list):
        return [substitute_objects(item, objects) for item in value]
    return objects.get(value, value)


@pytest.fixture(scope="module")
def toy_project(class_cache, tmp_path_factory):
    """A project in which every kind of study has run, and a new kind too."""
    root = tmp_path_factory.mktemp("toy_project")
    sources, directory = copy_sources(root / "sources"), root / "project"
    write_inputs(directory)
    add_toy_study(sources / PACKAGE / "studies")
    draws = np.random.default_rng(0).normal(0.33, 0.02, 3000)
    np.savetxt(directory / "bare.txt", np.column_stack([np.ones(3000), np.zeros(3000), draws]))
    (directory / "bare.paramnames").write_text("omegam\n")
    config = SMALL_SAMPLING | {"datasets": DATASETS, "models": MODELS}
    config["chains"] = {"bare": {"path": "bare.txt", "model": "lcdm"}}
    config["studies"] = STUDIES | {"counted": {"kind": "toy", "data": "clocks"}}
    (directory / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    project = create_project(sources, directory)
    project.env["COSMOTENSION_CLASS_CACHE"] = class_cache
    project.run(*(f"results/numbers/{name}/result.npz" for name in STUDIES), "contest", "counted")
    return project


@pytest.mark.parametrize("name", STUDIES)
def test_the_library_gives_the_workflows_tables(toy_project, name):
    objects = create_library_objects(toy_project.directory) | {
        "bare": cosmotension.load_chain(toy_project.directory / "bare.txt")
    }
    actual = cosmotension.study(**substitute_objects(STUDIES[name], objects), **SMALL_SAMPLING)
    expected = Result.load(toy_project.directory / "results" / "numbers" / name / "result.npz")
    assert actual.tables.keys() == expected.tables.keys()
    for key, table in expected.tables.items():
        assert list(actual.tables[key]) == list(table)
        numeric = table.select_dtypes("number")
        pd.testing.assert_frame_equal(
            actual.tables[key][list(numeric)].astype(float).reset_index(drop=True),
            numeric.astype(float),
            rtol=1e-4,
            atol=1e-5,
        )


def test_the_workflow_and_the_library_show_labels_in_place_of_names(toy_project):
    directory = toy_project.directory / "results" / "studies" / "contest"
    verdict = json.loads((directory / "summary.json").read_text())["verdict"]
    keys = substitute_objects(STUDIES["contest"], create_library_objects(toy_project.directory))
    assert verdict == cosmotension.verdict(cosmotension.study(**keys, **SMALL_SAMPLING))
    assert "In Tight w " in verdict and "DESI DR2 alone" in verdict
    assert "Cosmic clocks" in (directory / "matrix.tex").read_text()
    assert list(pd.read_csv(directory / "matrix.csv")["model"]) == ["lcdm", "tight"]


def test_a_new_kind_of_study_needs_only_its_package_and_a_registry_entry(toy_project):
    assert toy_project.read_results("counted")["verdict"] == "It has 12 points."
    code = "import cosmotension as ct; print(ct.verdict(ct.study('toy', data='desi_dr2')))"
    directory = toy_project.launch_directory / Path(PACKAGE).parent
    output = subprocess.check_output([sys.executable, "-c", code], cwd=directory, text=True)
    assert output == "It has 13 points.\n"


def create_evidence_entry(**axis):
    return {"kind": "evidence", "data": "desi_dr2", "models": ["lcdm"], "axes": {"x": axis}}


def create_loo_entry(**keys):
    return {"kind": "loo", "data": "desi_dr2", "models": ["lcdm"], **keys}


def create_tension_entry(**keys):
    return {"kind": "tension", "a": "desi_dr2", "b": "clocks", **keys}


MISTAKES = [
    ({"kind": "tensoin"}, "Did you mean 'tension'"),
    ({"kind": "fit"}, "add the key 'data'"),
    ({"kind": "fit", "data": "bbn", "modle": "lcdm"}, "Did you mean 'model'"),
    ({"kind": "fit", "data": "bbn", "model": "LCDM"}, "Did you mean 'lcdm'"),
    ({"kind": "fit", "data": "pantheon_plus+union3"}, "share supernovae"),
    ({"kind": "fit", "data": "clocks+desi_dr2", "scatter": "scaled"}, "`scatter_on`"),
    (create_tension_entry(b="desi_dr1"), "share DESI's galaxies"),
    (create_tension_entry(a="clocks"), "count twice"),
    (create_tension_entry(scatter="student_t"), "assume Gaussian scatter"),
    (create_tension_entry(pairs_of=["bbn", "sh0es"]), "`a` and `b`, or `pairs_of`"),
    (create_tension_entry(groups={"desi": "tracer"}), "unknown data set 'desi'"),
    (create_tension_entry(groups={"desi_dr2": "tracor"}), "Did you mean 'tracer'"),
    (create_tension_entry(groups={"desi_dr2": {"by": "tracer", "bins": 3}}), "must hold a number"),
    (
        create_tension_entry(groups={"clocks": "z"}, models=["lcdm", "tight"]),
        "one pair in one model",
    ),
    (create_evidence_entry(y={}) | {"scatter": ["studentt"]}, "Did you mean 'student_t'"),
    (create_evidence_entry(y={}) | {"models": ["lcdm", "lcdm"]}, "different names"),
    (create_evidence_entry(y={}) | {"weights": {"x": {"z": 1}}}, "unknown option 'z'"),
    (create_evidence_entry(all={}, cut={"data": "near"}), "not the same data points"),
    (create_evidence_entry(a={}, b={"data": "far"}) | {"data": "near"}, "not the same data points"),
    (
        create_evidence_entry(a={}, b={"data": "other_clocks"}) | {"data": "clocks"},
        "not the same data points",
    ),
    (create_evidence_entry(y={"prior": {}}), "Did you mean 'priors'"),
    (create_evidence_entry(y={"priors": {"Omega_m": [0.4, 0.2]}}), "is empty"),
    (create_evidence_entry(y={"priors": {"w0": [-2, 0]}}), "frees w0"),
    (create_evidence_entry(y={"priors": {"n_s": [0.9, 1]}}), "no fit of the grid samples n_s"),
    (create_loo_entry(data="clocks+desi_dr2"), "add `leave_out`"),
    (create_loo_entry(bins=3), "add `by`"),
    (create_loo_entry(by={"by": "z", "bins": 1}), "bins from 2 to"),
    (create_loo_entry(by="redshift"), "unknown column 'redshift'"),
    (create_loo_entry(presets={"LRG": ["LRG1", "LRG9"]}), "unknown group 'LRG9'"),
]


@pytest.mark.parametrize(("entry", "message"), MISTAKES)
def test_both_refuse_a_mistake_in_the_same_words_before_any_fit(
    entry, message, tmp_path, monkeypatch
):
    write_inputs(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(executor, "run_fit", None)
    with pytest.raises(InputError, match=message) as workflow_error:
        plan = Plan({"datasets": DATASETS, "models": MODELS, "studies": {"s": entry}}, ROOT)
        run_preflight_checks(plan, [], [fit.directory for fit in plan.studies["s"].fits], ["s"])
    with pytest.raises(InputError) as library_error:
        cosmotension.study(**substitute_objects(entry, create_library_objects(tmp_path)))
    assert str(library_error.value) == str(workflow_error.value).replace(
        "config.studies.s", entry["kind"]
    )


def test_a_mistake_that_only_the_data_show_stops_the_run_before_its_first_job(new_project):
    new_project.configure(studies={"s": create_loo_entry(by="redshift")})
    assert "unknown column 'redshift'" in new_project.run_expecting_error("s")
    assert not new_project.list_files("results/fits/**/*")
