"""The job that fits one data set under one model."""

from pathlib import Path

from cosmotension.fitting.diagnostics import add_fit_diagnostics
from cosmotension.fitting.fit import run_fit
from cosmotension.fitting.storage import save_fit
from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.jobs.stored_data import build_likelihood
from cosmotension.pipeline.settings import SampledFitSettings
from cosmotension.storage.records import serialize_record
from cosmotension.versions import get_versions


def fit_and_save(job: TaskJob[SampledFitSettings]) -> None:
    likelihood, sampling = build_likelihood(job), job.settings.sampling
    sample_count, seed = sampling.effective_samples, sampling.seed
    directory = job.output_path.parent
    if montepython := sampling.montepython:
        from cosmotension.chains.montepython_sampler.sampling import fit_with_montepython

        checkout, max_steps = Path(montepython.path), montepython.max_steps
        fit = fit_with_montepython(
            likelihood, checkout, directory / "montepython", sample_count, max_steps, seed
        )
    else:
        fit = run_fit(likelihood, sample_count, seed)
    fit = add_fit_diagnostics(fit)
    provenance = {
        "seed": seed,
        "settings": serialize_record(sampling),
        **job.complete_provenance(job.settings.provenance),
        "versions": get_versions(),
    }
    save_fit(fit, directory, {"provenance": provenance})
