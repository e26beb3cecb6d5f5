"""The job that trains the emulator of the redshifts of recombination."""

from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.jobs.stored_theory import create_solver
from cosmotension.pipeline.settings import RecombinationSettings
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products.recombination import train_recombination_emulator
from cosmotension.theory.storage import save_theory
from cosmotension.theory.theory import Theory


def train_and_save(job: TaskJob[RecombinationSettings]) -> None:
    theory = Theory(MODELS["lcdm"], create_solver(job, job.settings.solver))
    save_theory(
        theory.with_products(recombination=train_recombination_emulator(theory.solver)),
        job.output_path,
    )
