"""The keys and the plan of a leave-out study."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from cosmotension.config.base import Expected, Omittable
from cosmotension.config.fields import Flag, NameList, NameOrList, NoiseModelName, Text, to_list
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.planning.grouping import Bins, GroupingConfig, GroupingKey
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.steps import DatasetRef, FitRef, RuleSpec, SamplesRef, defer
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner

if TYPE_CHECKING:
    from cosmotension.studies.loo import compute, groups, prediction
else:
    compute = LazyModule("cosmotension.studies.loo.compute")
    groups = LazyModule("cosmotension.studies.loo.groups")
    prediction = LazyModule("cosmotension.studies.loo.prediction")

_LEAVE_OUT = RuleSpec(
    "leave_out",
    "numbers/{study}/{fit}/leave_out.npz",
    "studies/{study}/{fit}/leave_out.log",
    megabytes=1500,
    minutes=20,
    priority=10,  # the longest jobs after the fits
)
_COMPARE_PREDICTIONS = RuleSpec("compare_predictions")

_GROUPING_KEYS = ("bins", "within")

_Presets = Annotated[dict[str, NameList], Expected("named lists of groups, as {LRG: [LRG1, LRG2]}")]


class LeaveOutConfig(StudyConfig):
    """How well each of `models` predicts each group of the member `leave_out` of `data`."""

    MEMBER_KEYS = ("leave_out", "scatter_on")

    data: NameOrList
    models: NameList
    leave_out: Omittable[Text] = None
    by: Omittable[GroupingKey] = None
    bins: Omittable[Bins] = None
    within: Omittable[Text] = None
    scatter: NoiseModelName = "gaussian"
    scatter_on: Omittable[Text] = None
    explorer: Omittable[Flag] = None
    presets: _Presets = Field(default_factory=dict)

    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        grouping_config = self._resolve_grouping(planner.where)
        grouping = grouping_config.defer_grouping() if grouping_config else None
        is_by_point = grouping_config is not None and grouping_config.by == "point"
        has_explorer = not is_by_point if self.explorer is None else self.explorer
        members = {data: self._resolve_member(data, planner) for data in to_list(self.data)}

        def defer_predictions(data: str, model: str) -> compute.ModelPredictions:
            fit = planner.plan_fit(data, model, self.scatter, self.scatter_on)
            call = defer(prediction.predict_withheld_groups)(
                fit=FitRef(fit).placeholder,
                member=members[data],
                grouping=grouping,
                with_explorer=has_explorer,
                seed=planner.seed,
                with_best_fits=len(self.models) > 1,
            )
            return defer(compute.ModelPredictions)(
                model=planner.defer_model(model),
                posterior=SamplesRef(fit).placeholder,
                result=planner.create_step(_LEAVE_OUT, call, fit=fit.directory).placeholder,
            ).placeholder

        predictions = {
            data: [defer_predictions(data, model) for model in self.models] for data in members
        }
        checks = [
            defer(groups.validate_groups)(
                dataset=DatasetRef((member,)).placeholder, grouping=grouping, presets=self.presets
            )
            for member in dict.fromkeys(members.values())
            if grouping_config or self.presets
        ]
        call = defer(compute.compare_predictions)(predictions=predictions, presets=self.presets)
        step = planner.create_step(_COMPARE_PREDICTIONS, call)
        omitted = [] if has_explorer else ["explorer"]
        return planner.create_plan("loo", step, checks=checks, omitted=omitted)

    def _resolve_grouping(self, where: str) -> GroupingConfig | None:
        """Merge `by` with the `bins` and `within` beside it. None selects the default groups."""
        overrides = {key: value for key, value in self.to_entry().items() if key in _GROUPING_KEYS}
        if self.by:
            return GroupingConfig.from_key(self.by).model_copy(update=overrides)
        if overrides:
            raise InputError(f"{where}: add `by`, the column that goes with `{min(overrides)}`.")
        return None

    def _resolve_member(self, data: str, planner: StudyPlanner) -> str:
        """Return the member of `data` that is left out. A single data set needs no `leave_out`."""
        members = planner.resolve_members(data)
        if not self.leave_out and len(members) > 1:
            raise InputError(f"{planner.where}: add `leave_out`, to name one of {list(members)}.")
        name = self.leave_out or data
        is_resolvable = name in planner.fits.chains or name == data
        candidates = planner.resolve_members(name) if is_resolvable else (name,)
        if len(candidates) > 1 or candidates[0] not in members:
            raise build_unknown_name_error("data set", name, members, f"{planner.where}.leave_out")
        return candidates[0]
