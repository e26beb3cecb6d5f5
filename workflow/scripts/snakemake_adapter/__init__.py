"""
The adapter between Snakemake and the package: locks, backups, the terminal and the job runner.

Importing it makes the package beside this workflow importable. Jobs must run that code, whose
digests they were planned with, whatever else is installed.
"""

import sys
from pathlib import Path

SCRIPT_DIRECTORY = Path(__file__).resolve().parents[1]
STATE_DIRECTORY = Path(".snakemake")
_SOURCE_DIRECTORY = SCRIPT_DIRECTORY.parents[1] / "src"

if (_SOURCE_DIRECTORY / "cosmotension").is_dir():  # it is not in a wheel
    sys.path.insert(0, str(_SOURCE_DIRECTORY))


def build_python_command(module: str) -> list[str]:
    """Return the command that calls `main` of this package's `module` in a new interpreter."""
    setup = f"import sys; sys.path.insert(0, {str(SCRIPT_DIRECTORY)!r})"
    return [sys.executable, "-P", "-c", f"{setup}; from {__name__}.{module} import main; main()"]
