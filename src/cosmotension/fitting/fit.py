"""A fit: one data set under one model, with its chain, best fit and evidence."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.fitting.check_results import FitChecks
from cosmotension.fitting.checks import estimate_checked_evidence
from cosmotension.fitting.evidence import EvidenceEstimate
from cosmotension.fitting.pivot import add_w_pivot, compute_pivot
from cosmotension.fitting.samples import (
    PosteriorSamples,
    summarize_parameters,
    to_getdist,
    to_parameter_summaries,
)
from cosmotension.fitting.summary import BlockSummary, FitSummary, PriorEdges, SolverBuild
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import update_optima
from cosmotension.rng import create_rng
from cosmotension.sampling.mcmc import McmcChain, run_mcmc
from cosmotension.sampling.resampling import select_spaced_indices
from cosmotension.storage.records import JsonObject
from cosmotension.theory.theory import Theory

_BATCH_MEAN_COUNT = 32


@dataclass(frozen=True, eq=False)
class Fit:
    """
    The posterior of `likelihood`. `best` and `points` have a column for each sampled parameter.

    solver: The Boltzmann code, if the fit used one.
    """

    likelihood: Likelihood = field(repr=False)
    chain: McmcChain = field(repr=False)
    best: Array
    ln_z: float
    ln_z_error: float
    checks: FitChecks = field(repr=False)
    sampler: str = "emcee"
    solver: SolverBuild | None = None

    def __add__(self, other: object) -> NoReturn:
        raise InputError("A fit cannot be joined to data. Join its data, as `fit.dataset + other`.")

    @property
    def dataset(self) -> Dataset:
        return self.likelihood.dataset

    @property
    def theory(self) -> Theory:
        return self.likelihood.theory

    @property
    def points(self) -> Array:
        """The chain, of shape (sample, parameter), with the walkers concatenated."""
        return self.chain.points.reshape(-1, len(self.best))

    @property
    def optima(self) -> Array:
        """The distinct local optima that the search found, best first."""
        known_optima = self.likelihood.known_optima
        return self.best[None] if known_optima is None else known_optima

    def select_draws(self, count: int) -> Array:
        """Return up to `count` of `points`, evenly spaced along the chain."""
        return self.points[select_spaced_indices(len(self.points), count)]

    @cached_property
    def ln_likelihood(self) -> Array:
        """ln L at each of `points`."""
        return self.likelihood.log_likelihood(self.points)

    @cached_property
    def samples(self) -> pd.DataFrame:
        """The sampled and the derived parameters."""
        samples = self.likelihood.compute_parameter_table(self.points)
        return add_w_pivot(samples, compute_pivot(samples))

    @property
    def parameters(self) -> pd.DataFrame:
        """Each parameter's mean, standard deviation, best fit, and 68% and 95% intervals."""
        best = self.likelihood.compute_parameter_table(self.best[None])
        pivot = compute_pivot(self.samples[list(best)])
        table = summarize_parameters(
            self.samples, add_w_pivot(best, pivot).iloc[0], self.likelihood.prior.ranges
        )
        if pivot is not None:  # the redshift is one number, so it has no column in `samples`
            redshift = pivot / (1 - pivot)
            table.loc["z_pivot"] = dict.fromkeys(table, redshift) | {"std": 0.0, "limit": None}
        return table

    @property
    def chi2(self) -> float:
        """The χ² of the data at the best fit, without the pulls of any normal priors."""
        return float(self.likelihood.compute_chi2(self.best[None]).sum())

    @property
    def information_gain(self) -> tuple[float, float]:
        """KL(posterior ‖ prior) = ⟨ln L⟩ - ln Z in nats, and its error."""
        error = np.hypot(self.estimate_mean_error(self.ln_likelihood), self.ln_z_error)
        return float(self.ln_likelihood.mean() - self.ln_z), float(error)

    def estimate_mean_error(self, values: Array) -> float:
        """Return the Monte Carlo error of the mean of `values` over `points`, by batch means."""
        means = [batch.mean() for batch in np.array_split(values, _BATCH_MEAN_COUNT)]
        return float(np.std(means, ddof=1) / np.sqrt(len(means)))

    @property
    def prior_edges(self) -> PriorEdges:
        """The constraints of the prior that are active at the best fit, or truncate the chain."""
        normals, limits = self.likelihood.prior.constraints
        names = np.array(self.likelihood.prior.names)
        # Adding 0 turns a limit of -0 into 0.
        labels = np.array(
            [
                f"{' + '.join(names[normal != 0])} = {limit * normal.sum() + 0:.4g}"
                for normal, limit in zip(normals, limits, strict=True)
            ]
        )
        is_active = limits - normals @ self.best < 1e-3 * (self.points @ normals.T).std(axis=0)
        return PriorEdges(
            best_fit=labels[is_active].tolist(), posterior=labels[self._is_truncating].tolist()
        )

    @property
    def parameters_at_bound(self) -> list[str]:
        """The parameters whose own range, and not w0 + wa < 0, truncates the posterior."""
        prior = self.likelihood.prior
        is_truncated = self._is_truncating[: 2 * len(prior)].reshape(2, -1).any(axis=0)
        return np.array(prior.names)[is_truncated].tolist()

    @cached_property
    def typed_summary(self) -> FitSummary:
        likelihood, prior, best = self.likelihood, self.likelihood.prior, self.best[None]
        blocks = [
            BlockSummary(
                name=block.name,
                source=block.source,
                points=len(block.table),
                chi2=chi2,
                is_own=block.is_user_defined,
            )
            for block, chi2 in zip(
                self.dataset.blocks, likelihood.compute_chi2(best)[0].tolist(), strict=True
            )
        ]
        information_gain, information_gain_error = self.information_gain
        return FitSummary(
            data=self.dataset.name,
            model=self.theory.model.name,
            scatter=likelihood.noise_model,
            scatter_on=likelihood.noise_model_target,
            parameters=to_parameter_summaries(self.parameters),
            priors=prior.ranges,
            prior_distributions=prior.entries,
            fixed=prior.fixed,
            prior_edges=self.prior_edges,
            pressed=self.parameters_at_bound,
            constrained=prior.names,
            points=len(self.dataset),
            points_digest=self.dataset.digest,
            caveats=[block.caveat for block in self.dataset.blocks if block.caveat],
            chi2=self.chi2,
            chi2_by_source={block.source: block.chi2 for block in blocks},
            blocks=blocks,
            ln_l_max=float(likelihood.log_likelihood(best)[0]),
            prior_chi2=float(np.square(prior.compute_pulls(best)).sum()),
            optima=self.optima.tolist(),
            ln_z=self.ln_z,
            ln_z_error=self.ln_z_error,
            information_gain=information_gain,
            information_gain_error=information_gain_error,
            ess=self.chain.ess,
            r_hat=self.chain.r_hat,
            sampler=self.sampler,
            solver=self.solver,
            walkers=len(self.chain.points),
            checks=self.checks,
        )

    def summary(self) -> JsonObject:
        """Return the content of the fit's summary.json."""
        return self.typed_summary.to_dict()

    @cached_property
    def posterior_samples(self) -> PosteriorSamples:
        return PosteriorSamples.from_summary(self.typed_summary, self.samples)

    def to_getdist(self) -> Any:
        """Return the samples as a `getdist.MCSamples`."""
        return to_getdist(self.samples, self.likelihood.prior.ranges, self.dataset.name)

    def to_arviz(self) -> Any:
        """Return the samples as an `xarray.Dataset` over `chain` and `draw`, for ArviZ."""
        index = pd.MultiIndex.from_product(
            map(range, self.chain.points.shape[:2]), names=["chain", "draw"]
        )
        return self.samples.set_axis(index).to_xarray()

    @cached_property
    def _is_truncating(self) -> Array:
        """Whether over 0.2% of the samples are within 0.1σ of each of the prior's constraints."""
        normals, limits = self.likelihood.prior.constraints
        slack = limits - self.points @ normals.T
        return (slack < 0.1 * slack.std(axis=0)).mean(axis=0) > 2e-3


def run_fit(likelihood: Likelihood, effective_samples: int = 10_000, seed: int = 1) -> Fit:
    """Fit `likelihood`, with a chain of `effective_samples`. `seed` determines every number."""
    rng = create_rng(seed, likelihood.dataset.key, likelihood.noise_model, *likelihood.prior.names)
    evidence, checks = estimate_checked_evidence(likelihood, rng)
    return build_fit(evidence, run_mcmc(evidence, effective_samples, rng), checks)


def build_fit(evidence: EvidenceEstimate, chain: McmcChain, checks: FitChecks) -> Fit:
    """Combine `evidence`, `chain` and `checks`. No point of the chain is better than `best`."""
    likelihood, candidate = evidence.likelihood, chain.best_point
    if candidate is None:
        points = chain.points.reshape(-1, len(evidence.best))
        points = np.vstack([evidence.best, points[likelihood.prior.contains(points)]])
        candidate = points[likelihood.compute_penalized_log_likelihood(points).argmax()]
    optima = evidence.best[None] if likelihood.known_optima is None else likelihood.known_optima
    optima = update_optima(likelihood, optima, candidate[None])
    solver = likelihood.theory.describe_solver()
    return Fit(
        likelihood=replace(likelihood, known_optima=optima),
        chain=chain,
        best=optima[0],
        ln_z=evidence.ln_z,
        ln_z_error=evidence.ln_z_error,
        checks=checks,
        solver=SolverBuild(**solver) if solver else None,
    )
