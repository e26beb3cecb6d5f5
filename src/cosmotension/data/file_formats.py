"""Recognizing binary table formats by file suffix. This module does not import NumPy."""

from pathlib import Path

_FITS_SUFFIXES = (".fits", ".fit", ".fts")
_SACC_SUFFIXES = (".sacc", ".hdf5", ".hdf", ".h5")


def get_suffix(path: Path | str) -> str:
    """Return the suffix in lower case, ignoring a final `.gz`."""
    return Path(str(path).lower().removesuffix(".gz")).suffix


def has_fits_suffix(source: object) -> bool:
    return isinstance(source, Path | str) and get_suffix(source) in _FITS_SUFFIXES


def has_sacc_suffix(source: object) -> bool:
    """Return whether `source` is a path with a SACC suffix, which includes FITS suffixes."""
    return isinstance(source, Path | str) and get_suffix(source) in _FITS_SUFFIXES + _SACC_SUFFIXES


def describe_skipped_parts(path: Path, skipped: list[str]) -> str:
    """Return the sentence with which a verdict names the parts of a file that were not read."""
    return f"Of {path.name}, these parts were left out: {', '.join(skipped)}."
