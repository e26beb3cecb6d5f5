"""Loaders of the built-in BAO data sets."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.readers import read_measurements
from cosmotension.probes.bao.observable import Bao
from cosmotension.probes.bao.table_spec import BaoTableSpec
from cosmotension.probes.catalog_entry import CatalogEntry, FileLocator

# DESI DR2, arXiv:2503.14738: z, D_M/r_d and its error, D_H/r_d and its error, their correlation.
_DESI_DR2 = {
    "LRG1": (0.510, 13.58758, 0.16837, 21.86295, 0.42887, -0.4516),
    "LRG2": (0.706, 17.35069, 0.17993, 19.45535, 0.33387, -0.3953),
    "LRG3+ELG1": (0.934, 21.57564, 0.16178, 17.64149, 0.20104, -0.3472),
    "ELG2": (1.321, 27.60086, 0.32456, 14.17602, 0.22455, -0.3983),
    "QSO": (1.484, 30.51190, 0.76356, 12.81700, 0.51801, -0.4936),
    "Lya": (2.330, 38.98897, 0.53168, 8.63155, 0.10106, -0.4306),
}
_DESI_TRACERS = ("BGS", *_DESI_DR2)
_SDSS_TRACERS = ("MGS", "BOSS1", "BOSS2", "LRG", "QSO")


def load_desi_dr1(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    stem = "desi_dr1/desi_2024_gaussian_bao_ALL_GCcomb"
    paths = locate_file(f"{stem}_mean.txt"), locate_file(f"{stem}_cov.txt")
    table, covariance = read_measurements(BaoTableSpec(), *paths)
    return [_create_block(entry, _assign_tracers(table, _DESI_TRACERS), covariance)]


def load_desi_dr2(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    rows = [("BGS", 0.295, "DV_over_rd", 7.94168)]
    covariances = [np.array([[0.07609**2]])]
    for tracer, (z, d_m, d_m_error, d_h, d_h_error, correlation) in _DESI_DR2.items():
        rows += [(tracer, z, "DM_over_rd", d_m), (tracer, z, "DH_over_rd", d_h)]
        errors = [d_m_error, d_h_error]
        covariances.append(np.outer(errors, errors) * [[1, correlation], [correlation, 1]])
    table = pd.DataFrame(rows, columns=["tracer", "z", "quantity", "value"])
    return [_create_block(entry, table, block_diag(*covariances))]


def load_sdss_rsd(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read three independent samples. The LRG file has BOSS's two lower bins and eBOSS's."""
    samples = [
        read_measurements(
            BaoTableSpec(), locate_file(f"{stem}.txt"), locate_file(f"{stem}_cov.txt")
        )
        for stem in ("sdss/mgs", "sdss/lrg", "sdss/qso")
    ]
    table = pd.concat([table for table, _ in samples], ignore_index=True)
    covariance = block_diag(*(covariance for _, covariance in samples))
    return [_create_block(entry, _assign_tracers(table, _SDSS_TRACERS), covariance)]


def _assign_tracers(table: pd.DataFrame, tracers: Sequence[str]) -> pd.DataFrame:
    """Return `table` with one of `tracers` for each distinct redshift, in ascending order."""
    return table.assign(tracer=np.array(tracers)[pd.factorize(table["z"], sort=True)[0]])


def _create_block(entry: CatalogEntry, table: pd.DataFrame, covariance: Array) -> Block:
    """Create the block of `entry` from `table` and `covariance`, with names such as "QSO DV/rd"."""
    names = table["tracer"] + " " + table["quantity"].str.replace("_over_", "/")
    return Block.from_source(entry.source, Bao(), table.assign(name=names), covariance)
