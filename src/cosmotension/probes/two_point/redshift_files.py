"""The n(z) that the key `nz` gives, which overrides any in the file of the points."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.file_formats import has_sacc_suffix
from cosmotension.data.readers.cells import parse_numbers
from cosmotension.data.readers.fits_file import open_fits
from cosmotension.data.readers.sacc_file import is_sacc_file
from cosmotension.data.readers.table import read_cells, validate_frame
from cosmotension.exceptions import InputError
from cosmotension.probes.two_point.cosmosis_format import read_cosmosis_distributions
from cosmotension.probes.two_point.redshift_grid import merge_redshift_grids
from cosmotension.probes.two_point.sacc_format import read_sacc_distribution

type RedshiftSource = Path | str | Array | pd.DataFrame | Sequence[Path | str]

_REDSHIFT_COLUMNS = {
    "center": re.compile(r"z|redshift|(z|bin)(mid|cent(er|re)|mean)"),
    "low": re.compile(r"(z|bin)(low?|lower|left|min|start)"),
    "high": re.compile(r"(z|bin)(hi(gh)?|upper|right|max|end)"),
}


def read_distributions(source: RedshiftSource, where: str) -> dict[str, Array]:
    """Return each n(z) in `source` by name: a column of redshifts, then a column for each bin.

    Only a two-point FITS file has names, or more than one. A list has a table for each bin.
    """
    if isinstance(source, np.ndarray | pd.DataFrame):
        return {"": _convert_table(validate_frame(pd.DataFrame(source), where), where)}
    if not isinstance(source, Path | str):
        tables = [_read_table(Path(path).expanduser()) for path in source]
        if multibin_paths := [
            path for path, table in zip(source, tables, strict=True) if table.shape[1] != 2
        ]:
            raise InputError(
                f"{multibin_paths[0]}: in a list under `nz`, each file must have exactly one bin."
            )
        return {"": merge_redshift_grids([(table[:, 0], table[:, 1]) for table in tables])}
    path = Path(source).expanduser()
    if has_sacc_suffix(path):
        if is_sacc_file(path):
            return {"": read_sacc_distribution(path)}
        with open_fits(path) as hdus:
            if distributions := read_cosmosis_distributions(hdus, path):
                return distributions
    return {"": _read_table(path)}


def _read_table(path: Path) -> Array:
    return _convert_table(read_cells(path), str(path))


def _convert_table(cells: pd.DataFrame, where: str) -> Array:
    """Return the redshifts and n(z) in `cells`. Without a named redshift column, use the first."""
    columns = {name: parse_numbers(cells, name, where).to_numpy() for name in cells}
    redshifts = {
        role: columns.pop(name)
        for name in cells
        for role, pattern in _REDSHIFT_COLUMNS.items()
        if pattern.fullmatch(re.sub(r"[\W_]", "", str(name).lower()))
    }
    if "center" in redshifts:
        z = redshifts["center"]
    elif len(redshifts) == 2:
        z = (redshifts["low"] + redshifts["high"]) / 2
    elif "low" in redshifts and len(cells) > 1:
        widths = np.diff(redshifts["low"])
        z = redshifts["low"] + np.append(widths, widths[-1]) / 2
    elif redshifts:
        raise InputError(f"{where}: give the redshifts as a column z, or as z_low and z_high.")
    else:
        z = columns.pop(cells.columns[0])
    if not columns:
        raise InputError(f"{where}: give a column of redshifts, and then one of n(z) for each bin.")
    if ascending := [name for name, column in columns.items() if (np.diff(column) > 0).all()]:
        raise InputError(
            f"{where}: column '{ascending[0]}' rises in every row, unlike an n(z). If it holds "
            "redshifts, name the columns z_low, z_mid and z_high in a header."
        )
    return np.column_stack([z, *(columns[name] for name in _sort_bin_columns(list(columns)))])


def _sort_bin_columns(names: list[str]) -> list[str]:
    """Sort names such as bin2, bin1 by their number. Any others keep the table's order."""
    matches = [re.fullmatch(r"(\D*)(\d+)", str(name).lower()) for name in names]
    if not all(matches) or len({match[1] for match in matches if match}) > 1:
        return names
    bin_numbers = [int(match[2]) for match in matches if match]
    return [names[index] for index in np.argsort(bin_numbers, kind="stable")]
