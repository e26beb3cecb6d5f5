"""The built-in BAO data sets. This module does not import NumPy."""

from cosmotension.probes.catalog_entry import CatalogEntry

_DESI_GALAXIES = "DESI's galaxies"
_SDSS_VOLUME = "the volume that SDSS and DESI both survey"

CATALOG = {
    "desi_dr1": CatalogEntry(
        source="desi_dr1",
        label="DESI DR1",
        loader=".bao.datasets:load_desi_dr1",
        citations=("desi2024",),
        file_prefixes=("desi_dr1/",),
        objects=(_DESI_GALAXIES, _SDSS_VOLUME),
    ),
    "desi_dr2": CatalogEntry(
        source="desi_dr2",
        label="DESI DR2",
        loader=".bao.datasets:load_desi_dr2",
        citations=("desi2025",),
        objects=(_DESI_GALAXIES, _SDSS_VOLUME),
    ),
    "sdss_rsd": CatalogEntry(
        source="sdss_rsd",
        label="SDSS BAO and RSD",
        loader=".bao.datasets:load_sdss_rsd",
        citations=("alam2021",),
        file_prefixes=("sdss/",),
        objects=(_SDSS_VOLUME,),
    ),
}
