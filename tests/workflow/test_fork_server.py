"""Jobs that the fork server runs behave as if each had a process of its own."""

import os
import pickle
import stat
import subprocess
import sys
from dataclasses import fields
from pathlib import Path
from types import SimpleNamespace

import pytest

from cosmotension.pipeline.jobs.context import RunSettings
from snakemake_adapter import SCRIPT_DIRECTORY
from snakemake_adapter.job_runner import SOCKET_PATH
from workflow.harness import wait_until

pytestmark = [
    pytest.mark.integration,
    pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks"),
]

JOB = """
import os, signal, time
from cosmotension.exceptions import InputError

def run_statement(job):
    job.output_path.write_text(f"{os.getpid()} {os.getppid()} {os.environ['MARK']}")
    exec(os.environ["STATEMENT"])
"""
PREAMBLE = f"import pickle, sys; sys.path += [{str(SCRIPT_DIRECTORY)!r}, '.'];"


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path(".snakemake").mkdir()
    Path("toy_job.py").write_text(JOB)
    serve = PREAMBLE + "from snakemake_adapter.fork_server import serve_jobs; serve_jobs()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", serve], **pipes) as process:
        wait_until(SOCKET_PATH.exists, process)
        assert start_job("pass").wait() == 0  # by now it listens
        Path("out").unlink()
        yield process


def start_job(statement):
    run_settings = dict.fromkeys(field.name for field in fields(RunSettings))
    snakemake = SimpleNamespace(
        **{"input": [], "output": ["out"], "log": ["log"], "params": None, "threads": 1},
        config={"_run_settings": run_settings},
    )
    client = (
        "from snakemake_adapter.job_runner import run_job;"
        f"run_job(pickle.loads({pickle.dumps(snakemake)}), 'toy_job:run_statement')"
    )
    environment = os.environ | {"MARK": "client", "STATEMENT": statement}
    command = [sys.executable, "-c", PREAMBLE + client]
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE)


def test_a_job_is_forked_with_its_environment_or_runs_in_process_without_a_server(server):
    assert start_job("print('said')").wait() == 0
    assert Path("out").read_text().split()[1:] == [str(server.pid), "client"]
    assert "said" in Path("log").read_text()
    assert stat.S_IMODE(SOCKET_PATH.stat().st_mode) & 0o077 == 0

    server.communicate()
    client = start_job("pass")
    assert client.wait() == 0
    assert Path("out").read_text().split()[0] == str(client.pid)


@pytest.mark.parametrize(
    ("failure", "logged"),
    [
        ("raise InputError('invalid key')", "\nError: invalid key"),
        ("1 / 0", "ZeroDivisionError"),
        ("os.kill(os.getpid(), signal.SIGSEGV)", "Segmentation fault"),
        ("raise KeyboardInterrupt", "KeyboardInterrupt"),
        ("os._exit(0)", "Started"),
    ],
)
def test_the_server_survives_a_failed_job(server, failure, logged):
    assert start_job(failure).wait() == 1
    assert logged in Path("log").read_text()
    assert start_job("pass").wait() == 0


def test_a_fork_exits_when_its_client_is_killed(server):
    client = start_job("time.sleep(3600)")
    wait_until(Path("out").exists, client)
    client.kill()
    server.communicate(timeout=600)  # it waits for its forks
    assert server.returncode == 0
