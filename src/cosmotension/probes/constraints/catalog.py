"""The built-in constraints on parameters. This module does not import NumPy."""

from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.probes.supernovae.catalog import CEPHEID_CALIBRATORS, LADDER_ANCHORS
from cosmotension.probes.supernovae.zero_points import ABSOLUTE_MAGNITUDE
from cosmotension.theory.products import Product

_LIGHT_ELEMENTS = "the primordial abundances of deuterium and helium"

CATALOG = {
    "bbn": CatalogEntry(
        source="bbn",
        label="BBN",
        loader=".constraints.datasets:load_independent_constraints",
        citations=("schoeneberg2024",),
        constraints={"omega_b": (0.02218, 0.00055)},
        objects=(_LIGHT_ELEMENTS,),
        emulator=Product.RECOMBINATION,
        assumes_standard_nucleosynthesis=True,
    ),
    "bbn_neff": CatalogEntry(
        source="bbn_neff",
        label="BBN with N_eff",
        loader=".constraints.datasets:load_bbn_neff",
        citations=("schoeneberg2024",),
        objects=(_LIGHT_ELEMENTS,),
        emulator=Product.RECOMBINATION,
        assumes_standard_nucleosynthesis=True,
    ),
    "sh0es": CatalogEntry(
        source="sh0es",
        label="SH0ES",
        loader=".constraints.datasets:load_independent_constraints",
        citations=("riess2022",),
        constraints={"H0": (73.04, 1.04)},
        objects=(CEPHEID_CALIBRATORS, LADDER_ANCHORS),
    ),
    "sh0es_m": CatalogEntry(
        source="sh0es_m",
        label="SH0ES M",
        loader=".constraints.datasets:load_independent_constraints",
        citations=("riess2022",),
        nuisances=(ABSOLUTE_MAGNITUDE,),
        constraints={"M": (-19.253, 0.027)},
        objects=(CEPHEID_CALIBRATORS, LADDER_ANCHORS),
    ),
    "cchp": CatalogEntry(
        source="cchp",
        label="CCHP",
        loader=".constraints.datasets:load_independent_constraints",
        citations=("freedman2025",),
        constraints={"H0": (70.39, 1.94)},
        objects=(LADDER_ANCHORS,),
    ),
    "h0dn": CatalogEntry(
        source="h0dn",
        label="H0DN",
        loader=".constraints.datasets:load_independent_constraints",
        citations=("h0dn2025",),
        constraints={"H0": (73.50, 0.81)},
        objects=(CEPHEID_CALIBRATORS, LADDER_ANCHORS),
    ),
}
