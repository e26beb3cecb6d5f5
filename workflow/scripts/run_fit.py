"""Fit one data set under one model."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.run_fit:fit_and_save")
