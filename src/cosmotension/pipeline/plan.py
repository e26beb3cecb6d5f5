"""All that a config asks for: its studies, and the fits and data sets behind them."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any

import yaml

from cosmotension.chains.montepython_sampler.checkout import (
    read_montepython_version,
    require_builtin_model,
)
from cosmotension.config.workflow import merge_config, parse_workflow_config
from cosmotension.exceptions import InputError
from cosmotension.pipeline.settings import MontePythonSettings, SamplingSettings
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.planning.fits import FitPlanner
from cosmotension.planning.names import require_known_names
from cosmotension.planning.provenance import build_provenance
from cosmotension.planning.solvers import select_solver
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner, plan_study
from cosmotension.storage.records import serialize_record
from cosmotension.studies.registry import parse_study_config


class Plan:
    """
    The work that the user's config `entries` request of the workflow in the directory `root`.

    The shipped studies stay available by name beside the user's, but `default_studies` are the
    user's alone if there are any.
    """

    def __init__(self, entries: Mapping[str, Any], root: Path) -> None:
        shipped_config = parse_workflow_config(_read_yaml(root / "config" / "config.yaml"))
        user_config = parse_workflow_config(entries)
        self.config = config = merge_config(shipped_config, user_config)
        self.mirror = config.mirror or os.environ.get("COSMOTENSION_MIRROR")
        self.solver_cache_path = (
            config.class_cache or os.environ.get("COSMOTENSION_CLASS_CACHE") or "resources/class"
        )
        if self.mirror and not Path(self.mirror).expanduser().is_dir():
            raise InputError(f"mirror: {self.mirror} is not a directory. Correct it or remove it.")

        requires_class = config.sampler == "montepython"
        if requires_class and entries.get("solver") == "camb":
            raise InputError("config.solver: MontePython runs only CLASS. Remove `solver: camb`.")
        solver = "class" if requires_class else config.solver
        datasets = DatasetRegistry(config.datasets)
        self.fits = FitPlanner(datasets, config.models, config.chains, solver, requires_class)
        self.default_studies = list(user_config.studies or config.studies)
        studies = dict(self._plan_studies())
        self.studies = {name: studies[name] for name in config.studies if name in studies}
        self.steps = {
            step.output: step for study in self.studies.values() for step in study.step.list_steps()
        }
        montepython = self._resolve_montepython(user_config.studies)
        self.sampling = SamplingSettings(
            config.seed, config.effective_samples, config.sampler, montepython
        )
        self.targets = {name: [name] for name in self.studies}
        for target, names in config.targets.items():
            require_known_names("study", names, config.studies, f"config.targets.{target}")
            self.targets[target] = [name for name in names if name in self.studies]

    def get_provenance(self, name: str) -> dict[str, Any]:
        """Return the settings, checksums and labels that a study's summary.json records."""
        study = self.studies[name]
        settings = {"study": self.config.studies[name], **serialize_record(self.sampling)}
        if study.uses_simulations:
            settings["simulations"] = self.config.simulations
        provenance = {"name": name, "seed": self.config.seed, "settings": settings}
        provenance |= build_provenance(study.fits, self.fits.datasets)
        return provenance | {"labels": study.labels, "omitted": list(study.omitted)}

    def is_user_defined(self, member: str) -> bool:
        """Return whether the data set `member`, or any that it joins, is not built in."""
        return any(name in self.config.datasets for name in member.split("+"))

    def needs_preflight(self, directory: str) -> bool:
        """Return whether the fit in `directory` has user-defined data or a user-defined model."""
        fit = self.fits.planned[directory]
        model, specs = self.fits.models.by_name[fit.model.name], self.fits.datasets.specs
        is_user_model = model.name in self.config.models or bool(model.custom_functions)
        return is_user_model or not all(specs[name].is_builtin for name in fit.members)

    def _plan_studies(self) -> Iterator[tuple[str, StudyPlan]]:
        """
        Yield each study's name and plan, skipping a shipped one that the user's entries invalidate.

        The user's studies, and those on the default solver, get the first choice of directories.
        """
        sampling, planners = (self.config.seed, self.config.simulations), []
        configs: dict[str, StudyConfig] = {}
        for name, entry in self.config.studies.items():
            with self._ignore_errors_if_shipped(name):
                where = f"config.studies.{name}"
                configs[name] = parse_study_config(entry, where)
                solver = select_solver(configs[name], self.fits, where)
                planners.append(StudyPlanner(name, where, self.fits, *sampling, solver))
        planners.sort(
            key=lambda planner: (
                planner.name not in self.default_studies,
                planner.solver != self.fits.default_solver,
            )
        )
        for planner in planners:
            with self._ignore_errors_if_shipped(planner.name):
                yield planner.name, plan_study(configs[planner.name], planner)

    def _ignore_errors_if_shipped(self, study: str) -> AbstractContextManager[None]:
        return nullcontext() if study in self.default_studies else suppress(InputError)

    def _resolve_montepython(self, user_studies: Iterable[str]) -> MontePythonSettings | None:
        """Return MontePython's settings if it is the sampler, and refuse models that it lacks."""
        if self.config.sampler != "montepython":
            return None
        if not (settings := self.config.montepython):
            raise InputError("config: `sampler: montepython` needs `montepython: {path: ...}`.")
        # A shipped study in a built-in model is refused only if it is asked for, by its job.
        requested = {fit.directory for name in user_studies for fit in self.studies[name].fits}
        for directory, fit in self.fits.planned.items():
            if not fit.chain and (directory in requested or fit.model.name in self.config.models):
                require_builtin_model(self.fits.models.by_name[fit.model.name])
        checkout = Path(settings.path).expanduser()
        return MontePythonSettings(
            str(checkout), read_montepython_version(checkout), settings.max_steps
        )


def _read_yaml(path: Path) -> dict[str, Any]:
    return yaml.safe_load(path.read_text(encoding="utf-8"))
