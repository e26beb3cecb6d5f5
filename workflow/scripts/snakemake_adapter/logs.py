"""What a job's log says of its progress and of its failure."""

import errno
import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from cosmotension.exceptions import CosmotensionError

FULL_DISK_MESSAGE = "the disk is full. Free some space, and run the same command again."
INTERRUPTED_MESSAGE = "the run was interrupted. Run the same command again to resume it."
_MIN_FREE_BYTES = 1_000_000


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """End the process with a message, and no traceback, on a failure that the user can correct."""
    try:
        yield
    except (CosmotensionError, OSError) as error:
        is_full = getattr(error, "errno", None) == errno.ENOSPC
        sys.exit(f"Error: {FULL_DISK_MESSAGE if is_full else error}")


def read_last_progress(log_path: Path) -> str:
    steps = re.findall(r"^\d\d:\d\d:\d\d (.*)", _read_log(log_path), re.MULTILINE)
    return steps[-1] if steps else ""


def read_error_message(log_path: Path) -> str | None:
    """Return the job's error, the signal that ended it, or the last line of its traceback."""
    text = _read_log(log_path)
    if os.strerror(errno.ENOSPC) in text:
        return FULL_DISK_MESSAGE
    if message := text.partition("\nError: ")[2].strip():
        return message
    if crash := re.search(r"Fatal Python error: (.*)", text):
        return f"a job crashed ({crash[1]}). See {log_path}."
    if text.rstrip().endswith("KeyboardInterrupt"):
        return INTERRUPTED_MESSAGE
    if "Traceback (most recent call last)" in text:
        return f"{text.strip().splitlines()[-1]}\nThe traceback is in {log_path}."
    return None


def describe_failure(log_path: Path) -> str:
    """Return the error in a failed job's log or, if it has none, the likely cause."""
    if message := read_error_message(log_path):
        return message
    if (
        shutil.disk_usage(log_path.parent if log_path.parent.exists() else ".").free
        < _MIN_FREE_BYTES
    ):
        return FULL_DISK_MESSAGE
    return f"a job exited with no message, perhaps at a limit of memory or time. See {log_path}."


def _read_log(log_path: Path) -> str:
    try:
        return log_path.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
