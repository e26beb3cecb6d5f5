"""Worker processes, which confine a solver's crash to one run. This does not import NumPy."""

import atexit
import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from cosmotension.exceptions import InputError, TheoryError
from cosmotension.theory.boltzmann import build
from cosmotension.theory.boltzmann.messages import SolverRequest, WorkerResponse

SOLVER_DIRECTORY = Path(__file__).parent
SOLVER_PACKAGES = {"camb": "camb", "class": "classy"}
_EXTERNAL_SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT, signal.SIGHUP)


@dataclass(frozen=True)
class WorkerSpec:
    """
    How to start a worker.

    code: A key of `SOLVER_PACKAGES`.
    script: The worker's file name in `SOLVER_DIRECTORY`.
    python: The interpreter of a user's build; "" for the current interpreter.
    """

    code: str
    script: str
    python: str = ""


class Worker:
    """A subprocess that answers one request at a time, with `thread_count` OpenMP threads."""

    def __init__(self, spec: WorkerSpec, thread_count: int) -> None:
        self._name = spec.code.upper()
        self._stderr = TemporaryFile("w+", errors="replace")  # noqa: SIM115
        environment = {"OMP_NUM_THREADS": str(thread_count), "OPENBLAS_NUM_THREADS": "1"}
        self._process = _start_script(spec.python, spec.script, environment, stderr=self._stderr)

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def send_request(self, request: SolverRequest) -> WorkerResponse:
        """Wait for the response. A crash is a `failure`; any other exit raises `TheoryError`."""
        process = self._process
        assert process.stdin and process.stdout
        with suppress(BrokenPipeError):
            print(json.dumps(request), file=process.stdin, flush=True)
        if line := process.stdout.readline():
            return json.loads(line)
        status = process.wait()
        if status < 0 and -status not in _EXTERNAL_SIGNALS:
            return {"failure": f"it crashed ({signal.strsignal(-status)})"}
        self._stderr.seek(0)
        lines = self._stderr.read().strip().splitlines()
        if stops := [line for line in lines if "ERROR STOP" in line]:  # a Fortran error
            return {"failure": stops[-1]}
        reason = lines[-1] if lines else "perhaps it ran out of memory"
        raise TheoryError(f"The process that runs {self._name} was ended: {reason}")

    def close(self) -> None:
        self._process.kill()
        with suppress(BrokenPipeError):
            self._process.communicate()
        self._stderr.close()


# By the parent's process id, since a fork must not share its parent's pipes.
_idle_camb_workers: dict[int, list[Worker]] = {}


@contextmanager
def acquire_worker(spec: WorkerSpec, thread_count: int) -> Iterator[Worker]:
    """
    Yield a worker for `spec`.

    A CAMB worker has one thread and is reused by later calls, since starting one takes as long as
    four runs. A CLASS worker has `thread_count` threads and is closed, which frees its memory.
    """
    is_reused = spec.code == "camb"
    pool = _idle_camb_workers.setdefault(os.getpid(), []) if is_reused else []
    worker = None
    with suppress(IndexError):
        worker = pool.pop()
    if worker is None or not worker.is_alive:
        worker = Worker(spec, 1 if is_reused else thread_count)
    try:
        yield worker
    except BaseException:
        worker.close()
        raise
    if is_reused and worker.is_alive:
        pool.append(worker)
    else:
        worker.close()


@atexit.register
def close_idle_workers() -> None:
    for worker in _idle_camb_workers.pop(os.getpid(), []):
        worker.close()


def describe_build(code: str, python: str = "") -> dict[str, str]:
    """Return the `version` and `digest` of solver `code`. A build in `python` is never cached."""
    if python:
        description = json.loads(_start_script(python, "build.py", {}).communicate()[0] or "{}")
    else:
        description = _describe_installed_build(SOLVER_PACKAGES[code])
    if not description:
        package = SOLVER_PACKAGES[code]
        raise InputError(f"{python or sys.executable} has no `{package}`. Install it there.")
    return description


def _start_script(
    python: str, script: str, variables: dict[str, str], **options: Any
) -> subprocess.Popen[str]:
    """Start `script` in `python`, with more environment `variables` and `Popen`'s `options`."""
    # This interpreter's search path could shadow the `classy` of another.
    removed = ("PYTHONPATH", "PYTHONHOME") if python else ()
    environment = {
        key: value for key, value in os.environ.items() if key not in removed
    } | variables
    command = [Path(python).expanduser() if python else sys.executable, SOLVER_DIRECTORY / script]
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    try:
        return subprocess.Popen(
            list(map(str, command)), text=True, env=environment, **pipes, **options
        )
    except OSError as error:
        raise InputError(f"class_python: {python} cannot be run: {error.strerror}.") from None


_describe_installed_build = cache(build.describe_build)
