"""Data sets from their `DatasetSpec`s. This module needs NumPy."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from cosmotension.data.dataset import Dataset, join_datasets
from cosmotension.exceptions import InputError
from cosmotension.planning.dataset_spec import (
    AddOffsets,
    BuiltinOrigin,
    DatasetSpec,
    FileOrigin,
    MemoryOrigin,
    Origin,
    ReplaceLowEllEE,
    ReplaceRedshifts,
    SelectRows,
    SimulateMock,
    Transform,
)
from cosmotension.planning.names import require_known_names
from cosmotension.probes.catalog import NUISANCES
from cosmotension.probes.catalog_entry import FileLocator
from cosmotension.probes.loading import load, own_data, with_low_ell_ee, with_redshifts

type MockSimulator = Callable[[Dataset, SimulateMock], Dataset]


def build_part(
    specs: Iterable[DatasetSpec],
    locate_file: FileLocator,
    parameter_names: Collection[str],
    simulate_mock: MockSimulator | None = None,
) -> Dataset:
    """Build and join `specs`, which are cuts of one source.

    locate_file: Returns the path of a public file.
    parameter_names: The parameters that a table of constraints may name.
    simulate_mock: Needed only for mocks. It is injected so that real data do not depend on the
        fitting code.
    """
    dataset = join_datasets(_build_dataset(spec, locate_file, simulate_mock) for spec in specs)
    for block in dataset.blocks:
        if block.observable.is_parameter_constraint:
            names = [name for name in block.table["parameter"] if name not in NUISANCES]
            require_known_names("parameter", names, parameter_names, f"'{block.name}'")
    return dataset


def _build_dataset(
    spec: DatasetSpec, locate_file: FileLocator, simulate_mock: MockSimulator | None
) -> Dataset:
    """Load and transform `spec`, with `locate_file` and `simulate_mock` as in `build_part`."""
    dataset = _load_origin(spec.origin, locate_file).with_name(spec.name)
    for transform in spec.transforms:
        try:
            dataset = _apply_transform(dataset, transform, simulate_mock)
        except InputError as error:
            raise InputError(f"config.datasets.{spec.name}: {error}") from None
    measured_block, *auxiliary_blocks = dataset.blocks
    blocks = (replace(measured_block, objects=tuple(spec.claims.objects)), *auxiliary_blocks)
    return replace(dataset, blocks=blocks, labels={spec.name: spec.label})


def _load_origin(origin: Origin, locate_file: FileLocator) -> Dataset:
    match origin:
        case BuiltinOrigin(name):
            return load(name, locate_file)
        case FileOrigin(name, arguments):
            return own_data(name, **arguments)
        case MemoryOrigin(dataset=dataset):
            return dataset


def _apply_transform(
    dataset: Dataset, transform: Transform, simulate_mock: MockSimulator | None
) -> Dataset:
    """Return `dataset` after `transform`, under the same name. A mock needs `simulate_mock`."""
    match transform:
        case SelectRows(expression):
            return dataset.select(expression, dataset.name)
        case ReplaceRedshifts(columns):
            return with_redshifts(dataset, columns)
        case ReplaceLowEllEE(choice):
            return with_low_ell_ee(dataset, choice)
        case AddOffsets(offsets):
            return dataset.with_offsets(offsets, dataset.name)
        case SimulateMock():
            assert simulate_mock
            return simulate_mock(dataset, transform).with_name(dataset.name)
