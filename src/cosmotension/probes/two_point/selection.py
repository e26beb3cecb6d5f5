"""Selection of one survey's points and n(z), in a file that may have several of each."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.probes.two_point.config import ScaleCuts, ShearConfig
from cosmotension.probes.two_point.file_content import SACC_SOURCES, TwoPointData
from cosmotension.probes.two_point.redshift_files import read_distributions
from cosmotension.theory.power_grid import Z_MAX

_MAX_FRACTION_BEYOND_GRID = 1e-3  # of a bin's sources, above `Z_MAX`


def select_sources(data: TwoPointData, config: ShearConfig, where: str) -> tuple[Array, Array]:
    """Return the survey's validated n(z), and the mask of its rows in `data`.

    The keys `sources` and `nz` of `config` select them. Errors start with `where`.
    """
    requested = None if config.sources is None else config.sources.strip().lower()
    has_nz = config.nz is not None
    distributions = (
        read_distributions(config.nz, f"{where}, `nz`") if has_nz else data.distributions
    )
    kernel = _select_kernel(data, requested, has_nz, where)
    name = kernel if requested is None else requested
    if has_nz and len(distributions) == 1 and name == kernel:
        (name,) = distributions
    if name not in distributions:
        raise _build_missing_distribution_error(data, distributions, requested, kernel, where)
    if not has_nz and name != kernel and name in data.lens_names:
        raise InputError(f"{where}: {name} is the n(z) of its lenses. Correct `sources`.")

    distribution = distributions[name][np.argsort(distributions[name][:, 0])]
    is_selected = (data.table["sources"] == kernel).to_numpy()
    bins = data.table[["bin1", "bin2"]][is_selected].to_numpy()
    bin_count = distribution.shape[1] - 1
    if bins.min() < 1 or bins.max() > bin_count:
        raise InputError(
            f"{where}: its points must name bins from 1 to {bin_count}, as its n(z) has, and they "
            f"name {bins.min()} to {bins.max()}."
        )
    if has_nz or (name != kernel and kernel in data.distributions):
        original = data.distributions.get(kernel)
        expected_count = bins.max() if original is None else original.shape[1] - 1
        if bin_count != expected_count:
            raise InputError(
                f"{where}: its points have {expected_count} redshift bins, and the chosen n(z) has "
                f"{bin_count}. Give an n(z) with one column for each bin."
            )
    _check_distribution(distribution, where)
    return distribution, is_selected


def apply_scale_cuts(
    table: pd.DataFrame, is_in_survey: Array, cuts: ScaleCuts, where: str
) -> Array:
    """Return the mask of the rows of `table` that are `is_in_survey` and within `cuts`.

    The cut of a pair overrides that of its statistic. Errors start with `where`.
    """
    is_selected = is_in_survey.copy()
    for key in sorted(cuts, key=len):
        columns = ["statistic", "bin1", "bin2"][: len(key)]
        is_affected = (table[columns] == [*key]).all(axis=1) & is_in_survey
        if not is_affected.any():
            raise InputError(f"{where}: it has no {'_'.join(map(str, key))} for `scale_cuts`.")
        is_selected[is_affected] = table["scale"][is_affected].between(*cuts[key])
    if not is_selected.any():
        raise InputError(f"{where}: `scale_cuts` leave none of its points. Loosen them.")
    return is_selected


def _select_kernel(data: TwoPointData, requested: str | None, has_nz: bool, where: str) -> str:
    """Return the name by which the survey's points in `data` refer to their n(z).

    That n(z) need not exist. `requested` is the key `sources`, and `has_nz` says that the key `nz`
    is given. Errors start with `where`.
    """
    kernels = list(data.table["sources"].unique())
    if requested in kernels:
        return str(requested)
    if len(kernels) == 1:
        return kernels[0]
    unresolved = [kernel for kernel in kernels if kernel not in data.distributions]
    if requested is not None and len(unresolved) == 1:
        return unresolved[0]
    choices = kernels
    if not has_nz and data.distributions:
        names = (name for name in data.distributions if name not in data.lens_names)
        choices = [name for name in names if name in kernels or len(unresolved) == 1] or kernels
    raise InputError(
        f"{where}: it has the points of several surveys. Set `sources` to one of its "
        f"extensions of n(z): {', '.join(choices)}."
    )


def _build_missing_distribution_error(
    data: TwoPointData,
    distributions: Mapping[str, Array],
    requested: str | None,
    kernel: str,
    where: str,
) -> InputError:
    """Return the error at `where` when `distributions` lacks the `requested` n(z) or `kernel`.

    It suggests the n(z) that `data` does not use for lenses.
    """
    choices = [name for name in distributions if name and name not in data.lens_names]
    if requested not in (None, kernel):
        if SACC_SOURCES in distributions or not choices:
            return InputError(
                f"{where}: its n(z) has no extension '{requested}'. Remove `sources`."
            )
        return build_unknown_name_error("extension of n(z)", requested, choices, where)
    advice = "Set `nz` to the file that has it: FITS, SACC or a text table."
    if choices:
        advice = (
            f"Set `sources` to one of its extensions of n(z): {', '.join(choices)}. Or set `nz` "
            "to another file."
        )
    return InputError(
        f"{where}: its points refer to the n(z) '{kernel}', which is missing. {advice}"
    )


def _check_distribution(distribution: Array, where: str) -> None:
    z, densities = distribution[:, 0], distribution[:, 1:]
    if not np.isfinite(distribution).all() or len(z) < 4 or (np.diff(z) <= 0).any():
        raise InputError(f"{where}: its n(z) must be numbers, at four or more different redshifts.")
    totals = np.trapezoid(densities, z, axis=0)
    tails = np.trapezoid(densities * (z > Z_MAX)[:, None], z, axis=0)
    if (totals <= 0).any() or (tails > _MAX_FRACTION_BEYOND_GRID * totals).any():
        raise InputError(f"{where}: each bin must have sources, and all below z = {Z_MAX:g}.")
