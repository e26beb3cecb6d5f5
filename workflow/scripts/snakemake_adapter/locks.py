"""
Locks that allow one run at a time in a directory, and need no cleanup after a killed run.

Snakemake's locks are files, which outlive a killed run. These are the kernel's, which do not.
"""

import errno
import fcntl
import os
import shutil
import sys
from pathlib import Path

from cosmotension.exceptions import CosmotensionError
from snakemake_adapter import STATE_DIRECTORY

_UNFINISHED_MARKER = STATE_DIRECTORY / "unfinished"


def acquire_directory_lock() -> bool:
    """
    Lock the working directory until this process exits, and remove a killed run's partial files.

    Return False if the file system has no locks.
    """
    try:
        if not _try_lock(_open_lock_file("run.lock"), fcntl.LOCK_EX):
            raise CosmotensionError(
                f"another run is active in {Path.cwd()}. Wait for it, or use --directory."
            )
    except NotImplementedError:
        return False
    _wait_for_jobs()
    if _UNFINISHED_MARKER.exists():
        _remove_partial_files()
    _UNFINISHED_MARKER.touch()
    return True


def mark_run_finished() -> None:
    _UNFINISHED_MARKER.unlink(missing_ok=True)


def register_job() -> None:
    """Make a later run wait for this job, should it outlive the run that started it."""
    try:
        _try_lock(_open_lock_file("jobs.lock"), fcntl.LOCK_SH)
    except NotImplementedError:
        return


def _wait_for_jobs() -> None:
    descriptor = _open_lock_file("jobs.lock")
    if not _try_lock(descriptor, fcntl.LOCK_EX):
        print("Waiting for the jobs of an interrupted run to end.", file=sys.stderr)
        fcntl.lockf(descriptor, fcntl.LOCK_EX)
    os.close(descriptor)


def _remove_partial_files() -> None:
    for directory in ("results", "resources/data"):
        for path in list(Path(directory).rglob(".partial-*")):
            if path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()


def _open_lock_file(name: str) -> int:
    STATE_DIRECTORY.mkdir(exist_ok=True)
    return os.open(STATE_DIRECTORY / name, os.O_RDWR | os.O_CREAT, 0o666)


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.lockf(descriptor, mode | fcntl.LOCK_NB)
    except OSError as error:
        if error.errno in (errno.EACCES, errno.EAGAIN):
            return False
        raise NotImplementedError("the file system does not support locks") from error
    return True
