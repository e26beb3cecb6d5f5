"""The job that downloads public files."""

import shutil

from cosmotension.data.download import fetch_public_file
from cosmotension.pipeline.directories import PREFETCH_DIRECTORY, get_public_name
from cosmotension.pipeline.jobs.context import Job
from cosmotension.probes.public_files import read_public_files


def download_files(job: Job) -> None:
    """Get each output from the preflight checks' downloads, from the mirror or from its URL."""
    for path in job.output_paths:
        name = get_public_name(path)
        if (PREFETCH_DIRECTORY / name).exists():
            shutil.move(PREFETCH_DIRECTORY / name, path)
        else:
            fetch_public_file(read_public_files()[name], path, job.run_settings.mirror)
