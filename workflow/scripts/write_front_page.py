"""Write the page that links to every study."""

from snakemake_adapter.job_runner import run_job

run_job(snakemake, "cosmotension.pipeline.jobs.write_front_page:write_index_page")
