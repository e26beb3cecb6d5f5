"""Compute one step of a study. The registered kinds of study define these rules."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.run_step:compute_step")
