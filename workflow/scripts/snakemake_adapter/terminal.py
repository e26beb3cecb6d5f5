"""A line for each job in place of Snakemake's output, which stays complete in .snakemake/log."""

import errno
import logging
import os
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from snakemake_adapter import logs

_HEARTBEAT_SECONDS = 30


class RunListener(Protocol):
    """Receives the events of the run that the terminal shows."""

    is_interrupted: bool

    def handle_start(self) -> None: ...
    def handle_finished_job(self, outputs: list[str]) -> None: ...
    def is_target_rule(self, rule: str) -> bool: ...
    def describe_unknown_target(self) -> str | None: ...
    def handle_end(self, prints_verdicts: bool) -> None: ...


@dataclass(frozen=True)
class _RunningJob:
    name: str
    log: Path
    outputs: list[str]
    start_time: float


class TerminalHandler(LogHandlerBase):
    """
    A handler of Snakemake's logger plugin interface. It dispatches on a record's event and level.

    The Snakefile attaches it, since `--logger` finds only installed plugins and a run under conda
    has nothing installed but Snakemake.
    """

    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __init__(self, common_settings: Any, run: RunListener) -> None:
        super().__init__(common_settings, None)
        self._run = run
        self._console_handlers: list[logging.Handler] = []
        self._buffered_records: list[logging.LogRecord] = []
        self._running_jobs: dict[int, _RunningJob] = {}
        self._errors: dict[int | None, str] = {}  # by job
        self._started_count = 0
        self._job_count: int | None = None
        self._has_started = self._has_failed = self._has_ended = False

    def attach_to_logger(self, logger: logging.Logger) -> None:
        """Replace the console handlers of `logger`, unless the user asked for verbose output."""
        if not (self.common_settings.verbose or self.common_settings.printshellcmds):
            self._console_handlers = list(filter(_is_console_handler, logger.handlers))
        for handler in self._console_handlers:
            logger.removeHandler(handler)
        logger.addHandler(self)
        logging.raiseExceptions = False  # on a full disk, each line would print a traceback
        threading.Thread(target=self._run_heartbeat, daemon=True).start()

    def emit(self, record: logging.LogRecord) -> None:
        details = vars(record)
        match details.get("event"):
            case LogEvent.WORKFLOW_STARTED:
                self._has_started, self._buffered_records = True, []
                self._run.handle_start()
            case LogEvent.RUN_INFO:
                counts = {rule: n for rule, n in details["stats"].items() if rule != "total"}
                self._job_count = sum(
                    n for rule, n in counts.items() if not self._run.is_target_rule(rule)
                )
                self._print_progress(
                    f"{self._job_count} jobs to run. Their logs are in results/logs."
                )
            case LogEvent.JOB_INFO:
                self._handle_job_start(details)
            case LogEvent.JOB_FINISHED:
                self._errors.pop(details["job_id"], None)  # a second attempt
                if job := self._running_jobs.pop(details["job_id"], None):
                    self._run.handle_finished_job(job.outputs)
            case LogEvent.JOB_ERROR:
                self._handle_job_failure(details)
                if details["aux"] or not details["log"]:  # a cluster has more to say
                    self._forward_record(record)
            case LogEvent.GROUP_ERROR:
                self._forward_record(record)
            case LogEvent.ERROR:
                self._has_failed = True
                if not self._translate_error(details["exception"], record.getMessage()):
                    self._forward_record(record)
            case None:
                self._handle_plain_message(record)

    def close(self) -> None:
        """End the run. Snakemake calls this on any exit, even if there was nothing to do."""
        if not self._has_ended:
            self._has_ended = True
            for record in self._buffered_records:  # no run, but a report or the like
                self._forward_record(record)
            stopped = self._has_failed or self._run.is_interrupted
            is_idle = self._has_started and self._job_count is None and not stopped
            if is_idle:
                self._print_progress("Everything is up to date.")
            self._run.handle_end(prints_verdicts=is_idle or self._started_count > 0)
            errors = (
                [logs.INTERRUPTED_MESSAGE] if self._run.is_interrupted else self._errors.values()
            )
            for message in dict.fromkeys(errors):
                _print_to_stderr(f"Error: {message}")
        super().close()

    def print_job_progress(self, min_seconds: float) -> None:
        """Print the last progress line of each job that has run for `min_seconds` or longer."""
        for job in list(self._running_jobs.values()):
            seconds, step = time.monotonic() - job.start_time, logs.read_last_progress(job.log)
            if seconds >= min_seconds and step and not step.startswith("Done"):
                self._print_progress(f"    {job.name}, after {seconds:.0f} s: {step}")

    def _handle_job_start(self, job: dict[str, Any]) -> None:
        if job["log"]:
            name, total = (
                " ".join([job["rule_name"], *job["wildcards"].values()]),
                self._job_count or 1,
            )
            log, now = Path(job["log"][0]), time.monotonic()
            self._running_jobs[job["jobid"]] = _RunningJob(name, log, job["output"], now)
            self._started_count = min(self._started_count + 1, total)
            self._print_progress(f"[{self._started_count:{len(str(total))}}/{total}] {name}")

    def _handle_job_failure(self, details: dict[str, Any]) -> None:
        if not (job := self._running_jobs.pop(details["jobid"], None)):
            return
        # One job's failure ends its whole group, whose other jobs have no error to report.
        if message := (logs.read_error_message if details["indent"] else logs.describe_failure)(
            job.log
        ):
            self._errors[details["jobid"]] = message
            if not self._run.is_interrupted:
                self._print_progress(f"    {job.name} failed. Its log is {job.log}.")

    def _translate_error(self, exception: str, text: str) -> bool:
        """Return whether a clearer message, or a job's log, replaces Snakemake's `exception`."""
        if os.strerror(errno.ENOSPC) in text:
            self._errors[None] = logs.FULL_DISK_MESSAGE
        elif exception == "MissingRuleException" and (
            message := self._run.describe_unknown_target()
        ):
            self._errors[None] = message
        elif exception == "RuleException":
            return bool(self._running_jobs)
        else:
            return exception == "WorkflowError" and (bool(self._errors) or self._run.is_interrupted)
        return True

    def _handle_plain_message(self, record: logging.LogRecord) -> None:
        if record.levelno >= logging.ERROR:
            is_shown = not self._errors
        elif record.levelno > logging.INFO:
            is_shown = True
        elif not self._has_started:
            self._buffered_records.append(record)
            return
        else:
            is_deploying = record.module == "conda" and self._job_count is None
            is_shown = is_deploying or "snakemake_executor_plugin_" in record.pathname
        if is_shown:
            self._forward_record(record)

    def _forward_record(self, record: logging.LogRecord) -> None:
        for handler in self._console_handlers:
            with suppress(OSError):
                handler.handle(record)

    def _run_heartbeat(self) -> None:
        while not self._has_ended:
            time.sleep(_HEARTBEAT_SECONDS)
            self.print_job_progress(min_seconds=_HEARTBEAT_SECONDS)

    def _print_progress(self, line: str) -> None:
        if self._console_handlers and not self.common_settings.quiet:
            _print_to_stderr(line)


def _is_console_handler(handler: logging.Handler) -> bool:
    is_stream = isinstance(handler, logging.StreamHandler)
    return is_stream and not isinstance(handler, logging.FileHandler)


def _print_to_stderr(line: str) -> None:
    with suppress(OSError):  # raised in a job's thread, a closed pipe would hang Snakemake
        print(line, file=sys.stderr)
