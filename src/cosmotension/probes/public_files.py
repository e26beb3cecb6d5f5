"""The published files of the built-in data sets. This module does not import NumPy.

Each probe's package pins the size, checksum and addresses of its files in `public_files.csv`.
"""

import csv
from functools import cache
from pathlib import Path

from cosmotension.data.public_file import PublicFile


@cache
def read_public_files() -> dict[str, PublicFile]:
    """Return the public files of all probes, by name."""
    rows = [
        row
        for path in sorted(Path(__file__).parent.glob("*/public_files.csv"))
        for row in csv.DictReader(path.read_text(encoding="utf-8").splitlines())
    ]
    return {
        row["name"]: PublicFile(
            row["name"], int(row["bytes"]), row["checksum"], tuple(row["addresses"].split())
        )
        for row in rows
    }


def list_public_files(prefixes: str | tuple[str, ...]) -> list[str]:
    """Return the names of the public files that start with one of `prefixes`."""
    return [name for name in read_public_files() if name.startswith(prefixes)]
