"""The disk cache of solver runs, keyed by a digest of everything that a run depends on."""

import ast
import errno
import hashlib
import json
import logging
import zipfile
from functools import cache
from pathlib import Path

from cosmotension.arrays import Array
from cosmotension.storage.serialization import read_arrays, write_arrays
from cosmotension.theory.boltzmann.messages import SolverRequest
from cosmotension.theory.boltzmann.processes import SOLVER_DIRECTORY

log = logging.getLogger(__name__)


def compute_cache_key(request: SolverRequest, build_digest: str, code: str) -> str:
    """Hash `request`, the solver's `build_digest`, and the source of the workers of `code`."""
    identity = json.dumps([request, build_digest, _hash_worker_source(code)], sort_keys=True)
    return hashlib.sha256(identity.encode()).hexdigest()[:32]


def read_cache(path: Path) -> dict[str, Array] | None:
    """Return a run's outputs; None if the entry is absent or fails the archive's checksums."""
    try:
        return read_arrays(path)
    except OSError, EOFError, KeyError, ValueError, NotImplementedError, zipfile.BadZipFile:
        return None


def write_cache(path: Path, outputs: dict[str, Array]) -> None:
    """Store a run's `outputs`. A read-only cache gives only a warning, so that it can be shared."""
    try:
        write_arrays(path, outputs)
    except OSError as error:
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS):
            raise
        log.warning("The cache %s is read-only, so this run is not stored", path.parent)


@cache
def _hash_worker_source(code: str) -> str:
    """Hash the workers of solver `code`, without comments and docstrings, which change no run."""
    digest = hashlib.sha256()
    for path in sorted(SOLVER_DIRECTORY.glob(f"{code}_*.py")):
        if path.stem.endswith(("_worker", "_structure")):
            tree = ast.parse(path.read_bytes())
            for node in ast.walk(tree):
                if isinstance(node, ast.Module | ast.FunctionDef) and ast.get_docstring(node):
                    del node.body[0]
            digest.update(ast.unparse(tree).encode())
    return digest.hexdigest()
