"""Conversion of an external chain to a fit, after a check against the internal posterior."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.chains.chain import RESAMPLE_SIZE, ExternalChain
from cosmotension.chains.dependence import is_varying
from cosmotension.chains.samples_only import find_model_deviations
from cosmotension.chains.sound_horizon import derive_sound_horizon
from cosmotension.exceptions import InputError
from cosmotension.fitting.check_results import ChainCheck
from cosmotension.fitting.checks import estimate_checked_evidence
from cosmotension.fitting.fit import Fit, build_fit
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.least_squares import compute_jacobian
from cosmotension.rng import create_rng
from cosmotension.sampling.mcmc import McmcChain

# What two correct codes may differ by, beyond the chain's Monte Carlo error: in a mean over its
# standard deviation, in the logarithm of a standard deviation, and in the mean χ².
_MEAN_TOLERANCE, _WIDTH_TOLERANCE, _CHI2_TOLERANCE = 0.25, 0.1, 1.0
_MONTE_CARLO_SIGMAS = 3.5


def import_chain(name: str, chain: ExternalChain, likelihood: Likelihood, seed: int = 1) -> Fit:
    """Return a fit with the samples of `chain`, if they agree with the posterior of `likelihood`.

    The best fit and the evidence are computed here, with the random stream of `seed` and `name`.
    """
    rng = create_rng(seed, name)
    evidence, checks = estimate_checked_evidence(likelihood, rng)
    likelihood = evidence.likelihood
    internal_points = evidence.resample(RESAMPLE_SIZE, rng)
    samples, names = chain.samples.iloc[chain.resampled_rows], likelihood.prior.names
    if "h_rd" in names:
        samples = samples.assign(**derive_sound_horizon(chain, likelihood.theory))
    present = [i for i, key in enumerate(names) if key in samples and is_varying(samples[key])]
    missing = [i for i in range(len(names)) if i not in present]
    if required := [names[i] for i in missing if names[i] not in likelihood.dataset.nuisances]:
        raise InputError(
            f"chain '{name}' does not vary {required[0]}, which '{likelihood.dataset.name}' "
            "constrains. Map its column under `names`, or remove `data`."
        )
    points = np.tile(evidence.best, (len(samples), 1))
    points[:, present] = samples[[names[i] for i in present]]
    if missing:
        _draw_missing_nuisances(likelihood, points, missing, rng)
    check = _check_agreement(name, chain, likelihood, points, internal_points, present)
    mcmc_chain = McmcChain(points[None], chain.effective_samples, np.nan)
    fit = build_fit(evidence, mcmc_chain, replace(checks, chain=check))
    return replace(fit, sampler=chain.format)


def _draw_missing_nuisances(
    likelihood: Likelihood, points: Array, columns: list[int], rng: np.random.Generator
) -> None:
    """Fill `columns` of `points` with draws of `rng` from their posterior given the other columns.

    That conditional posterior of `likelihood` is approximated as a Gaussian.
    """
    widths = likelihood.prior.width
    jacobian = compute_jacobian(likelihood.compute_residuals, points[:1], widths)[0, columns]
    precision = jacobian @ jacobian.T + 12 * np.eye(len(columns))  # a flat prior has variance 1/12
    for _ in range(2):
        steps = np.linalg.solve(precision, jacobian @ likelihood.compute_residuals(points).T)
        points[:, columns] -= steps.T * widths[columns]
    noise = rng.multivariate_normal(np.zeros(len(columns)), np.linalg.inv(precision), len(points))
    points[:, columns] += noise * widths[columns]


def _check_agreement(
    name: str,
    chain: ExternalChain,
    likelihood: Likelihood,
    external: Array,
    internal: Array,
    columns: list[int],
) -> ChainCheck:
    """Compare the means, widths and mean χ² of two samples of `likelihood`; refuse a mismatch.

    `external` are the points of `chain`, called `name`, and `internal` those of this package's
    sampler. Only the parameters at `columns` come from the chain's files.
    """
    noise, names = _MONTE_CARLO_SIGMAS / np.sqrt(chain.effective_samples), likelihood.prior.names
    mean_shifts = np.abs(external.mean(axis=0) - internal.mean(axis=0)) / internal.std(axis=0)
    ln_width_ratios = np.abs(np.log(external.std(axis=0) / internal.std(axis=0)))
    internal_ln_l, external_ln_l = map(likelihood.log_likelihood, (internal, external))
    chi2_excess = 2 * (internal_ln_l.mean() - external_ln_l.mean())
    problems = [
        f"its {names[i]} is {external[:, i].mean():.4g} ± {external[:, i].std():.2g}, and the "
        f"data give {internal[:, i].mean():.4g} ± {internal[:, i].std():.2g}"
        for i in columns
        if mean_shifts[i] > _MEAN_TOLERANCE + noise
        or ln_width_ratios[i] > _WIDTH_TOLERANCE + noise / 2**0.5
    ]
    if not abs(chi2_excess) < _CHI2_TOLERANCE + noise * np.sqrt(2 * len(names)):
        problems.append(f"its samples' mean χ² is off by {chi2_excess:.1f}")
    if problems:
        raise InputError(
            f"chain '{name}' is not a fit to {likelihood.label}: {problems[0]}.\nName the data and "
            "the priors that it was run with, or remove `data` to compare in parameter space only."
        )
    return replace(
        find_model_deviations(chain, likelihood.theory),
        mean_shift=mean_shifts[columns].max(),
        ln_width_ratio=ln_width_ratios[columns].max(),
        chi2_excess=chi2_excess,
    )
