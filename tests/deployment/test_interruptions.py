"""After a kill or a full disk, the same command ends with the same numbers."""

import subprocess

import pytest

from workflow.harness import Project, kill_when_file_exists, wait_until, write_inputs

KILL_TRIGGERS = (
    ".snakemake/unfinished",
    "results/data/clocks/observable_0.npz",
    "results/fits/**/chain.txt",
    "results/numbers/one/result.npz",
    "results/studies/one/*.png",
)
WAITING_PREDICTION = """
import pathlib, sys, time
import traceback
in_a_fit = any(frame.filename.endswith("run_fit.py") for frame in traceback.extract_stack())
while in_a_fit and not pathlib.Path("go").exists():
    pathlib.Path("waiting").touch()
    time.sleep(0.05)
"""


def test_a_run_resumes_after_a_kill_at_every_stage(new_project, baseline_project):
    for pattern in KILL_TRIGGERS:
        kill_when_file_exists(new_project, pattern, "one")
    assert new_project.list_pending_jobs("one") == {"studies/one/present"}
    new_project.run("one")
    assert new_project.read_results("one") == baseline_project.read_results("one")
    assert new_project.list_files("results/**/.partial-*") == []


def test_a_run_in_the_checkout_resumes_after_a_kill(new_project, baseline_project):
    write_inputs(new_project.launch_directory, "config/config.yaml")
    checkout = Project(
        new_project.launch_directory, new_project.launch_directory, env=new_project.env
    )
    kill_when_file_exists(checkout, "results/fits/**/chain.txt", "one")
    checkout.run("one")
    assert checkout.read_results("one") == baseline_project.read_results("one")


def test_a_second_run_is_refused_or_waits_for_orphaned_jobs(new_project, baseline_project):
    function = new_project.directory / "rates.py"
    function.write_text(WAITING_PREDICTION + function.read_text())
    try:
        first = new_project.launch("own")
        wait_until((new_project.directory / "waiting").exists, first)
        assert "another run is active" in new_project.run_expecting_error("one")
        assert "fits/custom/lcdm/gaussian" in new_project.list_pending_jobs("own")

        first.kill()  # Snakemake alone: its job lives on
        first.wait()
        second = new_project.launch("own")
        assert any("Waiting for the jobs" in line for line in second.stdout)
    finally:
        (new_project.directory / "go").touch()
    output, _ = second.communicate()
    first.stdout.close()
    assert second.returncode == 0, output
    assert (
        new_project.read_results("own")["parameters"]
        == baseline_project.read_results("own")["parameters"]
    )


@pytest.mark.parametrize("size", ["160k", "400k"])
def test_a_run_resumes_after_a_full_disk(
    require_programs, new_project, baseline_project, tmp_path, size
):
    """The run gets a small disk of its own, and what it leaves there is copied out."""
    require_programs("unshare", root=True)
    script = f"""
        cp -a {new_project.directory} {tmp_path}/inputs
        mount -t tmpfs -o size={size} disk {new_project.directory} || exit
        cp -a {tmp_path}/inputs/. {new_project.directory}
        "$@"; status=$?
        cp -a {new_project.directory} {tmp_path}/left; exit $status
    """
    original_command = new_project.command
    new_project.command = ["unshare", "--mount", "bash", "-c", script, "bash", *original_command]
    assert "the disk is full" in new_project.run_expecting_error("one")
    new_project.command = original_command
    subprocess.run(["cp", "-a", f"{tmp_path}/left/.", new_project.directory], check=True)
    assert new_project.list_files("results/studies/one/summary.json") == []
    new_project.run("one")
    assert new_project.read_results("one") == baseline_project.read_results("one")
