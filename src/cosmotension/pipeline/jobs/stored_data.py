"""The data sets that earlier jobs stored, and their likelihoods."""

from collections.abc import Iterable
from functools import cache

from cosmotension.data.dataset import Dataset, join_datasets
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.pipeline.jobs.context import Job, TaskJob
from cosmotension.pipeline.jobs.stored_theory import load_initial_theory
from cosmotension.pipeline.settings import FitSettings
from cosmotension.probes.storage import load_dataset

_load_part = cache(load_dataset)


def load_joint_dataset(job: Job, parts: Iterable[str], name: str) -> Dataset:
    """Join the stored `parts` in `job`'s results into a data set called `name`."""
    return join_datasets(
        (_load_part(job.results_directory / "data" / part) for part in parts), name
    )


def build_likelihood(job: TaskJob[FitSettings]) -> Likelihood:
    """Return the planned fit's likelihood, after training any emulator that it still lacks."""
    fit = job.settings.fit
    dataset, model = load_joint_dataset(job, fit.parts, fit.data), fit.model.build_model()
    theory = load_initial_theory(job, job.settings.initial_theory, model, fit.solver)
    return Likelihood.from_dataset(
        dataset, train_theory(dataset, theory), fit.noise_model, fit.noise_model_target
    )
