"""A job's solver, and the emulators that earlier jobs stored."""

from pathlib import Path

from cosmotension.pipeline.jobs.context import Job
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.model import Model
from cosmotension.theory.storage import load_theory
from cosmotension.theory.theory import Theory


def create_solver(job: Job, code: str = "camb") -> BoltzmannSolver:
    return BoltzmannSolver(
        Path(job.run_settings.solver_cache_path).expanduser(), job.thread_count, code
    )


def load_initial_theory(job: Job, name: str | None, model: Model, code: str) -> Theory:
    """Return `model` on the solver `code`, with the emulators that `job` finds under any `name`."""
    solver = create_solver(job, code)
    if name is None:
        return Theory(model, solver)
    return load_theory(job.results_directory / "emulators" / f"{name}.npz", model, solver)
