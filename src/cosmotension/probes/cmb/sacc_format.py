"""CMB band powers in a SACC file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.sacc_file import (
    Window,
    extract_covariance,
    extract_ell_window,
    load_sacc,
)
from cosmotension.exceptions import InputError

_SPECTRUM_BY_DATA_TYPE = {
    "cmb_temperature_cl": "TT",
    "cmb_temperaturePolarization_cl_e": "TE",
    "cmb_polarization_cl_ee": "EE",
    "cmb_convergence_cl": "KK",
}
# The short data types give only the spins, so the tracers' quantities identify the spectrum.
_SPECTRUM_BY_SPINS = {"cl_00": "TT", "cl_0e": "TE", "cl_e0": "TE", "cl_ee": "EE"}
_PRIMARY_QUANTITIES = {"cmb_temperature", "cmb_polarization", "generic"}


@dataclass(frozen=True)
class SaccBandPowers:
    """
    table: A row for each band, with `spectrum`, `ell` and `value`.
    covariance: Shape (rows, rows), or None if the file has none.
    windows: Each row's window, or None for a row without one.
    skipped: The data types of the points that are not in `table`.
    """

    table: pd.DataFrame
    covariance: Array | None
    windows: list[Window | None]
    skipped: list[str]


def read_sacc_band_powers(path: Path) -> SaccBandPowers:
    """Read the CMB spectra in `path`. Each must be of one pair of tracers."""
    content = load_sacc(path)
    spectra = [_identify_spectrum(point, content.tracers) for point in content.data]
    indices = [index for index, spectrum in enumerate(spectra) if spectrum]
    skipped = sorted(
        {point.data_type for point, name in zip(content.data, spectra, strict=True) if not name}
    )
    if not indices:
        raise InputError(
            f"{path}: it has no TT, TE, EE or convergence spectrum of the CMB, only "
            f"{', '.join(skipped) or 'tracers'}. For galaxy shear, set `observable: shear`."
        )
    points = [content.data[index] for index in indices]
    table = pd.DataFrame(
        {
            "spectrum": [spectra[index] for index in indices],
            "ell": [point.get_tag("ell") for point in points],
            "value": [point.value for point in points],
        }
    )
    tracer_pairs = pd.Series([" x ".join(sorted(point.tracers)) for point in points])
    for spectrum, pairs in tracer_pairs.groupby(table["spectrum"]).unique().items():
        if len(pairs) > 1:
            raise InputError(
                f"{path}: it has {spectrum} for {len(pairs)} pairs of tracers, such as {pairs[0]} "
                f"and {pairs[1]}. Multi-frequency spectra need a foreground model, which is not "
                "supported. Use the experiment's CMB-only file."
            )
    covariance = extract_covariance(content, indices, path) if content.has_covariance() else None
    windows = [extract_ell_window(point, path) for point in points]
    return SaccBandPowers(table, covariance, windows, skipped)


def _identify_spectrum(point: Any, tracers: dict[str, Any]) -> str | None:
    """Return the CMB spectrum of `point`, such as "TT", or None for any other data."""
    if point.data_type in _SPECTRUM_BY_DATA_TYPE:
        return _SPECTRUM_BY_DATA_TYPE[point.data_type]
    pair = [tracers[name] for name in point.tracers if name in tracers]
    quantities = {tracer.quantity for tracer in pair}
    if point.data_type == "cl_00" and quantities == {"cmb_convergence"}:
        return "KK"
    has_galaxies = any(hasattr(tracer, "nz") for tracer in pair)
    is_primary = quantities <= _PRIMARY_QUANTITIES and not has_galaxies
    return _SPECTRUM_BY_SPINS.get(point.data_type) if is_primary else None
