"""The columns of a table of parameter constraints."""

import numpy as np

from cosmotension.arrays import Array
from cosmotension.probes.constraints.config import ParameterAxisConfig
from cosmotension.probes.table_spec import ProbeTableSpec


class ConstraintTableSpec(ProbeTableSpec):
    required = ("parameter",)
    along_example = ParameterAxisConfig.example

    def get_max_errors(self, values: Array) -> Array:
        return 5 * np.maximum(np.abs(values), 1)
