"""Archiving results under results/earlier before a job replaces them."""

import os
import shutil
import uuid
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path


def archive_files(results_directory: Path, paths: Sequence[Path]) -> None:
    """Link `paths`, which lie in `results_directory`, into a new directory under its earlier/."""
    if not paths:
        return
    partial = results_directory / "earlier" / f".partial-{uuid.uuid4().hex}"
    for path in paths:
        link_tree(path, partial / path.relative_to(results_directory))
    partial.rename(partial.with_name(datetime.now().strftime("%Y-%m-%d_%H%M%S_%f")))


def link_tree(source: Path, destination: Path) -> None:
    """Duplicate a file or a directory, with hard links where the file system has them."""
    destination.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(
            source, destination, copy_function=_link_file, ignore_dangling_symlinks=True
        )
    else:
        _link_file(source, destination)


def _link_file(source: str | Path, destination: str | Path) -> None:
    try:
        os.link(source, destination)
    except OSError:  # another file system, or one without links
        shutil.copy2(source, destination)
