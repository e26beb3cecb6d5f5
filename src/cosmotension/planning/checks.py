"""The mistakes in a planned fit that only its data can show. This module needs NumPy."""

from cosmotension.data.dataset import Dataset
from cosmotension.fitting.function_checks import check_densities
from cosmotension.fitting.training import require_solvable
from cosmotension.likelihoods.noise_models import compute_noise_model_mask
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.planning.fit_plan import FitPlan
from cosmotension.theory.theory import Theory


def validate_fit_inputs(plan: FitPlan, dataset: Dataset, theory: Theory) -> None:
    """Refuse `plan` if its `theory` or its noise model cannot be applied to its `dataset`."""
    require_solvable(dataset, theory)
    check_densities(dataset, theory, build_prior(dataset, theory, plan.noise_model))
    compute_noise_model_mask(dataset, plan.noise_model, plan.noise_model_target)
