"""Puts the workflow into the wheel, under cosmotension/shipped, laid out as it is here."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_WORKFLOW = (
    "Snakefile",
    "config/*",
    "envs/*.yaml",
    "profiles/*/*.yaml",
    "workflow/profiles/*/*.yaml",
    "workflow/report/*",
    "workflow/rules/*.smk",
    "workflow/schemas/*.yaml",
    "workflow/scripts/*.py",
    "workflow/scripts/snakemake_adapter/*.py",
)


class ShipWorkflow(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        root = Path(self.root)
        for path in (path for pattern in _WORKFLOW for path in root.glob(pattern)):
            shipped = f"cosmotension/shipped/{path.relative_to(root)}"
            build_data["force_include"][str(path)] = shipped
