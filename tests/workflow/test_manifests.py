"""
Manifests decide what is current, whatever Snakemake's options, metadata or dates say.

Each project fits `a` in K a = 1, so the fitted value tells which K it was computed from.
"""

import html
import json
import os
import shutil
import time

import pytest
import yaml

from workflow.harness import (
    PACKAGE,
    ROOT,
    Project,
    append_text,
    copy_sources,
    create_project,
    wait_until,
)

pytestmark = pytest.mark.integration

FUNCTION = """
import pathlib, time, traceback
import numpy as np

def is_in_fit():
    return any(frame.filename.endswith("run_fit.py") for frame in traceback.extract_stack())

def predict(table, universe, a):
    while pathlib.Path("pause").is_dir() and is_in_fit():
        pathlib.Path("pause", "reached").touch()
        time.sleep(0.01)
    return {factor} * SCALE * a * np.ones(len(table))

SCALE = np.loadtxt("sca" + "le")
"""
DATASET = {"observable": "line.py:predict", "table": "line.csv", "parameters": {"a": [0, 5]}}
CONFIG = {
    "effective_samples": 500,
    "datasets": {"line": DATASET},
    "studies": {"slope": {"kind": "fit", "data": "line"}},
}
SUMMARY = "results/studies/slope/summary.json"
FIT = "results/fits/line/lcdm/gaussian"
MODULE = """
module inner:
    snakefile: "{snakefile}"
    config: config
    prefix: "inner"

use rule * from inner as inner_*

rule copy_summary:
    input: "inner/results/studies/slope/summary.json"
    output: "results/studies/slope/summary.json"
    shell: "cp {{input}} {{output}}"
"""


def write_project(directory):
    directory.mkdir()
    (directory / "line.csv").write_text("value,error\n1,0.01\n1,0.01\n")
    (directory / "line.py").write_text(FUNCTION.format(factor=1))
    (directory / "scale").write_text("1")
    (directory / "config.yaml").write_text(yaml.safe_dump(CONFIG))
    return directory


@pytest.fixture(scope="module")
def baseline_project(tmp_path_factory, class_cache):
    project = create_project(ROOT, write_project(tmp_path_factory.mktemp("baseline") / "project"))
    project.env["COSMOTENSION_CLASS_CACHE"] = class_cache
    project.run("slope")
    return project


@pytest.fixture
def project(baseline_project, tmp_path):
    project = create_project(
        ROOT, shutil.copytree(baseline_project.directory, tmp_path / "project")
    )
    project.env |= baseline_project.env
    return project


def set_factor(project, factor):
    (project.directory / "line.py").write_text(FUNCTION.format(factor=factor))


def read_summary(project):
    return json.loads((project.directory / SUMMARY).read_text())


def read_slope(project):
    return round(read_summary(project)["parameters"]["a"]["mean"], 2)


def is_on_front_page(project, results="results"):
    page = html.unescape((project.directory / results / "index.html").read_text())
    return 'id="study-slope"' in page


def test_touch_neither_presents_nor_keeps_a_stale_result(project):
    set_factor(project, 2)
    assert "Out of date: slope (line.py has changed)" in project.run("slope", "--touch")
    assert not is_on_front_page(project)
    report = project.directory / "report.html"
    assert "study 'slope' is out of date" in project.run_expecting_error(
        "slope", "--report", report
    )
    assert not report.exists()
    message = project.run_expecting_error(SUMMARY, "--allowed-rules", "present_slope")
    assert "results/numbers/slope/result is out of date: line.py has changed" in message

    project.run(SUMMARY, "--rerun-triggers", "mtime")
    assert read_slope(project) == 0.5
    assert is_on_front_page(project)


def test_a_stale_result_is_remade_without_metadata_and_with_future_dates(project):
    (project.directory / "scale").write_text("4")
    os.utime(project.directory / "scale", (1, 1))
    shutil.rmtree(project.directory / ".snakemake")
    for path in (project.directory / "results").rglob("*"):
        os.utime(path, (time.time() + 86400,) * 2)
    project.run("slope")
    assert read_slope(project) == 0.25
    assert {"line.csv", "line.py", "scale"} <= set(read_summary(project)["checksums"])


def test_a_dry_run_names_the_cause_and_an_undone_edit_reruns_nothing(project):
    set_factor(project, 2)
    output = project.run("slope", "--dry-run")
    assert "Out of date: results/data/line (line.py has changed)" in output
    assert output.count("Out of date") == 1
    set_factor(project, 1)
    assert project.list_pending_jobs("slope") == set()


@pytest.mark.parametrize(
    "deleted", [f"{FIT}/chain.txt", FIT, "results/reads/fits/line/lcdm/gaussian.json"]
)
def test_a_deleted_part_of_a_fit_is_remade(project, deleted):
    path = project.directory / deleted
    shutil.rmtree(path) if path.is_dir() else path.unlink()
    expected = {"fits/line/lcdm/gaussian", "studies/slope/numbers", "studies/slope/present"}
    assert project.list_pending_jobs("slope") == expected


def test_a_new_label_reruns_the_presentation_which_archives_edited_and_obsolete_files(project):
    directory = project.directory / "results/studies/slope"
    append_text(directory / "parameters.tex", "% An edit.\n")
    for name in ("equation_of_state.png", "notes.txt"):
        (directory / name).write_text("from before")
    project.configure(datasets={"line": DATASET | {"label": "A straight line"}})
    assert "1 jobs to run" in project.run("slope")

    assert "A straight line" in read_summary(project)["subject"]
    assert "An edit" not in (directory / "parameters.tex").read_text()
    assert (directory / "notes.txt").exists() and not (directory / "equation_of_state.png").exists()
    archived = {path.name: path.read_text() for path in project.list_files("results/earlier/**/*")}
    assert archived.keys() == {"parameters.tex", "equation_of_state.png"}
    assert "An edit" in archived["parameters.tex"]


@pytest.mark.parametrize("edited", ["line.py", f"{PACKAGE}/sampling/mcmc.py"])
@pytest.mark.slow
def test_an_edit_during_a_job_fails_it_and_keeps_the_stored_fit(project, tmp_path, edited):
    project.launch_directory = copy_sources(tmp_path / "sources")
    path = (project.directory if edited == "line.py" else project.launch_directory) / edited
    chain, content = (project.directory / FIT / "chain.txt").read_bytes(), path.read_text()
    (project.directory / "pause").mkdir()
    with project.launch("slope", "--forcerun", "run_fit") as process:
        wait_until((project.directory / "pause" / "reached").exists, process)
        path.write_text(content + "\nCHANGED = True\n")
        path.write_text(content)
        (project.directory / "pause").rename(project.directory / "resumed")
        output = process.stdout.read()
    assert process.returncode != 0
    assert f"{edited} changed during the run" in output.partition("Error: ")[2]
    assert (project.directory / FIT / "chain.txt").read_bytes() == chain


@pytest.mark.slow
def test_a_module_remakes_a_touched_result_before_it_is_consumed(project):
    directory = project.directory
    (directory / "inner").mkdir()
    (directory / "results").rename(directory / "inner" / "results")
    (directory / "Snakefile").write_text(MODULE.format(snakefile=ROOT / "Snakefile"))
    outer = Project(directory, directory, ["--configfile", "config.yaml"], env=project.env)
    assert "inner_run_fit" not in outer.run("copy_summary")

    set_factor(project, 2)
    outer.run("copy_summary", "--touch")
    assert not is_on_front_page(project, "inner/results")
    outer.run("copy_summary")
    assert read_slope(project) == 0.5
    assert is_on_front_page(project, "inner/results")


@pytest.mark.slow
def test_side_effects_of_an_import_do_not_reach_snakemake_or_other_code(project, tmp_path):
    (tmp_path / "other").mkdir()
    (tmp_path / "other" / "offset").write_text("2")
    set_factor(project, "np.loadtxt('offset')")
    append_text(
        project.directory / "line.py", f"import os\nos.chdir({str(tmp_path / 'other')!r})\n"
    )
    project.run("slope")
    assert read_slope(project) == 0.5
    assert [path.name for path in (tmp_path / "other").iterdir()] == ["offset"]
