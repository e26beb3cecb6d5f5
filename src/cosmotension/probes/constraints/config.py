"""The keys of a user's constraints on parameters. This module does not import NumPy."""

from typing import Any

from pydantic import GetJsonSchemaHandler
from pydantic_core import CoreSchema

from cosmotension.config.base import Omittable
from cosmotension.config.fields import Text
from cosmotension.data.row_labels import RowLabels
from cosmotension.probes.config import AxisConfig, ScalarDatasetConfig
from cosmotension.probes.fields import RowLabelsKey


class ParameterAxisConfig(AxisConfig):
    """The key `along`, whose short form is the value of `parameter`."""

    example = "H0"

    parameter: Text

    @classmethod
    def __get_pydantic_json_schema__(
        cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler, /
    ) -> dict[str, Any]:
        return {"anyOf": [{"type": "string"}, handler(core_schema)]}


class ConstraintsConfig(ScalarDatasetConfig):
    """
    parameter: In place of that column, one name for all rows, or a list in the table's order.
    """

    along: Omittable[ParameterAxisConfig] = None
    parameter: Omittable[RowLabelsKey] = None

    @property
    def row_labels(self) -> dict[str, RowLabels]:
        return {"parameter": self.parameter} if self.parameter else {}
