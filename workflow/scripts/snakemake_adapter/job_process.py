"""A job's process: its log, its errors, and the translation of Snakemake's script object."""

import faulthandler
import gc
import logging
import os
import resource
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from cosmotension.exceptions import CosmotensionError
from cosmotension.pipeline.jobs.context import Job, RunSettings, execute_task
from cosmotension.storage.hashing import set_state_directory
from snakemake_adapter import STATE_DIRECTORY
from snakemake_adapter.locks import register_job

log = logging.getLogger("cosmotension")


def execute_job(snakemake: Any, function_name: str) -> None:
    """Call the job function "module:name". A rule that has a `task` parameter gets a manifest."""
    register_job()
    set_state_directory(STATE_DIRECTORY)
    gc.set_threshold(100_000)  # by default, cycle detection takes a tenth of a short job
    with _redirect_to_log(Path(snakemake.log[0]), snakemake.output[0]):
        job = Job(
            input_paths=list(map(Path, snakemake.input)),
            output_paths=list(map(Path, snakemake.output)),
            thread_count=snakemake.threads,
            run_settings=RunSettings(**snakemake.config["_run_settings"]),
        )
        function = resolve_name(function_name)
        if hasattr(snakemake.params, "task"):
            execute_task(function, job, snakemake.params.task.unpack())
        else:
            function(job)
    gc.freeze()  # skips the cycle detection at exit


@contextmanager
def _redirect_to_log(log_path: Path, output_path: str) -> Iterator[None]:
    """Send all output to `log_path`. An error that the user can correct exits with no traceback."""
    with log_path.open("w", encoding="utf-8") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
    faulthandler.enable()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    log.info("Started")
    try:
        yield
    except CosmotensionError as error:
        sys.exit(f"\nError: {error}")
    except OSError as error:
        sys.exit(f"\nError: could not make {output_path}: {error}")
    log.info("Done in %.1f s of CPU time and %d MB", sum(os.times()[:4]), _get_peak_megabytes())


def _get_peak_megabytes() -> float:
    """Return the peak memory of this process, or of its largest child if that is greater."""
    scopes = (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    peak = max(resource.getrusage(scope).ru_maxrss for scope in scopes)
    return peak / (1e6 if sys.platform == "darwin" else 1e3)
