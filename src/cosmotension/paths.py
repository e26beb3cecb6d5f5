"""The locations of the package and of the workflow that belongs to it."""

from pathlib import Path

PACKAGE_DIRECTORY = Path(__file__).resolve().parent
_SHIPPED_DIRECTORY = PACKAGE_DIRECTORY / "shipped"  # in a wheel; see hatch_build.py
WORKFLOW_ROOT = _SHIPPED_DIRECTORY if _SHIPPED_DIRECTORY.is_dir() else PACKAGE_DIRECTORY.parents[1]
