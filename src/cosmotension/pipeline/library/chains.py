"""Another sampler's chain, loaded in memory."""

from typing import Any

from cosmotension.chains.loading import load_samples_only, load_with_data, resolve_source
from cosmotension.chains.options import ChainOptions
from cosmotension.config.base import parse_config
from cosmotension.config.solvers import SolverName
from cosmotension.exceptions import InputError
from cosmotension.fitting.diagnostics import add_fit_diagnostics
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.pipeline.library.arguments import Data, resolve_dataset, resolve_model
from cosmotension.pipeline.library.executor import limit_blas_threads
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory


def load_external_chain(
    path: Any, model: Model | str, data: Data | None, solver: str, options: ChainOptions
) -> Fit | PosteriorSamples:
    """Load the chain at `path`, of `model`, with `options`.

    If `data` are given, the chain is checked against their likelihood, computed with `solver`.
    """
    if not isinstance(data, Data | None):
        raise InputError(f"load_chain: `data` is a {type(data).__name__}. Give a data set.")
    name, source = resolve_source(path)
    code = parse_config(SolverName, solver, "solver")
    theory = Theory(resolve_model(model), BoltzmannSolver(code=code))
    with limit_blas_threads():
        if data is None:
            return load_samples_only(name, source, theory, options)
        dataset = resolve_dataset(data)
        likelihood = Likelihood.from_dataset(dataset, train_theory(dataset, theory))
        return add_fit_diagnostics(load_with_data(name, source, likelihood, options=options))
