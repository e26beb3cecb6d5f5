"""The columns of a table that a user's function predicts."""

from cosmotension.probes.table_spec import ProbeTableSpec


class CustomTableSpec(ProbeTableSpec):
    optional = ("z",)
    accepts_any_column = True
