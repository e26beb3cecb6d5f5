import os

os.environ.setdefault(
    "OMP_NUM_THREADS", "1"
)  # before NumPy loads: threads slow down small matrices

import pytest
from hypothesis import settings

import cosmotension
from cosmotension.data import download
from cosmotension.probes import loading

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def locate_public_file():
    """Return a function that locates a public file, or skips the test if it is unavailable."""
    failures = []

    def locate_file(name):
        if not failures:
            try:
                return loading.locate_public_file(name)
            except download.DownloadError as error:
                failures.append(str(error).splitlines()[0])
        if os.environ.get("COSMOTENSION_REQUIRE_DATA"):
            pytest.fail(failures[0])
        return pytest.skip(f"no public data: {failures[0]}")

    return locate_file


@pytest.fixture(scope="session")
def load_public_dataset(locate_public_file):
    """Return a function that loads built-in data sets, and reads and factors each only once."""
    datasets = {}

    def load_dataset(name):
        for member in name.split("+"):
            if member not in datasets:
                datasets[member] = cosmotension.load(member, locate_public_file)
        first, *others = (datasets[member] for member in name.split("+"))
        return sum(others, first)

    return load_dataset


@pytest.fixture(scope="session")
def get_default_fit(load_public_dataset):
    """Return a function that fits a built-in data set at default settings, and caches the fit."""
    fits = {}

    def get_fit(data, model="lcdm", scatter="gaussian", solver="camb"):
        if (key := (data, model, scatter, solver)) not in fits:
            fits[key] = cosmotension.fit(load_public_dataset(data), model, scatter, solver=solver)
        return fits[key]

    return get_fit
