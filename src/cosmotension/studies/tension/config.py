"""The keys and the plan of a tension study. Several pairs or models give a matrix."""

from itertools import combinations
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from cosmotension.config.base import Expected, Omittable
from cosmotension.config.fields import NameList, NameOrList, NoiseModelName, Text, to_list
from cosmotension.exceptions import InputError
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.grouping import GroupingConfig, GroupingKey
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.names import require_known_names
from cosmotension.planning.steps import DatasetRef, FitRef, RuleSpec, SamplesRef, defer
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner

if TYPE_CHECKING:
    from cosmotension.statistics import attribution
    from cosmotension.studies.tension import compute, distance
    from cosmotension.studies.tension.matrix import compute as matrix
    from cosmotension.studies.tension.matrix import pair
    from cosmotension.studies.tension.parameters import compute as parameters
else:
    attribution = LazyModule("cosmotension.statistics.attribution")
    compute = LazyModule("cosmotension.studies.tension.compute")
    distance = LazyModule("cosmotension.studies.tension.distance")
    matrix = LazyModule("cosmotension.studies.tension.matrix.compute")
    pair = LazyModule("cosmotension.studies.tension.matrix.pair")
    parameters = LazyModule("cosmotension.studies.tension.parameters.compute")

_MEASURE_DISTANCE = RuleSpec(
    "measure_distance",
    "numbers/{study}/distance_{side}.npz",
    "studies/{study}/distance_{side}.log",
    megabytes=1500,
    minutes=15,
    priority=10,  # long jobs follow it
)
_MEASURE_TENSION = RuleSpec("measure_tension", megabytes=1500, minutes=15, priority=10)
_COMPARE_PARAMETERS = RuleSpec("compare_parameters")
_COMPARE_PAIR = RuleSpec(
    "compare_pair", "pairs/{pair}.npz", "pairs/{pair}.log", megabytes=1500, minutes=10
)
_COLLECT_MATRIX = RuleSpec("collect_matrix")

_SeveralNames = Annotated[
    NameList, Field(min_length=2), Expected("a list of two or more data sets")
]
_Groupings = Annotated[
    dict[str, GroupingKey], Expected("a column for each data set, as {pantheon_plus: survey}")
]


class TensionConfig(StudyConfig):
    """The tension between `a` and `b`, or between all `pairs_of` a list, under each model."""

    DATA_KEYS = ("a", "b", "pairs_of")
    MEMBER_KEYS = ("groups", "scatter_on")

    a: Omittable[Text] = None
    b: Omittable[Text] = None
    pairs_of: Omittable[_SeveralNames] = None
    model: Omittable[NameOrList] = None
    models: Omittable[NameList] = None
    scatter: NoiseModelName = "gaussian"
    scatter_on: Omittable[Text] = None
    hypothetical: Omittable[Literal["refitted", "pinned"]] = None
    groups: _Groupings = Field(default_factory=dict)

    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        self._validate_keys(planner.where)
        sides = self.list_data_names()
        models = to_list(self.models or self.model or planner.fits.get_default_model(*sides))
        is_matrix = bool(self.pairs_of) or len(models) > 1
        has_data = all(map(planner.fits.has_data, sides))
        if (self.groups or self.hypothetical) and (is_matrix or not has_data):
            key = "groups" if self.groups else "hypothetical"
            requirement = "one pair in one model" if is_matrix else "the data of both sides"
            raise InputError(f"{planner.where}: `{key}` needs {requirement}. Remove it.")
        if is_matrix:
            return self._plan_matrix(sides, models, planner)
        fits = _plan_pair_fits(sides[0], sides[1], models[0], planner)
        if has_data:
            return self._plan_data_tension(fits, planner)
        a, b = (SamplesRef(fit).placeholder for fit in fits)
        call = defer(parameters.compute_parameter_tension)(a=a, b=b, seed=planner.seed)
        return planner.create_plan("parameters", planner.create_step(_COMPARE_PARAMETERS, call))

    def _validate_keys(self, where: str) -> None:
        if self.scatter != "gaussian":
            raise InputError(
                f"{where}: the tension statistics assume Gaussian scatter, so they refuse "
                f"'{self.scatter}'. Compare scatter models in an evidence study."
            )
        if bool(self.pairs_of) == bool(self.a) or bool(self.a) != bool(self.b):
            raise InputError(f"{where}: give either `a` and `b`, or `pairs_of`.")
        if self.model and self.models:
            raise InputError(f"{where}: give either `model` or `models`.")

    def _plan_data_tension(self, fits: list[FitPlan], planner: StudyPlanner) -> StudyPlan:
        """Plan all statistics of one pair. `fits` are those of `a`, of `b` and of both."""
        joint_plan = fits[2]
        require_known_names("data set", self.groups, joint_plan.members, f"{planner.where}.groups")
        groupings = {
            member: GroupingConfig.from_key(key).defer_grouping()
            for member, key in self.groups.items()
        }
        checks = [
            defer(attribution.list_groups)(
                dataset=DatasetRef((member,)).placeholder, groupings=groupings
            )
            for member in groupings
        ]
        a, b, joint = (FitRef(fit).placeholder for fit in fits)
        distances = []
        for side, target, source in (("a", a, b), ("b", b, a)):
            distance_call = defer(distance.compute_data_space_distance)(
                target=target,
                source=source,
                joint=joint,
                pinned=self.hypothetical == "pinned",
                seed=planner.seed,
            )
            distances.append(planner.create_step(_MEASURE_DISTANCE, distance_call, side=side))
        call = defer(compute.compute_tension)(
            a=a,
            b=b,
            joint=joint,
            distances=[step.placeholder for step in distances],
            groupings=groupings,
            simulation_count=planner.simulation_count,
            seed=planner.seed,
        )
        return planner.create_plan(
            "tension",
            planner.create_step(_MEASURE_TENSION, call),
            checks=checks,
            omitted=[] if joint_plan.uses_matter_power else ["bin_pairs"],
            uses_simulations=True,
        )

    def _plan_matrix(self, sides: list[str], models: list[str], planner: StudyPlanner) -> StudyPlan:
        """Plan with `planner` the tension of each pair of `sides` under each of `models`."""
        cells = [
            self._plan_matrix_cell(a, b, model, planner)
            for model in models
            for a, b in combinations(sides, 2)
        ]
        step = planner.create_step(
            _COLLECT_MATRIX, defer(matrix.compute_tension_matrix)(cells=cells)
        )
        has_pair_steps = len(step.list_steps()) > 1
        return planner.create_plan("matrix", step, uses_simulations=has_pair_steps)

    def _plan_matrix_cell(
        self, a: str, b: str, model: str, planner: StudyPlanner
    ) -> matrix.CellInput:
        """Plan with `planner` the tension of `a` and `b` under `model`.

        Among `pairs_of`, two data sets that may not be joined get a note in place of a result.
        """
        planner.get_model(model)
        sides_with_data = [side for side in (a, b) if planner.fits.has_data(side)]
        for side in sides_with_data:
            planner.resolve_members(side)  # a mistake within one side is an error, not a note
        has_data = len(sides_with_data) == 2
        if self.pairs_of and has_data:
            try:
                planner.resolve_members(f"{a}+{b}")
            except InputError as error:
                note = str(error).removeprefix(f"{planner.where}: ")
                return defer(matrix.CellInput)(a=a, b=b, model=model, note=note).placeholder
        fits = _plan_pair_fits(a, b, model, planner)
        call = defer(pair.compute_pair_tension)(
            fits=[(FitRef(fit) if has_data else SamplesRef(fit)).placeholder for fit in fits],
            simulation_count=planner.simulation_count,
            seed=planner.seed,
        )
        suffix = "@class" if any(fit.solver == "class" for fit in fits) else ""
        path = f"{fits[0].data}/{fits[1].data}/{model}{suffix}"
        result = planner.create_step(_COMPARE_PAIR, call, pair=path).placeholder
        return defer(matrix.CellInput)(a=a, b=b, model=model, result=result).placeholder


def _plan_pair_fits(a: str, b: str, model: str, planner: StudyPlanner) -> list[FitPlan]:
    """Plan with `planner` the fits of `a`, `b` and, if both have data, a+b under `model`."""
    joint = [f"{a}+{b}"] if planner.fits.has_data(a) and planner.fits.has_data(b) else []
    return [planner.plan_fit(data, model) for data in (a, b, *joint)]
