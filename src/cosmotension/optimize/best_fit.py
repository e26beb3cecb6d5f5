"""The best fit: the maximum, within the prior, of the likelihood times any normal priors."""

from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.likelihoods.noise_models import NOISE_MODELS
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.least_squares import minimize_least_squares
from cosmotension.optimize.multistart import (
    EXHAUSTIVE_SEARCH,
    LOCAL_SEARCH,
    SMOOTH_SEARCH,
    WARM_START_MODE_SEARCH,
    LeastSquaresObjective,
    MultistartResult,
    MultistartSettings,
    run_multistart,
)

_NOISE_MODEL_ITERATIONS = 4
_NOISE_PARAMETER_GRID_SIZE = 4001


def find_local_optima(likelihood: Likelihood, starts: Array | None = None) -> Array:
    """
    Return the distinct optima, best first, of a search that includes `starts`.

    Under an emulator they only locate its fiducial point, so the exhaustive search is left to
    `estimate_evidence`.
    """
    is_preliminary = likelihood.is_emulated and likelihood.may_be_multimodal
    settings = WARM_START_MODE_SEARCH if is_preliminary else None
    return rank_optima(likelihood, run_best_fit_search(likelihood, starts, settings).optima)


def run_best_fit_search(
    likelihood: Likelihood, starts: Array | None = None, settings: MultistartSettings | None = None
) -> MultistartResult:
    """
    Search for the minima of the penalized χ² of `likelihood`.

    `starts` default to points near the fiducial values, and `settings` to what the model needs.
    Under an emulator the search stays near its training region.
    """
    objective, settings = build_objective(likelihood), settings or _select_settings(likelihood)
    if starts is None:
        starts = _draw_default_starts(likelihood, objective)
    if settings is EXHAUSTIVE_SEARCH:
        starts = np.vstack([starts, _find_nested_optimum(likelihood, objective)])
    result = run_multistart(objective, starts, settings, likelihood.known_optima)
    if not len(result.solutions):
        raise InputError(
            f"'{likelihood.dataset.name}' has no finite prediction in "
            f"{likelihood.theory.model.name}. Check the model's `priors`, and that custom "
            "functions return finite values."
        )
    return result


def build_objective(likelihood: Likelihood) -> LeastSquaresObjective:
    """Return the penalized χ². Under an emulator, built-in parameters start at fiducial values."""
    names, custom_names = likelihood.prior.names, likelihood.custom_parameters
    custom_columns = [column for column, name in enumerate(names) if name in custom_names]
    fiducial = _get_fiducial_values(likelihood) if likelihood.is_emulated else {}
    start_values = {column: x for column, x in fiducial.items() if column not in custom_columns}
    return LeastSquaresObjective(
        likelihood.prior, likelihood.compute_penalized_residuals, custom_columns, start_values
    )


def rank_optima(likelihood: Likelihood, optima: Array) -> Array:
    """Refit `optima`, which are minima of χ², under the noise model, and sort them best first."""
    if any(likelihood.noise_model_mask):
        optima = _refit_with_noise_model(likelihood, optima.copy())
    return optima[np.argsort(-likelihood.compute_penalized_log_likelihood(optima), kind="stable")]


def update_optima(likelihood: Likelihood, optima: Array, candidates: Array) -> Array:
    """Prepend a new optimum to `optima` if any of `candidates` has a higher `likelihood`."""
    evaluate = likelihood.compute_penalized_log_likelihood
    values = evaluate(np.vstack([optima[:1], candidates]))
    starts = candidates[values[1:] > values[0] + 1e-5]
    if not len(starts):
        return optima
    solutions, _ = minimize_least_squares(
        likelihood.compute_penalized_residuals, likelihood.prior, starts
    )
    points = np.vstack([rank_optima(likelihood, solutions), starts])
    return np.vstack([points[evaluate(points).argmax()], optima])


def _select_settings(likelihood: Likelihood) -> MultistartSettings:
    if likelihood.may_be_multimodal:
        return EXHAUSTIVE_SEARCH if likelihood.known_optima is None else WARM_START_MODE_SEARCH
    return LOCAL_SEARCH if likelihood.is_emulated else SMOOTH_SEARCH


def _get_fiducial_values(likelihood: Likelihood) -> dict[int, float]:
    """Return the fiducial value of each sampled parameter that has one, by column."""
    model, nuisances = likelihood.theory.model, likelihood.dataset.nuisances
    values = [
        model.get_parameter(name, nuisances.get(name)).fiducial_value
        for name in likelihood.prior.names
    ]
    return {column: value for column, value in enumerate(values) if value is not None}


def _draw_default_starts(likelihood: Likelihood, objective: LeastSquaresObjective) -> Array:
    """Return fiducial points with the model's free parameters drawn, and the best prior samples."""
    prior, free_names = likelihood.prior, likelihood.theory.model.free_parameters
    draws = objective.draw_latin_hypercube(512, np.random.default_rng(1))
    starts = draws[:16].copy()
    for column, value in _get_fiducial_values(likelihood).items():
        rows = slice(2) if prior.names[column] in free_names else slice(None)
        starts[rows, column] = value
    if not likelihood.is_emulated:
        starts = np.vstack([starts, objective.select_lowest_chi2(draws, 8)])
    return np.unique(prior.clip(starts), axis=0)


def _find_nested_optimum(likelihood: Likelihood, objective: LeastSquaresObjective) -> Array:
    """Return the best fit of the ΛCDM nested in the model, so that the model's is never worse."""
    prior, fiducial = likelihood.prior, _get_fiducial_values(likelihood)
    free_names = likelihood.theory.model.free_parameters
    fixed_columns = [column for column in fiducial if prior.names[column] in free_names]
    fitted_columns = [column for column in range(len(prior)) if column not in fixed_columns]
    start = objective.draw_latin_hypercube(1, np.random.default_rng(0))
    start[:, list(fiducial)] = list(fiducial.values())
    start = prior.clip(start)
    if not (fixed_columns and fitted_columns):
        return start

    def embed_points(nested_points: Array) -> Array:
        points = np.repeat(start, len(nested_points), axis=0)
        points[:, fitted_columns] = nested_points
        return points

    fitted_names = [prior.names[column] for column in fitted_columns]
    nested_objective = LeastSquaresObjective(
        Prior({name: prior.distributions[name] for name in fitted_names}),
        lambda points: likelihood.compute_penalized_residuals(embed_points(points)),
    )
    settings = LOCAL_SEARCH if likelihood.is_emulated else replace(SMOOTH_SEARCH, min_rounds=1)
    result = run_multistart(nested_objective, start[:, fitted_columns], settings)
    return embed_points(result.best[None]) if len(result.solutions) else start


def _refit_with_noise_model(likelihood: Likelihood, points: Array) -> Array:
    """Alternate a scan of the noise model's parameter with reweighted least squares."""
    prior = likelihood.prior
    (name,) = NOISE_MODELS[likelihood.noise_model].priors
    for _ in range(_NOISE_MODEL_ITERATIONS):
        best = points[[likelihood.compute_penalized_log_likelihood(points).argmax()]]
        chi2 = likelihood.compute_chi2(best)
        if name in prior.names:
            column, grid = prior.names.index(name), np.repeat(best, _NOISE_PARAMETER_GRID_SIZE, 0)
            grid[:, column] = np.linspace(*prior.ranges[name], len(grid))
            ln_l = likelihood.compute_log_likelihood_from_chi2(
                chi2.T, likelihood.row_counts, prior.to_named_values(grid)
            )
            best_row = (ln_l - prior.compute_penalty(grid)).argmax()
            points[:, column] = best[:, column] = grid[best_row, column]
        points = _refit_reweighted(likelihood, points, best, chi2)
    return points


def _refit_reweighted(likelihood: Likelihood, starts: Array, best: Array, chi2: Array) -> Array:
    """
    Minimize from `starts`, with each component of `likelihood` weighted by -2 ∂ln L/∂χ².

    The derivative is taken at the point `best`, whose `chi2` has shape (1, component).
    """
    prior = likelihood.prior
    displaced_chi2 = np.vstack([chi2, chi2 + 1e-3 * np.eye(chi2.shape[1])])
    ln_l = likelihood.compute_log_likelihood_from_chi2(
        displaced_chi2.T, likelihood.row_counts, prior.to_named_values(best[0])
    )
    data_weights = np.repeat(np.sqrt(2e3 * (ln_l[0] - ln_l[1:])), likelihood.residual_counts)
    weights = np.append(data_weights, np.ones(prior.compute_pulls(best).shape[1]))
    return minimize_least_squares(
        lambda points: weights * likelihood.compute_penalized_residuals(points), prior, starts
    )[0]
