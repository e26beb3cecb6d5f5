"""The choice of a study's Boltzmann solver. All of its fits use one, to be comparable."""

from cosmotension.config.solvers import SolverName
from cosmotension.exceptions import InputError
from cosmotension.planning.fits import FitPlanner
from cosmotension.planning.studies import StudyConfig
from cosmotension.theory.model_compatibility import require_allowed_solver


def select_solver(config: StudyConfig, fits: FitPlanner, where: str) -> SolverName:
    """Return CLASS if a model of the study `config` needs it, or else its `solver`.

    The default is that of `fits`. `where` is the study's key path.
    """
    if config.solver == "camb" and fits.requires_class:
        raise InputError(f"{where}.solver: MontePython runs only CLASS. Remove `solver: camb`.")
    class_models = [model for model in config.list_models(fits) if model.requires_class]
    for model in class_models:
        require_allowed_solver(model, config.solver, where)
    return "class" if class_models else config.solver or fits.default_solver
