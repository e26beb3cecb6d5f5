"""The job that computes one step of a study, from stored fits and the results of earlier steps."""

from cosmotension.data.dataset import Dataset
from cosmotension.fitting.fit import Fit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.storage import load_fit
from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.jobs.stored_data import load_joint_dataset
from cosmotension.pipeline.jobs.stored_theory import create_solver
from cosmotension.pipeline.settings import StepSettings
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.steps import Executor, Step
from cosmotension.studies.result import Result
from cosmotension.theory.boltzmann.runner import BoltzmannSolver


class DiskExecutor(Executor):
    """Resolves a call's references from the results directory of `job`."""

    def __init__(self, job: TaskJob[StepSettings]) -> None:
        self._job = job
        self._fits_directory = job.results_directory / "fits"
        self._samples: dict[str, PosteriorSamples] = {}

    def get_fit(self, plan: FitPlan) -> Fit:
        dataset = load_joint_dataset(self._job, plan.parts, plan.data)
        directory = self._fits_directory / plan.directory
        return load_fit(directory, dataset, plan.model.build_model(), create_solver(self._job))

    def get_samples(self, plan: FitPlan) -> PosteriorSamples:
        if plan.directory not in self._samples:
            self._samples[plan.directory] = PosteriorSamples.load(
                self._fits_directory / plan.directory
            )
        return self._samples[plan.directory]

    def get_dataset(self, members: tuple[str, ...]) -> Dataset:
        name = "+".join(members)
        return load_joint_dataset(self._job, self._job.settings.parts[name], name)

    def get_solver(self, code: str) -> BoltzmannSolver:
        return create_solver(self._job, code)

    def get_result(self, step: Step[Result]) -> Result:
        return Result.load(self._job.results_directory / step.output)


def compute_step(job: TaskJob[StepSettings]) -> None:
    job.settings.call.resolve(DiskExecutor(job)).save(job.output_path)
