"""The job that trains the emulators from which a group of fits starts."""

from cosmotension.fitting.training import train_theory
from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.jobs.stored_data import load_joint_dataset
from cosmotension.pipeline.jobs.stored_theory import load_initial_theory
from cosmotension.pipeline.settings import EmulatorSettings
from cosmotension.theory.emulation.training import train_emulator
from cosmotension.theory.precision import PRECISION_PRESETS
from cosmotension.theory.requirements import get_design_product
from cosmotension.theory.storage import save_theory


def train_initial_emulators(job: TaskJob[EmulatorSettings]) -> None:
    """Train over the posterior of the planned data or, without data, on the initial design."""
    emulator = job.settings.emulator
    model = emulator.model.build_model()
    theory = load_initial_theory(job, job.settings.initial_theory, model, emulator.solver)
    if emulator.parts:
        dataset = load_joint_dataset(job, emulator.parts, emulator.data)
        theory = train_theory(dataset, theory)
    else:
        precision = PRECISION_PRESETS[emulator.precision] if emulator.precision else None
        product = get_design_product(emulator.designs[0])
        theory = train_emulator(theory.with_precision(precision), product, None, None)
    save_theory(theory, job.output_path)
