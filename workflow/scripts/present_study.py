"""Write a study's summary, tables, figures and pages."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.present_study:write_study_report")
