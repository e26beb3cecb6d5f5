"""The keys and the plan of an evidence study."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from cosmotension.config.base import Expected, Omittable
from cosmotension.config.fields import (
    UNIQUE_ITEMS,
    NameList,
    NoiseModelName,
    Number,
    Text,
    to_list,
)
from cosmotension.exceptions import InputError
from cosmotension.parameters import EXTENSIONS
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.steps import (
    DatasetRef,
    DeferredCall,
    FitRef,
    ModelRef,
    RuleSpec,
    SamplesRef,
    defer,
)
from cosmotension.planning.studies import StudyConfig, StudyPlan, StudyPlanner
from cosmotension.studies.evidence.grid import AxisOption, GridPoint, build_grid
from cosmotension.studies.evidence.substitution import have_same_rows, substitute_datasets

if TYPE_CHECKING:
    from cosmotension.studies.evidence import cells, checks, compute
else:
    cells = LazyModule("cosmotension.studies.evidence.cells")
    checks = LazyModule("cosmotension.studies.evidence.checks")
    compute = LazyModule("cosmotension.studies.evidence.compute")

_AVERAGE_MODELS = RuleSpec("average_models")

_NoiseModels = Annotated[
    NoiseModelName | Annotated[list[NoiseModelName], Field(min_length=1), UNIQUE_ITEMS],
    Expected("a scatter model, or a list of different ones, as [gaussian, scaled]"),
]
_Axis = Annotated[
    dict[str, Annotated[AxisOption | None, Expected("{data: ...}, {priors: ...} or {}")]],
    Field(min_length=1),
    Expected("named options, as {wide: {}, narrow: {priors: {w0: [-2, 0]}}}"),
]
_AxisWeights = Annotated[
    dict[str, Annotated[Number, Field(gt=0, le=1e300), Expected("a number above 0")]],
    Expected("a weight for each option, as {gaussian: 2, scaled: 1}"),
]
_Axes = Annotated[dict[str, _Axis], Expected("named axes")]
_Weights = Annotated[dict[str, _AxisWeights], Expected("weights by axis")]

type _GridFits = list[tuple[GridPoint, FitPlan]]


class EvidenceConfig(StudyConfig):
    """The evidence of each of `models` for `data`, averaged over `scatter` and further `axes`."""

    data: Text
    models: NameList
    scatter: _NoiseModels = "gaussian"
    scatter_on: Omittable[Text] = None
    axes: _Axes = Field(default_factory=dict)
    weights: _Weights = Field(default_factory=dict)

    def create_plan(self, planner: StudyPlanner) -> StudyPlan:
        noise_models = to_list(self.scatter)
        grid = build_grid(self.models, noise_models, self.axes, self.weights, planner.where)
        members = planner.resolve_members(self.data)
        grid_fits = [(point, self._plan_grid_fit(point, members, planner)) for point in grid]
        self._label_variants(grid_fits, planner)
        call = defer(compute.compute_evidence_study)(
            cells=self._defer_cells(grid_fits, planner),
            simulations=planner.simulation_count,
            seed=planner.seed,
        )
        is_dynamical = any(
            planner.get_model(name).has_dynamical_dark_energy for name in self.models
        )
        return planner.create_plan(
            "evidence",
            planner.create_step(_AVERAGE_MODELS, call),
            checks=[
                *_plan_same_points_checks(grid_fits, planner),
                *self._plan_prior_checks(grid_fits, planner),
            ],
            omitted=[] if is_dynamical else ["equation_of_state"],
            uses_simulations=True,
        )

    def _plan_grid_fit(
        self, point: GridPoint, members: tuple[str, ...], planner: StudyPlanner
    ) -> FitPlan:
        """Plan with `planner` the fit of `point`, whose options may replace some of `members`."""
        data, target = self.data, self.scatter_on
        if point.data:
            new_members, replacements = substitute_datasets(point.data, members, planner)
            data, target = "+".join(new_members), replacements.get(target or "", target)
        planner.get_model(point.model)
        where = f"{planner.where}.axes"
        variant = planner.fits.models.register_variant(point.model, point.priors, where)
        return planner.plan_fit(data, variant, point.choices["scatter"], target)

    def _defer_cells(self, grid_fits: _GridFits, planner: StudyPlanner) -> list[cells.GridCell]:
        # Δχ² is calibrated at one set of choices, so that its cost does not grow with the grid.
        calibrated_choices = next(
            (point.choices for point, _ in grid_fits if point.choices["scatter"] == "gaussian"),
            None,
        )
        grid_cells = []
        for point, fit in grid_fits:
            may_nest_another = (
                len(self.models) > 1 and planner.get_model(point.model).free_parameters
            )
            is_calibrated = may_nest_another and point.choices == calibrated_choices
            cell = defer(cells.GridCell)(
                model=ModelRef(fit.model.with_name(point.model)).placeholder,
                choices=point.choices,
                posterior=SamplesRef(fit).placeholder,
                weight=point.weight,
                model_weight=point.model_weight,
                fit=FitRef(fit).placeholder if is_calibrated else None,
            )
            grid_cells.append(cell.placeholder)
        return grid_cells

    def _label_variants(self, grid_fits: _GridFits, planner: StudyPlanner) -> None:
        """Label each model that has an axis's priors with the names of those options."""
        prior_axes = {
            axis
            for axis, options in self.axes.items()
            if any(option and option.priors is not None for option in options.values())
        }
        labels = planner.model_labels
        for point, fit in grid_fits:
            if fit.model.name != point.model:
                options = [option for axis, option in point.choices.items() if axis in prior_axes]
                labels[fit.model.name] = f"{labels[point.model]} ({', '.join(options)})"

    def _plan_prior_checks(
        self, grid_fits: _GridFits, planner: StudyPlanner
    ) -> list[DeferredCall[None]]:
        """Refuse a prior that no fit samples, as the result would seem robust to it."""
        models, where = planner.fits.models.by_name, f"{planner.where}.axes"
        free_names = {name for model in self.models for name in models[model].parameters}
        names = sorted({name for point, _ in grid_fits for name in point.priors} - free_names)
        if not names:
            return []
        model_names = {*EXTENSIONS, *(key for model in models.values() for key in model.parameters)}
        if unused := sorted(model_names.intersection(names)):
            raise InputError(f"{where}: none of {self.models} frees {unused[0]}. Remove its prior.")
        fits = [
            {
                "dataset": DatasetRef(fit.members).placeholder,
                "model": planner.defer_model(point.model),
                "scatter": fit.noise_model,
            }
            for point, fit in grid_fits
        ]
        return [defer(checks.require_sampled_parameters)(names=names, fits=fits, where=where)]


def _plan_same_points_checks(
    grid_fits: _GridFits, planner: StudyPlanner
) -> list[DeferredCall[None]]:
    """Plan a check that each choice of data has the same points, unless their specs show that."""
    baseline, *alternatives = dict.fromkeys(fit.members for _, fit in grid_fits)
    calls = []
    for members in alternatives:
        old = tuple(name for name in baseline if name not in members)
        new = tuple(name for name in members if name not in baseline)
        if not (old and new):
            old, new = baseline, members
        if not have_same_rows(old, new, planner):
            call = defer(checks.require_same_points)(
                old=DatasetRef(old).placeholder,
                new=DatasetRef(new).placeholder,
                where=f"{planner.where}.axes",
            )
            calls.append(call)
    return calls
