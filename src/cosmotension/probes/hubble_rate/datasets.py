"""Loaders of the built-in measurements of H(z)."""

import numpy as np
import pandas as pd

from cosmotension.data.block import Block
from cosmotension.probes.catalog_entry import CatalogEntry, FileLocator
from cosmotension.probes.hubble_rate.observable import HubbleRate


def load_chronometers(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read the cosmic chronometers.

    The systematics of the initial mass function and of the stellar model are each fully correlated.
    """
    path = locate_file("chronometers/HzTable_MM_BC03.dat")
    z, value, error = np.loadtxt(path, usecols=range(3)).T
    grid, *percentages = np.loadtxt(locate_file("chronometers/data_MM20.dat"), usecols=(0, 1, 4)).T
    shifts = np.array([value * np.interp(z, grid, percentage) / 100 for percentage in percentages])
    table = pd.DataFrame({"name": [f"z = {redshift:g}" for redshift in z], "z": z, "value": value})
    covariance = np.diag(error**2) + shifts.T @ shifts
    return [Block.from_source(entry.source, HubbleRate(), table, covariance)]
