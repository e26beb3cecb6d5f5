"""Mapping of an external run's columns and settings to the internal parameters.

In every function, `where` is the start of an error message.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from cosmotension.chains.aliases import (
    CAMB_NEUTRINO_MASS,
    DARK_ENERGY_COLUMNS,
    normalize_column_name,
)
from cosmotension.chains.dependence import is_varying
from cosmotension.chains.formats.raw_chain import Quantity, RawChain
from cosmotension.chains.neutrinos import sum_massive_species
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.theory.radiation import N_EFF_PER_MASSIVE_SPECIES, OMEGA_PHOTONS

_EV_PER_OMEGA_NU = 93.14
_OMEGA_PER_N_UR = 7 / 8 * (4 / 11) ** (4 / 3) * OMEGA_PHOTONS
# (result, inputs, formula), applied in this order.
_DERIVATIONS: list[tuple[str, list[str], Callable[..., Any]]] = [
    ("h", ["H0"], lambda H0: H0 / 100),
    ("wa", ["w0wa", "w0"], lambda total, w0: total - w0),
    ("omega_ur", ["Omega_ur", "h"], lambda Omega_ur, h: Omega_ur * h**2),
    ("N_ur", ["omega_ur"], lambda omega_ur: omega_ur / _OMEGA_PER_N_UR),
    (
        "N_eff",
        ["N_ur", "N_ncdm"],
        lambda massless, massive: massless + N_EFF_PER_MASSIVE_SPECIES * massive,
    ),
    ("N_eff", ["massless_nu", "massive_nu"], lambda massless, massive: massless + massive),
    ("omega_nu", ["Omega_nu", "h"], lambda Omega_nu, h: Omega_nu * h**2),
    ("m_nu", ["omega_nu"], lambda omega_nu: omega_nu * _EV_PER_OMEGA_NU),
    ("omega_b", ["Omega_b", "h"], lambda Omega_b, h: Omega_b * h**2),
    ("omega_c", ["Omega_c", "h"], lambda Omega_c, h: Omega_c * h**2),
    ("omega_bc", ["omega_c", "omega_b"], lambda omega_c, omega_b: omega_c + omega_b),
    ("omega_m", ["omega_bc", "m_nu"], lambda omega_bc, m_nu: omega_bc + m_nu / _EV_PER_OMEGA_NU),
    ("Omega_m", ["omega_m", "h"], lambda omega_m, h: omega_m / h**2),
    ("h_rd", ["r_d", "h"], lambda r_d, h: h * r_d),
    ("A_s", ["A_s_1e9"], lambda scaled: 1e-9 * scaled),
    ("ln10As", ["A_s"], lambda A_s: np.log(1e10 * A_s)),
    ("S8", ["sigma8", "Omega_m"], lambda sigma8, Omega_m: sigma8 * np.sqrt(Omega_m / 0.3)),
]
# A median outside these ranges indicates a column in other units, or of another quantity.
_PLAUSIBLE_RANGES = {
    "Omega_m": (0, 5),
    "h": (0.1, 2),
    "omega_b": (0, 0.2),
    "h_rd": (5, 2000),
    "ln10As": (0, 8),
}
# Codes differ by up to about 1% in how they count neutrinos. More is a contradiction.
_CONVENTION_TOLERANCE = 0.015
_FLATNESS_TOLERANCE = 1e-3  # radiation and neutrinos can leave this scatter in 1 - Ω_m - Ω_Λ
_SUGGESTED_NAMES = ("H0", "Omega_b", "Omega_c", "omega_c", "omega_m", "A_s")


def map_parameters(
    external: pd.DataFrame,
    raw: RawChain,
    overrides: Mapping[str, str],
    ignored: Collection[str],
    where: str,
) -> dict[str, Quantity]:
    """Return every quantity that the columns of `external` determine, by internal name.

    `raw` has the run's aliases and defaults. `overrides` maps internal names to columns, and takes
    precedence over those aliases. The `ignored` columns are skipped.
    """
    sources = _match_columns(external, raw, overrides, ignored)
    for column in sources.values():
        if not np.isfinite(external[column]).all():
            raise InputError(f"{where}: {column} is NaN or infinite in some samples. Remove them.")
    quantities = {
        name: Quantity(external[column].to_numpy(), (column,)) for name, column in sources.items()
    }
    for name, quantity in sum_massive_species(external, overrides.values()).items():
        if name != "m_nu" or name not in quantities:  # CLASS's masses derive from a stated sum
            quantities[name] = quantity
    _apply_derivations(quantities, raw, overrides, where)
    quantities |= _derive_curvature(external.filter(raw.sampled), quantities)
    if "omega_m" in external and "omega_m" not in [*raw.aliases, *overrides.values(), *ignored]:
        _require_unambiguous_omega_m(quantities, where)
    _require_plausible_values(quantities, where)
    return quantities


def find_column(columns: Iterable[str], name: str, where: str) -> str:
    """Return the only one of `columns` that matches `name`."""
    if len(matches := find_matching_columns(columns, name)) != 1:
        raise build_unknown_name_error("parameter", name, matches or columns, where)
    return matches[0]


def find_matching_columns(columns: Iterable[str], name: str) -> list[str]:
    """Return the `columns` called `name`. CosmoSIS's match in any case, and without a section."""
    if name in columns:
        return [name]
    return [
        column
        for column in columns
        if "--" in column and name.lower() in (column, column.partition("--")[2])
    ]


def _match_columns(
    columns: Iterable[str], raw: RawChain, overrides: Mapping[str, str], ignored: Collection[str]
) -> dict[str, str]:
    """Return the one of `columns` for each internal name: from `overrides`, or an alias of `raw`.

    A sampled column is preferred to a derived one. An `ignored` neutrino mass is still matched,
    because it is part of Ω_m.
    """
    superseded = {result for result, inputs, _ in _DERIVATIONS if inputs[0] in overrides}
    sources: dict[str, str] = {}
    for column in sorted(columns, key=lambda column: column not in raw.sampled):
        name = raw.aliases.get(column)
        is_included = column not in ignored or name in ("m_nu", "omega_nu", "Omega_nu")
        if name and is_included and column not in overrides.values() and name not in superseded:
            sources.setdefault(name, column)
    return sources | dict(overrides)


def _apply_derivations(
    quantities: dict[str, Quantity], raw: RawChain, overrides: Collection[str], where: str
) -> None:
    """Add each result of `_DERIVATIONS` to `quantities`, unless it is among the `overrides`.

    A column of the same quantity must agree with the result. `raw` has the default neutrino mass.
    """
    mass = raw.default_neutrino_mass
    defaults = {
        "m_nu": Quantity(np.array(CAMB_NEUTRINO_MASS if mass is None else mass)),
        "N_ncdm": Quantity(np.array(0)),
    }
    for result, input_names, formula in _DERIVATIONS:
        available = defaults | quantities
        if result in overrides or not all(name in available for name in input_names):
            continue
        inputs = [available[name] for name in input_names]
        columns = dict.fromkeys(column for quantity in inputs for column in quantity.columns)
        derived = Quantity(formula(*(quantity.values for quantity in inputs)), tuple(columns))
        recorded = quantities.get(result)
        # A fixed value can be a placeholder that a sampled parameter replaces.
        if recorded is None or (is_varying(derived.values) and not is_varying(recorded.values)):
            quantities[result] = derived
        elif is_varying(derived.values):
            _require_agreement(result, recorded, derived, where)
            is_mass_assumed = mass is None and "m_nu" not in quantities
            if not (set(recorded.columns) & set(raw.sampled) or is_mass_assumed):
                quantities[result] = derived


def _derive_curvature(
    sampled: pd.DataFrame, quantities: Mapping[str, Quantity]
) -> dict[str, Quantity]:
    """Return Ω_k = 1 - Ω_m - Ω_Λ, if Ω_Λ is `sampled` independently of Ω_m."""
    has_curvature = "Omega_k" in quantities and is_varying(quantities["Omega_k"].values)
    if has_curvature or "Omega_m" not in quantities:
        return {}
    for column in sampled:
        if normalize_column_name(column) in DARK_ENERGY_COLUMNS:
            curvature = 1 - quantities["Omega_m"].values - sampled[column].to_numpy()
            if curvature.std() > _FLATNESS_TOLERANCE:
                return {"Omega_k": Quantity(curvature, (column,))}
    return {}


def _require_agreement(name: str, recorded: Quantity, derived: Quantity, where: str) -> None:
    """Refuse a `recorded` column of the parameter `name` that contradicts the `derived` values."""
    scale = np.abs(recorded.values).mean()
    if np.abs(recorded.values - derived.values).mean() > _CONVENTION_TOLERANCE * scale:
        raise InputError(
            f"{where}: {name} is about {np.median(recorded.values):.4g} from "
            f"{', '.join(recorded.columns)}, but {np.median(derived.values):.4g} from "
            f"{', '.join(derived.columns)}. List the wrong column under `ignore`."
        )


def _require_unambiguous_omega_m(quantities: Mapping[str, Quantity], where: str) -> None:
    """Refuse an unmapped `omega_m` column, unless another column gives Ω_m directly."""
    if "Omega_m" not in quantities or len(quantities["Omega_m"].columns) > 1:
        raise InputError(
            f"{where}: omega_m may be Ω_m or Ω_m h². Say which, with `names: {{Omega_m: "
            "omega_m}` or `{omega_m: omega_m}`; likewise Omega_b, if its omega_b is Ω_b."
        )


def _require_plausible_values(quantities: Mapping[str, Quantity], where: str) -> None:
    for name, (low, high) in _PLAUSIBLE_RANGES.items():
        if name in quantities and not low < (median := np.median(quantities[name].values)) < high:
            raise InputError(
                f"{where}: {name} would be about {median:.3g}, so a column is misidentified. "
                f"Correct it under `names`, which also takes {', '.join(_SUGGESTED_NAMES)}."
            )
