"""Serialization of a theory's emulators and density tables to one .npz file."""

import json
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cosmotension.arrays import Array
from cosmotension.storage.migrations.theory import migrate_theory_arrays
from cosmotension.storage.serialization import read_arrays, to_json_types, write_arrays
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.dark_energy.density_table import DensityTable
from cosmotension.theory.emulation.dark_energy_modes import DarkEnergyModes
from cosmotension.theory.emulation.emulator import Emulator
from cosmotension.theory.emulation.gaussian_process import RadialBasis
from cosmotension.theory.emulation.polynomial import Polynomial
from cosmotension.theory.emulation.recombination import RecombinationEmulator
from cosmotension.theory.model import Model
from cosmotension.theory.precision import PRECISION_PRESETS
from cosmotension.theory.products import EMULATED_PRODUCTS, Product
from cosmotension.theory.theory import Theory

# Each maps a class's field names to their storage tags, which are part of the file format.
_POLYNOMIAL_TAGS = {
    "center": "centre",
    "half_width": "half_width",
    "terms": "terms",
    "coefficients": "coefficients",
    "inverse_root": "inverse_root",
}
_RADIAL_BASIS_TAGS = {
    "columns": "bumps.columns",
    "nesting_columns": "bumps.switches",
    "warp_rates": "bumps.stretches",
    "metric": "bumps.metric",
    "centers": "bumps.centres",
}
_EMULATOR_TAGS = {
    "variables": "variables",
    "scale": "scale",
    "output_widths": "widths",
    "training_points": "points",
    "failed_points": "failed_points",
    "order": "order",
    "run_count": "runs",
    "max_validated_leverage": "reach",
}
_MODES_TAGS = {"axes": "axes", "limits": "limits", "nonlinear_count": "nonlinear_count"}
_DENSITY_TABLE_TAGS = {"low": "low", "high": "high", "z": "z", "values": "values"}


def save_theory(theory: Theory, path: Path) -> None:
    """Write the products, density tables and numerical settings of `theory`, but not its model."""
    arrays: dict[str, Any] = {
        "nodes": theory.node_count,
        "tier": theory.precision.name,
        "solver": theory.solver.code,
    }
    for product, emulator in theory.products.items():
        assert isinstance(emulator, Emulator | RecombinationEmulator)
        arrays |= _tag_fields(emulator.polynomial, _POLYNOMIAL_TAGS, f"{product}.")
        if radial_basis := emulator.polynomial.radial_basis:
            arrays |= _tag_fields(radial_basis, _RADIAL_BASIS_TAGS, f"{product}.")
        if isinstance(emulator, Emulator):
            metadata = _tag_fields(emulator, _EMULATOR_TAGS)
            metadata["modes"] = emulator.modes and _tag_fields(emulator.modes, _MODES_TAGS)
            arrays[str(product)] = json.dumps(to_json_types(metadata))
    for key, tables in theory.density_tables.items():
        for index, table in enumerate(tables):
            arrays |= _tag_fields(table, _DENSITY_TABLE_TAGS, f"table.{key}.{index}.")
    write_arrays(path, arrays)


def load_theory(path: Path, model: Model, solver: BoltzmannSolver) -> Theory:
    """
    Read the theory of `model` that `save_theory` wrote to `path`.

    `solver` gives the cache directory and the worker count. The file gives the Boltzmann code.
    """
    arrays = migrate_theory_arrays(read_arrays(path))
    theory = Theory(
        model,
        replace(solver, code=arrays["solver"].item()),
        node_count=int(arrays["nodes"]),
        precision=PRECISION_PRESETS[arrays["tier"].item()],
        density_tables=_parse_density_tables(arrays),
    )
    if f"{Product.RECOMBINATION}.terms" in arrays:
        recombination = RecombinationEmulator(_parse_polynomial(arrays, Product.RECOMBINATION))
        theory = theory.with_product(Product.RECOMBINATION, recombination)
    for product in sorted(EMULATED_PRODUCTS):
        if product in arrays:
            theory = theory.with_product(product, _parse_emulator(arrays, product))
    return theory


def _tag_fields(record: object, tags: Mapping[str, str], prefix: str = "") -> dict[str, Any]:
    """Return the fields of `record` that `tags` lists, each under `prefix` and its tag."""
    return {prefix + tag: getattr(record, name) for name, tag in tags.items()}


def _read_fields(
    stored: Mapping[str, Any], tags: Mapping[str, str], prefix: str = ""
) -> dict[str, Any]:
    """Invert `_tag_fields`: return by field name what `stored` has under `prefix` and `tags`."""
    return {name: stored[prefix + tag] for name, tag in tags.items()}


def _parse_polynomial(arrays: Mapping[str, Array], product: str) -> Polynomial:
    prefix, radial_basis = f"{product}.", None
    if f"{prefix}bumps.centres" in arrays:
        radial_basis = RadialBasis(**_read_fields(arrays, _RADIAL_BASIS_TAGS, prefix))
    return Polynomial(**_read_fields(arrays, _POLYNOMIAL_TAGS, prefix), radial_basis=radial_basis)


def _parse_emulator(arrays: Mapping[str, Array], product: str) -> Emulator:
    metadata = json.loads(arrays[product].item())
    fields = _read_fields(metadata, _EMULATOR_TAGS)
    for key in ("training_points", "failed_points"):
        fields[key] = {name: np.array(values) for name, values in fields[key].items()}
    if modes := metadata["modes"]:
        axes, limits = np.array(modes["axes"]), np.array(modes["limits"])
        fields["modes"] = DarkEnergyModes(axes, limits, modes["nonlinear_count"])
    return Emulator(polynomial=_parse_polynomial(arrays, product), **fields)


def _parse_density_tables(arrays: Mapping[str, Array]) -> dict[str, list[DensityTable]]:
    """Parse the arrays named `table.<function key>.<index>.<tag>`."""
    tables: dict[str, list[DensityTable]] = {}
    for prefix in sorted(name.removesuffix("low") for name in arrays if name.endswith(".low")):
        table = DensityTable(**_read_fields(arrays, _DENSITY_TABLE_TAGS, prefix))
        tables.setdefault(prefix.split(".")[1], []).append(table)
    return tables
