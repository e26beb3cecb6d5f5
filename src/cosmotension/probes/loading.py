"""Creating a `Dataset` from the catalog, from a user's files, or from a table in memory."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any, get_args

import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.columns import find_column
from cosmotension.data.dataset import Dataset, join_datasets
from cosmotension.data.download import cache_public_file
from cosmotension.data.hartlap import apply_hartlap_factor
from cosmotension.data.readers.column_mapping import ColumnMapping
from cosmotension.data.readers.measurements import CovarianceSource, TableSource
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.probes.catalog import CATALOG
from cosmotension.probes.catalog_entry import FileLocator
from cosmotension.probes.config import (
    DatasetConfig,
    LowEllEE,
    ScalarDatasetConfig,
    TableDatasetConfig,
    UserDatasetConfig,
)
from cosmotension.probes.public_files import read_public_files
from cosmotension.probes.registry import PROBES, get_probe, resolve_reference
from cosmotension.probes.validation import parse_dataset_arguments


def locate_public_file(name: str) -> Path:
    """Return the path of the public file `name` in the user's cache, and fetch it if necessary."""
    return cache_public_file(read_public_files()[name])


def load(
    name: str, path: FileLocator = locate_public_file, *, low_ell_ee: str | None = None
) -> Dataset:
    """Load a built-in data set, or several joined by `+`.

    name: Such as "desi_dr2+pantheon_plus". docs/data.md lists them.
    path: Maps the name of a public file to its path. The default downloads to the user's cache.
    low_ell_ee: "none" drops the constraint on τ that comes with CMB spectra.
    """
    dataset = join_datasets(_load_builtin(member.strip(), path) for member in name.split("+"))
    return with_low_ell_ee(dataset, low_ell_ee) if low_ell_ee else dataset


def own_data(
    name: str,
    observable: str | Callable[..., Array],
    table: TableSource,
    covariance: CovarianceSource | None = None,
    **keys: Any,
) -> Dataset:
    """Create a data set of a user's measurements. The arguments are the keys of a config entry.

    name: The name in studies and tables.
    observable: A name listed below, or a function `predict(table, universe, **parameters)` that
        returns shape (cosmologies, N).
    table: A file or a DataFrame of N rows, with `value`, and `error` if there is no covariance.
        `error_plus` and `error_minus` instead make a row a split normal. For shear, the path of a
        two-point FITS file of CosmoSIS, or of a SACC file. Band powers may be in SACC too.
    covariance: A file, an (N, N) array, or N variances. It is checked against the table's errors.
    keys: Any of the following.
    """
    arguments = {"observable": observable, "table": table, "covariance": covariance, **keys}
    return create_dataset(name, parse_dataset_arguments(arguments, f"datasets.{name}"))


def create_dataset(name: str, config: UserDatasetConfig) -> Dataset:
    """Read the user's data set `name`, and apply the keys of `config` except `simulate`."""
    read_blocks = resolve_reference(get_probe(config.observable).reader)
    measurements, *auxiliary_blocks = read_blocks(name, config)
    if hartlap := config.resolve_hartlap():
        measurements = apply_hartlap_factor(
            measurements, hartlap.simulations, hartlap.points, f"datasets.{name}"
        )
    measurements = replace(measurements, objects=tuple(config.shares_objects or ()))
    blocks = tuple(
        replace(block, is_user_defined=True, independent=bool(config.independent))
        for block in (measurements, *auxiliary_blocks)
    )
    label = config.label or ""
    dataset = Dataset(name, blocks).with_name(name, label)
    dataset = dataset.select(config.select, name, label) if config.select else dataset
    return dataset.with_offsets(config.offsets, name, label) if config.offsets else dataset


def with_low_ell_ee(dataset: Dataset, choice: str) -> Dataset:
    """Return `dataset` with its constraint on τ if `choice` is "gaussian", or without if "none"."""
    if choice not in get_args(LowEllEE):
        raise build_unknown_name_error("value", choice, get_args(LowEllEE), "low_ell_ee")
    other_blocks = tuple(
        block for block in dataset.blocks if not (block.auxiliary and "tau" in block.dependencies)
    )
    if len(other_blocks) == len(dataset.blocks):
        raise InputError(f"low_ell_ee: '{dataset.name}' has no constraint on tau. Remove the key.")
    return dataset if choice == "gaussian" else replace(dataset, blocks=other_blocks)


def with_redshifts(dataset: Dataset, columns: ColumnMapping) -> Dataset:
    """Return `dataset` with `z` or `z_helio` taken from the column that `columns` maps it to."""
    measurements, *auxiliary_blocks = dataset.blocks
    table, where = measurements.table, f"'{dataset.name}'"
    redshifts = {}
    for name, spelling in columns.items():
        column = find_column(table, str(spelling), where)
        if not (pd.to_numeric(table[column], errors="coerce") > 0).all():
            raise InputError(f"{where}: column '{column}' must be above 0 in every row.")
        redshifts[name] = table[column]
    return replace(dataset, blocks=(measurements.with_columns(**redshifts), *auxiliary_blocks))


def _load_builtin(name: str, locate_file: FileLocator) -> Dataset:
    if name not in CATALOG:
        raise build_unknown_name_error("data set", name, CATALOG)
    entry = CATALOG[name]
    measurements, *auxiliary_blocks = resolve_reference(entry.loader)(entry, locate_file)
    measurements = replace(
        measurements,
        objects=entry.objects,
        caveat=entry.caveat,
        assumes_standard_early_universe=entry.assumes_standard_early_universe,
        assumes_standard_nucleosynthesis=entry.assumes_standard_nucleosynthesis,
    )
    dataset = Dataset(name, (measurements, *auxiliary_blocks), citations=entry.citations)
    return dataset.with_name(name, entry.label)


def _build_own_data_docstring() -> str:
    """Return the docstring of `own_data`, followed by those of the models that define its keys."""
    base_types = (DatasetConfig, UserDatasetConfig, TableDatasetConfig, ScalarDatasetConfig)
    sections = [own_data.__doc__, *(config_type.__doc__ for config_type in base_types)]
    lines = [inspect.cleandoc(section or "") for section in sections]
    for probe in PROBES.values():
        keys = inspect.cleandoc(probe.config_type.__doc__ or "No further keys.")
        lines.append(f'\nWith the observable "{probe.name}":\n{keys}')
    return "\n".join(lines)


own_data.__doc__ = _build_own_data_docstring()
