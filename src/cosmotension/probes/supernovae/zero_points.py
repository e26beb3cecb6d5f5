"""The zero points of supernova samples. This module does not import NumPy."""

from cosmotension.parameters import Interval, Parameter, Uniform

OFFSET_RANGE: Interval = (-1.0, 1.0)  # the prior of the zero point of distance moduli
MAGNITUDE_RANGE: Interval = (-21.0, -18.0)  # the same for standardized magnitudes
ZERO_POINT_PREFIX = "offset_"

ABSOLUTE_MAGNITUDE = Parameter(
    "M", Uniform(*MAGNITUDE_RANGE), -19.3, "M", "mag", dependencies=("h",), aliases=("Mb", "M_B")
)


def get_zero_point_name(dataset_name: str) -> str:
    return f"{ZERO_POINT_PREFIX}{dataset_name}"


def create_zero_point(name: str, limits: Interval = OFFSET_RANGE) -> Parameter:
    """Create an offset with a uniform prior within `limits`. A constraint on it calibrates h."""
    prior = Uniform(*limits)
    return Parameter(name, prior, prior.center, r"\mathrm{offset}", "mag", dependencies=("h",))
