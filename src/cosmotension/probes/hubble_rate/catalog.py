"""The built-in measurements of H(z). This module does not import NumPy."""

from cosmotension.probes.catalog_entry import CatalogEntry

CATALOG = {
    "chronometers": CatalogEntry(
        source="chronometers",
        label="Chronometers",
        loader=".hubble_rate.datasets:load_chronometers",
        citations=("moresco2020",),
        file_prefixes=("chronometers/",),
        objects=("chronometers",),
    ),
}
