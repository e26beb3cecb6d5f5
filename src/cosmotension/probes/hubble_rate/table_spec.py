"""The columns of a table of H(z)."""

from cosmotension.arrays import Array
from cosmotension.probes.hubble_rate.config import HubbleRateAxisConfig
from cosmotension.probes.table_spec import ProbeTableSpec


class HubbleRateTableSpec(ProbeTableSpec):
    required = ("z",)
    along_example = HubbleRateAxisConfig.example

    def get_max_errors(self, values: Array) -> Array:
        return values
