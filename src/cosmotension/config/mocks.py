"""The keys of a data set's `simulate`, which are also the arguments of the library's `simulate`."""

from typing import Annotated

from pydantic import Field

from cosmotension.config.base import ConfigModel, Expected
from cosmotension.config.fields import ACCEPT_MAPPING, FiniteNumber, Flag, Seed, Text
from cosmotension.config.solvers import SolverName

_ParameterValues = Annotated[
    dict[str, FiniteNumber], ACCEPT_MAPPING, Expected("numbers by name, as {w0: -0.8}")
]


class MockConfig(ConfigModel):
    """A mock data set: the prediction of `model` at the parameter values `at`.

    `error_scale` multiplies the errors, and `noise` adds a draw of them, which `seed` determines.
    """

    model: Text = "lcdm"
    at: _ParameterValues = Field(default_factory=dict)
    error_scale: Annotated[FiniteNumber, Field(gt=0), Expected("a number above 0")] = 1.0
    noise: Flag = False
    seed: Seed = 1
    solver: SolverName | None = None


SimulateKey = Annotated[MockConfig, Expected("its keys, as {model: w0wa, at: {w0: -0.8}}")]
