"""Shear in the SACC format. Redshift bins are numbered from 1 by their mean redshift."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.readers.fits_file import translate_read_errors
from cosmotension.data.readers.sacc_file import extract_covariance, extract_ell_window, load_sacc
from cosmotension.exceptions import InputError
from cosmotension.probes.two_point.angle_units import UNIT_CHOICES, get_arcminutes_per_unit
from cosmotension.probes.two_point.file_content import COLUMNS, SACC_SOURCES, TwoPointData
from cosmotension.probes.two_point.redshift_grid import merge_redshift_grids
from cosmotension.probes.two_point.theta_edges import CORRELATIONS

_STATISTIC_BY_DATA_TYPE = {
    "galaxy_shear_xi_plus": "xip",
    "galaxy_shear_xi_minus": "xim",
    "galaxy_shear_cosebi_ee": "cosebis",
    "galaxy_shear_cl_ee": "cl_ee",
    # These say only that the fields have spin 2. Between tracers with an n(z), they are shear.
    "xi_plus_re": "xip",
    "xi_minus_re": "xim",
    "cl_ee": "cl_ee",
}
_SCALE_TAGS = {"xip": ("theta",), "xim": ("theta",), "cosebis": ("n", "mode"), "cl_ee": ("ell",)}
# SACC defines no unit of angle. Files use arcminutes, unless a tag or their metadata has one.
_UNIT_TAGS = ("theta_unit", "theta_units", "angle_unit", "angle_units", "sep_units")
_MIN_LARGEST_THETA = 10.0  # arcminutes; a survey that ends below it is probably in degrees


def read_sacc_two_point(path: Path, theta_unit: str | None) -> TwoPointData:
    """Read the shear in `path`. `theta_unit` replaces the unit that the file states or implies."""
    content = load_sacc(path)
    indices = _find_shear_indices(content)
    points = [content.data[index] for index in indices]
    other_indices = set(range(len(content.data))) - set(indices)
    skipped = sorted({content.data[index].data_type for index in other_indices})
    if not points:
        raise InputError(
            f"{path}: it has no ξ±, COSEBIs or C_ℓ of tracers with an n(z), only "
            f"{', '.join(skipped) or 'tracers'}. For the CMB, set `observable: band_powers`."
        )
    with translate_read_errors(path, "SACC"):
        names, distribution = _read_tracers(content, points, path)
        units = [theta_unit or _find_unit(point.tags, content.metadata) for point in points]
        rows = [
            _read_point(point, names, unit, path) for point, unit in zip(points, units, strict=True)
        ]
        table = pd.DataFrame(rows, columns=COLUMNS)
        windows = {
            row: window
            for row in map(int, np.flatnonzero(table["statistic"] == "cl_ee"))
            if (window := extract_ell_window(points[row], path))
        }
        covariance = extract_covariance(content, indices, path)
    has_default_unit = np.array([not unit for unit in units])
    angles = table["scale"][table["statistic"].isin(CORRELATIONS) & has_default_unit]
    if angles.nunique() > 2 and angles.max() < _MIN_LARGEST_THETA:
        raise InputError(
            f"{path}: it states no unit for theta, which runs from {angles.min():.3g} to "
            f"{angles.max():.3g} and so is unlikely to be in arcminutes. Set `theta_unit` to "
            f"{UNIT_CHOICES}."
        )
    return TwoPointData(table, covariance, {SACC_SOURCES: distribution}, skipped, windows)


def read_sacc_distribution(path: Path) -> Array:
    """Return the n(z) of the file's sources: a column of redshifts, then a column for each bin."""
    content = load_sacc(path)
    points = [content.data[index] for index in _find_shear_indices(content)]
    return _read_tracers(content, points, path)[1]


def _has_distribution(tracer: Any) -> bool:
    return getattr(tracer, "nz", None) is not None


def _find_shear_indices(content: Any) -> list[int]:
    return [
        index
        for index, point in enumerate(content.data)
        if point.data_type in _STATISTIC_BY_DATA_TYPE
        and all(_has_distribution(content.tracers.get(name)) for name in point.tracers)
    ]


def _read_tracers(content: Any, points: Iterable[Any], path: Path) -> tuple[list[str], Array]:
    """Return the sorted names and the n(z) of the tracers of `points`.

    Without `points`, use all source tracers in `content`, which was read from `path`.
    """
    tracers = {name: content.tracers[name] for point in points for name in point.tracers} or {
        name: tracer
        for name, tracer in content.tracers.items()
        if _has_distribution(tracer) and tracer.quantity in ("galaxy_shear", "generic")
    }
    if not tracers:
        raise InputError(f"{path}: it has no tracer of sources with an n(z).")
    if empty := [name for name, tracer in tracers.items() if not np.sum(tracer.nz) > 0]:
        raise InputError(f"{path}: the n(z) of the tracer {empty[0]} is empty, negative or NaN.")
    names = sorted(tracers, key=lambda name: np.average(tracers[name].z, weights=tracers[name].nz))
    return names, merge_redshift_grids([(tracers[name].z, tracers[name].nz) for name in names])


def _find_unit(tags: Mapping[str, Any], metadata: Mapping[str, Any]) -> str | None:
    """Return the unit of angle in a point's `tags`, or else in the file's `metadata`."""
    all_tags = {
        str(key).lower(): value
        for source in (metadata, tags)
        for key, value in source.items()
        if value is not None
    }
    return next((all_tags[tag] for tag in _UNIT_TAGS if tag in all_tags), None)


def _read_point(point: Any, names: list[str], unit: str | None, path: Path) -> tuple[Any, ...]:
    """Convert `point` of the file `path`, with angles in `unit`, to a row with the `COLUMNS`.

    `names` are the tracers, in the order of their bins.
    """
    statistic = _STATISTIC_BY_DATA_TYPE[point.data_type]
    tags = [point.get_tag(tag) for tag in _SCALE_TAGS[statistic]]
    if (scale := next((tag for tag in tags if tag is not None), None)) is None:
        raise InputError(
            f"{path}: a point of {point.data_type} has no tag '{_SCALE_TAGS[statistic][0]}'."
        )
    window = point.get_tag("window")
    if statistic != "cl_ee" and hasattr(window, "weight"):
        raise InputError(f"{path}: {point.data_type} may have only top-hat windows.")
    scales = np.array([scale, np.nan, np.nan], dtype=float)
    if statistic in CORRELATIONS:
        # TXPipe's examples store the edges as tags.
        edges = (
            (window.min, window.max) if window else map(point.get_tag, ("theta_min", "theta_max"))
        )
        scales[1:] = [np.nan if edge is None else edge for edge in edges]
        scales *= get_arcminutes_per_unit(unit or "arcmin", str(path))
    bin1, bin2 = (names.index(name) + 1 for name in point.tracers)
    return statistic, SACC_SOURCES, float(point.value), bin1, bin2, *scales
