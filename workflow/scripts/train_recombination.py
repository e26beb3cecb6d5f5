"""Train the emulator of the redshifts of recombination."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.train_recombination:train_and_save")
