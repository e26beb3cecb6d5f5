"""The built-in cosmic shear surveys. This module does not import NumPy."""

from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.probes.two_point.priors import DES_Y3, KIDS_1000, KIDS_LEGACY
from cosmotension.theory.products import Product

_KIDS_GALAXIES = "KiDS's galaxies"
_KIDS_LEGACY_PAPERS = ("wright2025", "stoelzner2025", "wright2024", "wright2025z", "reischke2025")
_HYBRID_PAPERS = ("des_kids2023", "mead2021")

CATALOG = {
    "kids_legacy": CatalogEntry(
        source="kids_legacy",
        label="KiDS-Legacy",
        loader=".two_point.datasets:load_kids_legacy",
        citations=(*_KIDS_LEGACY_PAPERS, "mead2021"),
        file_prefixes=("kids_legacy/",),
        nuisances=tuple(KIDS_LEGACY.parameters),
        objects=(_KIDS_GALAXIES,),
        emulator=Product.POWER,
    ),
    "kids_1000": CatalogEntry(
        source="kids_1000",
        label="KiDS-1000",
        loader=".two_point.datasets:load_kids_1000",
        citations=("asgari2021", *_HYBRID_PAPERS),
        file_prefixes=("des_y3_kids1000/",),
        nuisances=tuple(KIDS_1000.parameters),
        objects=(_KIDS_GALAXIES,),
        emulator=Product.POWER,
    ),
    "des_y3": CatalogEntry(
        source="des_y3",
        label="DES Y3",
        loader=".two_point.datasets:load_des_y3",
        citations=("amon2022", "secco2022", *_HYBRID_PAPERS),
        file_prefixes=("des_y3_kids1000/",),
        nuisances=tuple(DES_Y3.parameters),
        objects=("DES's shear",),
        emulator=Product.POWER,
    ),
}
