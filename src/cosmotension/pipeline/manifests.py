"""
The record of what each stored result was computed from, and the test of whether it is current.

A result is current if its manifest has the planned digest, if its outputs and the user's files
have the recorded content, and if its inputs are current and have the recorded content. Dates and
the scheduler's metadata play no part.
"""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from functools import cached_property
from pathlib import Path

from cosmotension.storage.atomic import write_text
from cosmotension.storage.hashing import compute_digest, compute_path_state

MANIFEST_DIRECTORY = "reads"
_FORMAT_VERSION = 2


@dataclass(frozen=True)
class Task[S]:
    """
    The plan of one job and of its result.

    name: Identifies the result, as in "fits/bbn/lcdm/gaussian".
    digest: Of `settings`, of the code and libraries, and of `inputs`.
    settings: The job's arguments.
    inputs: The digest of each task whose outputs it reads, by name.
    outputs: Its files or directories, relative to the results directory.
    checksums: Of the user's files that `settings` name, by path.
    code_checksums: Of the package's source files that it runs, by path.
    class_builds: The digest of the CLASS build of each `class_python` in `settings`.
    """

    name: str
    digest: str
    settings: S = field(repr=False)
    inputs: Mapping[str, str] = field(default_factory=dict, repr=False)
    outputs: tuple[str, ...] = field(default=(), repr=False)
    checksums: Mapping[str, str] = field(default_factory=dict, repr=False)
    code_checksums: Mapping[str, str] = field(default_factory=dict, repr=False)
    class_builds: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Manifest:
    """
    What a finished job used and wrote. A path maps to its `compute_path_state`.

    digest: Its task's.
    inputs: The `digest` and the `content` digest of each task that it read, by name.
    outputs: Its files, relative to the results directory.
    read: The user's files that it, or a job before it, was planned with or opened.
    referenced: Other paths that users' functions may have read, in it or in a job before it.
    written: The files that users' functions wrote, as the job left them.
    """

    digest: str
    inputs: dict[str, dict[str, str]]
    outputs: dict[str, str]
    read: dict[str, str]
    referenced: dict[str, str]
    written: dict[str, str]

    @property
    def content(self) -> str:
        return compute_digest(self.outputs)


def get_manifest_path(name: str) -> str:
    """Return the path, relative to the results directory, for a task's name or its pattern."""
    return f"{MANIFEST_DIRECTORY}/{name}.json"


class ResultStore:
    """A results directory. It caches what it reads, so make a new one to see later changes."""

    def __init__(self, directory: Path) -> None:
        self.directory = directory
        self._manifests: dict[str, Manifest | None] = {}
        self._states: dict[str, str] = {}
        self._reasons: dict[tuple[str, str], str | None] = {}

    @cached_property
    def function_outputs(self) -> dict[str, set[str]]:
        """The files that users' functions wrote, with each state in which a job left them."""
        states: dict[str, set[str]] = {}
        manifest_paths = (self.directory / MANIFEST_DIRECTORY).rglob("[!.]*.json")
        for manifest in filter(None, map(_load_manifest, manifest_paths)):
            for path, state in manifest.written.items():
                states.setdefault(path, set()).add(state)
        return states

    def read_manifest(self, name: str) -> Manifest | None:
        """Return None if the manifest is missing, damaged or of another format."""
        if name not in self._manifests:
            self._manifests[name] = _load_manifest(self.directory / get_manifest_path(name))
        return self._manifests[name]

    def write_manifest(self, name: str, manifest: Manifest) -> None:
        content = {"format_version": _FORMAT_VERSION, **asdict(manifest)}
        write_text(self.directory / get_manifest_path(name), json.dumps(content, indent=1))

    def hash_outputs(self, outputs: Iterable[str]) -> dict[str, str]:
        """Return the checksum of each output file, and of each file in an output directory."""
        paths = [self.directory / output for output in outputs]
        files = [
            file
            for path in paths
            for file in (sorted(path.glob("[!.]*")) if path.is_dir() else [path])
        ]
        return {
            file.relative_to(self.directory).as_posix(): compute_path_state(file) for file in files
        }

    def find_stale_reason(self, name: str, digest: str) -> str | None:
        """Return why the result `name`, planned with `digest`, is not current, or None if it is."""
        if (name, digest) not in self._reasons:
            reason = self.find_mismatch(name, digest) or self._find_indirect_reason(name)
            self._reasons[name, digest] = reason
        return self._reasons[name, digest]

    def verify_studies(self, digests: Mapping[str, str]) -> dict[str, str | None]:
        """Return the studies' planned `digests`, with None for each study that is not current."""
        return {
            study: None if self.find_stale_reason(f"studies/{study}", digest) else digest
            for study, digest in digests.items()
        }

    def find_mismatch(self, name: str, digest: str) -> str | None:
        """Like `find_stale_reason`, but check only the digest, the outputs and the files read."""
        if not (manifest := self.read_manifest(name)):
            return f"{self.directory / get_manifest_path(name)} is missing or unreadable"
        if reason := self._find_changed_path(manifest.read):
            return reason
        if manifest.digest != digest:
            return "its settings, inputs or software have changed"
        altered = self.list_altered_outputs(name)
        return _describe_change(altered[0]) if altered else None

    def list_altered_outputs(self, name: str) -> list[Path]:
        """Return the outputs that were edited or deleted since the job wrote them."""
        manifest = self.read_manifest(name)
        outputs = manifest.outputs if manifest else {}
        recorded = {self.directory / output: state for output, state in outputs.items()}
        return [path for path, state in recorded.items() if compute_path_state(path) != state]

    def is_function_output(self, path: str) -> bool:
        """Return whether the file is as a user's function left it, in any finished job."""
        return self._get_state(path) in self.function_outputs.get(path, ())

    def _find_indirect_reason(self, name: str) -> str | None:
        manifest = self.read_manifest(name)
        assert manifest
        for input_name, recorded in manifest.inputs.items():
            if reason := self.find_stale_reason(input_name, recorded["digest"]):
                return reason
            input_manifest = self.read_manifest(input_name)
            if input_manifest and input_manifest.content != recorded["content"]:
                return f"{self.directory / input_name} was remade with other content"
        return self._find_changed_path(manifest.referenced)

    def _find_changed_path(self, states: Mapping[str, str]) -> str | None:
        for path, state in states.items():
            if self._get_state(path) != state and not self.is_function_output(path):
                return _describe_change(Path(path))
        return None

    def _get_state(self, path: str) -> str:
        if path not in self._states:
            self._states[path] = compute_path_state(Path(path))
        return self._states[path]


def _load_manifest(path: Path) -> Manifest | None:
    try:
        content = dict(json.loads(path.read_bytes()))
        return Manifest(**content) if content.pop("format_version", 0) == _FORMAT_VERSION else None
    except OSError, TypeError, ValueError:
        return None


def _describe_change(path: Path) -> str:
    return f"{path} has changed" if path.exists() else f"{path} is missing"
