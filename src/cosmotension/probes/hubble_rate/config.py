"""The keys of a user's measurements of H(z). This module does not import NumPy."""

from cosmotension.config.base import Omittable
from cosmotension.config.fields import FiniteNumber
from cosmotension.probes.config import AxisConfig, ScalarDatasetConfig


class HubbleRateAxisConfig(AxisConfig):
    example = "{z: 0.75}"

    z: FiniteNumber


class HubbleRateConfig(ScalarDatasetConfig):
    along: Omittable[HubbleRateAxisConfig] = None
