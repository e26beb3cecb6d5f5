"""Reading a user's BAO data set."""

from cosmotension.data.block import Block
from cosmotension.probes.bao.config import BaoConfig
from cosmotension.probes.bao.observable import Bao
from cosmotension.probes.bao.table_spec import BaoTableSpec
from cosmotension.probes.plausibility import (
    ExpectedMagnitude,
    check_magnitude,
    create_fiducial_cosmology,
    has_placeholder_values,
)
from cosmotension.probes.user_table import read_user_table

_TYPICAL_F_SIGMA8 = 0.4  # correct within a factor of 2 up to z = 3
_ADVICE = "Check `quantity` and the columns z and value. Multiply an α by its fiducial value."


def read_bao(name: str, config: BaoConfig) -> list[Block]:
    """Read the data set `name`, and refuse a quantity whose magnitude is implausible."""
    data, observable = read_user_table(name, config, BaoTableSpec(config.fiducial_rd)), Bao()
    if not has_placeholder_values(data.table):
        cosmology = create_fiducial_cosmology()
        for quantity, rows in data.table.groupby("quantity"):
            is_growth = quantity == "f_sigma8"
            values = _TYPICAL_F_SIGMA8 if is_growth else observable.predict(rows, cosmology)[0]
            expected = ExpectedMagnitude(str(quantity), values, _ADVICE)
            check_magnitude(rows, expected, config.along is not None, f"'{name}'")
    return [data.to_block(observable)]
