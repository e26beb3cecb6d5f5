"""From a study's config to its plan. The workflow and the library both call `plan_study`."""

from abc import abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

from cosmotension.config.base import ConfigModel, Omittable, parse_config
from cosmotension.config.fields import to_list
from cosmotension.config.solvers import SolverName
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.fits import FitPlanner
from cosmotension.planning.nucleosynthesis import substitute_joint_bbn
from cosmotension.planning.steps import DeferredCall, ModelRef, RuleSpec, Step
from cosmotension.theory.model import Model


@dataclass(frozen=True)
class StudyPlan:
    """
    result_kind: The kind of its result, which selects the report.
    step: The last step, which computes the result.
    checks: Calls that refuse the mistakes that only the data show. They run before any fit.
    fits: The fits behind it.
    labels: Under "data" and "models", the label of each name in figures and verdicts.
    omitted: The figures, tables and pages that its settings rule out.
    uses_simulations: Whether its result depends on the setting `simulations`.
    """

    result_kind: str
    step: Step[Any]
    checks: tuple[DeferredCall[Any], ...]
    fits: tuple[FitPlan, ...]
    labels: dict[str, dict[str, str]]
    omitted: tuple[str, ...]
    uses_simulations: bool


@dataclass(frozen=True)
class StudyPlanner:
    """
    Plans the fits and steps of the study `name`, and collects the labels of what they use.

    where: The study's key path, with which errors start.
    fits: The planner that all studies share.
    """

    name: str
    where: str
    fits: FitPlanner
    seed: int
    simulation_count: int
    solver: str
    data_labels: dict[str, str] = field(default_factory=dict)
    model_labels: dict[str, str] = field(default_factory=dict)

    def resolve_members(self, data: str, key: str = "") -> tuple[str, ...]:
        """Return the data sets in `data`, as "a+b", in canonical order. Errors name `key`."""
        members = self.fits.resolve_members(data, f"{self.where}.{key}" if key else self.where)
        for name in (data, *members, *self.fits.datasets.group_by_source(members)):
            self.data_labels[name] = self.fits.get_data_label(name)
        return members

    def get_model(self, name: str) -> Model:
        """Return the model `name` for use during planning. Calls take `defer_model`."""
        model = self.fits.models.get_model(name, self.where)
        self.model_labels[name] = model.display_name
        return model

    def defer_model(self, name: str) -> Model:
        """Return a placeholder for the model `name`."""
        self.get_model(name)
        return ModelRef(self.fits.models.specs[name]).placeholder

    def plan_fit(
        self,
        data: str,
        model: str,
        noise_model: str = "gaussian",
        noise_model_target: str | None = None,
    ) -> FitPlan:
        """Plan the fit of `data` under `model`, with `noise_model` on `noise_model_target`."""
        self.get_model(model)
        plan = self.fits.plan_fit(
            data, model, self.solver, self.where, noise_model, noise_model_target
        )
        if plan.members:
            self.resolve_members(data)
        self.data_labels[plan.data] = self.fits.get_data_label(plan.data)
        return plan

    def create_step[T](
        self, rule_spec: RuleSpec, call: DeferredCall[T], **wildcards: str
    ) -> Step[T]:
        """Make `call` a job of `rule_spec`. `wildcards` fill its paths, apart from {study}."""
        if "{study}" in rule_spec.output:
            wildcards = {"study": self.name, **wildcards}
        return Step(rule_spec, call, wildcards)

    def create_plan(
        self,
        result_kind: str,
        step: Step[Any],
        *,
        checks: Sequence[DeferredCall[Any]] = (),
        omitted: Sequence[str] = (),
        uses_simulations: bool = False,
        unsampled_fits: Sequence[FitPlan] = (),
    ) -> StudyPlan:
        """Finish the plan of `result_kind`, `step`, `checks`, `omitted` and `uses_simulations`.

        Its fits are those that the steps take, and `unsampled_fits`, which are only validated and
        recorded in the provenance.
        """
        fits = [*(fit for earlier in step.list_steps() for fit in earlier.fits), *unsampled_fits]
        return StudyPlan(
            result_kind=result_kind,
            step=step,
            checks=tuple(checks),
            fits=tuple({fit.directory: fit for fit in fits}.values()),
            labels={"data": self.data_labels, "models": self.model_labels},
            omitted=tuple(omitted),
            uses_simulations=uses_simulations,
        )


class StudyConfig(ConfigModel):
    """
    The keys of a kind of study, apart from `kind`. Each subclass has an entry in the registry.

    DATA_KEYS: The keys that name the data that it fits.
    MEMBER_KEYS: The keys that refer to members of those data, by value or as a mapping's keys.
    MODEL_KEYS: The keys that name its models.
    """

    DATA_KEYS: ClassVar[tuple[str, ...]] = ("data",)
    MEMBER_KEYS: ClassVar[tuple[str, ...]] = ("scatter_on",)
    MODEL_KEYS: ClassVar[tuple[str, ...]] = ("model", "models")

    solver: Omittable[SolverName] = None

    @abstractmethod
    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        """Validate the keys against each other, and plan the fits and steps with `planner`."""

    def list_data_names(self) -> list[str]:
        return self._list_names(self.DATA_KEYS)

    def list_models(self, fits: FitPlanner) -> list[Model]:
        """List the models of `fits` that it names, or else the default model of each data set."""
        names = self._list_names(self.MODEL_KEYS)
        names = names or [fits.get_default_model(data) for data in self.list_data_names()]
        return [fits.models.by_name[name] for name in names if name in fits.models.by_name]

    def with_renamed_data(self, rename: Callable[[str], str], where: str) -> Self:
        """Return a copy with `rename` applied to each data name. `where` is its key path."""
        entry = self.to_entry()
        for key in entry.keys() & {*self.DATA_KEYS, *self.MEMBER_KEYS}:
            if isinstance(entry[key], Mapping):
                entry[key] = {rename(name): value for name, value in entry[key].items()}
            elif isinstance(entry[key], list):
                entry[key] = [rename(name) for name in entry[key]]
            else:
                entry[key] = rename(entry[key])
        return parse_config(type(self), entry, where)

    def _list_names(self, keys: Sequence[str]) -> list[str]:
        entry = self.to_entry()
        return [name for key in keys for name in to_list(entry.get(key, []))]


def plan_study(config: StudyConfig, planner: StudyPlanner) -> StudyPlan:
    """Plan the study `config` with `planner`.

    If any of its models changes N_eff, all get the joint BBN constraint, since fits are comparable
    only on the same data.
    """
    if not all(model.has_standard_n_eff for model in config.list_models(planner.fits)):
        datasets = planner.fits.datasets
        config = config.with_renamed_data(
            lambda data: substitute_joint_bbn(data, datasets), planner.where
        )
    return config.create_plan(planner)
