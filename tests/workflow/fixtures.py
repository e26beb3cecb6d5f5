"""Fixtures for the tests of the workflow and of its deployment."""

import os
import shutil

import pytest

from workflow.harness import copy_sources, create_project, write_inputs


@pytest.fixture(scope="session")
def class_cache(tmp_path_factory):
    return os.environ.get("COSMOTENSION_CLASS_CACHE") or tmp_path_factory.mktemp("class")


@pytest.fixture(scope="session")
def baseline_project(tmp_path_factory, class_cache):
    """The small studies, run once in the plain way. No test changes it."""
    base = tmp_path_factory.mktemp("baseline_project")
    write_inputs(base / "project")
    project = create_project(copy_sources(base / "sources"), base / "project")
    project.env["COSMOTENSION_CLASS_CACHE"] = class_cache
    project.run()
    return project


@pytest.fixture
def completed_project(baseline_project, tmp_path):
    """A copy of `baseline_project` and of its sources, to change."""
    sources = shutil.copytree(baseline_project.launch_directory, tmp_path / "sources")
    project = create_project(
        sources, shutil.copytree(baseline_project.directory, tmp_path / "project")
    )
    project.env |= baseline_project.env
    return project


@pytest.fixture
def new_project(tmp_path, class_cache):
    """The small studies, not yet run."""
    write_inputs(tmp_path / "project")
    project = create_project(copy_sources(tmp_path / "sources"), tmp_path / "project")
    project.env["COSMOTENSION_CLASS_CACHE"] = class_cache
    return project
