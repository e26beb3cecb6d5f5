"""
A directory of results in format version 1 loses nothing, is listed, and can be resumed.

format_1.tar.xz holds made-up data and what release 0.1.0 wrote from them. To keep it small, the
chains were made shorter than that release's minimum, and the logs and PDFs are left out.
halves.npz is the result of a `loo` study, with each half of the clocks withheld.
"""

import html
import os
import re
import tarfile
from pathlib import Path

import pytest
import yaml
from matplotlib.path import Path as Polygon

import cosmotension
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.studies.loo.contours import CONTOUR_LEVELS
from cosmotension.studies.loo.report.explorer_tables import get_explorer_tables
from cosmotension.studies.loo.summary import LooSummary
from cosmotension.studies.result import Result
from workflow.harness import ROOT, create_project

pytestmark = pytest.mark.integration

STUDIES = {"carried": "clocks", "dropped": "rates"}


@pytest.fixture
def project(tmp_path, class_cache):
    """Copied without Snakemake's records, so that its files are newer than any script."""
    with tarfile.open(Path(__file__).with_name("format_1.tar.xz")) as archive:
        archive.extractall(tmp_path / "project", filter="data")
    for path in (tmp_path / "project").rglob("*"):
        os.utime(path)
    project = create_project(ROOT, tmp_path / "project")
    project.env["COSMOTENSION_CLASS_CACHE"] = class_cache
    return project


def read_stored_files(results):
    paths = (p for top in ("fits", "numbers", "studies") for p in (results / top).rglob("*"))
    return {path.relative_to(results): path.read_bytes() for path in paths if path.is_file()}


def read_omega_m_mean(results, study):
    """Return the mean of Omega_m, on which a study's result and its chain must agree."""
    result = Result.load(results / "numbers" / study / "result.npz")
    record = PosteriorSamples.load(results / "fits" / STUDIES[study] / "lcdm" / "gaussian")
    mean = result.summary["parameters"]["Omega_m"]["mean"]
    assert record.samples["Omega_m"].mean() == pytest.approx(mean)
    assert len(result.tables["points"]) == 10
    return mean


def test_a_result_of_format_1_gets_a_complete_report(project, tmp_path):
    result = Result.load(project.directory / "results/numbers/carried/result.npz")
    cosmotension.save(result, tmp_path / "again")
    written = {path.name for path in (tmp_path / "again").iterdir()}
    assert written >= {
        path.name for path in (project.directory / "results/studies/carried").iterdir()
    }
    assert r"$\Omega_\mathrm{m}$ & $0." in (tmp_path / "again/parameters.tex").read_text()


def test_saving_over_a_study_removes_the_files_that_it_no_longer_has(project, tmp_path):
    result = Result.load(project.directory / "results/numbers/carried/result.npz")
    cosmotension.save(result, tmp_path / "again")
    assert (tmp_path / "again" / "triangle.png").exists()
    (tmp_path / "again" / "notes.txt").touch()
    result.summary["omitted"] = ["triangle"]
    cosmotension.save(result, tmp_path / "again")
    assert not list((tmp_path / "again").glob("triangle.*"))
    assert (tmp_path / "again" / "notes.txt").exists()


def test_the_explorer_outlines_the_draws_of_format_1(project, tmp_path):
    result = Result.load(project.directory / "halves.npz")
    tables = get_explorer_tables(result.with_record_type(LooSummary), "clocks", "wcdm")
    for subset, draws in result.details["clocks/wcdm/draws"].groupby("subset"):
        points = draws[tables.contour_parameters]
        for level, polygons in zip(CONTOUR_LEVELS, tables.get_polygons(subset), strict=True):
            inside = sum(Polygon(ring).contains_points(points) for ring in polygons) % 2  # holes
            assert inside.mean() == pytest.approx(level, abs=0.03)
    cosmotension.save(result, tmp_path / "again")
    assert {"explorer.html", "explorer.png"} <= {p.name for p in (tmp_path / "again").iterdir()}


def test_results_of_format_1_are_archived_listed_and_recomputed(project, tmp_path):
    results, config_file = project.directory / "results", project.directory / "config.yaml"
    before, means = (
        read_stored_files(results),
        {study: read_omega_m_mean(results, study) for study in STUDIES},
    )
    verdict = project.read_results("carried")["verdict"]
    config = yaml.safe_load(config_file.read_text())
    del config["studies"]["dropped"]
    config_file.write_text(yaml.safe_dump(config | {"effective_samples": 500}))

    # A run that fails in the fit, after Snakemake has deleted that job's outputs.
    (tmp_path / "emcee.py").write_text("raise MemoryError")
    project.env["PYTHONPATH"] = tmp_path
    assert "fits/clocks" in project.run_expecting_error()
    assert read_stored_files(results) == before
    page = html.unescape((results / "index.html").read_text())
    assert "Out of date" in page and "No longer in the config" in page and verdict not in page
    links = set(re.findall(r'href="((?:studies|numbers|earlier)/[^"]+)"', page))
    assert links >= {f"studies/{study}/triangle.png" for study in STUDIES}
    assert all((results / link).is_file() for link in links)

    del project.env["PYTHONPATH"]
    project.run()
    assert read_omega_m_mean(results, "carried") == pytest.approx(means["carried"], abs=0.015)
    assert read_omega_m_mean(results, "dropped") == means["dropped"]
    page = html.unescape((results / "index.html").read_text())
    assert project.read_results("carried")["verdict"] in page and "Out of date" not in page
    assert "studies/dropped/summary.json" in page
    (earlier,) = (results / "earlier").iterdir()
    assert read_stored_files(earlier) == before
    assert project.list_pending_jobs() == set()
