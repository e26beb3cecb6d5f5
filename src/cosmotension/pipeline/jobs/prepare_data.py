"""The job that builds a data set and stores it with its covariance factored."""

from pathlib import Path
from pkgutil import resolve_name

from cosmotension.data.dataset import Dataset
from cosmotension.data.download import has_expected_checksum
from cosmotension.exceptions import InputError
from cosmotension.pipeline.directories import get_public_name
from cosmotension.pipeline.jobs.context import TaskJob
from cosmotension.pipeline.settings import DataSettings
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.dataset_spec import SimulateMock
from cosmotension.probes.public_files import read_public_files
from cosmotension.probes.storage import save_dataset


def prepare_dataset(job: TaskJob[DataSettings]) -> None:
    paths_by_name = {get_public_name(path): path for path in job.input_paths}

    def get_verified_path(name: str) -> Path:
        if not has_expected_checksum(path := paths_by_name[name], read_public_files()[name]):
            raise InputError(f"{path} is not the published file. Delete it to get it again.")
        return path

    def simulate_dataset(dataset: Dataset, mock: SimulateMock) -> Dataset:
        # Resolved by name, so that real data neither import the fitting code nor depend on it.
        solver = resolve_name("cosmotension.pipeline.jobs.stored_theory:create_solver")(job)
        return resolve_name("cosmotension.planning.mocks:simulate_mock")(solver, dataset, mock)

    parameter_names = job.run_settings.parameter_names
    part = build_part(job.settings.specs, get_verified_path, parameter_names, simulate_dataset)
    save_dataset(part, job.output_path)
