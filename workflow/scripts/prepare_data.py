"""Build a data set, and store it with its covariance factored."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.prepare_data:prepare_dataset")
