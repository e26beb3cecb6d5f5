"""Which stages a change to the code, to a library or to a file makes stale."""

import json
import os
import subprocess
import sys

import pytest

from cosmotension.paths import PACKAGE_DIRECTORY
from cosmotension.pipeline.code_files import _PATTERNS, CodeStage, list_code_files
from workflow.harness import PACKAGE, append_text, copy_sources

NUMERICAL_STAGES = {stage.name for stage in CodeStage} - {"REPORT"}
PRINT_DIGESTS = """
import json, pathlib
from cosmotension.pipeline.code_files import CodeStage
from cosmotension.pipeline.digests import compute_code_digest
from cosmotension.storage.hashing import set_state_directory
set_state_directory(pathlib.Path("state"))
print(json.dumps({stage.name: compute_code_digest(stage) for stage in CodeStage}))
"""


@pytest.mark.integration
def test_each_change_makes_just_its_stages_stale(tmp_path):
    package = copy_sources(tmp_path) / PACKAGE
    (tmp_path / "state").mkdir()
    previous = {}

    def list_stale_stages():
        env = os.environ | {"PYTHONPATH": str(package.parent)}
        command = [sys.executable, "-c", PRINT_DIGESTS]
        current = json.loads(subprocess.check_output(command, cwd=tmp_path, env=env))
        changed = {stage for stage in current if current[stage] != previous.get(stage)}
        previous.update(current)
        return changed

    list_stale_stages()
    module = package / "theory" / "cosmology.py"
    module.write_text(module.read_text().replace('"""', '"""Reworded. ', 1) + "# A comment.\n")
    assert list_stale_stages() == set()

    (package / "novel").mkdir()
    (package / "reporting" / "novel.py").write_text("A = 1\n")
    assert list_stale_stages() == {"REPORT"}
    (package / "novel" / "sums.py").write_text("A = 1\n")
    assert list_stale_stages() == {"STUDY"}
    append_text(module, "from cosmotension.novel import sums\n")
    list_stale_stages()
    (package / "novel" / "sums.py").write_text("A = 2\n")
    assert list_stale_stages() == NUMERICAL_STAGES

    for library, expected in [("emcee", {"FIT", "CHAINS", "STUDY"}), ("numpy", NUMERICAL_STAGES)]:
        (record := package.parent / f"{library}-99.dist-info").mkdir()
        (record / "METADATA").write_text(f"Name: {library}\nVersion: 99\n")
        assert list_stale_stages() - {"REPORT"} == expected


@pytest.mark.parametrize("stage", [stage for stage in CodeStage if stage < CodeStage.STUDY])
def test_no_fit_depends_on_the_code_of_a_study(stage):
    assert [path for path in list_code_files(stage) if "studies" in path.parts] == []


def test_every_pattern_of_a_stage_matches_files():
    patterns = [pattern for patterns in _PATTERNS.values() for pattern in patterns]
    assert [pattern for pattern in patterns if not any(PACKAGE_DIRECTORY.glob(pattern))] == []
