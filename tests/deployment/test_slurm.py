"""The SLURM profile, on a real cluster of one node."""

import re
import shutil
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import yaml
from snakemake_executor_plugin_slurm import validation

from cosmotension.probes.catalog import CATALOG
from workflow.harness import PACKAGE, ROOT, append_text

PROFILE = "workflow/profiles/slurm"
CMB_CHAIN = "results/fits/planck_tt/lcdm/gaussian/chain.txt"


@pytest.mark.parametrize(("min_job_age", "is_too_short"), [(60, True), (180, True), (300, False)])
def test_the_plugin_rejects_squeue_if_it_drops_jobs_too_soon(
    monkeypatch, min_job_age, is_too_short
):
    """It warns on the same condition on which it turns to sacct."""
    profile = yaml.safe_load((ROOT / PROFILE / "config.yaml").read_text())
    settings = SimpleNamespace(
        status_command=profile["slurm-status-command"],
        init_seconds_before_status_checks=profile["slurm-init-seconds-before-status-checks"],
    )
    monkeypatch.setattr(validation, "get_min_job_age", lambda: min_job_age)
    monkeypatch.setattr(validation, "is_query_tool_available", lambda name: True)
    validation.validate_status_command_settings(settings, logger := Mock())
    assert logger.warning.called == is_too_short


def test_a_cluster_gives_the_same_numbers(
    require_programs, new_project, baseline_project, locate_public_file, tmp_path
):
    require_programs("slurmctld", "slurmd", "munged", "ip", root=True)
    (mirror := tmp_path / "mirror").mkdir()
    for name in CATALOG["planck_tt"].files:
        shutil.copy(locate_public_file(name), mirror / name.replace("/", "_"))
    new_project.configure(mirror=str(mirror), studies={"cmb": {"kind": "fit", "data": "planck_tt"}})

    # One fit is made here. The cluster gets an empty cache, and must give the same chain.
    new_project.run(CMB_CHAIN)
    expected_chain = np.loadtxt(new_project.directory / CMB_CHAIN)
    shutil.rmtree(new_project.directory / "results")
    new_project.env["COSMOTENSION_CLASS_CACHE"] = tmp_path / "cluster_cache"

    local, new_project.command = (
        new_project.command,
        [Path(__file__).with_name("on_slurm.sh"), *new_project.command],
    )
    options = ["--profile", PROFILE, "--slurm-init-seconds-before-status-checks", "5"]
    output = new_project.run("one", "own", "cmb", *options, cores=2)  # the node has two CPUs
    new_project.command = local

    assert new_project.read_results("one") == baseline_project.read_results("one")
    np.testing.assert_array_equal(np.loadtxt(new_project.directory / CMB_CHAIN), expected_chain)
    states = re.findall(
        r"JobState=(\w+)", (new_project.launch_directory / "slurm_jobs.txt").read_text()
    )
    assert set(states) == {"COMPLETED"}, output
    assert 1 < len(states) < len(new_project.list_files("results/logs/**/*")) * 2 / 3

    # Locally again: neither a new study nor a new style reruns an emulator or a chain.
    new_project.configure(studies={"new": {"kind": "fit", "data": "planck_tt"}})
    append_text(
        new_project.launch_directory / PACKAGE / "reporting/plots/style.py", "\nCHANGED = True\n"
    )
    expected = {"studies/new/numbers", "studies/new/present", "studies/cmb/present"}
    assert new_project.list_pending_jobs("cmb", "new") == expected
