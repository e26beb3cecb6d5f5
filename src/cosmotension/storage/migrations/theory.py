"""Migration of `theory.npz` from format versions 1 and 2."""

import json
from collections.abc import Mapping

import numpy as np

from cosmotension.arrays import Array

_FORMAT_1_PREFIX = "emulator."
_FORMAT_1_VARIABLES = ("ln omega_b", "ln omega_bc", "ln theta_star", "n_s", "tau", "ln amplitude")
# Format 1 named an emulator by its extensions, joined with "+". These are their extra variables.
_FORMAT_1_EXTENSIONS = {
    "lcdm": [],
    "dark_energy": ["ln h", "ln early_matter_share"],
    "curvature": ["Omega_k"],
}
_FORMAT_2_PRODUCTS = ("background", "growth", "spectra", "lensing", "power")


def migrate_theory_arrays(stored: Mapping[str, Array]) -> dict[str, Array]:
    """Return the arrays of a `theory.npz` of any format version, as the current one stores them."""
    # Earlier versions had no solver but CLASS, and format 1 had one precision preset.
    arrays = {"tier": np.array("standard"), "solver": np.array("class"), **stored}
    if f"{_FORMAT_1_PREFIX}terms" in arrays:
        return _migrate_format_1_emulator(arrays)
    for product in arrays.keys() & _FORMAT_2_PRODUCTS:
        metadata: dict[str, object] = {"points": {}, "failed_points": {}, "modes": None}
        metadata |= json.loads(arrays[product].item())
        metadata.pop("failed", None)  # format 2 stored coordinates in place of `failed_points`
        arrays[product] = np.array(json.dumps(metadata))
    return arrays


def _migrate_format_1_emulator(arrays: dict[str, Array]) -> dict[str, Array]:
    """Convert the single emulator of format 1, which had no training points, to `spectra`."""
    name, run_count, max_leverage = (
        arrays.pop(_FORMAT_1_PREFIX + key).item() for key in ("name", "runs", "reach")
    )
    variables = list(_FORMAT_1_VARIABLES)
    for extension in name.split("+"):
        variables += _FORMAT_1_EXTENSIONS.get(extension, [extension])
    arrays = {key.replace(_FORMAT_1_PREFIX, "spectra."): array for key, array in arrays.items()}
    # Its early_matter_share lacked the factor (1 + z)³ = 64.
    shift = np.where(np.array(variables) == "ln early_matter_share", np.log(64), 0)
    metadata = {
        "variables": variables,
        "scale": "amplitude",
        "widths": dict.fromkeys(("TT", "TE", "EE", "PP"), 2509) | {"sigma8": 1},
        "points": {},
        "failed_points": {},
        "order": 2,
        "runs": run_count,
        "reach": max_leverage,
        "modes": None,
    }
    return arrays | {
        "spectra.centre": arrays["spectra.centre"] + shift,
        "spectra": np.array(json.dumps(metadata)),
    }
