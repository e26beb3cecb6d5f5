"""Public files, copied from a mirror or downloaded from pinned URLs, and verified by checksum."""

import os
import shutil
import tempfile
from pathlib import Path

import pooch

from cosmotension.data.public_file import PublicFile
from cosmotension.exceptions import CosmotensionError, InputError
from cosmotension.storage.atomic import write_atomically

_RETRY_COUNT = 2
_TIMEOUT_SECONDS = 30
_HEADERS = {"User-Agent": "Mozilla/5.0 (cosmotension)"}  # supernova.lbl.gov refuses other agents


class DownloadError(CosmotensionError):
    """A public file is not available from the mirror or from any URL."""


def cache_public_file(file: PublicFile) -> Path:
    """Return the path of `file` in the user's cache directory, and fetch it if necessary."""
    path = pooch.os_cache("cosmotension") / "data" / file.name
    if not (path.exists() and has_expected_checksum(path, file)):
        fetch_public_file(file, path, os.environ.get("COSMOTENSION_MIRROR"))
    return path


def fetch_public_file(file: PublicFile, destination: Path, mirror: str | None) -> None:
    """Write `file` atomically to `destination`, from the directory `mirror` or else a URL."""
    with write_atomically(destination) as temporary_path:
        if mirror and (mirror_path := _find_in_mirror(file, Path(mirror).expanduser())):
            shutil.copyfile(mirror_path, temporary_path)
            return
        failures = []
        for url in file.addresses:
            try:
                _download_url(url, file.checksum, temporary_path)
                return
            except (OSError, ValueError) as error:
                failures.append(f"{url} ({_describe_failure(error)})")
        mirror_status = f"It is not in the mirror {mirror}" if mirror else "No mirror is set"
        raise DownloadError(
            f"Could not get {file.name} from {' or '.join(failures)}.\n{mirror_status}: put the "
            "file in any directory, and name that in the `mirror` setting or in "
            "COSMOTENSION_MIRROR."
        )


def has_expected_checksum(path: Path, file: PublicFile) -> bool:
    """Return whether `path` has the size and the SHA-256 hash of `file`."""
    is_same_size = path.stat().st_size == file.size
    return is_same_size and f"sha256:{pooch.file_hash(str(path))}" == file.checksum


def _find_in_mirror(file: PublicFile, mirror: Path) -> Path | None:
    if not mirror.is_dir():
        raise InputError(f"mirror: {mirror} is not a directory. Correct the setting or remove it.")
    paths = filter(Path.is_file, sorted(mirror.rglob("*")))
    return next((path for path in paths if has_expected_checksum(path, file)), None)


def _download_url(url: str, checksum: str, destination: Path) -> None:
    """Download `url` to `destination`. A mismatch with `checksum` raises a ValueError."""
    with tempfile.TemporaryDirectory(prefix=".partial-", dir=destination.parent) as directory:
        store = pooch.Pooch(
            Path(directory), "", {"file": checksum}, {"file": url}, retry_if_failed=_RETRY_COUNT
        )
        downloader = pooch.HTTPDownloader(headers=_HEADERS, timeout=_TIMEOUT_SECONDS)
        path = Path(store.fetch("file", downloader=downloader))
        shutil.copyfile(path, destination)  # pooch's file is readable only by its owner


def _describe_failure(error: Exception) -> str:
    if isinstance(error, ValueError):
        return "wrong checksum"
    if (response := getattr(error, "response", None)) is not None:
        return f"HTTP {response.status_code}"
    return getattr(error, "strerror", None) or type(error).__name__
