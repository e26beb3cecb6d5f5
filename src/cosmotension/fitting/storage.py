"""A fit on disk: a GetDist chain, the theory that it was made with, and summary.json."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from cosmotension.data.dataset import Dataset
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.summary import FitSummary
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.sampling.mcmc import McmcChain
from cosmotension.storage.migrations.fit import (
    migrate_fit_solver,
    migrate_fit_summary,
    migrate_lensing_product,
)
from cosmotension.storage.records import parse_record
from cosmotension.storage.serialization import read_json
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.model import Model
from cosmotension.theory.storage import load_theory, save_theory
from cosmotension.theory.theory import Theory


def save_fit(fit: Fit, directory: Path, extra: Mapping[str, Any] | None = None) -> None:
    """Write `fit` to `directory`, with the `extra` keys added to its summary.json."""
    save_theory(fit.theory, directory / "theory.npz")
    prior = fit.likelihood.prior
    minus_ln_posterior = -prior.compute_log_density(prior.clip(fit.points)) - fit.ln_likelihood
    samples = PosteriorSamples({**fit.summary(), **(extra or {})}, fit.samples)
    samples.save(directory, minus_ln_posterior)


def load_fit(directory: Path, dataset: Dataset, model: Model, solver: BoltzmannSolver) -> Fit:
    """Read the fit of `dataset` in `model` from `directory`. `solver` makes any further runs."""
    theory = load_theory(directory / "theory.npz", model, solver)
    if dataset.requirements.lensing:
        theory = replace(theory, products=migrate_lensing_product(theory.products))
    summary = _read_summary(directory, theory)
    likelihood = Likelihood.from_dataset(dataset, theory, summary.scatter, summary.scatter_on)
    if summary.optima:
        likelihood = replace(likelihood, known_optima=np.array(summary.optima))
    names = likelihood.prior.names
    points = np.loadtxt(directory / "chain.txt", usecols=range(2, 2 + len(names)))
    points = points.reshape(summary.walkers, -1, len(names))
    return Fit(
        likelihood=likelihood,
        chain=McmcChain(points, summary.ess, summary.r_hat),
        best=np.array([summary.parameters[name].best for name in names]),
        ln_z=summary.ln_z,
        ln_z_error=summary.ln_z_error,
        checks=summary.checks,
        sampler=summary.sampler,
        solver=summary.solver,
    )


def _read_summary(directory: Path, theory: Theory) -> FitSummary:
    content = migrate_fit_summary(read_json(directory / "summary.json"))
    return parse_record(FitSummary, migrate_fit_solver(content, uses_solver=bool(theory.products)))
