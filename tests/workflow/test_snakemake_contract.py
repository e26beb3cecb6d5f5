"""What the adapter assumes of Snakemake's internals holds in the installed version."""

import json
import re
import sys
from importlib import import_module
from pkgutil import resolve_name

import pytest

from snakemake_adapter import SCRIPT_DIRECTORY
from snakemake_adapter.fork_server import PRELOADED_MODULES
from workflow.harness import ROOT, Project

pytestmark = pytest.mark.integration

SNAKEFILE = f"""
import json, logging, pathlib, sys
sys.path.insert(0, {str(SCRIPT_DIRECTORY)!r})
from snakemake_adapter.workflow_facade import WorkflowFacade

facade = WorkflowFacade(workflow)

def record_values(**values):
    with open("recorded.jsonl", "a") as file:
        print(json.dumps(values, default=str), file=file)

class EventRecorder(logging.Handler):
    def emit(self, record):
        if (event := getattr(record, "event", None)) == "workflow_started":
            facade.disable_lock()
            facade.remove_default_rate_limit()
        record_values(**{{str(event): sorted(vars(record))}})

rule write:
    output: "results/written"
    shell: "ls .snakemake/locks > {{output}} || true"

record_values(
    **{{name: getattr(facade, name) for name in (
        "is_main_process", "is_module", "is_dry_run", "runs_jobs", "uses_conda", "config_files"
    )}},
    prefixed=facade.apply_prefix(pathlib.Path("results")),
    has_rules=[facade.has_rule("write"), facade.has_rule("other")],
)
if facade.runs_jobs:
    logger.addHandler(EventRecorder())

onstart:
    if facade.runs_jobs:
        record_values(
            is_local=facade.is_local,
            targets=facade.list_targets(),
            scheduled=facade.list_scheduled_outputs(),
            rate_limit=workflow.scheduling_settings.max_jobs_per_timespan,
        )
"""
OUTER_SNAKEFILE = """
module inner:
    snakefile: "Snakefile"
    prefix: "inner"

use rule * from inner as inner_*
"""


def record_run(directory, *arguments):
    (directory / "Snakefile").write_text(SNAKEFILE)
    (directory / "outer.smk").write_text(OUTER_SNAKEFILE)
    (directory / "config.yaml").write_text("seed: 1")
    Project(directory, directory, ["--configfile", "config.yaml"]).run(*arguments)
    lines = (directory / "recorded.jsonl").read_text().splitlines()
    return {key: value for line in lines for key, value in json.loads(line).items()}


def test_a_local_run_exposes_its_settings_jobs_and_events(tmp_path):
    values = record_run(tmp_path, "write")
    expected = {
        **{"is_main_process": True, "is_module": False, "is_dry_run": False, "runs_jobs": True},
        **{"uses_conda": False, "is_local": True, "prefixed": "results", "rate_limit": None},
        **{"has_rules": [True, False], "targets": ["write"], "scheduled": [["results/written"]]},
    }
    assert {key: values[key] for key in expected} == expected
    assert [path.rpartition("/")[2] for path in values["config_files"]] == ["config.yaml"]
    assert (tmp_path / "results" / "written").read_text() == ""  # no lock was taken
    assert {"jobid", "rule_name", "wildcards", "log", "output"} <= set(values["job_info"])
    assert "stats" in values["run_info"] and "job_id" in values["job_finished"]


def test_a_module_exposes_its_prefix_and_runs_no_jobs(tmp_path):
    values = record_run(tmp_path, "inner_write", "--snakefile", "outer.smk", "--dry-run")
    assert (values["is_module"], values["is_dry_run"], values["runs_jobs"]) == (True, True, False)
    assert (values["prefixed"], values["has_rules"]) == ("inner/results", [True, False])


def test_each_rule_has_a_script_that_names_a_job_function():
    rules = "".join(path.read_text() for path in ROOT.glob("workflow/rules/*.smk"))
    scripts = {path.name: path.read_text() for path in SCRIPT_DIRECTORY.glob("*.py")}
    assert set(re.findall(r'"\.\./scripts/(.+)"', rules)) == scripts.keys()
    for name, text in scripts.items():
        (reference,) = re.findall(r'"([\w.]+:\w+)"', text)
        assert resolve_name(reference).__module__.endswith(name.removesuffix(".py"))


def test_the_fork_server_preloads_only_modules_that_exist():
    assert all(import_module(name) is sys.modules[name] for name in PRELOADED_MODULES)
