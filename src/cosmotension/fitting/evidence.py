"""The evidence of a likelihood: a search for modes, importance sampling and, if needed, SMC."""

from dataclasses import dataclass, replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.fitting.check_results import SearchCheck
from cosmotension.fitting.posterior import Posterior, PriorProposal
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import rank_optima, run_best_fit_search, update_optima
from cosmotension.optimize.modes import SIGNIFICANT_MASS
from cosmotension.optimize.multistart import MAX_UNSEEN_MASS
from cosmotension.sampling.importance_sampling import (
    ImportanceSamplingResult,
    reconcile_with_smc,
    run_importance_sampling,
)
from cosmotension.sampling.population_monte_carlo import PopulationMonteCarlo
from cosmotension.sampling.smc import run_smc

_MIN_EFFICIENCY = 0.05  # below it, SMC checks the result
_MAX_ADAPTATIONS = 3
_MAX_BEST_FIT_GAIN = 0.5  # in ln L; after a larger one the proposal is adapted again
_MAX_KNOWN_OPTIMA = 128


@dataclass(frozen=True)
class EvidenceEstimate(ImportanceSamplingResult):
    """The result for a likelihood. `best` is its best fit, and `search` how modes were found."""

    posterior: Posterior
    search: SearchCheck

    @property
    def likelihood(self) -> Likelihood:
        """The likelihood, with the optima that were found as its `known_optima`."""
        return self.posterior.likelihood


def estimate_evidence(
    likelihood: Likelihood,
    rng: np.random.Generator,
    target_error: float = 0.008,
    starts: Array | None = None,
) -> EvidenceEstimate:
    """
    Estimate ln Z of `likelihood` to `target_error`, drawing with `rng`.

    The search for modes includes `starts`. A multimodal or inefficiently sampled posterior is also
    sampled by SMC, and the proposal is extended until it covers what either method found.
    """
    search = run_best_fit_search(likelihood, starts)
    optima = rank_optima(likelihood, search.optima)
    needs_defensive_prior = likelihood.may_be_multimodal and not likelihood.is_emulated
    for _ in range(_MAX_ADAPTATIONS):
        posterior = Posterior.from_best_fit(likelihood, optima[0])
        adaptation = PopulationMonteCarlo(posterior, optima, rng)
        prior = PriorProposal(posterior) if needs_defensive_prior else None
        proposal = adaptation.build_proposal(prior)
        result = run_importance_sampling(adaptation, proposal, rng, target_error)
        previous_best, optima = optima[0], update_optima(likelihood, optima, result.best[None])
        scores = likelihood.compute_penalized_log_likelihood(np.vstack([previous_best, optima[0]]))
        if np.ptp(scores) < _MAX_BEST_FIT_GAIN:
            break

    mode_count, smc = int((search.modes.compute_mass_fractions() > SIGNIFICANT_MASS).sum()), None
    has_several_modes = mode_count > 1 or search.unseen_mass > MAX_UNSEEN_MASS
    is_multimodal = likelihood.may_be_multimodal and has_several_modes
    if (is_multimodal or result.efficiency < _MIN_EFFICIENCY) and not likelihood.is_emulated:
        smc = run_smc(likelihood.log_likelihood, likelihood.prior, rng)
        result = reconcile_with_smc(result, smc, adaptation, rng, target_error)
        best_particle = smc.points[likelihood.compute_penalized_log_likelihood(smc.points).argmax()]
        optima = update_optima(likelihood, optima, np.array([result.best, best_particle]))
    result.require_precision()

    check = SearchCheck(
        draws=search.draw_count,
        starts=len(search.solutions),
        optima=len(search.modes),
        modes=mode_count,
        unseen_mass=search.unseen_mass,
        tempered_ln_z=smc.ln_z if smc else None,
        tempered_ln_z_error=smc.ln_z_error if smc else None,
        efficiency=result.efficiency,
    )
    likelihood = replace(likelihood, known_optima=optima[:_MAX_KNOWN_OPTIMA])
    changes = {"posterior": replace(posterior, likelihood=likelihood), "best": optima[0]}
    return EvidenceEstimate(**vars(result) | changes, search=check)
