"""Reading a user's CMB band powers, from a table or a SACC file."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.columns import prefix_user_columns
from cosmotension.data.file_formats import describe_skipped_parts, has_sacc_suffix
from cosmotension.data.readers.cells import parse_positive_numbers
from cosmotension.data.readers.sacc_file import Window, is_sacc_file
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.probes.cmb.bands import create_sparse_window, stack_windows
from cosmotension.probes.cmb.config import MISSING_WINDOWS_ADVICE, BandPowersConfig
from cosmotension.probes.cmb.observable import BandPowers
from cosmotension.probes.cmb.sacc_format import SaccBandPowers, read_sacc_band_powers
from cosmotension.probes.cmb.scale_checks import check_band_scale, convert_weights
from cosmotension.probes.cmb.table_spec import BandPowerTableSpec
from cosmotension.probes.cmb.windows import read_windows, trim_window
from cosmotension.probes.user_table import UserTable, read_user_table

_SPECTRA = ("TT", "TE", "EE", "PP", "KK")


def read_band_powers(name: str, config: BandPowersConfig) -> list[Block]:
    """Read the data set `name`. The keys `windows` and `covariance` override a SACC file's."""
    where = f"'{name}'"
    data, sacc = _read_table(name, config)
    spectra = data.table["spectrum"].str.upper().replace("ET", "TE").to_numpy()
    if unknown_spectra := sorted(set(spectra) - set(_SPECTRA)):
        raise build_unknown_name_error("spectrum", unknown_spectra[0], _SPECTRA, where)
    windows = _collect_windows(config, spectra, sacc, where)
    table = _complete_table(data.table, spectra, windows, config.form, where)
    check_band_scale(table, windows, config.form, where)

    c_ell_windows = [
        create_sparse_window(
            spectrum.replace("KK", "PP"), ell, convert_weights(spectrum, config.form, ell, weights)
        )
        for spectrum, (ell, weights) in zip(spectra, windows, strict=True)
    ]
    calibrations = {"": config.get_calibration_names(name)}
    observable = BandPowers(
        stack_windows(c_ell_windows), calibrations, config.serialize_priors(name)
    )
    return [replace(data, table=table).to_block(observable)]


def _read_table(name: str, config: BandPowersConfig) -> tuple[UserTable, SaccBandPowers | None]:
    """Return the measurements, and the content of `config.table` if that is a SACC file."""
    path = Path(config.table).expanduser() if has_sacc_suffix(config.table) else None
    if path is None or not is_sacc_file(path):
        return read_user_table(name, config, BandPowerTableSpec()), None
    sacc = read_sacc_band_powers(path)
    covariance = sacc.covariance if config.covariance is None else config.covariance
    if covariance is None:
        raise InputError(f"{config.table}: it has no covariance. Give one as `covariance`.")
    config = config.model_copy(update={"table": sacc.table, "covariance": covariance})
    data = read_user_table(name, config, BandPowerTableSpec())
    caveat = describe_skipped_parts(path, sacc.skipped) if sacc.skipped else ""
    return replace(data, caveat=caveat), sacc


def _complete_table(
    table: pd.DataFrame, spectra: Array, windows: list[Window], form: str, where: str
) -> pd.DataFrame:
    """Return `table` with the columns that `BandPowers` uses, and a name for each unnamed row.

    `spectra` and `windows` have an item for each row, and `form` applies to all. `ell` defaults
    to the window's center. Errors start with `where`.
    """
    centers = [round(np.abs(weights) @ ell / np.abs(weights).sum(), 1) for ell, weights in windows]
    ell = parse_positive_numbers(table, "ell", where) if "ell" in table else centers
    table = prefix_user_columns(table, ("series", "form", "constant"))
    table = table.assign(spectrum=spectra, series=spectra, form=form, ell=ell, constant=0.0)
    is_unnamed = table["name"] == (np.arange(len(table)) + 1).astype(str)
    table["name"] = table["name"].mask(is_unnamed, spectra + table["ell"].map(" ℓ={:.0f}".format))
    return table


def _collect_windows(
    config: BandPowersConfig, spectra: Array, sacc: SaccBandPowers | None, where: str
) -> list[Window]:
    """Return a trimmed window for each of `spectra`, from `config` or else from `sacc`.

    Errors start with `where`.
    """
    if config.windows is not None:
        raw_windows = read_windows(config.windows, spectra, config.first_ell, where)
    else:
        raw_windows = [window for window in sacc.windows if window] if sacc else []
    if len(raw_windows) < len(spectra):
        raise InputError(
            f"{where}: its `table` does not have every band's window: {MISSING_WINDOWS_ADVICE}"
        )
    windows = []
    for row, (ell, weights) in enumerate(raw_windows, start=1):
        trimmed_ell, trimmed_weights = trim_window(ell, weights, f"{where}, row {row}")
        if config.normalise_windows:
            if weights.sum() <= 0:
                raise InputError(
                    f"{where}, row {row}: its window sums to {weights.sum():g}. Correct it, or "
                    "remove `normalise_windows`."
                )
            trimmed_weights = trimmed_weights / weights.sum()
        windows.append((trimmed_ell, trimmed_weights))
    return windows
