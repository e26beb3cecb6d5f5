"""The files that the source of a user's function imports or names."""

import ast
import os
import re
from collections.abc import Iterator
from pathlib import Path

_FILE_NAME = re.compile(r"[\w./-]{1,200}\.[A-Za-z]\w*")


def get_source_path(reference: str) -> Path:
    """Return the file of a `reference` of the form "file.py:function"."""
    return Path(reference.rpartition(":")[0]).expanduser()


def list_source_files(reference: str) -> list[Path]:
    """Return the function's file, and the modules of its directory that it imports."""
    files = [get_source_path(reference)]
    for file in files:  # the list grows as they are read
        files += sorted(set(_find_imported_files(file, files[0].parent)) - set(files))
    return files


def list_mentioned_paths(reference: str) -> list[Path]:
    """Return the strings in the function's source that name a file, or look like a file's name.

    Compiled code opens files without an audit event, but the source usually names them.
    """
    sources, directory = list_source_files(reference), get_source_path(reference).parent
    paths: set[Path] = set()
    for source in sources:  # the list grows with the scripts that are named
        for node in _walk_source(source):
            if isinstance(node, ast.Constant) and isinstance(text := node.value, str):
                # Unlike Path.is_file, os.path.isfile takes any text, however long.
                candidates = {Path(text), directory / text}
                existing = set(filter(os.path.isfile, candidates))
                paths |= candidates if _FILE_NAME.fullmatch(text) else existing
                sources += [path for path in existing - set(sources) if path.suffix == ".py"]
        sources += set(_find_imported_files(source, directory)) - set(sources)
    return sorted(paths.union(sources))


def list_module_files(directory: Path, name: str) -> list[Path]:
    """Return the files in `directory` of the top-level module or package of a dotted `name`."""
    package = name.partition(".")[0]
    if package == "*":
        return []
    return [*directory.glob(f"{package}.py"), *directory.glob(f"{package}/**/*.py")]


def _find_imported_files(file: Path, directory: Path) -> Iterator[Path]:
    for node in _walk_source(file):
        match node:
            case ast.alias(name=module) | ast.ImportFrom(module=str(module)):
                yield from list_module_files(directory, module)


def _walk_source(file: Path) -> Iterator[ast.AST]:
    try:
        return ast.walk(ast.parse(file.read_bytes()))
    except (
        OSError,
        SyntaxError,
        ValueError,
    ):  # loading the function reports these, with a line number
        return iter(())
