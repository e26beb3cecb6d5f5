"""A fit by MontePython: one chain, run to convergence and checked against the internal sampler."""

import logging
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.chains.chain import ExternalChain
from cosmotension.chains.importing import import_chain
from cosmotension.chains.montepython_sampler.checkout import require_builtin_model
from cosmotension.chains.montepython_sampler.process import ChainRow, run_montepython
from cosmotension.exceptions import ConvergenceError, InputError, TheoryError
from cosmotension.fitting.checks import estimate_checked_evidence
from cosmotension.fitting.fit import Fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.rng import create_rng
from cosmotension.sampling.mcmc import MAX_R_HAT, McmcChain

log = logging.getLogger(__name__)

_BURN_IN_STEPS = 50  # the chain starts one jump from the best fit
_SEGMENT_COUNT = 4  # R-hat compares these parts of the chain
_FIRST_CHECK_STEP = 100
_CHECK_INTERVAL_GROWTH = 1.1
_MIN_ESS_FOR_FORECAST = 100


def fit_with_montepython(
    likelihood: Likelihood,
    checkout: Path,
    output_directory: Path,
    effective_samples: int,
    max_steps: int,
    seed: int = 1,
) -> Fit:
    """Sample `likelihood` with MontePython. The best fit and ln Z are computed by this package.

    checkout: The root directory of MontePython.
    output_directory: Where MontePython writes its files.
    effective_samples, max_steps: The target ESS, and the number of steps allowed to reach it.
    seed: The seed of both samplers.
    """
    require_builtin_model(likelihood.theory.model)
    name = likelihood.dataset.name
    # `import_chain` draws from the same stream, so it finds these CLASS runs in the cache.
    evidence, _ = estimate_checked_evidence(likelihood, create_rng(seed, name))
    covariance = np.atleast_2d(np.cov(evidence.points.T, aweights=evidence.weights))
    with run_montepython(
        checkout, evidence.likelihood, evidence.best, covariance, max_steps, seed, output_directory
    ) as rows:
        chain = sample_until_converged(rows, effective_samples, max_steps, name)

    names = likelihood.prior.names
    samples = pd.DataFrame(chain.points.reshape(-1, len(names)), columns=names)
    external = ExternalChain(samples, np.ones(len(samples)), "montepython", chain.ess)
    try:
        fit = import_chain(name, external, likelihood, seed)
    except InputError as error:
        raise TheoryError(
            f"MontePython's {str(error).splitlines()[0]}\nLook for failures of CLASS in the "
            f"fit's log. The chain is in {output_directory}."
        ) from error
    return replace(fit, chain=replace(fit.chain, r_hat=chain.r_hat))


def sample_until_converged(
    rows: Iterable[ChainRow], effective_samples: int, max_steps: int, name: str
) -> McmcChain:
    """Consume `rows` until the chain has converged with `effective_samples`.

    Checks fall at fixed step counts, so the result does not depend on timing. An error names the
    data set `name` if `max_steps` do not suffice.
    """
    consumed, step_count, next_check, start_time = [], 0, _FIRST_CHECK_STEP, time.monotonic()
    for row in rows:
        consumed.append(row)
        step_count += row.multiplicity
        if step_count < next_check:
            continue
        next_check = max(step_count + 20, int(_CHECK_INTERVAL_GROWTH * step_count))
        chain = _build_chain(consumed)
        length_factor = chain.estimate_length_factor(effective_samples)
        if length_factor < 1:
            break
        minutes = (time.monotonic() - start_time) / 60 * (length_factor - 1)
        diagnostics = _format_diagnostics(chain)
        log.info("%d steps: %s; about %.0f minutes to go", step_count, diagnostics, minutes)
        required_steps = step_count * effective_samples / chain.ess
        if chain.ess > _MIN_ESS_FOR_FORECAST and required_steps > 2 * max_steps:
            raise ConvergenceError(
                f"MontePython would need about {required_steps:.0f} steps for {effective_samples} "
                f"effective samples of '{name}', and max_steps is {max_steps}. "
                "Lower `effective_samples`, or raise `montepython: {max_steps: ...}`."
            )
    else:
        chain = _build_chain(consumed)
    if chain.estimate_length_factor(effective_samples) < 1:
        log.info("%d steps: %s; converged", step_count, _format_diagnostics(chain))
        return chain
    raise ConvergenceError(
        f"MontePython's chain of '{name}' did not converge in {max_steps} steps: "
        f"{_format_diagnostics(chain)} (needs < {MAX_R_HAT} and {effective_samples}). "
        "Raise `montepython: {max_steps: ...}`."
    )


def _build_chain(rows: list[ChainRow]) -> McmcChain:
    """Expand `rows` by their multiplicities, drop the burn-in, and split them for R-hat."""
    points = np.repeat([row.point for row in rows], [row.multiplicity for row in rows], axis=0)
    points = points[_BURN_IN_STEPS:]
    segments = np.stack(np.split(points[len(points) % _SEGMENT_COUNT :], _SEGMENT_COUNT))
    if not np.ptp(segments, axis=1).all():  # stuck: ArviZ would count each repeat as a sample
        return McmcChain(segments, 1.0, np.inf)
    return McmcChain.from_points(segments)


def _format_diagnostics(chain: McmcChain) -> str:
    return f"R-hat {chain.r_hat:.3f}, {chain.ess:.0f} effective samples"
