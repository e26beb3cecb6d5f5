"""The files that users' functions use during a job, from Python's audit and profile events."""

import os
import site
import sys
import sysconfig
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

from cosmotension.storage.hashing import Snapshot, get_signature, get_state_directory, take_snapshot

_VERSIONED_PACKAGES = ("numpy", "scipy", "pandas", "classy", "cosmotension")  # tracked by version
_IGNORED_PREFIXES = ("/dev/", "/proc/", "/sys/", "/etc/", f"{Path(__file__).parents[1]}/")
_OPEN_EVENTS = ("ctypes.dlopen", "sqlite3.connect")
_LIST_EVENTS = ("os.listdir", "os.scandir")
_EXISTENCE_TESTS = ("exists", "isfile", "is_file")
_AUDITED_EVENTS = frozenset({"open", "os.rename", "subprocess.Popen", *_OPEN_EVENTS, *_LIST_EVENTS})
_CTIME_LAG_NS = 10_000_000  # the kernel dates files by a clock that lags by up to one tick


@dataclass
class FileUsage:
    """The files that users' functions accessed during one job.

    Paths are relative to the job's working directory. Each snapshot is from the path's first use.

    read: Files that Python opened read-only.
    referenced: Paths that may have been read: listed directories, and files that were named in
        the source, tested for, or passed to compiled code or to another program.
    written: Files that Python opened for writing.
    modified: Those of `read` and `referenced` that changed during a call, as the output of
        compiled code or of another program does.
    """

    read: dict[str, Snapshot] = field(default_factory=dict)
    referenced: dict[str, Snapshot] = field(default_factory=dict)
    written: set[str] = field(default_factory=set)
    modified: set[str] = field(default_factory=set)


class FileAccessRecorder:
    """Records file access, but only inside both `record_usage` and `watch_call`."""

    def __init__(self) -> None:
        self._usage = FileUsage()
        self._new_paths: set[str] = set()
        self._root = Path()
        self.is_recording = self._is_in_call = self._has_audit_hook = False

    @contextmanager
    def record_usage(self) -> Iterator[FileUsage]:
        """Yield the record of one job, which calls of users' functions then fill."""
        self._usage, self._root, self.is_recording = FileUsage(), Path.cwd(), True
        try:
            yield self._usage
        finally:
            self.is_recording = False

    @contextmanager
    def watch_call(self, mentioned_paths: Iterable[Path], profile: bool) -> Iterator[None]:
        """Record one call of a user's function, whose source names `mentioned_paths`.

        `profile` also records the paths that it passes to libraries, which slows the call.
        """
        if not self.is_recording:
            yield
            return
        if not self._has_audit_hook:  # hooks cost time and cannot be removed
            sys.addaudithook(self._handle_audit_event)
            self._has_audit_hook = True
        was_in_call, start_ns = self._is_in_call, time.time_ns() - _CTIME_LAG_NS
        sets_profile = profile and sys.getprofile() is None
        self._snapshot_paths(self._usage.referenced, mentioned_paths)
        self._is_in_call = True
        try:
            if sets_profile:
                sys.setprofile(self._handle_profile_event)
            yield
        finally:
            if sets_profile:
                sys.setprofile(None)
            self._is_in_call = was_in_call
            self._record_modified_paths(self._usage.referenced if profile else (), start_ns)

    def record_import(self, file: str) -> None:
        """Record a module's file, as compiled modules load without an audit event."""
        self._handle_audit_event("open", (file, "r", os.O_RDONLY))

    def _record_modified_paths(self, earlier_paths: Iterable[str], start_ns: int) -> None:
        """Record which of `earlier_paths` and this call's new paths changed since `start_ns`."""
        usage = self._usage
        for name in (*self._new_paths, *earlier_paths):
            signature = get_signature(path := self._root / name)
            snapshot = usage.read.get(name) or usage.referenced[name]
            was_deleted = snapshot.state != "absent" and not path.exists()
            if was_deleted or (signature and signature[3] >= start_ns):
                usage.modified.add(name)
        self._new_paths.clear()

    def _snapshot_paths(self, snapshots: dict[str, Snapshot], paths: Iterable[Any]) -> None:
        was_in_call, self._is_in_call = self._is_in_call, False  # a snapshot opens the file too
        try:
            for name in {
                name for path in paths for name in self._normalize_path(path)
            } - snapshots.keys():
                snapshots[name] = take_snapshot(self._root / name)
                self._new_paths.add(name)
        finally:
            self._is_in_call = was_in_call

    def _handle_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if not self._is_in_call or event not in _AUDITED_EVENTS:
            return
        if event == "os.rename":
            self._usage.written.update(self._normalize_path(arguments[1]))
        elif event == "open" and arguments[2] & (os.O_WRONLY | os.O_CREAT | os.O_TRUNC):
            self._usage.written.update(self._normalize_path(arguments[0]))
        elif event == "open" and not (arguments[2] & os.O_RDWR or os.path.isdir(arguments[0])):  # noqa: PTH112
            self._snapshot_paths(self._usage.read, arguments[:1])
        else:
            caller = sys._getframe(1).f_code.co_filename
            self._snapshot_paths(
                self._usage.referenced, _list_referenced_paths(event, arguments, caller)
            )

    def _handle_profile_event(self, frame: FrameType, event: str, _: Any) -> None:
        """Record the path arguments of a call `event` whose `frame` user code has entered.

        Compiled readers, such as HDF5's, and existence tests raise no audit event.
        """
        if event != "call" or not self._is_in_call or not frame.f_back:
            return
        if _is_library(frame.f_back.f_code.co_filename):
            return
        code = frame.f_code
        arguments, names = frame.f_locals, code.co_varnames[: code.co_argcount]
        for value in [arguments[name] for name in names if name in arguments]:
            if not issubclass(type(value), str | Path):
                continue
            with suppress(AttributeError, OSError, ValueError):  # a Path not yet built
                is_existence_test = code.co_name in _EXISTENCE_TESTS and not Path(value).is_dir()
                if is_existence_test or Path(value).is_file():
                    self._snapshot_paths(self._usage.referenced, [value])

    def _normalize_path(self, path: Any) -> list[str]:
        """Return the names under which `path` is recorded, or none if it is ignored.

        A file outside the project may or may not move with it, so it has a relative and an
        absolute name.
        """
        if not isinstance(path, str | bytes | os.PathLike):
            return []
        file = Path(os.fsdecode(path)).absolute()
        file = file.resolve() if ".." in file.parts else file
        if "__pycache__" in file.parts:
            with suppress(ValueError):
                return self._normalize_path(source_from_cache(str(file))) if file.exists() else []
            return []
        if _is_ignored(str(file)):
            return []
        relative_name = os.path.relpath(file, self._root)
        return [relative_name] if file.is_relative_to(self._root) else [relative_name, str(file)]


def _list_referenced_paths(event: str, arguments: tuple[Any, ...], caller: str) -> list[Any]:
    """Return the paths in the `arguments` of an audit `event` from the source file `caller`."""
    if event == "subprocess.Popen":
        return list(filter(os.path.isfile, [arguments[0], *arguments[1]]))
    if event in _LIST_EVENTS:
        return [] if "importlib" in caller else [arguments[0] or "."]  # skip module searches
    return [arguments[0]]


def _is_ignored(file: str) -> bool:
    """Return whether `file` cannot be an input of a user's function."""
    return _is_job_script(file) or _is_environment_file(file)


def _is_job_script(file: str) -> bool:
    """Return whether `file` is a job's temporary script, which `inspect.stack` reads."""
    state_directory = get_state_directory()
    return state_directory is not None and f"/{state_directory}/scripts/" in file


@cache
def _is_environment_file(file: str) -> bool:
    """Return whether `file` belongs to the system, to Python or to a versioned package."""
    for directory in site.getsitepackages():
        if file.startswith(f"{directory}/"):
            return file.removeprefix(f"{directory}/").partition("/")[0] in _VERSIONED_PACKAGES
    return file.startswith((*_IGNORED_PREFIXES, sysconfig.get_path("stdlib") + "/"))


def _is_library(file: str) -> bool:
    """Return whether the source `file` is not a user's."""
    return _is_installed_source(file) or _is_job_script(file)


@cache
def _is_installed_source(file: str) -> bool:
    return file.startswith(("<", *site.getsitepackages())) or _is_environment_file(file)


recorder = FileAccessRecorder()
