"""The keys and the plan of a profile study."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from cosmotension.config.base import Expected, Omittable
from cosmotension.config.fields import NameList, Text, to_list
from cosmotension.exceptions import InputError
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.names import require_known_names
from cosmotension.planning.steps import DatasetRef, FitRef, RuleSpec, defer
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner

if TYPE_CHECKING:
    from cosmotension.studies.profile import checks, compute
else:
    checks = LazyModule("cosmotension.studies.profile.checks")
    compute = LazyModule("cosmotension.studies.profile.compute")

_PROFILE_FIT = RuleSpec("profile_fit", megabytes=1500, minutes=20)

_OneOrTwoNames = Annotated[
    Text | Annotated[NameList, Field(max_length=2)], Expected("a parameter, or two as [w0, wa]")
]


class ProfileConfig(StudyConfig):
    """The profile likelihood of one `parameter`, or of two, for `data` under `model`."""

    data: Text
    model: Omittable[Text] = None
    parameter: _OneOrTwoNames

    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        model_name = self.model or planner.fits.get_default_model(self.data)
        members = planner.resolve_members(self.data)
        names, where = to_list(self.parameter), f"{planner.where}.parameter"
        require_known_names("parameter", names, planner.fits.parameter_names, where)
        if {"h", "H0"} <= set(names):
            raise InputError(f"{where}: h and H0 are one parameter. Remove either.")
        fit = FitRef(planner.plan_fit(self.data, model_name)).placeholder
        check = defer(checks.require_sampled_parameters)(
            dataset=DatasetRef(members).placeholder,
            model=planner.defer_model(model_name),
            names=names,
            where=where,
        )
        call = defer(compute.compute_profile)(fit=fit, names=names, where=where)
        return planner.create_plan(
            "profile", planner.create_step(_PROFILE_FIT, call), checks=[check]
        )
