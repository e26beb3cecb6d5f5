"""The keys and the plan of a fit study. Lists of data or models give a table of constraints."""

from typing import TYPE_CHECKING

from pydantic import Field

from cosmotension.config.base import Omittable
from cosmotension.config.fields import (
    NOISE_MODEL_PARAMETERS,
    NameList,
    NameOrList,
    NoiseModelName,
    Text,
    to_list,
)
from cosmotension.exceptions import InputError
from cosmotension.parameters import PIVOT_SYMBOLS
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.names import require_known_names
from cosmotension.planning.steps import FitRef, RuleSpec, SamplesRef, defer
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner

if TYPE_CHECKING:
    from cosmotension.studies.fit import compute
    from cosmotension.studies.fit.constraints import compute as constraints
else:
    compute = LazyModule("cosmotension.studies.fit.compute")
    constraints = LazyModule("cosmotension.studies.fit.constraints.compute")

_DESCRIBE_FIT = RuleSpec("describe_fit")
_TABULATE_CONSTRAINTS = RuleSpec("tabulate_constraints")


class FitConfig(StudyConfig):
    """The fit of each of `data` under each model. `parameters` lists those that it shows."""

    data: NameOrList
    model: Omittable[NameOrList] = None
    models: Omittable[NameList] = None
    scatter: NoiseModelName = "gaussian"
    scatter_on: Omittable[Text] = None
    parameters: NameList = Field(default_factory=list)

    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        if self.model and self.models:
            raise InputError(f"{planner.where}: give either `model` or `models`.")
        model_names = self.models or self.model
        plans = [
            planner.plan_fit(data, model, self.scatter, self.scatter_on)
            for data in to_list(self.data)
            for model in to_list(model_names or planner.fits.get_default_model(data))
        ]
        fits = list({fit.directory: fit for fit in plans}.values())
        self._validate_parameters(fits, planner)
        if isinstance(self.data, list) or isinstance(model_names, list):
            return self._plan_constraints(fits, planner)
        return self._plan_single_fit(fits[0], planner)

    def _validate_parameters(self, fits: list[FitPlan], planner: StudyPlanner) -> None:
        """Refuse a name in `parameters` that none of `fits` can have."""
        models = [planner.get_model(fit.model.name) for fit in fits]
        class_names = [name for model in models for name in model.class_derived]
        extra_names = {*PIVOT_SYMBOLS, *NOISE_MODEL_PARAMETERS, *class_names}
        names = [name for name in self.parameters if name not in extra_names]
        where = f"{planner.where}.parameters"
        require_known_names("parameter", names, planner.fits.parameter_names, where)

    def _plan_constraints(self, fits: list[FitPlan], planner: StudyPlanner) -> StudyPlan:
        call = defer(constraints.compute_constraints_study)(
            posteriors=[SamplesRef(fit).placeholder for fit in fits],
            models=[planner.defer_model(fit.model.name) if fit.members else None for fit in fits],
            shown=self.parameters,
            where=planner.where,
        )
        step = planner.create_step(_TABULATE_CONSTRAINTS, call)
        omitted = _list_omitted_dark_energy_outputs(fits, planner)
        return planner.create_plan("constraints", step, omitted=omitted)

    def _plan_single_fit(self, fit: FitPlan, planner: StudyPlanner) -> StudyPlan:
        omitted = _list_omitted_dark_energy_outputs([fit], planner)
        if not fit.members:
            omitted += ["residuals", "points"]
        if not fit.uses_matter_power:
            omitted.append("bin_pairs")
        call = defer(compute.compute_fit_study)(
            fit=FitRef(fit).placeholder if fit.members else SamplesRef(fit).placeholder,
            shown=self.parameters,
            where=planner.where,
        )
        return planner.create_plan("fit", planner.create_step(_DESCRIBE_FIT, call), omitted=omitted)


def _list_omitted_dark_energy_outputs(fits: list[FitPlan], planner: StudyPlanner) -> list[str]:
    """List the outputs about w(z) for which no fit with data has the model."""
    models = [planner.get_model(fit.model.name) for fit in fits if fit.members]
    omitted = []
    if not any(model.has_dynamical_dark_energy for model in models):
        omitted.append("equation_of_state")
    if not any(model.w_bins for model in models):
        omitted.append("principal_components")
    return omitted
