"""A mock data set, simulated in memory."""

from collections.abc import Mapping
from typing import Any

from cosmotension.config.base import parse_config
from cosmotension.config.mocks import MockConfig
from cosmotension.config.solvers import DEFAULT_SOLVER
from cosmotension.data.dataset import Dataset
from cosmotension.fitting.mocks import simulate_dataset
from cosmotension.pipeline.library.arguments import resolve_model
from cosmotension.pipeline.library.datasets import escape_join_operator
from cosmotension.pipeline.library.executor import limit_blas_threads
from cosmotension.theory.boltzmann.runner import BoltzmannSolver
from cosmotension.theory.model import Model
from cosmotension.theory.model_compatibility import require_allowed_solver
from cosmotension.theory.theory import Theory


def create_mock(
    dataset: Dataset,
    model: Model | str | None,
    name: str | None,
    label: str,
    keys: Mapping[str, Any],
) -> Dataset:
    """Simulate `dataset` under `model`, with the other `keys` of `simulate`.

    The mock's `name` and `label` default to ones derived from those of `dataset`.
    """
    config = parse_config(MockConfig, keys, "simulate")
    solver = BoltzmannSolver(code=config.solver or DEFAULT_SOLVER)
    theory = Theory(resolve_model(model or config.model), solver)
    require_allowed_solver(theory.model, config.solver, "simulate")
    label = label or name or dataset.label
    name = name or escape_join_operator(f"{dataset.key}_mock")
    with limit_blas_threads():
        return simulate_dataset(dataset, name, theory, config).with_name(name, label)
