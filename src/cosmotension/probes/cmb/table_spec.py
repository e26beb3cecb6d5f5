"""The columns of a table of CMB band powers."""

from cosmotension.probes.table_spec import ProbeTableSpec


class BandPowerTableSpec(ProbeTableSpec):
    required = ("spectrum",)
    optional = ("ell",)
