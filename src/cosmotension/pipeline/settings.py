"""The arguments of each kind of task. A task's digest covers all of their fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cosmotension.planning.dataset_spec import DatasetSpec
from cosmotension.planning.emulators import EmulatorPlan
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.steps import DeferredCall


@dataclass(frozen=True)
class DataSettings:
    """`specs` has one entry for each member of the data set."""

    specs: list[DatasetSpec]


@dataclass(frozen=True)
class RecombinationSettings:
    solver: str


@dataclass(frozen=True)
class EmulatorSettings:
    """`initial_theory` names the stored emulators that the training starts from."""

    emulator: EmulatorPlan
    initial_theory: str


@dataclass(frozen=True)
class MontePythonSettings:
    """`path` and `version` are those of the user's checkout."""

    path: str
    version: str
    max_steps: int


@dataclass(frozen=True)
class SamplingSettings:
    """`montepython` is None unless that is the `sampler`, so that its settings rerun nothing."""

    seed: int
    effective_samples: int
    sampler: str
    montepython: MontePythonSettings | None


@dataclass(frozen=True)
class FitSettings:
    """
    initial_theory: The name of the stored emulators that the fit starts from, if it needs any.
    provenance: The JSON that summary.json records of the fit's data and model.
    """

    fit: FitPlan
    initial_theory: str | None
    provenance: Mapping[str, Any]


@dataclass(frozen=True)
class SampledFitSettings(FitSettings):
    sampling: SamplingSettings


@dataclass(frozen=True)
class ImportedFitSettings(FitSettings):
    seed: int


@dataclass(frozen=True)
class StepSettings:
    """`parts` has the stored parts of each data set that `call` takes, by the data set's name."""

    call: DeferredCall[Any]
    parts: Mapping[str, tuple[str, ...]]


@dataclass(frozen=True)
class ReportSettings:
    """
    result_path: That of the study's last step, relative to the results directory.
    provenance: The JSON that summary.json records of the study's settings.
    mock_labels: The label of each model from which a mock data set is drawn, by model name.
    """

    result_path: str
    provenance: Mapping[str, Any]
    mock_labels: Mapping[str, str]
