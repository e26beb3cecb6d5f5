"""The description of a downloadable data file. This module does not import NumPy."""

from dataclasses import dataclass


@dataclass(frozen=True)
class PublicFile:
    """A file of a built-in data set.

    name: Its path relative to the download directory.
    size: In bytes.
    checksum: "sha256:" followed by the hexadecimal digest.
    addresses: URLs, in the order in which they are tried.
    """

    name: str
    size: int
    checksum: str
    addresses: tuple[str, ...]
