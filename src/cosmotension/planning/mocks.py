"""The transform of a `DatasetSpec` that turns a data set into a mock. This module needs NumPy."""

from dataclasses import replace

from cosmotension.data.dataset import Dataset
from cosmotension.fitting.mocks import simulate_dataset
from cosmotension.planning.dataset_spec import SimulateMock
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.theory import Theory


def simulate_mock(solver: BoltzmannSolver, dataset: Dataset, mock: SimulateMock) -> Dataset:
    """Replace the values of `dataset` by those of `mock`. `solver` supplies the cache."""
    assert mock.model and mock.config.solver, "call DatasetRegistry.resolve_mock_models first"
    theory = Theory(mock.model.build_model(), replace(solver, code=mock.config.solver))
    return simulate_dataset(dataset, mock.name, theory, mock.config)
