"""CosmoSIS's two-point FITS format (github.com/joezuntz/2point). Names are case-insensitive."""

from collections.abc import Iterable
from itertools import count, takewhile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.fits_file import is_table, open_fits
from cosmotension.exceptions import InputError
from cosmotension.probes.two_point.angle_units import UNIT_CHOICES, get_arcminutes_per_unit
from cosmotension.probes.two_point.file_content import COLUMNS, TwoPointData

_STATISTIC_BY_QUANTITIES = {("g+r", "g+r"): "xip", ("g-r", "g-r"): "xim"}
_ANGLE_COLUMNS = {"scale": "ang", "low": "anglemin", "high": "anglemax"}


def read_cosmosis_two_point(path: Path, theta_unit: str | None) -> TwoPointData:
    """Read the shear in `path`. `theta_unit` replaces the unit of the columns of angles."""
    with open_fits(path) as hdus:
        extensions = [hdu for hdu in hdus if hdu.header.get("2PTDATA")]
        if not extensions:
            raise InputError(
                f"{path} is neither a SACC file nor a two-point FITS file of CosmoSIS: no "
                "extension has the keyword 2PTDATA."
            )
        shear = [hdu for hdu in extensions if _identify_statistic(hdu)]
        skipped = [hdu.name for hdu in extensions if hdu not in shear]
        if not shear:
            raise InputError(
                f"{path}: it has no ξ± or COSEBIs of one set of sources, only "
                f"{', '.join(skipped)}. Band powers are read from SACC, as this format lacks their "
                "windows."
            )
        tables = [_read_points(hdu, theta_unit, f"{path}, extension {hdu.name}") for hdu in shear]
        lens_names = frozenset(
            _get_keyword(hdu, f"KERNEL_{side}")
            for hdu in extensions
            for side in (1, 2)
            if _get_keyword(hdu, f"QUANT{side}").startswith("gp")
        )
        return TwoPointData(
            pd.concat(tables, ignore_index=True),
            _read_covariance(hdus, shear, path),
            read_cosmosis_distributions(hdus, path),
            skipped,
            lens_names=lens_names,
            is_binned=True,
        )


def read_cosmosis_distributions(hdus: Iterable[Any], path: Path) -> dict[str, Array]:
    """Return each n(z) extension by its name in lower case: redshifts, then a column a bin."""
    distributions = {}
    for hdu in filter(is_table, hdus):
        names, where = _list_columns(hdu), f"{path}, extension {hdu.name}"
        if not (hdu.header.get("NZDATA") or {"z_mid", "bin1"} <= names):
            continue
        if "z_mid" not in names and {"z_low", "z_high"} <= names:
            z = (_read_column(hdu, "z_low", where) + _read_column(hdu, "z_high", where)) / 2
        else:
            z = _read_column(hdu, "z_mid", where)
        bins = ["bin1", *takewhile(names.__contains__, (f"bin{number}" for number in count(2)))]
        columns = [_read_column(hdu, name, where) for name in bins]
        distributions[hdu.name.lower()] = np.column_stack([z, *columns])
    return distributions


def _get_keyword(hdu: Any, keyword: str) -> str:
    return str(hdu.header.get(keyword, "")).strip().lower()


def _list_columns(hdu: Any) -> set[str]:
    return {name.lower() for name in hdu.columns.names}


def _read_column(hdu: Any, name: str, where: str) -> Array:
    """Return the column `name` of `hdu` as floats, or raise an error that starts with `where`."""
    if name not in _list_columns(hdu):
        raise InputError(f"{where}: it has no column {name.upper()}, which the format requires.")
    return np.array(hdu.data[name], dtype=float)


def _identify_statistic(hdu: Any) -> str | None:
    """Return the shear statistic in `hdu`, or None for any other data."""
    if _get_keyword(hdu, "KERNEL_1") != _get_keyword(hdu, "KERNEL_2"):
        return None
    quantities = _get_keyword(hdu, "QUANT1"), _get_keyword(hdu, "QUANT2")
    if hdu.name.lower() == "en" and quantities[0] == "gef":  # KiDS's convention
        return "cosebis"
    return _STATISTIC_BY_QUANTITIES.get(quantities)


def _read_points(hdu: Any, theta_unit: str | None, where: str) -> pd.DataFrame:
    """Return the rows of `hdu` with the `COLUMNS`; `_read_angles` has `theta_unit` and `where`."""
    statistic = _identify_statistic(hdu)
    table = pd.DataFrame(
        {name: _read_column(hdu, name, where) for name in ("value", "bin1", "bin2")}
    )
    if (table[["bin1", "bin2"]] % 1 != 0).any(axis=None):
        raise InputError(f"{where}: BIN1 and BIN2 must be integers.")
    if statistic == "cosebis":
        scales = {"scale": _read_column(hdu, "ang", where)}
    else:
        scales = _read_angles(hdu, theta_unit, where)
    table = table.assign(statistic=statistic, sources=_get_keyword(hdu, "KERNEL_1"), **scales)
    return table.astype({"bin1": int, "bin2": int}).reindex(columns=COLUMNS)


def _read_angles(hdu: Any, theta_unit: str | None, where: str) -> dict[str, Array]:
    """Return `scale` and any `low` and `high` of `hdu`, in arcminutes.

    `theta_unit` overrides the columns' units. A column without a unit has that of the others.
    Errors start with `where`.
    """
    names = {column: name for column, name in _ANGLE_COLUMNS.items() if name in _list_columns(hdu)}
    if ("low" in names) != ("high" in names):
        raise InputError(
            f"{where}: it has only one of ANGLEMIN and ANGLEMAX. Give both or neither."
        )
    names = names or {"scale": "ang"}
    values = {column: _read_column(hdu, name, where) for column, name in names.items()}
    units = {column: theta_unit or hdu.columns[name].unit for column, name in names.items()}
    if not (shared_unit := next(filter(None, units.values()), None)):
        raise InputError(f"{where}: its angle has no unit. Set `theta_unit` to {UNIT_CHOICES}.")
    angles = {
        column: values[column] * get_arcminutes_per_unit(units[column] or shared_unit, where)
        for column in names
    }
    if "scale" in angles:
        return angles
    return {"scale": np.sqrt(angles["low"] * angles["high"]), **angles}


def _read_covariance(hdus: Iterable[Any], extensions: list[Any], path: Path) -> Array:
    """Return the covariance of `extensions`, from the `hdus` of `path`, by NAME_n and STRT_n."""
    matrices = [hdu for hdu in hdus if "NAME_0" in hdu.header and hdu.is_image]
    if len(matrices) > 1:
        matrices = [hdu for hdu in matrices if hdu.name.lower() == "covmat"]
    if len(matrices) != 1:
        raise InputError(
            f"{path}: it needs one covariance, in an extension called COVMAT with the keywords "
            "NAME_0 and STRT_0."
        )
    (hdu,) = matrices
    if len(hdu.shape) != 2 or hdu.shape[0] != hdu.shape[1]:
        raise InputError(f"{path}: its covariance has shape {hdu.shape}, and must be square.")
    starts = {
        _get_keyword(hdu, key): int(hdu.header[f"STRT{key[4:]}"]) for key in hdu.header["NAME_*"]
    }
    names = [extension.name.lower() for extension in extensions]
    indices: list[int] = []
    for name, extension in zip(names, extensions, strict=True):
        if name not in starts or names.count(name) > 1:
            raise InputError(
                f"{path}: the covariance's NAME_n must identify the extension {extension.name}. "
                f"They are {', '.join(starts)}, for the extensions {', '.join(names)}."
            )
        start, row_count = starts[name], len(extension.data)
        end = min((other for other in starts.values() if other > start), default=hdu.shape[0])
        if end - start != row_count or end > hdu.shape[0] or start < 0:
            raise InputError(
                f"{path}: the extension {extension.name} has {row_count} rows, but STRT_n gives it "
                f"rows {start} to {end - 1} of a covariance with {hdu.shape[0]}. If points were "
                "removed from only one of the two, use the uncut file, with `scale_cuts` or "
                "`select`."
            )
        indices += range(start, end)
    return hdu.data[np.ix_(indices, indices)].astype(float)
