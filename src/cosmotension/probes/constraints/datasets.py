"""Loaders of the built-in constraints on parameters."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.probes.catalog_entry import CatalogEntry, FileLocator
from cosmotension.probes.constraints.observable import ParameterConstraints


def load_bbn_neff(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Return the constraint of Schöneberg 2024 with N_eff free, as DESI DR2 use it."""
    covariance = np.array([[4.0311e-7, 7.3039e-5], [7.3039e-5, 4.5283e-2]])
    return [create_constraint_block(entry.source, {"omega_b": 0.02196, "N_eff": 2.944}, covariance)]


def load_independent_constraints(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Return the uncorrelated constraints that `entry` lists."""
    means = {name: mean for name, (mean, _) in entry.constraints.items()}
    variances = np.square([std for _, std in entry.constraints.values()])
    return [create_constraint_block(entry.source, means, variances)]


def create_constraint_block(source: str, means: Mapping[str, float], covariance: Array) -> Block:
    """Create the block of `source` from `means` by parameter, and `covariance` or variances."""
    names = list(means)
    table = pd.DataFrame({"name": names, "parameter": names, "value": list(means.values())})
    return Block.from_source(source, ParameterConstraints(), table, covariance)
