"""Train the emulators that a group of fits starts from."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.train_emulator:train_initial_emulators")
