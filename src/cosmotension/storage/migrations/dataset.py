"""Stored data sets of earlier format versions."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from cosmotension.arrays import Array

_FORMAT_1_SPECTRUM_LENGTH = 2509  # ℓ from 0 to 2508
# The keys that later versions added to the description of a block.
_BLOCK_DEFAULTS: dict[str, Any] = {
    "is_own": False,
    "independent": False,
    "assumes_standard_early_universe": False,
    "assumes_standard_nucleosynthesis": False,
    "offsets": {},
    "mock": "",
    "is_prior": False,
    "curves": {},
}


def migrate_dataset(
    tables: dict[str, pd.DataFrame], description: dict[str, Any]
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """Return the `tables` and the `description` of `tables.npz`, with all current keys."""
    name, blocks = description["name"], description["blocks"]
    empty_tables = {f"{index} correlates": tables[str(index)][:0] for index in range(len(blocks))}
    return empty_tables | tables, {
        "labels": {name: name},
        "citations": [],
        **description,
        "blocks": [_BLOCK_DEFAULTS | block for block in blocks],
    }


def migrate_observable(tag: str, values: dict[str, Any]) -> dict[str, Any]:
    """Return the stored `values` of the observable `tag`, as the current version stores them.

    Format 1 had only Planck's band powers. Their windows had rows of (table row, index, weight),
    with an index into the four spectra concatenated.
    """
    if tag != "BandPowers" or values["windows"].shape[1] != 3:
        return values
    row, index, weight = values["windows"].T
    windows = np.column_stack([row, *np.divmod(index, _FORMAT_1_SPECTRUM_LENGTH), weight])
    return {"calibrations": {"": {"calibration": "A_planck"}}, **values, "windows": windows}


def read_format_1_factor(directory: Path, index: int) -> Array | None:
    """Return the Cholesky factor of block number `index`, or None unless it is in format 1.

    That format stored the inverse of the factor, or of its diagonal.
    """
    if not (path := directory / f"whitener_{index}.npy").exists():
        return None
    inverse = np.load(path)
    return 1 / inverse if inverse.ndim == 1 else linalg.lapack.dtrtri(inverse, lower=True)[0]
