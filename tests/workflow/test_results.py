"""What a finished run leaves, and what it says."""

import json
import logging
import re
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import numpy as np
import pytest
import yaml

from snakemake_adapter.terminal import TerminalHandler
from workflow.harness import Project

pytestmark = pytest.mark.integration

MODULE = """
module tensions:
    snakefile: "{snakefile}"
    config: config["tensions"]
    prefix: "tensions"

use rule * from tensions as tensions_*

rule one:
    default_target: True
    input: rules.tensions_one.input
"""


def test_stored_results_have_a_format_version_and_no_pickles(baseline_project):
    stored = [
        path for path in baseline_project.list_files("results/**/[!.]*") if "logs" not in path.parts
    ]
    documents = {".csv", ".html", ".paramnames", ".pdf", ".png", ".ranges", ".tex", ".txt", ".bib"}
    assert {path.suffix for path in stored} - documents == {".json", ".npy", ".npz"}
    for path in stored:
        if path.suffix == ".json":
            assert json.loads(path.read_text())["format_version"] >= 1
        elif path.suffix == ".npz":
            assert dict(np.load(path, allow_pickle=False))["format_version"] >= 1
        elif path.suffix == ".npy":
            assert np.load(path, allow_pickle=False).dtype == float


def test_snakemakes_report_has_a_caption_for_each_figure(completed_project):
    completed_project.run("one", "--report", completed_project.directory / "report.html")
    report = (completed_project.directory / "report.html").read_text()
    assert "The posterior of each parameter" in report and "Many points are binned" in report


def test_another_workflow_imports_this_one_as_a_module(new_project, baseline_project):
    config = yaml.safe_load((new_project.directory / "config.yaml").read_text())
    (new_project.directory / "config.yaml").write_text(
        yaml.safe_dump({"tensions": config, "other": 1})
    )
    (new_project.directory / "Snakefile").write_text(
        MODULE.format(snakefile=new_project.launch_directory / "Snakefile")
    )
    Project(
        new_project.directory,
        new_project.directory,
        ["--configfile", "config.yaml"],
        env=new_project.env,
    ).run()
    assert Project(new_project.directory / "tensions", new_project.directory).read_results(
        "one"
    ) == baseline_project.read_results("one")


def test_a_long_job_shows_its_last_step(tmp_path: Path, capsys):
    log = tmp_path / "job.log"
    log.write_text("10:00:00 Started\n10:00:04 CLASS spectra 2 of 8\n")
    job = {"jobid": 1, "rule_name": "train_emulator", "wildcards": {}, "log": [str(log)]}
    settings = SimpleNamespace(verbose=False, printshellcmds=False, quiet=None)
    terminal, logger = TerminalHandler(settings, Mock(is_interrupted=False)), logging.Logger("run")
    logger.addHandler(logging.StreamHandler())
    terminal.attach_to_logger(logger)
    logger.info("", extra={"event": "job_info", "output": [], **job})
    terminal.print_job_progress(min_seconds=0)
    assert capsys.readouterr().err.endswith("CLASS spectra 2 of 8\n")
    logger.info("", extra={"event": "job_finished", "job_id": 1})
    terminal.print_job_progress(min_seconds=0)
    assert capsys.readouterr().err == ""


def test_the_slurm_profile_gives_an_emulators_training_eight_threads(new_project):
    target = "results/emulators/desi_dr2+planck/w0wa.npz"
    output = new_project.run(
        target, "--dry-run", "--profile", "workflow/profiles/slurm", cores=None
    )
    assert "threads: 8" in output.partition(f"output: {target}")[2]


def test_memory_and_time_grow_with_a_users_covariance(new_project):
    def get_resources(row_count):
        with (new_project.directory / "clocks.npy").open("wb") as file:
            file.truncate(8 * row_count**2)  # a dry run reads only its size
        output = new_project.run("results/data/clocks", "--dry-run")
        return [int(re.search(rf" {name}=(\d+)", output)[1]) for name in ("mem_mb", "runtime")]

    clocks = {"observable": "hubble_rate", "table": "clocks.csv", "covariance": "clocks.npy"}
    new_project.configure(datasets={"clocks": clocks})
    small, large = get_resources(10), get_resources(20_000)
    assert large[0] - small[0] > 3 * 8 * 20_000**2 / 1e6
    assert large[1] > small[1]
