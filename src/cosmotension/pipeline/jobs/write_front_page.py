"""The job that writes the page that links to every study."""

from cosmotension.pipeline.jobs.context import Job
from cosmotension.pipeline.manifests import ResultStore
from cosmotension.reporting.html.front_page import write_front_page


def write_index_page(job: Job) -> None:
    store = ResultStore(job.results_directory)
    write_front_page(store.directory, store.verify_studies(job.run_settings.study_digests))
