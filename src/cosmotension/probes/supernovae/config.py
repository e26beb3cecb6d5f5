"""The keys of a user's supernova sample. This module does not import NumPy."""

from dataclasses import replace

from cosmotension.data.compatibility import DatasetClaims
from cosmotension.probes.config import TableDatasetConfig
from cosmotension.probes.fields import TruthValue
from cosmotension.probes.supernovae.zero_points import get_zero_point_name


class SupernovaeConfig(TableDatasetConfig):
    """
    calibrated: Whether the distance moduli have no free zero point.
    """

    calibrated: TruthValue = False

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        if self.calibrated:
            return replace(claims, is_supernovae=True)
        zero_point = get_zero_point_name(claims.name)  # its prior depends on the table's values
        return replace(claims, is_supernovae=True, zero_point=zero_point, priors={zero_point: None})
