"""Where the workflow keeps public files, relative to its working directory."""

from pathlib import Path

DOWNLOAD_DIRECTORY = Path("resources/data")
PREFETCH_DIRECTORY = Path("resources/.early")  # downloads of the checks before the first job


def get_public_name(path: Path) -> str:
    """Return the catalog name of the downloaded file at `path`, which may have any prefix."""
    return path.as_posix().rpartition(f"{DOWNLOAD_DIRECTORY.as_posix()}/")[2]
