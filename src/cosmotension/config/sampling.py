"""The sampling settings, which the config and the library's calls share."""

from typing import Annotated

from pydantic import Field

from cosmotension.config.base import ConfigModel, Expected
from cosmotension.config.fields import Integer, Seed

_SampleCount = Annotated[Integer, Field(ge=100, le=1_000_000), Expected("100 to 1000000")]


class SamplingConfig(ConfigModel):
    """
    seed: The root of all random streams.
    effective_samples: The least effective sample size of each chain.
    simulations: The number of simulated data sets that calibrate a p-value.
    """

    seed: Seed = 1
    effective_samples: _SampleCount = 10_000
    simulations: _SampleCount = 10_000
