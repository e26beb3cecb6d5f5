"""The job that stores another sampler's chain as a fit."""

from pathlib import Path

from cosmotension.chains.files import list_chain_files
from cosmotension.chains.loading import load_samples_only, load_with_data
from cosmotension.fitting.diagnostics import add_fit_diagnostics
from cosmotension.fitting.storage import save_fit
from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.jobs.stored_data import build_likelihood
from cosmotension.pipeline.jobs.stored_theory import load_initial_theory
from cosmotension.pipeline.jobs.verification import StaleInputError
from cosmotension.pipeline.settings import ImportedFitSettings
from cosmotension.theory.storage import save_theory


def import_and_save(job: TaskJob[ImportedFitSettings]) -> None:
    settings, directory = job.settings, job.output_path.parent
    planned = settings.fit
    assert planned.chain
    name, path, options = planned.data, Path(planned.chain.path), planned.chain.options
    if planned.parts:
        fit = load_with_data(name, path, build_likelihood(job), settings.seed, options)
        fit = add_fit_diagnostics(fit)
        save_fit(fit, directory, {"provenance": job.complete_provenance(settings.provenance)})
    else:
        model = planned.model.build_model()
        theory = load_initial_theory(job, settings.initial_theory, model, planned.solver)
        load_samples_only(name, path, theory, options).save(directory)
        save_theory(theory, directory / "theory.npz")
    if unplanned := set(map(str, list_chain_files(path))) - set(job.task.checksums):
        raise StaleInputError(f"{min(unplanned)} was added during the run")
