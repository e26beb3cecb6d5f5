"""Reading a user's constraints on parameters."""

from cosmotension.data.block import Block
from cosmotension.probes.constraints.config import ConstraintsConfig
from cosmotension.probes.constraints.observable import ParameterConstraints
from cosmotension.probes.constraints.table_spec import ConstraintTableSpec
from cosmotension.probes.plausibility import ExpectedMagnitude, check_magnitude
from cosmotension.probes.user_table import read_user_table

_TOLERANCE = 20.0  # the largest accepted ratio to the typical value, either way
# The parameters whose order of magnitude no model changes, with advice on the usual mistake.
_TYPICAL_VALUES = {
    "h": (0.7, "A value in km/s/Mpc is H0."),
    "H0": (70.0, "Give it in km/s/Mpc, or call it h."),
    "omega_b": (0.022, "It is Ω_b h², without MontePython's factor of 100."),
    "omega_c": (0.12, "It is Ω_c h², without a factor of 100."),
    "omega_m": (0.14, "It is Ω_m h², without a factor of 100."),
    "Omega_m": (0.3, "Give a fraction, not a percentage."),
    "theta_star": (0.0104, "Give it in radians, without a factor of 100."),
    "h_rd": (100.0, "It is h r_d in Mpc, not H0 r_d."),
    "r_d": (147.0, "Give it in Mpc."),
    "age": (13.8, "Give it in Gyr."),
    "ln10As": (3.0, "It is ln(10¹⁰ A_s), not A_s."),
}


def read_constraints(name: str, config: ConstraintsConfig) -> list[Block]:
    """Read the data set `name`, and refuse a parameter whose magnitude is implausible."""
    data = read_user_table(name, config, ConstraintTableSpec())
    for parameter, (value, advice) in _TYPICAL_VALUES.items():
        if len(rows := data.table[data.table["parameter"] == parameter]):
            expected = ExpectedMagnitude(parameter, value, advice, _TOLERANCE)
            check_magnitude(rows, expected, config.along is not None, f"'{name}'")
    return [data.to_block(ParameterConstraints())]
