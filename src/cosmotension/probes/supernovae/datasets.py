"""Loaders of the built-in supernova samples."""

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.block import Block
from cosmotension.data.readers import read_covariance, read_measurements
from cosmotension.probes.catalog_entry import CatalogEntry, FileLocator
from cosmotension.probes.supernovae.observable import DistanceModulus
from cosmotension.probes.supernovae.table_spec import SupernovaTableSpec

_SNANA_COLUMNS = {"name": "CID", "survey": "IDSURVEY", "z": "zHD", "z_helio": "zHEL"}
_PANTHEON_MIN_REDSHIFT = 0.01  # of the Hubble flow


def load_union21(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read Union2.1, with the one covariance file that `entry` lists."""
    table = pd.read_csv(
        locate_file("union21/SCPUnion2.1_mu_vs_z.txt"),
        sep=r"\s+",
        comment="#",
        names=["name", "z", "value"],
        usecols=range(3),
        dtype={"name": str},
    )
    (covariance_file,) = (name for name in entry.files if "covmat" in name)
    covariance = read_covariance(locate_file(covariance_file), len(table))
    return [_create_block(entry, table.assign(z_helio=table["z"]), covariance)]


def load_union21_binned(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read the 30 bins of Union2.1, whose covariance includes the systematics."""
    table, covariance = read_measurements(
        SupernovaTableSpec(),
        locate_file("union21_binned/binned-sne-union21-v2.txt"),
        locate_file("union21_binned/binned-covariance-sne-union21-v2.txt"),
    )
    return [_create_block(entry, table.assign(name="bin " + table["name"]), covariance)]


def load_pantheon_plus(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read the Hubble flow of Pantheon+."""
    block = _read_pantheon(entry, locate_file)
    return [block.with_rows(block.table[block.table["z"] > _PANTHEON_MIN_REDSHIFT])]


def load_pantheon_sh0es(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read the Hubble flow of Pantheon+, and the calibrators with their Cepheid distances."""
    block = _read_pantheon(entry, locate_file)
    is_calibrator = block.table["IS_CALIBRATOR"] == 1
    table = block.table.assign(
        host_distance=block.table["CEPH_DIST"].where(is_calibrator),
        role=np.where(is_calibrator, "calibrators", "Hubble flow"),
    )
    return [block.with_rows(table[is_calibrator | (table["z"] > _PANTHEON_MIN_REDSHIFT)])]


def load_union3(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read Union3's spline nodes. The file's header has one name too many, so it is ignored."""
    table = pd.read_csv(
        locate_file("union3/lcparam_full.txt"),
        sep=r"\s+",
        comment="#",
        names=["name", "z", "z_helio", "value"],
        usecols=[0, 1, 2, 4],
    )
    covariance = read_covariance(locate_file("union3/mag_covmat.txt"), len(table))
    return [_create_block(entry, table, covariance)]


def load_des_y5(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read DES-Y5, whose covariance file has only the systematics."""
    table = pd.read_csv(locate_file("des_y5/DES-SN5YR_HD.csv"), dtype={"CID": str})
    with locate_file("des_y5/covsys_000.txt").open() as file:
        systematics = np.array(file.read().split(), dtype=float)[1:].reshape(len(table), -1)
    covariance = systematics + np.diag(table["MUERR_FINAL"] ** 2)
    return [_create_block(entry, _map_snana_columns(table, "MU"), covariance)]


def load_des_dovekie(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Read DES-Dovekie. Its archive has the inverse covariance, to be inverted before any cut."""
    path = locate_file("des_dovekie/DES-Dovekie_HD.csv")
    table = pd.read_csv(path, sep=r"\s+", comment="#", dtype={"CID": str}).drop(columns="VARNAMES:")
    precision = read_covariance(locate_file("des_dovekie/STAT+SYS.npz"), len(table))
    return [_create_block(entry, _map_snana_columns(table, "MU"), np.linalg.inv(precision))]


def _read_pantheon(entry: CatalogEntry, locate_file: FileLocator) -> Block:
    """Read all rows. The errors are the covariance's diagonal, unlike the `*_DIAG` columns."""
    stem = "pantheon_plus/Pantheon+SH0ES"
    table = pd.read_csv(locate_file(f"{stem}.dat"), sep=r"\s+", dtype={"CID": str})
    covariance = read_covariance(locate_file(f"{stem}_STAT+SYS.cov"), len(table))
    return _create_block(entry, _map_snana_columns(table, "m_b_corr"), covariance)


def _map_snana_columns(table: pd.DataFrame, value_column: str) -> pd.DataFrame:
    """Return `table` with copies of SNANA's columns under their standard names."""
    columns = {**_SNANA_COLUMNS, "value": value_column}
    return table.assign(**{name: table[snana_name] for name, snana_name in columns.items()})


def _create_block(entry: CatalogEntry, table: pd.DataFrame, covariance: Array) -> Block:
    """Create the block of `table` and `covariance`. Any nuisance of `entry` is its zero point."""
    zero_point = entry.nuisances[0].name if entry.nuisances else None
    return Block.from_source(entry.source, DistanceModulus(zero_point), table, covariance)
