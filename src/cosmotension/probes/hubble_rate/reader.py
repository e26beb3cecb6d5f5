"""Reading a user's measurements of H(z)."""

from cosmotension.data.block import Block
from cosmotension.probes.hubble_rate.config import HubbleRateConfig
from cosmotension.probes.hubble_rate.observable import HubbleRate
from cosmotension.probes.hubble_rate.table_spec import HubbleRateTableSpec
from cosmotension.probes.plausibility import (
    ExpectedMagnitude,
    check_magnitude,
    create_fiducial_cosmology,
    has_placeholder_values,
)
from cosmotension.probes.user_table import read_user_table

_ADVICE = "Give H(z) in km/s/Mpc, not H(z)/H0, and check which columns are z and value."


def read_hubble_rates(name: str, config: HubbleRateConfig) -> list[Block]:
    """Read the data set `name`, and refuse values whose magnitude is implausible."""
    data, observable = read_user_table(name, config, HubbleRateTableSpec()), HubbleRate()
    if not has_placeholder_values(data.table):
        values = observable.predict(data.table, create_fiducial_cosmology())[0]
        expected = ExpectedMagnitude("H(z)", values, _ADVICE)
        check_magnitude(data.table, expected, config.along is not None, f"'{name}'")
    return [data.to_block(observable)]
