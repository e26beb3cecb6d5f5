"""The bibliography in citations.yaml."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml


@dataclass(frozen=True, kw_only=True)
class Reference:
    """A paper to cite for `use`. It has a `title` or a `journal`, and an `arxiv` ID or a `doi`."""

    use: str
    authors: str
    title: str | None = None
    journal: str | None = None
    arxiv: str | None = None
    doi: str | None = None


@cache
def load_references() -> dict[str, Reference]:
    """Return every reference by its citation key."""
    entries = yaml.safe_load(Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8"))
    return {key: Reference(**entry) for key, entry in entries.items()}
