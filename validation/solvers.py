"""The choice of Boltzmann solvers, for the checks that fit CMB spectra or cosmic shear."""

from argparse import ArgumentParser
from functools import cache

import cosmotension
from cosmotension.config.solvers import SOLVERS
from cosmotension.fitting.fit import Fit


def add_solver_option(parser: ArgumentParser) -> None:
    parser.add_argument("--solvers", nargs="+", choices=SOLVERS, default=SOLVERS)


@cache
def get_fit(data: str, solver: str, model: str = "lcdm") -> Fit:
    """Return the cached default fit of `data` in `model`, on `solver`."""
    return cosmotension.fit(data, model, solver=solver)
