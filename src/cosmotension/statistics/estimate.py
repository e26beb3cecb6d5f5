"""The result of a statistic that consists of one number and its error."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    """A value and its standard error. Either is NaN where it is undefined."""

    value: float
    error: float


UNDEFINED_ESTIMATE = Estimate(float("nan"), float("nan"))
