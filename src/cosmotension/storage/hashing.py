"""Digests of values, and of what is on disk."""

import hashlib
import json
import stat
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cosmotension.exceptions import InputError
from cosmotension.storage.atomic import write_text

type Signature = tuple[int, int, int, int]

_LARGE_FILE_BYTES = 500_000
_TIMESTAMP_RESOLUTION_SECONDS = 2  # on the coarsest file systems
_WORKFLOW_DIRECTORIES = ("results", "resources")
_digests_by_signature: dict[tuple[str, Signature], str] = {}
_state_directory: Path | None = None


def set_state_directory(directory: Path) -> None:
    """Name the relative `directory` in which a workflow keeps its state, and so this cache."""
    global _state_directory
    _state_directory = directory


def get_state_directory() -> Path | None:
    return _state_directory


def compute_digest(value: Any) -> str:
    """Return 16 hexadecimal digits that identify the JSON `value`, whatever its keys' order."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def compute_path_state(path: Path) -> str:
    """Return a file's checksum, a digest of a directory's names, "absent" or "unreadable"."""
    try:
        if path.is_file():
            return compute_checksum(path)
        if not path.is_dir():
            return "absent"
        names = {entry.name for entry in path.iterdir() if not is_ignored_file(entry)}
        if _state_directory and (path / _state_directory).is_dir():  # a working directory
            names.difference_update(_WORKFLOW_DIRECTORIES)
        return "names:" + compute_digest(sorted(names))
    except OSError:
        return "unreadable"


def get_signature(path: Path) -> Signature | None:
    """
    Return a regular file's inode, size, mtime and ctime (ns), or None for any other path.

    Every write changes the ctime, and no program can set it back.
    """
    try:
        status = path.stat()
    except OSError:
        return None
    signature = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return signature if stat.S_ISREG(status.st_mode) else None


@dataclass(frozen=True)
class Snapshot:
    """A path at one moment. Two differ after any write between them, even one that was undone."""

    signature: Signature | None
    state: str


def take_snapshot(path: Path) -> Snapshot:
    return Snapshot(get_signature(path), compute_path_state(path))


def compute_checksum(path: Path) -> str:
    """Return the file's SHA-256, cached by its signature: on disk too, if the file is large."""
    signature = get_signature(path)
    if signature is None or time.time() - signature[3] / 1e9 <= _TIMESTAMP_RESOLUTION_SECONDS:
        return _hash_file(path)  # another write within that time could keep the signature
    key = str(path), signature
    if key not in _digests_by_signature:
        is_large = signature[1] > _LARGE_FILE_BYTES
        _digests_by_signature[key] = (
            _hash_large_file(path, signature) if is_large else _hash_file(path)
        )
    return _digests_by_signature[key]


def _hash_large_file(path: Path, signature: Signature) -> str:
    key = compute_digest(str(path))
    if (cached := read_cache(key)) and cached["signature"] == list(signature):
        return cached["digest"]
    digest = _hash_file(path)
    write_cache(key, {"signature": signature, "digest": digest})
    return digest


def _hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return "sha256:" + hashlib.file_digest(file, "sha256").hexdigest()


def hash_user_file(path: Path, config_key: str) -> str:
    """Return the checksum of the file at `path`, or refuse the `config_key` that names it."""
    if not path.is_file():
        raise InputError(f"{config_key}: no file {path}. Paths start from the working directory.")
    return compute_checksum(path)


def hash_user_files(paths: Iterable[Path], config_key: str) -> dict[str, str]:
    return {str(path): hash_user_file(path, config_key) for path in paths}


def read_cache(key: str) -> Any:
    """Return the JSON value that `write_cache` stored under `key`, or None."""
    with suppress(OSError, ValueError):
        return _state_directory and json.loads((_state_directory / "digests" / key).read_bytes())


def write_cache(key: str, value: Any) -> None:
    """Store the JSON `value` for later runs, if this is a workflow's working directory."""
    if _state_directory and _state_directory.is_dir():
        with suppress(OSError):
            write_text(_state_directory / "digests" / key, json.dumps(value))


def is_ignored_file(path: Path) -> bool:
    """Return whether `path` is bytecode, hidden, or an editor's backup."""
    return "__pycache__" in path.parts or path.name[0] in ".#" or path.name.endswith("~")
