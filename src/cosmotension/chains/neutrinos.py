"""The neutrinos of a run with CLASS, whose inputs count massless and massive species apart."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import pandas as pd

from cosmotension.chains.formats.raw_chain import Quantity, RawChain

_DEFAULT_N_UR = 3.044  # whatever the number of massive species
_DEFAULT_T_NCDM = 0.71611  # in units of the photons' temperature
# Each of these inputs sets the massless species, directly or through the total.
_MASSLESS_INPUTS = {"N_ur", "N_eff", "Neff", "nnu", "N_eff_camb", "omega_ur", "Omega_ur"}


def apply_class_conventions(raw: RawChain, inputs: Collection[str]) -> RawChain:
    """Return `raw` with the massless neutrinos as CLASS reads them from the names in `inputs`.

    As an input, `N_eff` is CLASS's former name for `N_ur`, and excludes the massive species.
    If no input sets the massless species, CLASS adds the massive ones to its default `N_ur`.
    """
    if "N_eff" in inputs and "N_ur" not in inputs:
        return replace(raw, aliases={**raw.aliases, "N_eff": "N_ur"})
    if raw.fixed.get("N_ncdm") and _MASSLESS_INPUTS.isdisjoint(inputs):
        return replace(raw, fixed=raw.fixed | {"N_ur": _DEFAULT_N_UR})
    return raw


def sum_massive_species(table: pd.DataFrame, mapped: Collection[str]) -> dict[str, Quantity]:
    """Return `N_ncdm` and `m_nu` from CLASS's lists of masses, degeneracies and temperatures.

    Both are those of species at the default temperature with the same densities. `mapped` are the
    columns of `table` that the user has mapped to other parameters.
    """
    masses, degeneracies, temperatures = (
        table.filter(regex=rf"^{name}_ncdm(__\d+)?$") for name in ("m", "deg", "T")
    )
    masses = masses.drop(columns=[column for column in masses if column in mapped])
    species_count = max(frame.shape[1] for frame in (masses, degeneracies, temperatures))
    ones = np.ones((len(table), species_count))
    counts, temperature_ratios = (
        frame.to_numpy() if frame.shape[1] == species_count else ones
        for frame in (degeneracies, temperatures / _DEFAULT_T_NCDM)
    )
    quantities = {}
    if (sources := (*degeneracies, *temperatures)) or (species_count and "N_ncdm" not in table):
        quantities["N_ncdm"] = Quantity((counts * temperature_ratios**4).sum(axis=1), sources)
    if masses.shape[1]:
        weights = counts * temperature_ratios**3 if masses.shape[1] == species_count else 1
        quantities["m_nu"] = Quantity((masses.to_numpy() * weights).sum(axis=1), tuple(masses))
    return quantities
