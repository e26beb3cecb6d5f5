"""A data set on disk, with the Cholesky factor of its covariance, so that no later job factors it.

`tables.npz` holds all tables and descriptions. Block n also has `factor_<n>.npy`, and the arrays
of its observable in `observable_<n>.npz`.
"""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.covariance import Whitener
from cosmotension.data.dataset import Dataset
from cosmotension.data.observable import Observable
from cosmotension.data.tabulated_likelihood import TabulatedLikelihood
from cosmotension.probes.observable import get_observable_type
from cosmotension.storage.atomic import write_atomically
from cosmotension.storage.frames import read_frames, write_frames
from cosmotension.storage.migrations.dataset import (
    migrate_dataset,
    migrate_observable,
    read_format_1_factor,
)
from cosmotension.storage.serialization import read_arrays, write_arrays

# The fields of `Block` that are stored as they are, by their key. A key must never change.
_BLOCK_FIELDS = {
    "auxiliary": "auxiliary",
    "caveat": "caveat",
    "is_own": "is_user_defined",
    "independent": "independent",
    "assumes_standard_early_universe": "assumes_standard_early_universe",
    "offsets": "offsets",
    "mock": "mock",
    "is_prior": "is_prior",
    "assumes_standard_nucleosynthesis": "assumes_standard_nucleosynthesis",
}


def save_dataset(dataset: Dataset, directory: Path) -> None:
    """Store `dataset` in `directory`, without the rows that were cut from its sources."""
    blocks = dict(enumerate(dataset.blocks))
    description = {
        "name": dataset.name,
        "labels": dataset.labels,
        "citations": dataset.citations,
        "blocks": [_save_block(block, directory, index) for index, block in blocks.items()],
    }
    tables = {str(index): block.table for index, block in blocks.items()}
    for index, block in blocks.items():
        tables[f"{index} correlates"] = block.correlated_excluded_rows
    write_frames(directory / "tables.npz", tables, description)


def load_dataset(directory: Path) -> Dataset:
    """Read the data set that `save_dataset` stored in `directory`, in any format version."""
    tables, description = migrate_dataset(*read_frames(directory / "tables.npz"))
    blocks = tuple(
        _load_block(block_description, tables, directory, index)
        for index, block_description in enumerate(description["blocks"])
    )
    citations = tuple(description["citations"])
    return Dataset(description["name"], blocks, description["labels"], citations)


def _save_block(block: Block, directory: Path, index: int) -> dict[str, Any]:
    """Write the arrays of `block` number `index` to `directory`, and return its description."""
    settings = _save_observable(block.observable, directory / f"observable_{index}.npz")
    with write_atomically(directory / f"factor_{index}.npy") as temporary_path:
        np.save(temporary_path, _pack_factor(block.whitener.factor))
    return {
        "source": block.source,
        "objects": block.objects,
        **{key: getattr(block, name) for key, name in _BLOCK_FIELDS.items()},
        "observable": block.observable.tag,
        "settings": settings,
        "curves": {
            str(row): _serialize_likelihood(likelihood)
            for row, likelihood in block.row_likelihoods.items()
        },
    }


def _load_block(
    description: dict[str, Any], tables: dict[str, pd.DataFrame], directory: Path, index: int
) -> Block:
    """Build block number `index` from its `description`, `tables` and its files in `directory`."""
    table = tables[str(index)]
    return Block(
        description["source"],
        _load_observable(description, directory / f"observable_{index}.npz"),
        table,
        objects=tuple(description["objects"]),
        **{name: description[key] for key, name in _BLOCK_FIELDS.items()},
        row_likelihoods={
            int(row): _parse_likelihood(content) for row, content in description["curves"].items()
        },
        stored_correlated_rows=tables[f"{index} correlates"],
        stored_whitener=Whitener(_load_factor(directory, index, len(table))),
    )


def _save_observable(observable: Observable, path: Path) -> dict[str, Any]:
    """Write the arrays of `observable` to `path`, and return its other fields by their keys."""
    stored_fields = get_observable_type(observable.tag).get_stored_fields()
    values = {key: getattr(observable, name) for key, name in stored_fields.items()}
    arrays = {key: value for key, value in values.items() if isinstance(value, np.ndarray)}
    write_arrays(path, arrays)
    return {key: value for key, value in values.items() if key not in arrays}


def _load_observable(description: dict[str, Any], path: Path) -> Observable:
    tag = description["observable"]
    values = migrate_observable(tag, description["settings"] | read_arrays(path))
    observable_type = get_observable_type(tag)
    stored_fields = observable_type.get_stored_fields()
    return observable_type(**{stored_fields[key]: value for key, value in values.items()})


def _serialize_likelihood(likelihood: TabulatedLikelihood) -> dict[str, Any]:
    return {
        "pulls": likelihood.pulls,
        "deviances": likelihood.deviances,
        "slopes": likelihood.slopes,
        "is_table": likelihood.is_table,
    }


def _parse_likelihood(content: dict[str, Any]) -> TabulatedLikelihood:
    pulls, deviances = np.array(content["pulls"]), np.array(content["deviances"])
    return TabulatedLikelihood(pulls, deviances, content["slopes"], content["is_table"])


def _pack_factor(factor: Array) -> Array:
    """Concatenate the columns of a lower triangle. A vector, which is a diagonal, is unchanged."""
    if factor.ndim == 1:
        return factor
    return np.concatenate([column[start:] for start, column in enumerate(factor.T)])


def _load_factor(directory: Path, index: int, row_count: int) -> Array:
    """Read from `directory` the factor of block number `index`, which has `row_count` rows."""
    if (factor := read_format_1_factor(directory, index)) is not None:
        return factor
    packed = np.load(directory / f"factor_{index}.npy", mmap_mode="r")
    if len(packed) == row_count:
        return np.array(packed)
    factor, end = np.zeros((row_count, row_count), order="F"), 0
    for start, column in enumerate(factor.T):
        column[start:] = packed[end : (end := end + row_count - start)]
    return factor
