"""The keys of a user's BAO data set. This module does not import NumPy."""

from typing import Annotated, Self

from pydantic import Field, ValidationInfo, model_validator

from cosmotension.config.base import Expected, Omittable, get_location
from cosmotension.config.fields import FiniteNumber, Text
from cosmotension.data.row_labels import RowLabels
from cosmotension.exceptions import InputError
from cosmotension.probes.config import AxisConfig, ScalarDatasetConfig
from cosmotension.probes.fields import RowLabelsKey

_SoundHorizon = Annotated[
    FiniteNumber, Field(gt=50, lt=250), Expected("a sound horizon in Mpc, such as 147.78")
]


class BaoAxisConfig(AxisConfig):
    example = "{quantity: DV_over_rd, z: 0.15}"

    quantity: Text
    z: FiniteNumber
    tracer: Omittable[Text] = None


class BaoConfig(ScalarDatasetConfig):
    """
    quantity: In place of that column, one name for all rows, or names with their row counts in
        the table's order, as [("DM_over_rd", 2), ("DH_over_rd", 2)].
    fiducial_rd: The sound horizon, in Mpc, to which the distances and rates are scaled.
    """

    along: Omittable[BaoAxisConfig] = None
    quantity: Omittable[RowLabelsKey] = None
    fiducial_rd: Omittable[_SoundHorizon] = None

    @property
    def row_labels(self) -> dict[str, RowLabels]:
        return {"quantity": self.quantity} if self.quantity else {}

    @model_validator(mode="after")
    def _check_fiducial_rd(self, info: ValidationInfo) -> Self:
        if self.fiducial_rd and self.along:
            raise InputError(
                f"{get_location(info)}: `fiducial_rd` belongs to a table of bao measurements, not "
                "to one of likelihood. Remove it."
            )
        return self
