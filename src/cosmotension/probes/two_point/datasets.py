"""Loaders of KiDS-Legacy, KiDS-1000 and DES Y3."""

from itertools import combinations_with_replacement

import numpy as np
from scipy.linalg import block_diag

from cosmotension.data.block import Block
from cosmotension.probes.catalog_entry import CatalogEntry, FileLocator
from cosmotension.probes.two_point import priors
from cosmotension.probes.two_point.config import ShearConfig
from cosmotension.probes.two_point.reader import create_prior_blocks, read_survey

_KIDS_COSEBIS_RANGE = [2.0, 300.0]  # arcminutes
_HYBRID_FILE = "des_y3_kids1000/two_point.fits"
# The smallest angle of each pair, 1–1, 1–2, ..., in the ΛCDM-optimized cuts of Amon et al. 2022.
_DES_MIN_ANGLES = {
    "xip": (2.475, 2.475, 3.116, 2.475, 3.923, 4.938, 4.938, 3.923, 4.938, 3.923),
    "xim": (24.75, 19.66, 24.75, 19.66, 31.158, 39.226, 39.226, 49.383, 49.383, 39.226),
}


def load_kids_legacy(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    config = ShearConfig(
        observable="shear",
        table=str(locate_file("kids_legacy/cosebis.fits")),
        cosebis_range=_KIDS_COSEBIS_RANGE,
    )
    prior_covariance = block_diag(
        np.loadtxt(locate_file("kids_legacy/alignments_cov.txt")),
        np.loadtxt(locate_file("kids_legacy/shifts_cov.txt")),
    )
    nuisances, red_fractions = priors.KIDS_LEGACY, priors.KIDS_LEGACY_RED_FRACTIONS
    return [
        read_survey(entry.source, config, nuisances, priors.KIDS_LEGACY_RANGES, red_fractions),
        *create_prior_blocks(entry.source, nuisances, prior_covariance),
    ]


def load_kids_1000(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    config = ShearConfig(
        observable="shear",
        table=str(locate_file(_HYBRID_FILE)),
        sources="nz_source_kids",
        cosebis_range=_KIDS_COSEBIS_RANGE,
    )
    prior_covariance = np.loadtxt(locate_file("des_y3_kids1000/shifts_cov.txt"))
    return [
        read_survey(entry.source, config, priors.KIDS_1000, priors.HYBRID_RANGES),
        *create_prior_blocks(entry.source, priors.KIDS_1000, prior_covariance),
    ]


def load_des_y3(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    pairs = list(combinations_with_replacement(range(1, 5), 2))
    scale_cuts = {
        f"{statistic}_{bin1}_{bin2}": [min_angle, np.inf]
        for statistic, min_angles in _DES_MIN_ANGLES.items()
        for (bin1, bin2), min_angle in zip(pairs, min_angles, strict=True)
    }
    config = ShearConfig(
        observable="shear",
        table=str(locate_file(_HYBRID_FILE)),
        sources="nz_source_des",
        scale_cuts=scale_cuts,
    )
    return [
        read_survey(entry.source, config, priors.DES_Y3, priors.HYBRID_RANGES),
        *create_prior_blocks(entry.source, priors.DES_Y3),
    ]
