"""
Interpolation tables that replace slow density functions.

A fit evaluates a function at millions of points, in thousands of calls. A table takes one call,
at a few hundred points. It is checked over the prior here, and over the posterior in `resolution`.
"""

import logging
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.prior_selection import draw_prior_cosmologies
from cosmotension.parameters import Interval
from cosmotension.theory.background import MAX_REDSHIFT
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.dark_energy.density_table import NODES_PER_ARGUMENT, DensityTable
from cosmotension.theory.products import Product
from cosmotension.theory.theory import Theory

log = logging.getLogger(__name__)

_SLOW_CALL_SECONDS = 1e-3  # for one call at `_TIMED_POINT_COUNT` points
_TIMED_POINT_COUNT, _CHECKED_POINT_COUNT = 4, 32
_PRIOR_SAMPLE_COUNT = 4096
_MAX_PRIOR_ERROR = 1e-2  # relative, in H², over 90% of the prior
_MAX_LATE_REDSHIFT = 100.0  # the integrals for the age and the growth start here
_MAX_TABLE_COUNT = 3
_MIN_MARGIN = 0.05  # so that a table reaches the prior's bounds, which the samples do not


def get_max_redshift(dataset: Dataset) -> float:
    """Return the highest redshift in `dataset`, at least 0.1, or 3 if it has no redshifts."""
    return float(np.nanmax(dataset.table.get("z", 3.0), initial=0.1))


def list_slow_densities(samples: CosmologyBatch) -> list[str]:
    """List the keys of the model's density functions whose fastest of three calls is slow."""
    model, samples = samples.model, samples.select_points(slice(_TIMED_POINT_COUNT))

    def is_fast(key: str) -> bool:
        start = time.perf_counter()
        with np.errstate(all="ignore"):
            samples.call_density_function(key, np.linspace(0, 0.1, 16))
        return time.perf_counter() - start < _SLOW_CALL_SECONDS

    keys = [] if model.w_bins else sorted(model.custom_functions.keys() - {"sound_horizon"})
    return [key for key in keys if not any(is_fast(key) for _ in range(3))]


def tabulate_slow_densities(dataset: Dataset, theory: Theory, prior: Prior) -> Theory:
    """Return `theory` with a table of each slow density, over `prior` and the z of `dataset`."""
    samples = draw_prior_cosmologies(theory, prior, _PRIOR_SAMPLE_COUNT)
    if "Omega_m" not in samples.values or theory.density_tables:
        return theory
    z_max = 1.01 * get_max_redshift(dataset)
    if "h" in samples.values or Product.GROWTH in dataset.dependencies:
        z_max = MAX_REDSHIFT if "omega_b" in samples.values else max(z_max, _MAX_LATE_REDSHIFT)
    tables = {}
    for key in list_slow_densities(samples):
        table = _create_table(samples, key, z_max, prior.ranges, margin=0.0)
        if table and _measure_prior_error(samples, key, table) < _MAX_PRIOR_ERROR:
            tables[key] = (table,)
        else:
            log.warning("The `%s` function is slow, and no table fits it. This will be slow.", key)
    return replace(theory, density_tables=tables)


def refine_density_tables(samples: CosmologyBatch, ranges: Mapping[str, Interval]) -> Theory:
    """
    Return the theory of `samples` with a finer table around them, within the prior's `ranges`.

    A function that has `_MAX_TABLE_COUNT` tables already loses them, and is called directly.
    """
    refined = {}
    for key, tables in samples.theory.density_tables.items():
        if len(tables) < _MAX_TABLE_COUNT:
            finer = _create_table(samples, key, tables[0].z[-1], ranges, margin=0.5 / len(tables))
            refined[key] = (finer, *tables) if finer else tables
    return replace(samples.theory, density_tables=refined)


def _create_table(
    samples: CosmologyBatch, key: str, z_max: float, ranges: Mapping[str, Interval], margin: float
) -> DensityTable | None:
    """
    Tabulate the function under `key` up to `z_max`, or return None if no table suits it.

    The table spans `samples` and `margin` times their range beyond, within the prior's `ranges`.
    """
    model, names = samples.model, samples.model.function_arguments[key]
    arguments = samples.stack_arguments(key)
    is_padded = [name in ranges or margin > 0 for name in names]
    padding: Array = np.where(is_padded, max(margin, _MIN_MARGIN) * np.ptp(arguments, axis=0), 0)
    limits: Array = np.reshape([ranges.get(name, (0, np.inf)) for name in names], (-1, 2))
    minima: Array = arguments.min(axis=0)
    maxima: Array = arguments.max(axis=0)
    padded_minima: Array = np.maximum(minima - padding, limits[:, 0])
    low: Array = np.where(padding > 0, padded_minima, minima)
    high = np.minimum(maxima + padding, limits[:, 1])
    if model.breaks or np.count_nonzero(high > low) not in NODES_PER_ARGUMENT:
        return None

    def compute_density(z: Array, points: Array) -> Array:
        cosmology = Theory(model).create_cosmology(dict(zip(names, points.T, strict=True)))
        with np.errstate(all="ignore"):
            return cosmology.call_density_function(key, z)

    log.info("Tabulating the `%s` function", key)
    table = DensityTable.from_function(compute_density, low, high, z_max)
    return table if np.isfinite(table.values).all(axis=-1).mean() > 0.5 else None


def _measure_prior_error(samples: CosmologyBatch, key: str, table: DensityTable) -> float:
    """Return the 90th percentile over `samples` of the relative error of H², with `key: table`."""
    exact = samples.select_points(slice(_CHECKED_POINT_COUNT))
    theory = replace(samples.theory, density_tables={key: (table,)})
    tabulated, z = theory.create_cosmology(exact.values), (table.z[1:] + table.z[:-1]) / 2
    with np.errstate(all="ignore"):
        expected = np.square(exact.expansion_rate(z))
        errors = np.abs(np.square(tabulated.expansion_rate(z)) / expected - 1)
    errors = np.where(np.isfinite(expected), np.nan_to_num(errors, nan=1), 0)
    return float(np.quantile(errors.max(axis=1), 0.9))
