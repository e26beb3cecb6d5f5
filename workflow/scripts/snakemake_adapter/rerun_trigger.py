"""
Make Snakemake rerun the tasks whose results are not current.

Every task has one more input: a file that each invocation rewrites, so that it is newer than any
output and matches no recorded checksum. A current task marks it `ancient`, and the others do not.
Snakemake reruns a job with a newer input under every `--rerun-triggers`, with or without metadata.
"""

import os
import uuid

from snakemake.io import ancient, local

from cosmotension.pipeline.manifests import ResultStore, Task, get_manifest_path
from cosmotension.storage.atomic import write_text
from snakemake_adapter import STATE_DIRECTORY

_TRIGGER_FILE = STATE_DIRECTORY / "out_of_date"
_MAX_CLOCK_SKEW_SECONDS = 60


class RerunTrigger:
    """
    `requested_tasks` has the tasks of Snakemake's graph, by name, once that is built.

    If not `is_active`, as in a cluster job that is forced anyway, nothing is checked or written.
    """

    def __init__(self, store: ResultStore, is_active: bool) -> None:
        self.store, self._is_active = store, is_active
        self.requested_tasks: dict[str, Task[object]] = {}
        if is_active or not _TRIGGER_FILE.exists():
            write_text(_TRIGGER_FILE, uuid.uuid4().hex)
        self._mtime = _TRIGGER_FILE.stat().st_mtime

    def request_task(self, task: Task[object]) -> str:
        """Return the trigger file, flagged as an input of `task`'s job."""
        self.requested_tasks[task.name] = task
        path = local(str(_TRIGGER_FILE))  # exempt from a module's prefix
        if not self._is_active:
            return ancient(path)
        is_stale = bool(self.store.find_stale_reason(task.name, task.digest))
        self._backdate_outputs(task, self._mtime + (0 if is_stale else _MAX_CLOCK_SKEW_SECONDS))
        return path if is_stale else ancient(path)

    def list_stale_tasks(self) -> dict[str, str]:
        """Return the reason for each requested task that is not current, by name."""
        reasons = {
            name: self.store.find_stale_reason(name, task.digest)
            for name, task in self.requested_tasks.items()
        }
        return {name: reason for name, reason in reasons.items() if reason}

    def _backdate_outputs(self, task: Task[object], max_mtime: float) -> None:
        """A date in the future would hide the trigger, or fail the jobs that read the output."""
        for output in (*task.outputs, get_manifest_path(task.name)):
            path = self.store.directory / output
            for entry in (path, *path.iterdir()) if path.is_dir() else (path,):
                if entry.exists() and entry.stat().st_mtime >= max_mtime:
                    os.utime(entry, (self._mtime - 2, self._mtime - 2))
