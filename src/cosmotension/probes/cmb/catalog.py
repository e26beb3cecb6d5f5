"""The built-in CMB data sets. This module does not import NumPy."""

import math

from cosmotension.parameters import Parameter, Uniform
from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.theory.precision import HIGH_ELL_PRECISION, STANDARD_PRECISION
from cosmotension.theory.products import Product


def _create_calibration(name: str, symbol: str, half_width: float, *aliases: str) -> Parameter:
    """Create the factor `name`, uniform within 1 ± `half_width`, with `symbol` and `aliases`."""
    prior = Uniform(1 - half_width, 1 + half_width)
    return Parameter(name, prior, 1.0, symbol, limits=(0.0, math.inf), aliases=aliases)


_PLANCK_NUISANCES = (_create_calibration("A_planck", r"A_\mathrm{Planck}", 0.1, "calPlanck"),)
_ACT_NUISANCES = (
    _create_calibration("A_act", r"A_\mathrm{ACT}", 0.1),
    _create_calibration("P_act", r"P_\mathrm{ACT}", 0.1),
)
_SPT_NUISANCES = (
    _create_calibration("T_spt", r"T_\mathrm{SPT}", 0.1, "Tcal"),
    _create_calibration("E_spt", r"E_\mathrm{SPT}", 0.2, "Ecal"),
)

# The optical depth from low-ℓ polarization alone, and the calibration of the maps.
_PLANCK_CONSTRAINTS = {"tau": (0.0506, 0.0086), "A_planck": (1.0, 0.0025)}
_ACT_CONSTRAINTS = {"tau": (0.0566, 0.0058), "A_act": (1.0, 0.003)}
_SPT_CONSTRAINTS = {"tau": (0.051, 0.006), "T_spt": (1.0, 0.0036)}

_PLANCK_MAPS = "Planck's maps"
_PLANCK_LENSING = "Planck's lensing reconstruction"
_ACT_MODES = "the multipoles above 600 on ACT's part of the sky"
_SPT_SPECTRA = "SPT-3G's spectra"

_ACT_PAPERS = ("louis2025", "balkenhol2024")
_LENSING_PAPERS = ("qu2025", "madhavacheril2024", "qu2024", "maccrann2024", "ge2024", "carron2022")
_P_ACT_FILES = ("act_dr6_lite/", "planck_plik_lite/", "planck_low_ell/")

CATALOG = {
    "planck_tt": CatalogEntry(
        source="planck_tt",
        label="Planck TT",
        loader=".cmb.datasets:load_planck_tt",
        citations=("planck2018v", "prince2019"),
        file_prefixes=("planck_plik_lite/",),
        nuisances=_PLANCK_NUISANCES,
        constraints=_PLANCK_CONSTRAINTS,
        objects=(_PLANCK_MAPS, _ACT_MODES),
        emulator=STANDARD_PRECISION.name,
    ),
    "planck": CatalogEntry(
        source="planck",
        label="Planck",
        loader=".cmb.datasets:load_planck",
        citations=("planck2018v", "planck2018viii", "prince2019"),
        file_prefixes=("planck_plik_lite/", "planck_low_ell/", "planck_lensing/"),
        nuisances=_PLANCK_NUISANCES,
        constraints=_PLANCK_CONSTRAINTS,
        objects=(_PLANCK_MAPS, _ACT_MODES, _PLANCK_LENSING),
        emulator=STANDARD_PRECISION.name,
    ),
    "act": CatalogEntry(
        source="act",
        label="ACT DR6",
        loader=".cmb.datasets:load_act",
        citations=_ACT_PAPERS,
        file_prefixes=("act_dr6_lite/",),
        nuisances=_ACT_NUISANCES,
        constraints=_ACT_CONSTRAINTS,
        objects=(_ACT_MODES,),
        emulator=HIGH_ELL_PRECISION.name,
    ),
    "spt": CatalogEntry(
        source="spt",
        label="SPT-3G D1",
        loader=".cmb.datasets:load_spt",
        citations=("camphuis2025", "balkenhol2024"),
        file_prefixes=("spt3g_d1_lite/",),
        nuisances=_SPT_NUISANCES,
        constraints=_SPT_CONSTRAINTS,
        objects=(_SPT_SPECTRA,),
        emulator=HIGH_ELL_PRECISION.name,
    ),
    "p_act": CatalogEntry(
        source="p_act",
        label="P-ACT",
        loader=".cmb.datasets:load_p_act",
        citations=(*_ACT_PAPERS, "planck2018v", "prince2019"),
        file_prefixes=_P_ACT_FILES,
        nuisances=_ACT_NUISANCES,
        constraints=_ACT_CONSTRAINTS,
        objects=(_PLANCK_MAPS, _ACT_MODES),
        emulator=HIGH_ELL_PRECISION.name,
    ),
    "cmb_lensing": CatalogEntry(
        source="cmb_lensing",
        label="CMB lensing",
        loader=".cmb.datasets:load_cmb_lensing",
        citations=_LENSING_PAPERS,
        file_prefixes=("cmb_lensing/",),
        objects=(_PLANCK_LENSING,),
        emulator=Product.LENSING,
    ),
    "cmb_spa": CatalogEntry(
        source="cmb_spa",
        label="CMB-SPA",
        loader=".cmb.datasets:load_cmb_spa",
        citations=("camphuis2025", *_ACT_PAPERS, "planck2018v", "prince2019", *_LENSING_PAPERS),
        file_prefixes=(*_P_ACT_FILES, "spt3g_d1_lite/", "cmb_lensing/"),
        nuisances=(*_ACT_NUISANCES, *_SPT_NUISANCES),
        constraints=_ACT_CONSTRAINTS | _SPT_CONSTRAINTS,  # τ is that of the SPT-3G paper
        objects=(_PLANCK_MAPS, _ACT_MODES, _SPT_SPECTRA, _PLANCK_LENSING),
        emulator=HIGH_ELL_PRECISION.name,
    ),
    "cmb_compressed": CatalogEntry(
        source="cmb_compressed",
        label="Compressed CMB",
        loader=".cmb.datasets:load_cmb_compressed",
        citations=("desi2025",),
        objects=(_PLANCK_MAPS, _ACT_MODES),
        emulator=Product.RECOMBINATION,
        assumes_standard_early_universe=True,
    ),
}
