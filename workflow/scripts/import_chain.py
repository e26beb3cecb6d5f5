"""Store another sampler's chain as a fit."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.import_chain:import_and_save")
