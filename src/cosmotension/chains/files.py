"""Discovery of the files of one external run. This module uses only the standard library."""

import gzip
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TextIO

from cosmotension.chains.formats.registry import CHAIN_FORMATS, ChainFormat, FileHeader, RunKey
from cosmotension.exceptions import InputError


@dataclass(frozen=True)
class RunFiles:
    """The chain files of one run, and the metadata files that describe their columns."""

    format: ChainFormat
    chain_files: tuple[Path, ...]
    metadata_files: tuple[Path, ...]

    def find_metadata_file(self, suffix: str) -> Path | None:
        return next((path for path in self.metadata_files if path.name.endswith(suffix)), None)


@contextmanager
def open_run_file(path: Path) -> Iterator[TextIO]:
    """Open `path` as text, and decompress it if it is gzipped."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as file:
            yield file
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {reason}. Copy it again from the run.") from None


def list_chain_files(path: Path) -> list[Path]:
    """Return every file that reading the chain at `path` depends on."""
    run = find_run(path)
    return [*run.chain_files, *run.metadata_files]


def find_run(path: Path) -> RunFiles:
    """Return the run at `path`: one of its chain files, their common root, or their directory."""
    path = Path(path)
    directory = path if path.is_dir() else path.parent
    # A file that is present both plain and gzipped must not count twice.
    gzipped = [file for file in directory.glob("*.txt.gz") if not file.with_suffix("").exists()]
    if path.suffix == ".gz" and path.with_suffix("").is_file():
        path = path.with_suffix("")
    candidates = sorted({*directory.glob("*.txt"), *gzipped, path})
    run_by_file = {file: _identify_run(file) for file in candidates if file.is_file()}
    matching_runs = {
        run: file
        for file, run in run_by_file.items()
        if run and (path in (directory, file) or _is_root_of(path, file))
    }
    if len(matching_runs) > 1:
        examples = ", ".join(file.name for file in matching_runs.values())
        raise InputError(f"{path} holds several runs. Give the path of one: {examples}.")
    if not matching_runs:
        if not path.exists() and not any(_is_root_of(path, file) for file in run_by_file):
            raise InputError(f"{path}: no such chain file, root or directory. Check the path.")
        raise InputError(
            f"{path}: no chain of a known format. Keep MontePython's log.param or GetDist's "
            ".paramnames beside the .txt files, and Cobaya's or CosmoSIS's header in them."
        )
    ((chain_format, key),) = matching_runs
    chain_files = [file for file, run in run_by_file.items() if run == (chain_format, key)]
    metadata = [directory / name.format(root=key.root) for name in chain_format.metadata_files]
    return RunFiles(chain_format, tuple(chain_files), tuple(filter(Path.is_file, metadata)))


def _is_root_of(root: Path, file: Path) -> bool:
    return re.fullmatch(re.escape(root.name) + r"([._]*\d+)?\.txt(\.gz)?", file.name) is not None


def _identify_run(path: Path) -> tuple[ChainFormat, RunKey] | None:
    """Return the format and the run of the file at `path`, or None if it is not a chain."""
    with open_run_file(path) as file:
        header = FileHeader(path, tuple(takewhile(lambda line: line.startswith("#"), file)))
    for chain_format in CHAIN_FORMATS:
        if key := chain_format.identify_run(header):
            return chain_format, key
    return None
