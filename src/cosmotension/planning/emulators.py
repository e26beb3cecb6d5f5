"""The emulators that fits start from. One that several fits can share is planned once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from cosmotension.planning.dataset_spec import DatasetSpec
from cosmotension.planning.model_spec import ModelSpec
from cosmotension.storage.hashing import compute_digest
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model
from cosmotension.theory.model_compatibility import require_solvable_perturbations
from cosmotension.theory.precision import PRECISION_PRESETS, STANDARD_PRECISION
from cosmotension.theory.products import Product
from cosmotension.theory.requirements import (
    INITIAL_DESIGN_SIZES,
    is_spectra_requirement,
    list_initial_designs,
    select_design_solver,
    select_precision_name,
)

RECOMBINATION = Product.RECOMBINATION.value
VALIDATION_RUN_COUNTS = {"camb": 9, "class": 3}  # one at the best fit, and the others around it


@dataclass(frozen=True)
class EmulatorPlan:
    """
    parts: The data over whose posterior it is trained. Without any, it is ΛCDM's initial design.
    precision: The name of the spectra's precision preset, if it is known before reading the data.
    designs: The keys of `INITIAL_DESIGN_SIZES` whose runs of ΛCDM it starts from.
    """

    parts: tuple[str, ...]
    model: ModelSpec
    solver: str
    precision: str | None
    designs: tuple[str, ...]

    @property
    def data(self) -> str:
        return "+".join(self.parts)

    def estimate_training_runs(self) -> int:
        """Estimate the solver runs: two for each polynomial term that it adds to ΛCDM's."""
        if not self.parts:
            return INITIAL_DESIGN_SIZES[self.designs[0]]
        n = len(self.model.arguments["parameters"])  # beyond ΛCDM's six
        term_count = 6 * n + (n + 1) * (n + 2) * (n + 3) // 6 - 1
        if self.solver == "class":
            term_count += 7
        return min(2 * term_count, self.model.arguments["max_class_runs"])


class EmulatorPlanner:
    """Collects in `planned`, by name, the emulators of the spectra and of the matter power."""

    def __init__(self) -> None:
        self.planned: dict[str, EmulatorPlan] = {}

    def plan_emulators(
        self, parts: Mapping[str, DatasetSpec], model: Model, solver: str
    ) -> list[str]:
        """List the emulators that a fit of `model` on `solver` waits for. It loads the first.

        `parts` has one member of each part of the data, by the part's name. The list is empty if
        the fit needs no solver.
        """
        requirements = {dataset.emulator for dataset in parts.values()}
        spectra_parts = [part for part in parts if is_spectra_requirement(parts[part].emulator)]
        precision, designs = select_precision_name(requirements), list_initial_designs(requirements)
        if not (spectra_parts or designs):
            has_sound_horizon = any(requirements) or "omega_b" in model.priors
            return [get_recombination_emulator_name(solver)] if has_sound_horizon else []

        require_solvable_perturbations(model, solver)
        # A design that runs on CLASS is left to the job of the emulator that needs it.
        designs = [design for design in designs if select_design_solver(design, solver) == "camb"]
        lcdm_names = [self._plan_lcdm_emulator(design) for design in designs]
        is_precision_known = bool(precision) or not spectra_parts
        if solver == "camb" and not model.has_nonstandard_spectra and is_precision_known:
            return lcdm_names

        training_parts = list(parts)
        # As in `fitting.training.train_theory`, which would make the same runs for the whole fit.
        ruler_parts = [part for part, dataset in parts.items() if dataset.traits.is_standard_ruler]
        if spectra_parts and ruler_parts:
            training_parts = [part for part in parts if part in (*ruler_parts, *spectra_parts)]
            model = _get_shared_training_model(model)
        spec = ModelSpec.from_model(model)
        plan = EmulatorPlan(tuple(training_parts), spec, solver, precision, tuple(designs))
        name = f"{plan.data}/{model.name}{'@class' if solver == 'class' else ''}"
        self.planned[name] = plan
        return [name, *lcdm_names]

    def _plan_lcdm_emulator(self, design: str) -> str:
        name = get_lcdm_emulator_name(design)
        if name not in self.planned:
            precision = design if design in PRECISION_PRESETS else None
            lcdm = ModelSpec.from_model(MODELS["lcdm"])
            self.planned[name] = EmulatorPlan((), lcdm, "camb", precision, (design,))
        return name


def get_recombination_emulator_name(solver: str) -> str:
    return RECOMBINATION if solver == "camb" else f"{RECOMBINATION}@{solver}"


def get_lcdm_emulator_name(design: str) -> str:
    return "lcdm" if design == STANDARD_PRECISION.name else f"lcdm-{design}"


def _get_shared_training_model(model: Model) -> Model:
    """Return the training model of `model`, under one name for all models that share its runs."""
    unnamed = replace(model.training_model, name="", label="")
    builtin_names = (
        name for name, builtin in MODELS.items() if replace(builtin, name="", label="") == unnamed
    )
    return replace(unnamed, name=next(builtin_names, f"model-{compute_digest(repr(unnamed))[:6]}"))
