"""
The checks that need the data, made before the workflow's first job. The library makes the same
ones. This needs the numerical stack.
"""

from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from cosmotension.data.dataset import Dataset, join_datasets
from cosmotension.data.download import DownloadError, fetch_public_file
from cosmotension.pipeline.directories import DOWNLOAD_DIRECTORY, PREFETCH_DIRECTORY
from cosmotension.pipeline.plan import Plan
from cosmotension.planning.checks import validate_fit_inputs
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.mocks import simulate_mock
from cosmotension.planning.steps import Executor
from cosmotension.probes.public_files import read_public_files
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.theory import Theory

_MAX_FACTORED_ROWS = 3000  # a larger covariance is factored only once, by its own job


def run_preflight_checks(
    plan: Plan, parts: Iterable[str], directories: Iterable[str], studies: Iterable[str]
) -> None:
    """
    Check the data `parts`, the fits in `directories` and the `studies` of `plan`.

    A failed download is left for its job to report.
    """
    executor, fits = _PreflightExecutor(plan), plan.fits
    for part in parts:
        files = [
            name for spec in fits.datasets.list_part_specs(part) for name in spec.public_checksums
        ]
        if all((DOWNLOAD_DIRECTORY / name).exists() for name in files):
            for block in executor.get_part(part).blocks:
                _ = len(block.table) <= _MAX_FACTORED_ROWS and block.whitener  # factoring checks it
    for check in (check for name in studies for check in plan.studies[name].checks):
        with suppress(DownloadError):
            check.resolve(executor)
    for fit in (fits.planned[directory] for directory in directories):
        with suppress(DownloadError):
            theory = Theory(fits.models.by_name[fit.model.name], BoltzmannSolver(code=fit.solver))
            validate_fit_inputs(fit, executor.get_dataset(fit.members), theory)


class _PreflightExecutor(Executor):
    def __init__(self, plan: Plan) -> None:
        self._fits, self._mirror = plan.fits, plan.mirror
        self._simulate_mock = partial(
            simulate_mock, BoltzmannSolver(Path(plan.solver_cache_path).expanduser())
        )
        self._parts: dict[str, Dataset] = {}
        self._joined: dict[tuple[str, ...], Dataset] = {}
        self._download_error: DownloadError | None = None

    def get_dataset(self, members: tuple[str, ...]) -> Dataset:
        if members not in self._joined:
            parts = map(self.get_part, self._fits.datasets.group_by_source(members))
            self._joined[members] = join_datasets(parts, "+".join(members))
        return self._joined[members]

    def get_part(self, name: str) -> Dataset:
        if name not in self._parts:
            specs, names = self._fits.datasets.list_part_specs(name), self._fits.parameter_names
            self._parts[name] = build_part(
                specs, self._locate_public_file, names, self._simulate_mock
            )
        return self._parts[name]

    def _locate_public_file(self, name: str) -> Path:
        for path in (DOWNLOAD_DIRECTORY / name, PREFETCH_DIRECTORY / name):
            if path.exists():
                return path
        if self._download_error:  # do not wait for a second timeout
            raise self._download_error
        try:
            fetch_public_file(read_public_files()[name], path, self._mirror)
        except DownloadError as error:
            self._download_error = error
            raise
        return path
