"""The keys and the plan of an evaluate study."""

from typing import TYPE_CHECKING

from cosmotension.config.base import Omittable
from cosmotension.config.fields import ParameterValues, Text
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.steps import DatasetRef, RuleSpec, SolverRef, defer
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner

if TYPE_CHECKING:
    from cosmotension.fitting import evaluation
    from cosmotension.studies.evaluate import compute
else:
    evaluation = LazyModule("cosmotension.fitting.evaluation")
    compute = LazyModule("cosmotension.studies.evaluate.compute")

_EVALUATE_POINT = RuleSpec("evaluate_point", megabytes=2000, minutes=45)


class EvaluateConfig(StudyConfig):
    """The prediction and χ² of `model` for `data` at the parameter `values`."""

    data: Text
    model: Omittable[Text] = None
    values: ParameterValues

    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        model_name = self.model or planner.fits.get_default_model(self.data)
        members = planner.resolve_members(self.data)
        fit = planner.plan_fit("+".join(members), model_name)
        dataset, model = DatasetRef(members).placeholder, planner.defer_model(model_name)
        where = f"{planner.where}.values"
        check = defer(evaluation.resolve_parameter_values)(
            dataset=dataset, model=model, given=self.values, location=where
        )
        call = defer(compute.compute_evaluate_study)(
            dataset=dataset,
            model=model,
            given=self.values,
            where=where,
            solver=SolverRef(planner.solver).placeholder,
        )
        step = planner.create_step(_EVALUATE_POINT, call)
        return planner.create_plan("evaluate", step, checks=[check], unsampled_fits=[fit])
