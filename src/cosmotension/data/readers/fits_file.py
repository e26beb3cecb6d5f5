"""Tables and matrices in the formats that astropy reads: FITS and ECSV."""

import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError

# What astropy, h5py and sacc raise for a damaged file.
_READ_ERRORS = (OSError, EOFError, LookupError, ValueError, TypeError, RuntimeError, zlib.error)


@contextmanager
def translate_read_errors(path: Path, format_name: str) -> Iterator[None]:
    """Silence a library's warnings while it reads `path`, and raise its errors as InputError."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check the path.") from None
    except _READ_ERRORS as error:
        cause = str(error).split(". ")[0]
        raise InputError(f"{path} is not a complete {format_name} file: {cause}") from None


@contextmanager
def open_fits(path: Path, format_name: str = "FITS") -> Iterator[Any]:
    """Yield the astropy `HDUList` of `path`, which may be compressed."""
    from astropy.io import fits

    with (
        translate_read_errors(path, format_name),
        path.open("rb") as file,
        fits.open(file, memmap=False) as hdus,
    ):
        yield hdus


def is_table(hdu: Any) -> bool:
    return hasattr(hdu, "columns")


def read_fits_table(path: Path) -> pd.DataFrame:
    """Return the scalar columns of the one table in `path`, indexed by row number from 1."""
    from astropy.table import Table

    with open_fits(path) as hdus:
        if any(hdu.header.get("2PTDATA") for hdu in hdus):
            raise InputError(f"{path} is a two-point FITS file. Set `observable: shear`.")
        tables = [hdu for hdu in hdus if is_table(hdu)]
        if not tables:
            shapes = " and ".join(str(hdu.shape) for hdu in hdus if hdu.shape) or "()"
            raise InputError(
                f"{path} has no table, only an image of shape {shapes}. Give a table with named "
                "columns."
            )
        if len(tables) > 1:
            names = ", ".join(hdu.name or "unnamed" for hdu in tables)
            raise InputError(
                f"{path} has {len(tables)} tables ({names}). Save the one with the measurements "
                "in a separate file."
            )
        return _convert_to_frame(Table.read(tables[0]))


def read_ecsv_table(path: Path) -> pd.DataFrame:
    """Return the scalar columns of an ECSV file, indexed by row number from 1."""
    from astropy.table import Table

    with translate_read_errors(path, "ECSV"):
        return _convert_to_frame(Table.read(path, format="ascii.ecsv"))


def _convert_to_frame(table: Any) -> pd.DataFrame:
    table.convert_bytestring_to_unicode()
    frame = table[[name for name in table.colnames if table[name].ndim == 1]].to_pandas()
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))


def read_fits_matrix(path: Path) -> Array:
    """Return the one two-dimensional image in `path`."""
    with open_fits(path) as hdus:
        images = [hdu for hdu in hdus if hdu.is_image and len(hdu.shape) == 2]
        if len(images) != 1:
            raise InputError(
                f"{path} has {len(images)} two-dimensional images. Give a file with exactly one."
            )
        return np.array(images[0].data, dtype=float)
