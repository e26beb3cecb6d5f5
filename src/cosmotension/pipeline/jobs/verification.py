"""A job's check that it ran on what was planned, and the manifest that it then writes."""

import site
from collections.abc import Mapping
from pathlib import Path

from cosmotension.exceptions import CosmotensionError
from cosmotension.pipeline.manifests import Manifest, ResultStore, Task
from cosmotension.storage.hashing import Snapshot, compute_path_state, take_snapshot
from cosmotension.theory.boltzmann.processes import describe_build
from cosmotension.user_code.file_access import FileUsage


class StaleInputError(CosmotensionError):
    """An input is not the one that the job was planned with."""

    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem}. Run again, to compute from the present files.")


class InputVerifier:
    """Verifies `task`'s inputs when constructed. `usage` is filled in while the job runs."""

    def __init__(self, task: Task[object], results_directory: Path, usage: FileUsage) -> None:
        self._task, self._usage, self._store = task, usage, ResultStore(results_directory)
        planned = {**task.checksums, **task.code_checksums}
        self._snapshots = {path: take_snapshot(Path(path)) for path in planned}
        if changed := [path for path in planned if self._snapshots[path].state != planned[path]]:
            raise StaleInputError(f"{changed[0]} changed during the run")
        self._verify_class_builds()
        self._inputs = {
            name: self._verify_input(name, value) for name, value in task.inputs.items()
        }
        self._read, self._referenced = dict(task.checksums), dict[str, str]()
        for manifest in self._inputs.values():
            self._read |= manifest.read
            self._referenced |= manifest.referenced

    def get_checksums(self) -> dict[str, str]:
        """Return the checksums of the user's files that this job and those before it have used."""
        usage, libraries = self._usage, tuple(map(Path, site.getsitepackages()))
        states = _get_states(usage.referenced | usage.read) | self._referenced | self._read
        return {
            path: state
            for path, state in sorted(states.items())
            if state.startswith("sha256:")
            and path not in usage.written
            and not any(map(Path(path).resolve().is_relative_to, libraries))
        }

    def write_manifest(self) -> None:
        """Verify that no input changed while the job ran, and write the manifest."""
        usage = self._usage
        indirect = set(filter(self._is_indirect_output, usage.modified))
        written = {
            path: compute_path_state(Path(path)) for path in sorted(usage.written | indirect)
        }
        opened = {path: snapshot for path, snapshot in usage.read.items() if path not in written}
        read = _get_states(opened) | self._read
        self._verify_class_builds()
        changed = _list_changed(self._snapshots | opened)
        changed += [path for path, state in read.items() if compute_path_state(Path(path)) != state]
        for path in changed:
            if path not in written and not self._store.is_function_output(path):
                raise StaleInputError(f"{path} changed during the run")

        # It is unknown whether these were read, so a change only makes the result out of date.
        referenced = _get_states(usage.referenced) | self._referenced
        referenced |= dict.fromkeys(_list_changed(usage.referenced), "changed during the job")
        referenced |= {path: written[path] for path in indirect}
        temporary = {path for path, state in written.items() if state == "absent"}
        manifest = Manifest(
            digest=self._task.digest,
            inputs={
                name: {"digest": source.digest, "content": source.content}
                for name, source in self._inputs.items()
            },
            outputs=self._store.hash_outputs(self._task.outputs),
            read={path: read[path] for path in sorted(read.keys() - written.keys())},
            referenced={
                path: referenced[path]
                for path in sorted(referenced.keys() - read.keys() - usage.written - temporary)
            },
            written={path: state for path, state in written.items() if path not in temporary},
        )
        self._store.write_manifest(self._task.name, manifest)

    def _is_indirect_output(self, path: str) -> bool:
        """
        Return whether a file that changed during a call was written by compiled code or by another
        program. It was not if the jobs before this one used it, and no job has written it.
        """
        is_input = path in self._read or path in self._referenced
        return not is_input or path in self._store.function_outputs

    def _verify_input(self, name: str, digest: str) -> Manifest:
        if reason := self._store.find_mismatch(name, digest):
            raise StaleInputError(f"{self._store.directory / name} is out of date: {reason}")
        manifest = self._store.read_manifest(name)
        assert manifest
        return manifest

    def _verify_class_builds(self) -> None:
        for python, digest in self._task.class_builds.items():
            if describe_build("class", python)["digest"] != digest:
                raise StaleInputError(f"the CLASS build of {python} changed during the run")


def _get_states(snapshots: Mapping[str, Snapshot]) -> dict[str, str]:
    return {path: snapshot.state for path, snapshot in snapshots.items()}


def _list_changed(snapshots: Mapping[str, Snapshot]) -> list[str]:
    return [path for path, snapshot in snapshots.items() if take_snapshot(Path(path)) != snapshot]
