"""The CPU time of a new process that starts from an empty solver cache."""

import json
import os
import resource
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.row import Cost, require_path

_CLIENT_SCRIPT = Path(__file__).with_name("client.py")


@dataclass(frozen=True)
class Checkout:
    """A copy of the repository, with the interpreter and the environment that run it."""

    root: Path = Path(__file__).resolve().parents[1]
    python: Path = Path(sys.executable)
    environment: Mapping[str, str] = field(default_factory=lambda: dict(os.environ))

    def measure_library(self, call: str, **arguments: Any) -> Cost:
        """Time the function `call` of `client.py`, after an untimed download of its data."""
        command = [self.python, "-P", _CLIENT_SCRIPT]
        if isinstance(arguments.get("data"), str):
            measure_command([*command, "load", json.dumps(arguments["data"])], self.environment)
        return measure_command([*command, call, json.dumps(arguments)], self.environment)

    def measure_workflow(self, target: str, config: Mapping[str, Any] | None = None) -> Cost:
        """Time a Snakemake `target` in an empty directory, with `config` over the defaults."""
        command = [self.python, "-m", "snakemake", target, "--cores", 1]
        command += ["--snakefile", self.root / "Snakefile"]
        with TemporaryDirectory() as directory:
            if config:
                config_file = Path(directory, "config.json")
                config_file.write_text(json.dumps(config))
                command += ["--configfile", config_file]
            return measure_command(command, self.environment)


def get_baseline() -> Checkout:
    """Return the earlier checkout at COSMOTENSION_BASELINE, which has its own `.venv`."""
    root = require_path("COSMOTENSION_BASELINE")
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    return Checkout(root, root / ".venv/bin/python", environment)


def measure_command(command: Sequence[object], environment: Mapping[str, str]) -> Cost:
    """Run `command` in an empty directory, and return its CPU time, children included."""
    with TemporaryDirectory() as directory:
        start_seconds = _get_child_seconds()
        process = subprocess.run(
            list(map(str, command)),
            cwd=directory,
            env={**environment, "COSMOTENSION_CLASS_CACHE": f"{directory}/solver_cache"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
    if process.returncode:
        raise RuntimeError(f"{process.args} exited with {process.returncode}:\n{process.stdout}")
    return Cost(_get_child_seconds() - start_seconds)


def _get_child_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
