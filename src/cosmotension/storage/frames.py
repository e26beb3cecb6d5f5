"""Tables and a description of them in one .npz file, to the last bit and without pickles."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.storage.serialization import read_arrays, to_json_types, write_arrays


def write_frames(
    path: Path, frames: Mapping[str, pd.DataFrame], description: Mapping[str, Any]
) -> None:
    """Store the named `frames` at `path`, with a `description` that JSON can hold."""
    arrays = {
        f"{i}.{j}": _to_storable_array(column)
        for i, frame in enumerate(frames.values())
        for j, (_, column) in enumerate(frame.items())
    }
    layout = {name: list(frame) for name, frame in frames.items()}
    header = json.dumps(to_json_types({"layout": layout, "description": description}))
    write_arrays(path, {"header": header, **arrays})


def read_frames(path: Path) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """Return the frames and the description that `write_frames` stored at `path`."""
    arrays = read_arrays(path)
    header = json.loads(arrays["header"].item())
    frames = {
        name: pd.DataFrame({column: arrays[f"{i}.{j}"] for j, column in enumerate(columns)})
        for i, (name, columns) in enumerate(header["layout"].items())
    }
    return frames, header["description"]


def _to_storable_array(column: pd.Series) -> Array:
    """Convert `column` to a plain dtype, with NaN for missing numbers and "" for missing text."""
    column = column.infer_objects()
    if pd.api.types.is_numeric_dtype(column):
        return column.to_numpy()
    if column.isna().all():
        return np.full(len(column), np.nan)
    return np.array(column.astype(object).where(column.notna(), "").tolist(), dtype=str)
