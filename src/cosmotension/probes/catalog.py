"""The built-in data sets of all probes, by name. This module does not import NumPy."""

from collections.abc import Mapping

from cosmotension.parameters import Parameter
from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.probes.registry import PROBES

CATALOG: Mapping[str, CatalogEntry] = {
    name: entry for probe in PROBES.values() for name, entry in probe.catalog.items()
}

# A constraint, a model's prior or a chain's column may name one of these without its data set.
NUISANCES: Mapping[str, Parameter] = {
    parameter.name: parameter for entry in CATALOG.values() for parameter in entry.nuisances
}


def get_user_source(name: str) -> str:
    """Return the source of the user's data set `name`, distinct from every built-in source."""
    return f"own {name}" if any(name == entry.source for entry in CATALOG.values()) else name


def get_mock_source(name: str) -> str:
    """Return the source of the simulated data set `name`."""
    return f"mock {name}"
