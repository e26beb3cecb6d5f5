"""
The source files behind each stage of the workflow.

A stage has the files that `_PATTERNS` lists for it and for the stages before it, and all that they
import. `CodeStage.STUDY` has every file but those of the reports, so no file goes unwatched.
"""

import ast
import hashlib
import sys
from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache
from pathlib import Path
from typing import NamedTuple

from cosmotension.paths import PACKAGE_DIRECTORY
from cosmotension.storage.hashing import (
    compute_checksum,
    compute_digest,
    is_ignored_file,
    read_cache,
    write_cache,
)


class CodeStage(IntEnum):
    THEORY = 0
    DATA = 1
    FIT = 2
    CHAINS = 3
    STUDY = 4
    REPORT = 5


# Relative to the package. A module that is reached only by a lazy reference needs a pattern.
_PATTERNS = {
    CodeStage.THEORY: ("theory/**/*", "pipeline/jobs/train_recombination.py"),
    CodeStage.DATA: ("data/**/*", "probes/**/*", "pipeline/jobs/prepare_data.py"),
    CodeStage.FIT: (
        *("likelihoods/**/*", "optimize/**/*", "sampling/**/*", "fitting/**/*"),
        *("pipeline/jobs/train_emulator.py", "pipeline/jobs/run_fit.py"),
    ),
    CodeStage.CHAINS: ("chains/**/*", "pipeline/jobs/import_chain.py"),
    CodeStage.STUDY: ("**/*",),
    CodeStage.REPORT: (
        *("reporting/**/*", "studies/**/report/**/*", "versions.py"),
        *("pipeline/jobs/present_study.py", "pipeline/jobs/write_front_page.py"),
    ),
}
_UNUSED_BY_JOBS = ("__init__.py", "api.py", "cli.py", "project", "shipped")  # at the top level


class SourceFile(NamedTuple):
    """`checksum` is of the file's bytes. `digest` ignores comments, docstrings and layout."""

    checksum: str
    digest: str
    imports: list[str]


@cache
def list_code_files(stage: CodeStage) -> list[Path]:
    """Return the files whose change makes the results of `stage` stale."""
    report_files = _match_files(_PATTERNS[CodeStage.REPORT])
    if stage == CodeStage.REPORT:
        return sorted(report_files)
    allowed = set(_list_source_paths()) - report_files
    if stage < CodeStage.CHAINS:
        allowed -= _match_files(_PATTERNS[CodeStage.CHAINS])
    patterns = [pattern for key in CodeStage if key <= stage for pattern in _PATTERNS[key]]
    paths = list(_match_files(patterns) & allowed)
    for path in paths:  # a breadth-first search, which extends the list
        paths += (_find_dependencies(path) & allowed).difference(paths)
    return sorted(paths)


def list_libraries(stage: CodeStage) -> set[str]:
    """Return the top-level names of the third-party modules that `stage` imports."""
    names = {name for path in list_code_files(stage) for name in get_source_file(path).imports}
    return {name.partition(".")[0] for name in names} - {"cosmotension", *sys.stdlib_module_names}


def get_source_file(path: Path) -> SourceFile:
    return _parse_source_files()[path]


def _match_files(patterns: Iterable[str]) -> set[Path]:
    paths = {path for pattern in patterns for path in PACKAGE_DIRECTORY.glob(pattern)}
    return paths.intersection(_list_source_paths())


@cache
def _list_source_paths() -> list[Path]:
    roots = [path for path in PACKAGE_DIRECTORY.iterdir() if path.name not in _UNUSED_BY_JOBS]
    paths = [*roots, *(path for root in roots for path in root.glob("**/*"))]
    return sorted(path for path in paths if path.is_file() and not is_ignored_file(path))


@cache
def _parse_source_files() -> dict[Path, SourceFile]:
    """Parse every file. That takes about a second, so the result is cached by their bytes."""
    checksums = {path: compute_checksum(path) for path in _list_source_paths()}
    keys = {
        path: compute_digest([_get_module_parts(path), checksum])
        for path, checksum in checksums.items()
    }
    cache_key = f"code-{compute_digest([sys.version, keys[Path(__file__).resolve()]])}"
    cached = read_cache(cache_key) or {}
    parsed = {key: cached.get(key) or _parse_file(path) for path, key in keys.items()}
    if parsed.keys() != cached.keys():
        write_cache(cache_key, parsed)
    return {path: SourceFile(checksums[path], *parsed[key]) for path, key in keys.items()}


def _parse_file(path: Path) -> tuple[str, list[str]]:
    """Return the digest of the file's code, and the dotted names that it imports."""
    if path.suffix != ".py":
        return _hash_bytes(path.read_bytes()), []
    tree, imports = ast.parse(path.read_bytes(), path), []
    for node in _walk_runtime_statements(tree):
        match node:
            case ast.Expr(value=ast.Constant(value=str())):
                node.value = ast.Constant("")
            case ast.Import(names=names):
                imports += [alias.name for alias in names]
            case ast.ImportFrom(module=module, names=names, level=level):
                parents = ["cosmotension", *_get_module_parts(path)][:-level] if level else []
                prefix = ".".join(filter(None, [*parents, module]))
                imports += [f"{prefix}.{alias.name}" for alias in names]
    code = ast.dump(tree).replace("Expr(value=Constant(value='')), ", "")
    return _hash_bytes(code.encode()), imports


def _walk_runtime_statements(node: ast.AST) -> Iterator[ast.AST]:
    """Yield the statements below `node`, except those under `if TYPE_CHECKING`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.If) and ast.unparse(child.test) == "TYPE_CHECKING":
            yield from _walk_runtime_statements(ast.Module(child.orelse, []))
        elif not isinstance(child, ast.expr):
            yield child
            yield from _walk_runtime_statements(child)


@cache
def _find_dependencies(path: Path) -> set[Path]:
    """Return the package's modules that `path` may import, and the data files beside it."""
    dependencies = set(_list_data_files(path.parent))
    for name in get_source_file(path).imports:
        package, *parts = name.split(".")
        for count in range(1, len(parts) + 1 if package == "cosmotension" else 0):
            module = PACKAGE_DIRECTORY.joinpath(*parts[:count])
            dependencies |= {module.with_suffix(".py"), module / "__init__.py"}
    return dependencies


@cache
def _list_data_files(directory: Path) -> list[Path]:
    paths = _list_source_paths()
    return [path for path in paths if path.suffix != ".py" and path.parent == directory]


@cache
def _get_module_parts(path: Path) -> tuple[str, ...]:
    return (*path.parts[len(PACKAGE_DIRECTORY.parts) : -1], path.stem)


def _hash_bytes(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
