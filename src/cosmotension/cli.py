"""The `cosmotension` command, and the path of the Snakefile."""

import argparse
import shutil
import sys
from pathlib import Path

from cosmotension import __version__
from cosmotension.exceptions import InputError
from cosmotension.paths import PACKAGE_DIRECTORY, WORKFLOW_ROOT

_TEMPLATES = ("Snakefile", "config.yaml")
_PROFILES = ("profiles/default/config.yaml", "workflow/profiles/slurm/config.yaml")

SNAKEFILE = str(WORKFLOW_ROOT / "Snakefile")


def write_project_template(directory: Path) -> None:
    """Write a project that runs the installed workflow. Refuse to overwrite any file."""
    sources = {name: PACKAGE_DIRECTORY / "project" / name for name in _TEMPLATES}
    sources |= {name: WORKFLOW_ROOT / name for name in _PROFILES}
    if existing := [directory / name for name in sources if (directory / name).exists()]:
        raise InputError(f"{existing[0]} exists already. Choose another directory.")
    for name, source in sources.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, directory / name)


def main() -> None:
    parser = argparse.ArgumentParser(prog="cosmotension")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(required=True, metavar="command")
    command = commands.add_parser("init", help="write a small project, ready for Snakemake")
    command.add_argument("directory", type=Path)
    directory = parser.parse_args().directory
    try:
        write_project_template(directory)
    except (InputError, OSError) as error:
        sys.exit(f"Error: {error}")
    print(f"Wrote {directory}. Its studies are in config.yaml. There, run: snakemake --cores 2")
