"""Stored results, with a format version and no pickles."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.storage.atomic import write_atomically, write_text

FORMAT_VERSION = 3


def write_json(path: Path, content: Mapping[str, Any]) -> None:
    stored = to_json_types({"format_version": FORMAT_VERSION, **content})
    write_text(path, json.dumps(stored, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> dict[str, Any]:
    return _check_format_version(path, json.loads(path.read_text(encoding="utf-8")))


def write_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    with write_atomically(path) as temporary_path, temporary_path.open("wb") as file:
        np.savez(file, allow_pickle=False, format_version=FORMAT_VERSION, **arrays)


def read_arrays(path: Path) -> dict[str, Array]:
    with np.load(path) as stored:
        return _check_format_version(path, dict(stored))


def to_json_types(value: Any) -> Any:
    """Convert nested NumPy values to JSON's types, with None for numbers that are not finite."""
    if isinstance(value, Mapping):
        return {str(key): to_json_types(item) for key, item in value.items()}
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [to_json_types(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value


def _check_format_version(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    version = content.pop("format_version")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format {version}, from a later release. Upgrade to read it.")
    return content
