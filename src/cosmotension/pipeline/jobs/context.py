"""What a job is given by whichever program schedules it. This module does not import NumPy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cosmotension.pipeline.jobs.verification import InputVerifier
from cosmotension.pipeline.manifests import Task
from cosmotension.theory.boltzmann.processes import close_idle_workers
from cosmotension.user_code.file_access import recorder


@dataclass(frozen=True)
class RunSettings:
    """
    The settings that all jobs of a run may read, and whose change makes no result stale.

    mirror: A directory with copies of the public files.
    parameter_names: The parameters that any of the config's models has.
    study_digests: The planned digest of each study, by name.
    """

    results_path: str
    solver_cache_path: str
    mirror: str | None
    parameter_names: list[str]
    study_digests: Mapping[str, str]


@dataclass(frozen=True)
class Job:
    """A job without a manifest. `thread_count` is the most solver workers that it may start."""

    input_paths: list[Path]
    output_paths: list[Path]
    thread_count: int
    run_settings: RunSettings

    @property
    def output_path(self) -> Path:
        return self.output_paths[0]

    @property
    def results_directory(self) -> Path:
        return Path(self.run_settings.results_path)


@dataclass(frozen=True)
class TaskJob[S](Job):
    """A job that carries out a `task`, whose settings have the type `S`."""

    task: Task[S]
    verifier: InputVerifier

    @property
    def settings(self) -> S:
        return self.task.settings

    def complete_provenance(self, provenance: Mapping[str, Any]) -> dict[str, Any]:
        """Add the task's digest, and the files that were used, to the planned `provenance`."""
        checksums = provenance["checksums"] | self.verifier.get_checksums()
        return {**provenance, "checksums": checksums, "digest": self.task.digest}


def execute_task[S](function: Callable[[TaskJob[S]], None], job: Job, task: Task[S]) -> None:
    """Call `function` on `job`, verify that `task`'s inputs held, and write its manifest."""
    with recorder.record_usage() as usage:
        verifier = InputVerifier(task, job.results_directory, usage)
        function(TaskJob(**vars(job), task=task, verifier=verifier))
        verifier.write_manifest()
        close_idle_workers()  # so that their CPU time and memory are counted
