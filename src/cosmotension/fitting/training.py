"""
Active learning of emulators: solver runs are placed where a posterior lies, with no fixed box.

Each round samples the posterior under the present emulator, and runs the solver at the samples of
highest leverage. A model's free parameters start at the nested point, and stay in a trust region
around the training set, because a polynomial extrapolates poorly.
"""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError, TheoryError
from cosmotension.fitting.evidence import estimate_evidence
from cosmotension.fitting.initial_training import INITIAL_STEP, train_initial_emulators
from cosmotension.fitting.tabulation import tabulate_slow_densities
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.prior import Prior
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.parameters import has_sound_horizon_parameters
from cosmotension.rng import create_rng
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.emulator import Emulator
from cosmotension.theory.emulation.training import (
    compute_training_runs,
    select_training_points,
    train_emulator,
)
from cosmotension.theory.model import Model
from cosmotension.theory.model_compatibility import require_solvable_perturbations
from cosmotension.theory.products import EXPENSIVE_PRODUCTS, Product
from cosmotension.theory.products.recombination import add_recombination_emulator
from cosmotension.theory.products.registry import (
    PRODUCT_DEFINITIONS,
    list_products_sharing_runs,
    list_required_products,
)
from cosmotension.theory.theory import Theory

_BETA = 0.5  # the likelihood's exponent, so that the training set extends beyond the posterior
_CANDIDATE_COUNT = 2000
_COVERED_FRACTION = 0.97  # of the candidates; those of lowest likelihood are dropped
_LEVERAGE_MARGIN = 1.3  # by which a round may miss its target, as its samples are new
_TRUST_REGION_MARGIN = 1.5  # beyond the training set, in units of its span
_MAX_ROUNDS = 40
_MAX_FAILED_ROUNDS = 3  # consecutive rounds in which most solver runs fail
_CAMB_RUNS_PER_CLASS_RUN = 5


def train_theory(dataset: Dataset, theory: Theory) -> Theory:
    """Return `theory` with every product that `dataset` requires. Existing ones are kept."""
    model, theory = theory.model, theory.with_precision(dataset.requirements.precision)
    require_solvable(dataset, theory)
    if has_sound_horizon_parameters(model.list_required_parameters(dataset.dependencies)):
        theory = add_recombination_emulator(theory)
    if model.custom_functions:
        theory = tabulate_slow_densities(dataset, theory, build_prior(dataset, theory))
    training_dataset, training_model = _select_training_data(dataset, model)
    theory = _train_missing_emulators(training_dataset, replace(theory, model=training_model))
    return _train_missing_emulators(dataset, replace(theory, model=model))


def require_solvable(dataset: Dataset, theory: Theory) -> None:
    """Raise if `dataset` needs a product that the solver cannot compute for the theory's model."""
    model = theory.model
    if dataset.requirements.is_emulated:
        require_solvable_perturbations(model, theory.solver.code)
    if model.matter and Product.GROWTH in dataset.dependencies:
        raise InputError(
            f"'{dataset.name}' needs the growth of structure, which a `matter` function does not "
            f"determine. Remove its growth rates, or define {model.display_name} by "
            "`class_parameters`."
        )


def refine_emulators(
    likelihood: Likelihood, rng: np.random.Generator, leverage_factor: float = 1.0
) -> Theory:
    """
    Return the theory of `likelihood`, with training runs added over its posterior.

    It samples with `rng` until each emulator reaches `leverage_factor` times its target leverage.
    """
    theory, failed_round_count = likelihood.theory, 0
    for _ in range(_MAX_ROUNDS):
        samples = _draw_tempered_samples(likelihood.with_theory(theory), rng)
        for product in theory.emulators:
            theory = train_emulator(theory, product, None, samples)
            emulator = theory.emulators[product]
            candidates = theory.create_cosmology(samples.values)
            target = leverage_factor * PRODUCT_DEFINITIONS[product].target_leverage
            if np.quantile(emulator.compute_leverage(candidates), 0.99) > _LEVERAGE_MARGIN * target:
                budget = _get_run_budget(likelihood, theory, product)
                new_points = select_training_points(emulator, candidates, target, budget)
                if run_count := len(next(iter(new_points.values.values()))):
                    for affected_product in list_products_sharing_runs(theory, product):
                        theory = train_emulator(theory, affected_product, new_points, samples)
                    failure_count = _count_failures(theory.emulators[product])
                    has_failed = 2 * (failure_count - _count_failures(emulator)) > run_count
                    failed_round_count = failed_round_count + 1 if has_failed else 0
                    break  # the posterior may have moved
        else:
            return theory
        if failed_round_count == _MAX_FAILED_ROUNDS:
            raise TheoryError(
                f"Most solver runs near the posterior of '{likelihood.dataset.name}' fail. Narrow "
                f"the priors to where the solver works.{_describe_failures(theory)}"
            )
    reason = f"it has not converged after {_MAX_ROUNDS} rounds of training"
    raise create_coverage_error(likelihood.with_theory(theory), reason)


def create_coverage_error(likelihood: Likelihood, reason: str) -> TheoryError:
    """Return the error for a posterior that the emulators cannot cover, with its remedies."""
    model, remedies = likelihood.theory.model, ["Add BAO or supernovae", "narrow the priors"]
    if likelihood.dataset.requirements.precision and not model.early_universe_changes:
        remedies.append("use cmb_compressed in place of the spectra")
    if len(model.class_parameters) > 1 and not model.nested_at:
        remedies.append("say where the model is ΛCDM with `nested_at`")
    return TheoryError(
        f"The posterior of '{likelihood.dataset.name}' is too wide to emulate: {reason}.\n"
        f"{', '.join(remedies)}, or raise the model's `max_class_runs` from "
        f"{model.max_class_runs}.{_describe_failures(likelihood.theory)}"
    )


def _select_training_data(dataset: Dataset, model: Model) -> tuple[Dataset, Model]:
    """
    Return the CMB spectra and BAO of `dataset`, if it has both, and the model to train on them.

    They constrain any model well enough. Fits that differ only in their other data, or in the
    priors of built-in parameters, therefore share their first training runs.
    """
    has_bao = any(block.observable.is_standard_ruler for block in dataset.blocks)
    if not (has_bao and dataset.requirements.precision):
        return dataset, model
    blocks = tuple(
        block
        for block in dataset.blocks
        if block.observable.is_standard_ruler
        or ((block.requirements.precision or block.auxiliary) and not block.is_prior)
    )
    name = "+".join(dict.fromkeys(block.name for block in blocks))
    return Dataset(name, blocks), model.training_model


def _train_missing_emulators(dataset: Dataset, theory: Theory) -> Theory:
    required = list_required_products(theory.model, dataset.dependencies, dataset.requirements)
    if not (missing := [product for product in required if product not in theory.emulators]):
        return theory
    theory = train_initial_emulators(theory, build_prior(dataset, theory), missing)
    if not _needs_active_learning(theory):
        return theory
    return refine_emulators(Likelihood.from_dataset(dataset, theory), create_rng(0, "training"))


def _needs_active_learning(theory: Theory) -> bool:
    """Return whether the shared design of ΛCDM on CAMB leaves the posterior's shape unknown."""
    has_design = any(product in EXPENSIVE_PRODUCTS for product in theory.emulators)
    return theory.model.has_nonstandard_spectra or (has_design and theory.solver.code == "class")


def _draw_tempered_samples(likelihood: Likelihood, rng: np.random.Generator) -> CosmologyBatch:
    """Sample the tempered posterior within the trust region, in the emulators' parameters."""
    components = tuple(
        component if component.block.is_prior else component.temper(_BETA)
        for component in likelihood.require_residuals("The training of an emulator")
    )
    prior, theory = _restrict_to_trust_region(likelihood), likelihood.theory
    tempered = replace(likelihood, components=components, prior=prior, known_optima=None)
    points = estimate_evidence(tempered, rng, target_error=0.025).resample(_CANDIDATE_COUNT, rng)
    order = np.argsort(-tempered.compute_penalized_log_likelihood(points))
    points = points[order[: int(_COVERED_FRACTION * _CANDIDATE_COUNT)]]
    values = likelihood.create_cosmology(points).values
    names = [*theory.model.list_required_parameters(likelihood.dataset.dependencies)]
    names += [name for emulator in theory.emulators.values() for name in emulator.training_points]
    return theory.create_cosmology({name: values[name] for name in names if name in values})


def _restrict_to_trust_region(likelihood: Likelihood) -> Prior:
    """Return the prior, with the model's free parameters bounded near the training set."""
    prior, emulators = likelihood.prior, likelihood.theory.emulators
    product = next((product for product in EXPENSIVE_PRODUCTS if product in emulators), None)
    if product is None:
        return prior
    distributions = dict(prior.distributions)
    for name in PRODUCT_DEFINITIONS[product].list_model_parameters(likelihood.theory):
        marginal = Prior({name: distributions[name]})
        quantiles = marginal.to_unit(emulators[product].training_points[name][:, None])
        margin = _TRUST_REGION_MARGIN * max(np.ptp(quantiles), INITIAL_STEP)
        limits: Array = np.array([[quantiles.min() - margin], [quantiles.max() + margin]])
        low, high = marginal.from_unit(limits.clip(0, 1))[:, 0].tolist()
        distributions[name] = replace(distributions[name], low=low, high=high)
    return Prior(distributions, prior.fixed)


def _get_run_budget(likelihood: Likelihood, theory: Theory, product: Product) -> int:
    """
    Return how many runs a round may add to `product` of `theory`, or raise if it has its limit.

    Early rounds add few, because the posterior of `likelihood` is still moving.
    """
    run_count = max(map(len, theory.emulators[product].training_points.values()), default=0)
    if product not in EXPENSIVE_PRODUCTS:
        return max(run_count, 32)
    if theory.solver.code == "camb":
        limit = theory.model.max_class_runs * _CAMB_RUNS_PER_CLASS_RUN
        budget = max(24, run_count)
    else:
        limit, budget = theory.model.max_class_runs, max(8, run_count // 4 * 2)
    if run_count >= limit:
        reason = f"{run_count} runs of {theory.solver.code.upper()} do not cover it"
        raise create_coverage_error(likelihood.with_theory(theory), reason)
    return min(budget, limit - run_count)


def _count_failures(emulator: Emulator) -> int:
    return max(map(len, emulator.failed_points.values()), default=0)


def _describe_failures(theory: Theory) -> str:
    """Return a line with the cause of the last failed training run, or "" if none failed."""
    for product, emulator in theory.emulators.items():
        if failure_count := _count_failures(emulator):
            last_point = {name: values[-1:] for name, values in emulator.failed_points.items()}
            try:
                compute_training_runs(theory.create_cosmology(last_point), product, emulator.order)
            except TheoryError as error:
                return f"\n{failure_count} training runs failed, the last with: {error}"
    return ""
