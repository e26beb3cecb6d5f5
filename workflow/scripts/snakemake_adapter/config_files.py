"""YAML parsers let a duplicate key replace the first, which would silently drop a study."""

from contextlib import suppress
from pathlib import Path

import yaml

from cosmotension.exceptions import InputError


def refuse_duplicate_keys(path: Path) -> None:
    with suppress(yaml.YAMLError):  # JSON with tabs, or a syntax error that Snakemake reports
        nodes = [yaml.compose(path.read_bytes(), yaml.SafeLoader)]
        for node in nodes:  # a breadth-first search, which extends the list
            children = node.value if isinstance(node, yaml.SequenceNode) else []
            if isinstance(node, yaml.MappingNode):
                _require_unique_keys([key for key, _ in node.value], path)
                children = [value for _, value in node.value]
            nodes += [child for child in children if child not in nodes]


def _require_unique_keys(keys: list[yaml.Node], path: Path) -> None:
    lines: dict[str, int] = {}
    for key in keys:
        name, line = str(key.value), key.start_mark.line + 1
        if name in lines and not name.startswith(("<<", "?")):  # a merge, or a template's branch
            raise InputError(
                f"{path}, line {line}: '{name}' is already a key on line {lines[name]}. "
                "Rename one, or merge them."
            )
        lines[name] = line
