"""
The workflow's jobs as a graph of tasks.

A task's digest covers exactly what its job is given: its settings, its code, and the digests of
its inputs. A job therefore cannot depend on a setting that its digest lacks.
"""

import json
from collections.abc import Iterable
from dataclasses import is_dataclass
from typing import Any

from cosmotension.pipeline.code_files import CodeStage
from cosmotension.pipeline.digests import compute_code_digest, get_code_checksums
from cosmotension.pipeline.manifests import Task
from cosmotension.pipeline.plan import Plan
from cosmotension.pipeline.settings import (
    DataSettings,
    EmulatorSettings,
    ImportedFitSettings,
    RecombinationSettings,
    ReportSettings,
    SampledFitSettings,
    StepSettings,
)
from cosmotension.planning.chain_spec import ChainSpec
from cosmotension.planning.dataset_spec import DatasetSpec
from cosmotension.planning.emulators import (
    RECOMBINATION,
    get_lcdm_emulator_name,
    get_recombination_emulator_name,
)
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.planning.provenance import build_provenance
from cosmotension.planning.steps import DatasetRef, FitRef, Step
from cosmotension.reporting.contents import ReportContents
from cosmotension.storage.hashing import compute_digest
from cosmotension.studies.report.contents import load_contents

_FIT_FILES = ("summary.json", "chain.txt", "chain.paramnames", "chain.ranges", "theory.npz")


class TaskGraph:
    """Builds each task of `plan` on first use, by the name of its output less any .npz."""

    def __init__(self, plan: Plan) -> None:
        self._plan, self._fits = plan, plan.fits
        self._tasks: dict[str, Task[Any]] = {}

    def get_task(self, name: str) -> Task[Any]:
        if name not in self._tasks:
            self._tasks[name] = self._build_task(name)
        return self._tasks[name]

    def get_study_digests(self) -> dict[str, str]:
        return {study: self.get_task(f"studies/{study}").digest for study in self._plan.studies}

    def get_contents(self, study: str) -> ReportContents:
        plan = self._plan.studies[study]
        return load_contents(plan.result_kind, plan.omitted)

    def _build_task(self, name: str) -> Task[Any]:
        match name.split("/", 1):
            case "data", part:
                return self._build_data_task(name, part)
            case "emulators", emulator:
                return self._build_emulator_task(name, emulator)
            case "fits", directory:
                return self._build_fit_task(name, directory)
            case "studies", study:
                return self._build_study_task(name, study)
        return self._build_step_task(name, self._plan.steps[f"{name}.npz"])

    def _build_data_task(self, name: str, part: str) -> Task[Any]:
        specs = [spec.without_label() for spec in self._fits.datasets.list_part_specs(part)]
        # A mock also depends on the code that predicts it.
        is_mock = any(spec.claims.is_mock for spec in specs)
        stage = CodeStage.STUDY if is_mock else CodeStage.DATA
        return self._create_task(name, stage, DataSettings(specs), [], [name])

    def _build_emulator_task(self, name: str, emulator: str) -> Task[Any]:
        outputs = [f"{name}.npz"]
        if emulator.startswith(RECOMBINATION) and emulator not in self._fits.emulators.planned:
            solver = emulator.partition("@")[2] or "camb"
            return self._create_task(
                name, CodeStage.THEORY, RecombinationSettings(solver), [], outputs
            )
        planned = self._fits.emulators.planned[emulator]
        initial_theory = get_recombination_emulator_name(planned.solver)
        # Where only the data show the precision, the emulator's own job runs the initial design.
        designs = planned.designs if planned.parts else ()
        emulator_names = [initial_theory, *map(get_lcdm_emulator_name, designs)]
        inputs = [f"emulators/{emulator_name}" for emulator_name in emulator_names]
        inputs += _list_data_tasks(planned.parts)
        settings = EmulatorSettings(planned, initial_theory)
        return self._create_task(name, CodeStage.FIT, settings, inputs, outputs)

    def _build_fit_task(self, name: str, directory: str) -> Task[Any]:
        fit, sampling = self._fits.planned[directory], self._plan.sampling
        common = fit, next(iter(fit.emulators), None), build_provenance([fit], self._fits.datasets)
        settings = (
            ImportedFitSettings(*common, sampling.seed)
            if fit.chain
            else SampledFitSettings(*common, sampling)
        )
        inputs = _list_data_tasks(fit.parts)
        inputs += [f"emulators/{emulator}" for emulator in fit.emulators]
        is_external = fit.chain or sampling.sampler != "emcee"
        stage = CodeStage.CHAINS if is_external else CodeStage.FIT
        outputs = [f"{name}/{file}" for file in _FIT_FILES]
        return self._create_task(name, stage, settings, inputs, outputs)

    def _build_step_task(self, name: str, step: Step[Any]) -> Task[Any]:
        call = step.call
        parts_by_data = {
            "+".join(data.members): self._fits.datasets.group_by_source(data.members)
            for data in call.find_references(DatasetRef)
        }
        inputs = [f"fits/{fit.directory}" for fit in step.fits]
        for parts in (
            *parts_by_data.values(),
            *(fit.plan.parts for fit in call.find_references(FitRef)),
        ):
            inputs += _list_data_tasks(parts)
        inputs += [dependency.name for dependency in call.find_references(Step)]
        settings = StepSettings(call, parts_by_data)
        return self._create_task(name, CodeStage.STUDY, settings, inputs, [step.output])

    def _build_study_task(self, name: str, study: str) -> Task[Any]:
        plan, provenance = self._plan.studies[study], self._plan.get_provenance(study)
        step = plan.step
        specs = self._fits.datasets.list_specs(part for fit in plan.fits for part in fit.parts)
        mock_models = [mock.config.model for spec in specs for mock in spec.mocks]
        mock_labels = {
            model: self._fits.models.by_name[model].display_name for model in mock_models
        }
        settings = ReportSettings(step.output, provenance, mock_labels)
        outputs = [f"{name}/{file}" for file in self.get_contents(study).files]
        return self._create_task(name, CodeStage.REPORT, settings, [step.name], outputs)

    def _create_task[S](
        self,
        name: str,
        stage: CodeStage,
        settings: S,
        input_names: Iterable[str],
        outputs: Iterable[str],
    ) -> Task[S]:
        """
        Create the task `name`, which writes `outputs`. Its digest covers its `settings`, the code
        of its `stage`, and the digests of the tasks `input_names`.
        """
        inputs = {input_name: self.get_task(input_name).digest for input_name in input_names}
        checksums: dict[str, str] = {}
        class_builds: dict[str, str] = {}

        def visit_value(value: Any) -> Any:
            """Serialize `value`, and collect the user's files that it names."""
            if isinstance(value, ChainSpec | DatasetSpec | ModelSpec):
                checksums.update(value.file_checksums)
            if isinstance(value, ModelSpec):
                class_builds.update(value.class_builds)
            return _to_json_value(value)

        # Keys are not sorted: their order in the config is the order of parameters and of rows.
        serialized = json.dumps(vars(settings), default=visit_value)
        return Task(
            name=name,
            digest=compute_digest([name, serialized, compute_code_digest(stage), inputs]),
            settings=settings,
            inputs=inputs,
            outputs=tuple(outputs),
            checksums=checksums,
            code_checksums=get_code_checksums(stage),
            class_builds=class_builds,
        )


def _list_data_tasks(parts: Iterable[str]) -> list[str]:
    return [f"data/{part}" for part in parts]


def _to_json_value(value: Any) -> Any:
    """Convert what JSON lacks. An dependency step counts through its own task's digest."""
    if isinstance(value, Step):
        return value.name
    if isinstance(value, set | frozenset):
        return sorted(value)
    return [type(value).__name__, vars(value)] if is_dataclass(value) else repr(value)
