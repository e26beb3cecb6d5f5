"""
Run a rule's job in the fork server or, if there is none, in the script's process.

Importing the libraries takes longer than most jobs do. In a local run, one process therefore
imports them and forks for each job. This module imports as little as it can.
"""

import atexit
import os
import pickle
import signal
import socket
import subprocess
import sys
from dataclasses import dataclass, field
from typing import Any

from snakemake_adapter import STATE_DIRECTORY, build_python_command

SOCKET_PATH = STATE_DIRECTORY / "jobs.socket"  # relative, as the path of a socket must be short
_MIN_JOB_COUNT = 4  # below which the server's imports cost more than they save
_THREAD_LIMITS = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


@dataclass(frozen=True)
class PackedTask:
    """
    A pickled `Task`, as a rule's parameter. Snakemake does not compare such an object between runs,
    and a script can receive it before the package is importable.
    """

    name: str
    content: bytes = field(repr=False)

    @classmethod
    def from_task(cls, task: Any) -> PackedTask:
        return cls(task.name, pickle.dumps(task))

    def unpack(self) -> Any:
        return pickle.loads(self.content)


def start_fork_server(job_count: int) -> None:
    """Start a server that exits with this process. Only Linux can fork safely."""
    if job_count >= _MIN_JOB_COUNT and sys.platform == "linux":
        server = subprocess.Popen(
            build_python_command("fork_server"),
            env=os.environ | _THREAD_LIMITS,
            stdin=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # a job reports any failure to import, in its own log
        )
        atexit.register(server.communicate)


def run_job(snakemake: Any, function_name: str) -> None:
    """Run the job function "module:name" with the files and settings of a script's `snakemake`."""
    with socket.socket(socket.AF_UNIX) as connection:
        if connection.connect_ex(str(SOCKET_PATH)) == 0:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # the fork gets it too, and answers
            request = snakemake, function_name, dict(os.environ), sys.path
            connection.sendall(pickle.dumps(request))
            sys.exit(0 if connection.recv(1) else 1)

    from snakemake_adapter.job_process import execute_job

    execute_job(snakemake, function_name)
