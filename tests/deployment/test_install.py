"""The package installed away from its sources, and the projects that it writes."""

import shutil
import subprocess
import sys

import pytest
import yaml

from workflow.harness import (
    SMALL_SAMPLING,
    Project,
    append_text,
    copy_sources,
    kill_when_file_exists,
    write_inputs,
)


@pytest.fixture(scope="module")
def venv(tmp_path_factory):
    return tmp_path_factory.mktemp("installed") / "venv"


def initialize_project(programs, directory, class_cache):
    subprocess.run([programs / "cosmotension", "init", directory], check=True)
    env = {"COSMOTENSION_CLASS_CACHE": class_cache}
    return Project(directory, directory, command=[programs / "snakemake"], env=env)


def test_a_wheels_project_runs_the_quickstart_studies(
    install_packages, venv, class_cache, tmp_path
):
    sources = copy_sources(tmp_path / "sources")
    build = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", sources]
    subprocess.run(build, cwd=tmp_path, check=True)
    shutil.rmtree(sources)
    programs = install_packages(venv, *tmp_path.glob("*.whl"))
    project = initialize_project(programs, tmp_path / "project", class_cache)
    append_text(project.directory / "config.yaml", yaml.safe_dump(SMALL_SAMPLING))

    output = project.run()
    assert len(project.list_files("results/studies/*/summary.json")) == 5
    assert project.read_results("desi_vs_cmb")["sigma"] == pytest.approx(1.7, abs=0.3)
    assert "results/studies/desi_bbn" in output
    assert project.list_pending_jobs() == set()


def test_a_project_from_a_git_address_survives_a_kill(
    install_packages, venv, class_cache, baseline_project, tmp_path
):
    sources = copy_sources(tmp_path / "sources")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "-m", "Test"]):
        subprocess.run([*git, *step], cwd=sources, check=True)
    if venv.exists():  # keep the dependencies
        subprocess.run([venv / "bin/pip", "uninstall", "--yes", "cosmotension"], check=True)
    programs = install_packages(venv, f"git+{sources.as_uri()}")
    shutil.rmtree(sources)
    project = initialize_project(programs, tmp_path / "project", class_cache)
    write_inputs(project.directory)

    kill_when_file_exists(project, "results/fits/**/chain.txt", "one")
    project.run("one")
    assert project.read_results("one") == baseline_project.read_results("one")
