"""Levenberg-Marquardt under a prior's linear constraints, for thousands of problems at once."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cosmotension.arrays import Array
from cosmotension.likelihoods.prior import Prior
from cosmotension.optimize.log_scale import get_log_transform

type ResidualFunction = Callable[[Array], Array]  # from (point, parameter) to (point, residual)

_MAX_JACOBIAN_ELEMENTS = 10_000_000
_MAX_ACTIVE_SET_PASSES = 6
_CONSTRAINT_CURVATURE = 1e11  # of the quadratic penalty that enforces an active constraint


def compute_jacobian(
    residual_function: ResidualFunction,
    points: Array,
    scale: Array,
    residuals: Array | None = None,
    high: Array | float = np.inf,
) -> Array:
    """
    Return the finite differences of `residual_function`, of shape (point, parameter, residual).

    Each derivative is per `scale` of its parameter. `residuals` are the function's values at
    `points`, if known. A step is taken backwards where it would exceed `high`.
    """
    point_count, dimension = points.shape
    # The second term keeps a step from being lost to rounding if the scale is very small.
    steps = np.maximum(1e-7 * scale, 1e-9 * np.abs(points))
    steps = np.where(points + steps > high, -steps, steps)
    displaced = points[:, None] + steps[:, None] * np.eye(dimension)
    displaced_residuals = residual_function(displaced.reshape(-1, dimension))
    if residuals is None:
        residuals = residual_function(points)
    differences = displaced_residuals.reshape(point_count, dimension, -1) - residuals[:, None]
    return np.nan_to_num(differences * (scale / steps)[:, :, None], posinf=0, neginf=0)


def split_jacobian_batches(point_count: int, dimension: int, residual_count: int) -> list[slice]:
    """Split `point_count` points so that their `dimension` × `residual_count` Jacobians fit."""
    size = max(1, _MAX_JACOBIAN_ELEMENTS // (dimension * max(dimension, residual_count)))
    return [slice(start, start + size) for start in range(0, point_count, size)]


def compute_squared_norms(residuals: Array) -> Array:
    """Return the squared norm of each row, with inf in place of NaN."""
    return np.nan_to_num(np.einsum("nk,nk->n", residuals, residuals), nan=np.inf, posinf=np.inf)


def minimize_least_squares(
    residual_function: ResidualFunction,
    prior: Prior,
    starts: Array,
    shifts: Array | float = 0.0,
    tolerance: float = 1e-6,
    iterations: int = 300,
    to_deviance: Callable[[Array], Array] | None = None,
) -> tuple[Array, Array]:
    """
    Minimize χ² = |`residual_function`(x) + shift|² from each row of `starts`.

    prior: Sets the constraints, and the widths in units of which steps are damped.
    shifts: One row for each start. A shift of linear residuals is equivalent to other data.
    tolerance: The predicted reduction of χ² below which a start has converged.
    iterations: The maximum number of steps.
    to_deviance: For non-Gaussian data, converts the shifted residuals to deviances.

    Returns the solutions, with the shape of `starts`, and χ² at each.
    """
    transform = get_log_transform(prior)

    def compute_shifted_residuals(coordinates: Array, shifts: Array | float) -> Array:
        residuals = residual_function(transform.to_parameters(coordinates)) + shifts
        return to_deviance(residuals) if to_deviance else residuals

    coordinates = transform.to_coordinates(prior.clip(starts))
    residuals = compute_shifted_residuals(coordinates, shifts)
    shifts = np.broadcast_to(shifts, residuals.shape)
    with np.errstate(all="ignore"):
        for batch in split_jacobian_batches(len(coordinates), len(prior), residuals.shape[1]):
            _run_levenberg_marquardt(
                compute_shifted_residuals,
                transform.prior,
                coordinates[batch],
                residuals[batch],
                shifts[batch],
                tolerance,
                iterations,
            )
    return prior.clip(transform.to_parameters(coordinates)), compute_squared_norms(residuals)


def _run_levenberg_marquardt(
    residual_function: Callable[..., Array],
    prior: Prior,
    points: Array,
    residuals: Array,
    shifts: Array,
    tolerance: float,
    iterations: int,
) -> None:
    """
    Update `points`, and their `residuals`, in place.

    `residual_function` takes points and `shifts`. `prior`, `tolerance` and `iterations` are as in
    `minimize_least_squares`.
    """
    chi2 = compute_squared_norms(residuals)
    jacobians = np.empty((*points.shape, residuals.shape[1]))
    damping = np.ones(len(points))
    active = updated = np.flatnonzero(np.isfinite(chi2))
    for _ in range(iterations):
        if updated.size:
            repeated_shifts = np.repeat(shifts[updated], len(prior), axis=0)
            function = partial(residual_function, shifts=repeated_shifts)
            jacobians[updated] = compute_jacobian(
                function, points[updated], prior.width, residuals[updated], prior.high
            )
        step_matrices, steps, predicted_reduction = _compute_damped_steps(
            prior, points[active], residuals[active], jacobians[active], damping[active]
        )
        unconverged = predicted_reduction > tolerance
        active = active[unconverged]
        step_matrices, steps = step_matrices[unconverged], steps[unconverged]
        if not active.size:
            break
        trials = prior.clip(points[active] + steps * prior.width)
        trial_residuals = residual_function(trials, shifts[active])
        # Second-order correction: in a curved valley, another step with the same Jacobian cancels
        # the nonlinear part of a rejected trial's residuals.
        rejected = np.flatnonzero(~(compute_squared_norms(trial_residuals) < chi2[active]))
        if rejected.size:
            rows = active[rejected]
            linear = residuals[rows] + np.einsum("nd,ndk->nk", steps[rejected], jacobians[rows])
            nonlinear = np.nan_to_num(trial_residuals[rejected] - linear)
            corrections = _apply_matrices(step_matrices[rejected], nonlinear)
            trials[rejected] = prior.clip(trials[rejected] + corrections * prior.width)
            trial_residuals[rejected] = residual_function(trials[rejected], shifts[rows])
        trial_chi2 = compute_squared_norms(trial_residuals)
        accepted = trial_chi2 < chi2[active]
        is_well_predicted = chi2[active] - trial_chi2 > 0.25 * predicted_reduction[unconverged]
        damping[active] *= np.where(accepted, np.where(is_well_predicted, 0.2, 2), 8)
        np.clip(damping, 1e-3, None, out=damping)
        updated = active[accepted]
        points[updated], residuals[updated] = trials[accepted], trial_residuals[accepted]
        chi2[updated] = trial_chi2[accepted]


def _compute_damped_steps(
    prior: Prior, points: Array, residuals: Array, jacobians: Array, damping: Array
) -> tuple[Array, Array, Array]:
    """
    Solve (J Jᵀ + `damping`) Δ = -J r at `points`, for `jacobians` J and `residuals` r.

    Returns the matrices from r to Δ, the steps Δ in widths of `prior`, shortened to stay within
    its constraints, and the predicted reductions of χ².
    """
    normals, limits = prior.constraints
    slack = limits - points @ normals.T
    normals = normals * prior.width
    norms = np.linalg.norm(normals, axis=1)
    normals, slack = normals / norms[:, None], slack / norms
    is_tight = slack < 1e-9

    curvature, diagonal = jacobians @ jacobians.transpose(0, 2, 1), np.arange(len(prior))
    # The second term keeps a steep, degenerate problem from rounding to a singular one.
    curvature[:, diagonal, diagonal] += damping[:, None] + 1e-14 * curvature[:, diagonal, diagonal]
    step_matrices = -np.linalg.solve(curvature, jacobians)
    steps = _apply_matrices(step_matrices, residuals)
    # Active set: enforce each tight constraint that a step violates, and release the others.
    is_enforced = np.zeros_like(is_tight)
    for _ in range(_MAX_ACTIVE_SET_PASSES):
        is_violated = is_tight & (steps @ normals.T > 0)
        if not (changed := np.flatnonzero((is_violated != is_enforced).any(axis=1))).size:
            break
        is_enforced = is_violated
        penalty = _CONSTRAINT_CURVATURE * (normals.T * is_enforced[changed, None, :]) @ normals
        step_matrices[changed] = -np.linalg.solve(curvature[changed] + penalty, jacobians[changed])
        steps[changed] = _apply_matrices(step_matrices[changed], residuals[changed])

    predicted_reduction = -np.einsum("nd,ndk,nk->n", steps, jacobians, residuals)
    slack_fractions = np.where(is_tight, 0, steps @ normals.T) / np.maximum(slack, 1e-9)
    steps = steps / np.maximum(slack_fractions.max(axis=1, keepdims=True), 1)
    return step_matrices, steps, predicted_reduction


def _apply_matrices(matrices: Array, vectors: Array) -> Array:
    return np.einsum("ndk,nk->nd", matrices, vectors)
