"""Loaders of the built-in CMB data sets."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cosmotension.data.block import Block
from cosmotension.probes.catalog_entry import CatalogEntry, FileLocator
from cosmotension.probes.cmb import ground_based, planck
from cosmotension.probes.cmb.bands import BandSet, create_band_block
from cosmotension.probes.constraints.datasets import create_constraint_block

_PLANCK_CALIBRATIONS = {"Planck": {"calibration": "A_planck"}}
_ACT_CALIBRATIONS = {"ACT": {"calibration": "A_act", "polarisation_efficiency": "P_act"}}
_SPT_CALIBRATIONS = {"SPT": {"calibration": "T_spt", "polarisation_efficiency": "E_spt"}}
# ACT's maps are calibrated on Planck's, so both have one factor.
_P_ACT_CALIBRATIONS = {"Planck": {"calibration": "A_act"}} | _ACT_CALIBRATIONS
_P_ACT_PLANCK_BIN_COUNTS = {"TT": 114, "TE": 69, "EE": 69}  # up to ℓ = 1000, 600 and 600


def load_planck_tt(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    temperature = planck.read_plik_lite(locate_file, {"TT": planck.PLIK_BIN_COUNTS["TT"]})
    return _create_blocks(entry, _PLANCK_CALIBRATIONS, temperature)


def load_planck(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    return _create_blocks(
        entry,
        _PLANCK_CALIBRATIONS,
        planck.read_low_ell_temperature(locate_file),
        planck.read_plik_lite(locate_file),
        planck.read_lensing(locate_file),
    )


def load_act(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    return _create_blocks(entry, _ACT_CALIBRATIONS, ground_based.read_act_spectra(locate_file))


def load_spt(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    return _create_blocks(entry, _SPT_CALIBRATIONS, ground_based.read_spt_spectra(locate_file))


def load_p_act(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    return _create_blocks(entry, _P_ACT_CALIBRATIONS, *_read_p_act_spectra(locate_file))


def load_cmb_lensing(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    return _create_blocks(entry, {}, ground_based.read_joint_lensing(locate_file))


def load_cmb_spa(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    return _create_blocks(
        entry,
        _P_ACT_CALIBRATIONS | _SPT_CALIBRATIONS,
        *_read_p_act_spectra(locate_file),
        ground_based.read_spt_spectra(locate_file),
        ground_based.read_joint_lensing(locate_file),
    )


def load_cmb_compressed(entry: CatalogEntry, locate_file: FileLocator) -> list[Block]:
    """Return appendix A of arXiv:2503.14738. As there, `omega_bc` excludes the neutrinos."""
    means = {"theta_star": 0.010410274, "omega_b": 0.02223, "omega_bc": 0.14208}
    covariance = 1e-9 * np.array(
        [[0.006621, 0.12444, -1.1929], [0.12444, 21.344, -94.001], [-1.1929, -94.001, 1488.4]]
    )
    return [create_constraint_block(entry.source, means, covariance)]


def _read_p_act_spectra(locate_file: FileLocator) -> list[BandSet]:
    return [
        planck.read_low_ell_temperature(locate_file),
        planck.read_plik_lite(locate_file, _P_ACT_PLANCK_BIN_COUNTS),
        ground_based.read_act_spectra(locate_file),
    ]


def _create_blocks(
    entry: CatalogEntry, calibrations: Mapping[str, Mapping[str, str]], *band_sets: BandSet
) -> list[Block]:
    """Return the block of `band_sets` and `calibrations`, then one per constraint of `entry`."""
    blocks = [create_band_block(entry.source, calibrations, *band_sets)]
    for name, (mean, std) in entry.constraints.items():
        # All data sets derive their constraint on one parameter from the same data. With one
        # source, a join counts it once.
        source = "low-ℓ polarisation" if name == "tau" else f"the maps' {name}"
        constraint = create_constraint_block(source, {name: mean}, np.square([std]))
        blocks.append(replace(constraint, auxiliary=True))
    return blocks
