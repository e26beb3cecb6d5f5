"""Small projects, and Snakemake run on them as a user would run it."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import yaml

ROOT = Path(__file__).parents[2]
PACKAGE = "src/cosmotension"
SOURCES = (
    *("Snakefile", "config", "envs", "profiles", "src", "workflow"),
    *("pyproject.toml", "hatch_build.py", "README.md", "LICENSE"),
)
SMALL_SAMPLING = {"effective_samples": 500, "simulations": 200}
CONFIG = SMALL_SAMPLING | {
    "datasets": {
        "clocks": {"observable": "hubble_rate", "table": "clocks.csv"},
        "custom": {"observable": "rates.py:predict", "table": "rates.csv"},
    },
    "models": {"narrow": {"base": "lcdm", "priors": {"Omega_m": [0.1, 0.6]}}},
    "studies": {
        "one": {"kind": "fit", "data": "clocks", "model": "narrow"},
        "own": {"kind": "fit", "data": "custom"},
        "pair": {"kind": "tension", "a": "clocks", "b": "desi_dr2"},
    },
}
PREDICTION = "def predict(table, universe):\n    return universe.hubble_rate(table['z'].values)\n"
TIMEOUT_SECONDS = 1200


def copy_sources(directory: Path) -> Path:
    directory.mkdir(exist_ok=True)
    for name in SOURCES:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy2)(ROOT / name, directory / name)
    return directory


def write_inputs(directory: Path, config_file: str = "config.yaml") -> None:
    directory.mkdir(exist_ok=True)
    z = np.linspace(0.1, 2, 12)
    for seed, name in enumerate(["clocks.csv", "rates.csv"]):
        rate = 70 * np.sqrt(0.3 * (1 + z) ** 3 + 0.7) + np.random.default_rng(seed).normal(0, 3, 12)
        table = np.column_stack([z, rate, np.full(12, 3)])
        np.savetxt(directory / name, table, delimiter=",", header="z,value,error", comments="")
    (directory / "rates.py").write_text(PREDICTION)
    (directory / config_file).write_text(yaml.safe_dump(CONFIG))


def create_project(sources: Path, directory: Path) -> Project:
    """Return a project in `directory` that runs the workflow in `sources`."""
    options = ["--directory", directory, "--configfile", directory / "config.yaml"]
    return Project(directory, sources, options)


def wait_until(condition, process: subprocess.Popen) -> None:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not condition():
        assert process.poll() is None, process.stdout.read()
        assert time.monotonic() < deadline
        time.sleep(0.002)


def append_text(path: Path, text: str) -> None:
    path.write_text(path.read_text() + text)


@dataclass
class Project:
    """`directory` gets the results; Snakemake starts in `launch_directory`."""

    directory: Path
    launch_directory: Path
    options: list = field(default_factory=list)
    command: list = field(default_factory=lambda: [sys.executable, "-m", "snakemake"])
    env: dict = field(default_factory=dict)

    def launch(self, *arguments, cores=2, **settings) -> subprocess.Popen:
        inherited = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"}
        return subprocess.Popen(
            [*self.command, *arguments, *self.options, *(["--cores", str(cores)] if cores else [])],
            cwd=self.launch_directory,
            env=inherited | {name: str(value) for name, value in self.env.items()},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **settings,
        )

    def run(self, *arguments, succeeds=True, **settings) -> str:
        with self.launch(*arguments, **settings) as process:
            try:
                output, _ = process.communicate(timeout=TIMEOUT_SECONDS)
            except BaseException:
                os.killpg(process.pid, signal.SIGKILL)
                raise
        assert (process.returncode == 0) == succeeds, output
        return output

    def run_expecting_error(self, *arguments, **settings) -> str:
        """Return a failed run's error, which must be one short message at the end of its output."""
        output = self.run(*arguments, succeeds=False, **settings)
        before, _, message = output.partition("Error: ")
        assert 1 <= len(message.splitlines()) <= 2, output
        assert "Traceback (" not in output and "Exception" not in before, output
        return message

    def list_pending_jobs(self, *arguments) -> set[str]:
        """Return the jobs that a run would start, each named by its log."""
        output = self.run(*arguments, "--dry-run")
        return set(re.findall(r"^ +log: results/logs/(.*)\.log$", output, re.MULTILINE))

    def configure(self, **changes) -> None:
        """Merge `changes` into the config, adding entries to their sections."""
        path = self.directory / "config.yaml"
        config = yaml.safe_load(path.read_text())
        for key, value in changes.items():
            config[key] = config.get(key, {}) | value if isinstance(value, dict) else value
        path.write_text(yaml.safe_dump(config))

    def read_results(self, study: str) -> dict:
        """Return a study's summary, and the text of its tables."""
        directory = self.directory / "results" / "studies" / study
        summary = json.loads((directory / "summary.json").read_text())
        tables = {path.name: path.read_text() for path in directory.glob("*.csv")}
        return tables | {k: v for k, v in summary.items() if k not in ("versions", "digest")}

    def list_files(self, pattern: str) -> list[Path]:
        return sorted(path for path in self.directory.glob(pattern) if path.is_file())


def kill_when_file_exists(project: Project, pattern: str, *arguments) -> None:
    """SIGKILL a run and all its jobs the moment that a file appears."""
    with project.launch(*arguments) as process:
        wait_until(lambda: project.list_files(pattern), process)
        os.killpg(process.pid, signal.SIGKILL)
    assert process.returncode == -signal.SIGKILL
