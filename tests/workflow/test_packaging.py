"""The lock, the conda environment and the project template agree with their sources."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import cosmotension
from cosmotension.cli import write_project_template
from cosmotension.exceptions import InputError
from workflow.harness import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
LOCK = [line for line in (ROOT / "requirements.lock").read_text().splitlines() if line[0] != "#"]
CONDA = yaml.safe_load((ROOT / "envs/cosmotension.yaml").read_text())["dependencies"][-1]["pip"]


def parse_pins(lines):
    return {Requirement(line).name: line.split("==")[1].split()[0] for line in lines}


def test_the_lock_satisfies_pyproject():
    extras = PROJECT["optional-dependencies"]
    for requirement in map(Requirement, PROJECT["dependencies"] + extras["test"] + extras["check"]):
        assert parse_pins(LOCK)[requirement.name] in requirement.specifier, "run `make lock`"


def test_the_conda_environment_has_the_locks_pins():
    assert parse_pins(CONDA).items() <= parse_pins(LOCK).items(), "run `make lock`"
    assert {Requirement(line).name for line in PROJECT["dependencies"]} <= set(parse_pins(CONDA))


def test_every_import_is_a_declared_dependency():
    imported = set()
    for node in (
        n
        for path in [*ROOT.glob("src/**/*.py"), *ROOT.glob("workflow/**/*.py")]
        for n in ast.walk(ast.parse(path.read_text()))
    ):
        if isinstance(node, ast.Import):
            imported |= {alias.name.split(".")[0] for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module.split(".")[0])
    internal = {"cosmotension", *(path.stem for path in ROOT.glob("workflow/scripts/*"))}
    declared = {Requirement(line).name for line in PROJECT["dependencies"]}
    provided = {
        module
        for module, names in packages_distributions().items()
        if declared & set(map(canonicalize_name, names))
    }
    assert imported - internal - sys.stdlib_module_names - provided == set()


def test_the_version_is_the_same_everywhere():
    citation = yaml.safe_load((ROOT / "CITATION.cff").read_text())
    assert PROJECT["version"] == citation["version"] == cosmotension.__version__


def test_a_new_project_has_the_quickstart_studies(tmp_path):
    write_project_template(tmp_path)
    shipped = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
    quickstart = {name: shipped["studies"][name] for name in shipped["targets"]["quickstart"]}
    assert yaml.safe_load((tmp_path / "config.yaml").read_text())["studies"] == quickstart


def test_init_overwrites_nothing(tmp_path):
    (tmp_path / "config.yaml").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        write_project_template(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]
