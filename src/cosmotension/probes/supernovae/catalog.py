"""The built-in supernova samples. This module does not import NumPy."""

from cosmotension.probes.catalog_entry import CatalogEntry
from cosmotension.probes.supernovae.zero_points import ABSOLUTE_MAGNITUDE, create_zero_point

SUPERNOVAE = "supernovae"
CEPHEID_CALIBRATORS = "Cepheid calibrators"
LADDER_ANCHORS = "the anchors and supernovae of the distance ladder"
_UNION21_CAVEAT = "Union2.1's h = 0.70 is a convention of its zero point, not a measurement."

CATALOG = {
    "union21": CatalogEntry(
        source="union21",
        label="Union2.1",
        loader=".supernovae.datasets:load_union21",
        citations=("suzuki2012",),
        file_prefixes=("union21/SCPUnion2.1_mu", "union21/SCPUnion2.1_covmat_nosys"),
        objects=(SUPERNOVAE,),
        caveat=_UNION21_CAVEAT,
    ),
    "union21_sys": CatalogEntry(
        source="union21_sys",
        label="Union2.1 with systematics",
        loader=".supernovae.datasets:load_union21",
        citations=("suzuki2012",),
        file_prefixes=("union21/SCPUnion2.1_mu", "union21/SCPUnion2.1_covmat_sys"),
        objects=(SUPERNOVAE,),
        caveat=_UNION21_CAVEAT,
    ),
    "union21_binned": CatalogEntry(
        source="union21_binned",
        label="Union2.1 binned",
        loader=".supernovae.datasets:load_union21_binned",
        citations=("suzuki2012",),
        file_prefixes=("union21_binned/",),
        objects=(SUPERNOVAE,),
        caveat=_UNION21_CAVEAT,
    ),
    "pantheon_plus": CatalogEntry(
        source="pantheon",
        label="Pantheon+",
        loader=".supernovae.datasets:load_pantheon_plus",
        citations=("brout2022",),
        file_prefixes=("pantheon_plus/",),
        nuisances=(ABSOLUTE_MAGNITUDE,),
        objects=(SUPERNOVAE,),
    ),
    "pantheon_sh0es": CatalogEntry(
        source="pantheon",
        label="Pantheon+SH0ES",
        loader=".supernovae.datasets:load_pantheon_sh0es",
        citations=("brout2022", "riess2022"),
        file_prefixes=("pantheon_plus/",),
        nuisances=(ABSOLUTE_MAGNITUDE,),
        objects=(SUPERNOVAE, CEPHEID_CALIBRATORS, LADDER_ANCHORS),
    ),
    "union3": CatalogEntry(
        source="union3",
        label="Union3",
        loader=".supernovae.datasets:load_union3",
        citations=("rubin2023",),
        file_prefixes=("union3/",),
        nuisances=(create_zero_point("offset_union3"),),
        objects=(SUPERNOVAE,),
    ),
    "des_y5": CatalogEntry(
        source="des_y5",
        label="DES-Y5",
        loader=".supernovae.datasets:load_des_y5",
        citations=("des2024",),
        file_prefixes=("des_y5/",),
        nuisances=(create_zero_point("offset_des_y5"),),
        objects=(SUPERNOVAE,),
    ),
    "des_dovekie": CatalogEntry(
        source="des_dovekie",
        label="DES-Dovekie",
        loader=".supernovae.datasets:load_des_dovekie",
        citations=("popovic2025",),
        file_prefixes=("des_dovekie/",),
        nuisances=(create_zero_point("offset_des_dovekie"),),
        objects=(SUPERNOVAE,),
    ),
}
