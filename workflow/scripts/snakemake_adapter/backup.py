"""
Backups, through which stored results outlive a run that fails to replace them.

Snakemake deletes a job's outputs before it starts, so they are first hard-linked elsewhere. Its
`update` flag is no substitute: a restored output would then count as the failed job's result.
"""

import json
import os
import shutil
import uuid
from collections.abc import Iterable, Sequence
from pathlib import Path

from cosmotension.pipeline.archive import archive_files, link_tree
from cosmotension.pipeline.manifests import MANIFEST_DIRECTORY
from cosmotension.storage.atomic import write_text
from snakemake_adapter import STATE_DIRECTORY

RESULTS_DIRECTORY = Path("results")
_BACKUP_DIRECTORY = RESULTS_DIRECTORY / "replaced"
_BACKUP_INDEX = _BACKUP_DIRECTORY / "jobs.json"
_SUBDIRECTORIES = ("data", "emulators", "fits", "pairs", "numbers", "studies")
# Their content is equal if the results and their manifests were made in this working directory.
_ORIGIN_FILES = (RESULTS_DIRECTORY / MANIFEST_DIRECTORY / ".origin", STATE_DIRECTORY / "origin")


def archive_external_results() -> None:
    """Archive results from an earlier release or another directory, before any is replaced."""
    directories = [RESULTS_DIRECTORY / name for name in _SUBDIRECTORIES]
    if any(map(Path.is_dir, directories)) and not _has_local_origin():
        paths = filter(Path.exists, [*directories, RESULTS_DIRECTORY / "index.html"])
        archive_files(RESULTS_DIRECTORY, list(paths))
        record_origin()


def record_origin() -> None:
    """Mark the results as made in this working directory."""
    if not _has_local_origin():
        origin = uuid.uuid4().hex
        for path in _ORIGIN_FILES:
            write_text(path, origin)


def back_up_outputs(outputs_by_job: Iterable[Sequence[str]]) -> None:
    """Back up the existing outputs of each job, until `restore_outputs` is called."""
    managed = (
        [str(output) for output in outputs if output.startswith(("results/", "resources/"))]
        for outputs in outputs_by_job
    )
    replaced = [outputs for outputs in managed if any(map(os.path.exists, outputs))]
    for path in filter(Path.exists, (Path(output) for outputs in replaced for output in outputs)):
        link_tree(path, _BACKUP_DIRECTORY / path)
    if replaced:
        write_text(_BACKUP_INDEX, json.dumps(replaced))


def restore_outputs() -> None:
    """Restore the outputs of the jobs that did not finish, and delete all backups."""
    if not _BACKUP_DIRECTORY.exists():
        return
    for outputs in json.loads(_BACKUP_INDEX.read_bytes()) if _BACKUP_INDEX.exists() else []:
        if not all(map(os.path.exists, outputs)):
            for output in outputs:
                _restore_output(Path(output))
    _BACKUP_INDEX.unlink(missing_ok=True)
    shutil.rmtree(_BACKUP_DIRECTORY)


def _restore_output(path: Path) -> None:
    backup_path = _BACKUP_DIRECTORY / path
    if backup_path.exists() and not (path.exists() and path.samefile(backup_path)):
        if path.is_dir():
            shutil.rmtree(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(backup_path, path)


def _has_local_origin() -> bool:
    exist = all(map(Path.exists, _ORIGIN_FILES))
    return exist and len({path.read_text() for path in _ORIGIN_FILES}) == 1
