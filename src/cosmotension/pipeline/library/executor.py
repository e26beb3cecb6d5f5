"""The executor that plans one study and runs it in memory."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from threadpoolctl import threadpool_limits

from cosmotension.config.base import parse_config
from cosmotension.config.sampling import SamplingConfig
from cosmotension.config.solvers import SOLVERS, SolverName
from cosmotension.data.dataset import Dataset
from cosmotension.fitting.diagnostics import add_fit_diagnostics
from cosmotension.fitting.fit import Fit, run_fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.pipeline.library.arguments import ArgumentRegistry, drop_none_values
from cosmotension.planning.chain_spec import ChainSpec
from cosmotension.planning.checks import validate_fit_inputs
from cosmotension.planning.fit_plan import FitPlan, compute_fit_key
from cosmotension.planning.fits import FitPlanner, normalize_noise_model_target
from cosmotension.planning.provenance import list_citations
from cosmotension.planning.solvers import select_solver
from cosmotension.planning.steps import Executor, FitRef
from cosmotension.planning.studies import StudyConfig, StudyPlanner, plan_study
from cosmotension.studies.registry import parse_study_config
from cosmotension.studies.result import Result
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory

# Once a covariance is factored, the matrices are too small to gain from threads, which only spin.
limit_blas_threads = partial(threadpool_limits, limits=1, user_api="blas")


class LibraryExecutor(Executor):
    """
    A study of `kind` with the config `keys`. The constructor validates it, and fits nothing.

    A key that is None counts as absent. A `Fit` among the keys gives its data, and is reused
    wherever the study plans the same fit. `PosteriorSamples` are a chain without data.
    """

    def __init__(self, kind: str, keys: Mapping[str, Any]) -> None:
        self._arguments = ArgumentRegistry()
        entry = self._arguments.register_value(drop_none_values(keys))
        sampling_keys = {key: entry.pop(key) for key in SamplingConfig.model_fields if key in entry}
        self._sampling = sampling = parse_config(SamplingConfig, sampling_keys, kind)
        config = parse_study_config({"kind": kind, **entry}, kind)
        self._fit_planner = fit_planner = self._create_fit_planner(config)
        solver = self._select_solver(config, kind)
        planner = StudyPlanner(kind, kind, fit_planner, sampling.seed, sampling.simulations, solver)
        self.plan = plan_study(config, planner)

        self._fits = dict(self._iterate_reusable_fits())  # by `FitPlan.key`, as are `_samples`
        self._samples: dict[str, PosteriorSamples] = {}
        self._whole_fit_keys = {
            reference.plan.key
            for step in self.plan.step.list_steps()
            for reference in step.call.find_references(FitRef)
        }
        for check in self.plan.checks:
            check.resolve(self)
        for fit in self.plan.fits:
            if fit.members and fit.key not in self._fits:
                validate_fit_inputs(fit, self.get_dataset(fit.members), self._create_theory(fit))

    def run_study(self) -> Result:
        with limit_blas_threads():
            result: Result = self.get_result(self.plan.step)
        parts = (part for fit in self.plan.fits for part in fit.parts)
        result.summary.update(
            labels=self.plan.labels,
            omitted=list(self.plan.omitted),
            seed=self._sampling.seed,
            citations=list_citations(self._arguments.datasets.list_specs(parts)),
        )
        return result

    def get_fit(self, plan: FitPlan) -> Fit:
        if plan.key not in self._fits:
            self._fits[plan.key] = self._compute_fit(plan)
        return self._fits[plan.key]

    def get_samples(self, plan: FitPlan) -> PosteriorSamples:
        """Return a fit's samples. To save memory, the fit is kept only if a step takes it whole."""
        if not plan.members:
            return self._arguments.chains[plan.data]
        if plan.key not in self._samples:
            self._samples[plan.key] = self.get_fit(plan).posterior_samples
            if plan.key not in self._whole_fit_keys:
                del self._fits[plan.key]
        return self._samples[plan.key]

    def get_dataset(self, members: tuple[str, ...]) -> Dataset:
        return self._arguments.datasets.get_dataset(members)

    def get_solver(self, code: str) -> BoltzmannSolver:
        return BoltzmannSolver(code=code)

    def _create_fit_planner(self, config: StudyConfig) -> FitPlanner:
        chains = {
            name: ChainSpec(samples.typed_summary.model)
            for name, samples in self._arguments.chains.items()
        }
        models = self._arguments.models
        if chains.keys() >= set(config.list_data_names()):  # nothing is fitted, so a name suffices
            names = {chain.model for chain in chains.values()} - MODELS.keys()
            models = {name: Model(name) for name in names} | models
        return FitPlanner(self._arguments.datasets, models, chains)

    def _select_solver(self, config: StudyConfig, where: str) -> SolverName:
        """Select as for a config, but default to CLASS if a given fit was made with it."""
        solver = select_solver(config, self._fit_planner, where)
        fits = [fit for fit, _ in self._arguments.fits]
        has_class_fit = any(fit.solver and fit.solver.name == "class" for fit in fits)
        return "class" if has_class_fit and config.solver is None else solver

    def _iterate_reusable_fits(self) -> Iterator[tuple[str, Fit]]:
        """Yield each given fit under the key of every plan that it fulfills."""
        for fit, members in self._arguments.fits:
            model = self._fit_planner.models.specs[fit.theory.model.name]
            if fit.checks.model_checksums not in (None, model.checksums):
                continue  # the model's files have changed since
            datasets = [self._arguments.datasets.specs[name] for name in members]
            noise_model, target = fit.likelihood.noise_model, fit.likelihood.noise_model_target
            target = normalize_noise_model_target(noise_model, target, members)
            for solver in [fit.solver.name] if fit.solver else SOLVERS:
                yield compute_fit_key(datasets, model, noise_model, target, solver), fit

    def _create_theory(self, plan: FitPlan) -> Theory:
        model = self._fit_planner.models.by_name[plan.model.name]
        return Theory(model, self.get_solver(plan.solver))

    def _compute_fit(self, plan: FitPlan) -> Fit:
        dataset = self.get_dataset(plan.members)
        with limit_blas_threads():
            theory = train_theory(dataset, self._create_theory(plan))
        # Outside the limit, as this factors the covariance.
        likelihood = Likelihood.from_dataset(
            dataset, theory, plan.noise_model, plan.noise_model_target
        )
        with limit_blas_threads():
            fit = run_fit(likelihood, self._sampling.effective_samples, self._sampling.seed)
            if checksums := plan.model.checksums:
                fit = replace(fit, checks=replace(fit.checks, model_checksums=checksums))
            return add_fit_diagnostics(fit)
