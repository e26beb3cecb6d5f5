"""The life cycle of one run in a working directory, from its lock to its verdicts."""

import atexit
import signal
import sys
import threading
from collections.abc import Mapping
from contextlib import chdir, suppress
from pathlib import Path
from types import FrameType

from snakemake.logging import logger

from cosmotension.exceptions import build_unknown_name_error
from cosmotension.pipeline.archive import archive_files
from cosmotension.pipeline.manifests import ResultStore, Task
from cosmotension.reporting.html.front_page import format_console_summary, write_front_page
from snakemake_adapter import backup
from snakemake_adapter.backup import RESULTS_DIRECTORY
from snakemake_adapter.job_runner import start_fork_server
from snakemake_adapter.locks import acquire_directory_lock, mark_run_finished
from snakemake_adapter.rerun_trigger import RerunTrigger
from snakemake_adapter.terminal import TerminalHandler
from snakemake_adapter.workflow_facade import WorkflowFacade

_FRONT_PAGE = "index.html"


def maintain_module_front_page(directory: Path, study_digests: Mapping[str, str]) -> None:
    """In a module, which has no `Run`, rewrite any front page now and as the process exits."""
    working_directory = Path.cwd()

    def refresh_front_page() -> None:
        with suppress(OSError), chdir(working_directory):
            if (directory / _FRONT_PAGE).exists():
                write_front_page(directory, ResultStore(directory).verify_studies(study_digests))

    refresh_front_page()
    atexit.register(refresh_front_page)


class Run:
    """Locks the working directory. Until `set_plan` is called, no study counts as current."""

    def __init__(self, workflow: WorkflowFacade) -> None:
        self._workflow, self._working_directory = workflow, Path.cwd()
        self._study_digests: Mapping[str, str] | None = None
        self._target_rules: list[str] = []
        self._requested_tasks: Mapping[str, Task[object]] = {}
        self.is_interrupted = self._has_backup = False
        self._has_lock = acquire_directory_lock()
        if self._has_lock:
            backup.restore_outputs()
        backup.archive_external_results()
        TerminalHandler(workflow.output_settings, self).attach_to_logger(logger)
        is_main_thread = threading.current_thread() is threading.main_thread()
        if is_main_thread and signal.getsignal(signal.SIGINT) is signal.default_int_handler:
            signal.signal(signal.SIGINT, self._handle_interrupt)

    def set_plan(
        self, study_digests: Mapping[str, str], targets: list[str], trigger: RerunTrigger
    ) -> None:
        """
        Take the planned `study_digests`, the names of the `targets`, and the `trigger` that lists
        the requested tasks. The front page is marked now, since a killed run cannot do so later.
        """
        self._study_digests, self._target_rules = study_digests, ["all", *targets]
        self._requested_tasks = trigger.requested_tasks
        self._refresh_front_page(trigger.store)

    def list_scheduled_tasks(self) -> list[Task[object]]:
        """Return the tasks that are about to run, which include any that the user forced."""
        jobs = self._workflow.list_scheduled_outputs()
        outputs = {Path(path) for paths in jobs for path in paths}
        tasks = self._requested_tasks.values()
        return [task for task in tasks if RESULTS_DIRECTORY / task.outputs[0] in outputs]

    def back_up_results(self) -> None:
        """Archive the scheduled outputs that the user edited, and back up all that exist."""
        backup.restore_outputs()
        backup.record_origin()
        store, tasks = ResultStore(RESULTS_DIRECTORY), self.list_scheduled_tasks()
        altered = [path for task in tasks for path in store.list_altered_outputs(task.name)]
        archive_files(RESULTS_DIRECTORY, list(filter(Path.exists, altered)))
        self._has_backup = True
        backup.back_up_outputs(self._workflow.list_scheduled_outputs())

    def start_job_server(self) -> None:
        """Start the fork server, unless each job has its own interpreter (conda or a cluster)."""
        if self._has_lock and self._workflow.is_local and not self._workflow.uses_conda:
            start_fork_server(len(self._workflow.list_scheduled_outputs()))

    def handle_start(self) -> None:
        if self._has_lock:
            self._workflow.disable_lock()  # Snakemake's lock would outlive a kill
        self._workflow.remove_default_rate_limit()

    def handle_finished_job(self, outputs: list[str]) -> None:
        is_study = any(Path(path).is_relative_to(RESULTS_DIRECTORY / "studies") for path in outputs)
        # If there is no front page, a job may be about to write it.
        if is_study and (RESULTS_DIRECTORY / _FRONT_PAGE).exists():
            with suppress(OSError):
                self._refresh_front_page(ResultStore(RESULTS_DIRECTORY))

    def handle_end(self, prints_verdicts: bool) -> None:
        try:
            with chdir(self._working_directory):
                if self._has_backup:
                    backup.restore_outputs()
                store = ResultStore(RESULTS_DIRECTORY)
                self._refresh_front_page(store)
                if not self.is_interrupted:
                    mark_run_finished()
                if prints_verdicts:
                    self._print_verdicts(store)
        except OSError as error:
            print(f"Could not finish with {RESULTS_DIRECTORY}: {error}", file=sys.stderr)

    def is_target_rule(self, rule_name: str) -> bool:
        return rule_name in self._target_rules

    def describe_unknown_target(self) -> str | None:
        """Return an error message for the first target that is neither a path nor a rule."""
        for name in self._workflow.list_targets():
            if "/" not in name and not self._workflow.has_rule(name):
                return str(build_unknown_name_error("study", name, self._target_rules))
        return None

    def _refresh_front_page(self, store: ResultStore) -> None:
        if (RESULTS_DIRECTORY / "studies").is_dir() or (RESULTS_DIRECTORY / _FRONT_PAGE).exists():
            digests = self._study_digests and store.verify_studies(self._study_digests)
            write_front_page(RESULTS_DIRECTORY, digests)

    def _print_verdicts(self, store: ResultStore) -> None:
        reasons = {
            study: store.find_stale_reason(f"studies/{study}", digest)
            for study, digest in (self._study_digests or {}).items()
            if f"studies/{study}" in self._requested_tasks
        }
        stale = [study for study, reason in reasons.items() if reason]
        stored = [study for study in stale if store.read_manifest(f"studies/{study}")]
        if current := [study for study in reasons if study not in stale]:
            print(format_console_summary(RESULTS_DIRECTORY, current), flush=True)
            if unfinished := [study for study in stale if study not in stored]:
                print(f"Not finished: {', '.join(unfinished)}", flush=True)
        for study in stored:
            print(f"Out of date: {study} ({reasons[study]})", flush=True)

    def _handle_interrupt(self, signal_number: int, frame: FrameType | None) -> None:
        self.is_interrupted = True
        signal.default_int_handler(signal_number, frame)
