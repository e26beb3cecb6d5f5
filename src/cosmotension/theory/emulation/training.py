"""Training an emulator on solver runs, selecting further runs, and adjusting it at a best fit."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from cosmotension.arrays import Array
from cosmotension.exceptions import TheoryError
from cosmotension.parameters import EXTENSIONS
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.emulation.dark_energy_modes import (
    MODE_COUNT,
    DarkEnergyModes,
    summarize_dark_energy,
)
from cosmotension.theory.emulation.emulator import Emulator, compute_coordinates, compute_scale
from cosmotension.theory.emulation.polynomial import Polynomial
from cosmotension.theory.emulation.terms import (
    TERM_PRIOR_STDS,
    NestedVariables,
    get_term_prior_stds,
    select_terms,
)
from cosmotension.theory.model import Model
from cosmotension.theory.products import EXPENSIVE_PRODUCTS, Product
from cosmotension.theory.products.definition import ProductDefinition
from cosmotension.theory.products.registry import PRODUCT_DEFINITIONS
from cosmotension.theory.products.runs import SolverRuns, run_solver
from cosmotension.theory.requirements import select_design_solver
from cosmotension.theory.theory import Theory

type Points = Mapping[str, Array]  # by parameter name, one value for each point


def train_emulator(
    theory: Theory,
    product: str,
    new_points: CosmologyBatch | None,
    target_points: CosmologyBatch | None,
) -> Theory:
    """
    Refit the emulator of `product`, and return a copy of `theory` that uses it.

    The training set is the initial design, the previous training points and `new_points`. A point's
    weight falls with its distance from the bounding box of `target_points`.
    """
    definition = PRODUCT_DEFINITIONS[product]
    previous = theory.emulators.get(definition.product)
    order = previous.order if previous else definition.initial_order
    model_runs, training_points, failed_points = _run_training_points(
        theory, definition, new_points, order
    )
    runs = [model_runs] if model_runs else []
    trained = model_runs.cosmology if model_runs else None
    target = theory.create_cosmology(target_points.values) if target_points else trained

    example = trained or theory.create_cosmology({})
    standard_variables = definition.list_standard_variables(example)
    variables = standard_variables + definition.list_extra_variables(example)
    modes = _find_dark_energy_modes(theory, definition, target, order)
    variable_count = len(variables) + (MODE_COUNT if modes else 0)
    x, target_x = (
        compute_coordinates(variables, batch, modes) if batch else np.empty((0, variable_count))
        for batch in (trained, target)
    )
    nesting = NestedVariables.from_model(theory.model, variables)

    # An initial design of other physics or of another solver gets an indicator variable, whose
    # terms absorb the difference.
    indicator, region = np.zeros(len(x)), target_x
    if design := definition.create_initial_design(theory):
        is_exact = _is_initial_design_exact(theory, definition)
        design_variables = variables if is_exact else standard_variables
        design_x = np.full((design.size, variable_count), np.nan)
        design_x[:, : len(design_variables)] = compute_coordinates(design_variables, design)
        design_x[:, len(variables) :] = 0
        region = np.vstack([target_x, design_x])
        x = np.vstack([x, _fill_with_center(design_x, nesting.symmetrize_region(region))])
        indicator = np.append(indicator, np.full(design.size, not is_exact))
        runs.append(run_solver(design, product))
    outputs = [_remove_scale(batch, definition) for batch in runs]

    gaussian_process = None
    if nesting.unidentified and order > definition.initial_order:
        gaussian_process = nesting.specify_gaussian_process(
            np.vstack([definition.stack_comparable_outputs(batch) for batch in outputs]),
            np.pad(target_x, ((0, 0), (0, 1))),
            failed_validation_count=order - definition.initial_order,
        )
    linear_count = MODE_COUNT - modes.nonlinear_count if modes else 0
    if linear_count:
        region = _widen_linear_modes(region, linear_count, definition.dark_energy_resolution)
    terms = select_terms(
        standard_count=len(standard_variables),
        extra_count=variable_count - len(standard_variables) - linear_count,
        linear_count=linear_count,
        narrow_count=definition.narrow_variable_count,
        order=order,
        has_design_offset=bool(indicator.any()),
        nesting=nesting,
    )
    weights = _compute_weights(x, target_x if target_points else region, region, order)
    region = nesting.symmetrize_region(region)
    indicator_range = np.resize([-1.0, 1.0], len(region))  # centers the indicator on 0
    polynomial = Polynomial.fit(
        np.column_stack([x, indicator]),
        _stack_training_outputs(outputs),
        terms,
        np.column_stack([region, indicator_range]),
        weights,
        get_term_prior_stds(terms),
        gaussian_process,
    )
    emulator = Emulator(
        variables=variables,
        scale=definition.scale,
        polynomial=polynomial.drop_last_variable(),
        output_widths={name: values.shape[1] for name, values in outputs[0].items()},
        training_points=training_points,
        failed_points=failed_points,
        order=order,
        run_count=len(x),
        max_validated_leverage=definition.initial_max_leverage,
        modes=modes,
    )
    return theory.with_product(product, emulator)


def compute_training_runs(points: CosmologyBatch, product: str, order: int) -> SolverRuns:
    """Run `product` at `points`: at low fidelity until a failed validation has raised `order`."""
    low_fidelity = order == PRODUCT_DEFINITIONS[product].initial_order
    return run_solver(points, product, low_fidelity=low_fidelity)


def select_training_points(
    emulator: Emulator, candidates: CosmologyBatch, max_leverage: float, max_count: int
) -> CosmologyBatch:
    """
    Select up to `max_count` of `candidates` whose runs bring all of them within `max_leverage`.

    The failed points of `emulator` count as runs, so that their neighborhood is not tried again.
    """
    x = emulator.compute_coordinates(candidates)
    failed_x = x[:0]
    if emulator.failed_points:
        failed = candidates.theory.create_cosmology(emulator.failed_points)
        failed_x = emulator.compute_coordinates(failed)
    failed_x = failed_x[np.isfinite(failed_x).all(axis=1)]
    rows = emulator.polynomial.select_by_leverage(x, max_leverage, max_count, failed_x)
    return candidates.select_points(rows)


def correct_emulator_bias(
    theory: Theory, points: CosmologyBatch, products: Collection[str]
) -> Theory:
    """Return `theory` with the emulators of `products` exact on average over `points`."""
    runs = run_solver(points, *products)
    for product, emulator in theory.emulators.items():
        if product in products:
            emulated = theory.create_cosmology(runs.cosmology.values)
            corrected = emulator.correct_bias(emulated, runs.get_outputs(product))
            theory = theory.with_product(product, corrected)
    return theory


def linearize_emulators(theory: Theory, point: CosmologyBatch, products: Iterable[str]) -> Theory:
    """
    Return `theory` with the emulators of `products` re-expanded about one `point`.

    Finite differences give the value and the gradient there. The curvature is that of the training
    region.
    """
    for product in products:
        definition = PRODUCT_DEFINITIONS[product]
        emulator, point = (
            theory.emulators[definition.product],
            theory.create_cosmology(point.values),
        )
        runs = run_solver(_create_stencil(point, definition), product)
        if runs.failures:
            raise TheoryError(str(runs.failures[0]))
        x = emulator.compute_coordinates(runs.cosmology)
        y = emulator.stack_outputs(_remove_scale(runs, definition))
        polynomial = emulator.polynomial.recenter(x, y, TERM_PRIOR_STDS[0])
        modes = emulator.modes and replace(emulator.modes, limits=np.full(MODE_COUNT, np.inf))
        emulator = replace(emulator, polynomial=polynomial, run_count=len(x), modes=modes)
        theory = theory.with_product(product, emulator)
    return theory


def _create_stencil(point: CosmologyBatch, definition: ProductDefinition) -> CosmologyBatch:
    """Return `point`, and a step from it along each parameter that the product depends on."""
    model, product = point.model, definition.product
    # The spectra depend on every parameter that a background product does.
    required = model.list_required_parameters(
        [product if product in EXPENSIVE_PRODUCTS else Product.SPECTRA]
    )
    names = [name for name in definition.select_parameters(point).values if name in required]
    steps = np.diag([_get_finite_difference_step(model, name) for name in names])
    rows = point.stack_columns(*names) + np.vstack([np.zeros(len(names)), steps])
    return point.theory.create_cosmology(dict(zip(names, rows.T, strict=True)))


def _get_finite_difference_step(model: Model, name: str) -> float:
    """Return the parameter's declared step, or else 1% of its prior's range, or else 0."""
    parameter = model.get_parameter(name)
    prior = parameter.prior
    if parameter.finite_difference_step or prior is None or isinstance(prior, float):
        return parameter.finite_difference_step or 0.0
    return (prior.high - prior.low) / 100


def _run_training_points(
    theory: Theory, definition: ProductDefinition, new_points: CosmologyBatch | None, order: int
) -> tuple[SolverRuns | None, Points, Points]:
    """
    Run the product of `definition` at the training points of `theory` and at `new_points`.

    `order` sets the fidelity. Return the runs (None if there are no points), the successful points,
    and all points that have failed so far.
    """
    previous = theory.emulators.get(definition.product)
    points = previous.training_points if previous else {}
    failed_points = previous.failed_points if previous else {}
    if new_points is not None:
        points = _append_points(points, definition.select_parameters(new_points))
    if not points:
        return None, points, failed_points
    requested = theory.create_cosmology(points)
    runs = compute_training_runs(requested, definition.product, order)
    failed_rows = np.delete(np.arange(requested.size), runs.successful_rows)
    if failed_rows.size:
        failed_points = _append_points(failed_points, requested.select_points(failed_rows))
    points = {name: runs.cosmology.stack_columns(name)[:, 0] for name in requested.values}
    return runs, points, failed_points


def _append_points(points: Points, batch: CosmologyBatch) -> Points:
    """Append `batch` to `points`, in the parameters of `points` unless that is empty."""
    return {
        name: np.append(points.get(name, []), batch.stack_columns(name))
        for name in points or batch.values
    }


def _is_initial_design_exact(theory: Theory, definition: ProductDefinition) -> bool:
    """Return whether the runs of ΛCDM in the initial design are also runs of `theory`."""
    model = theory.model
    summarized = definition.list_summarized_parameters(theory)
    fixed = {name: value for name, value in model.fixed_values.items() if name not in summarized}
    code = theory.solver.code
    if model.requires_class or code != select_design_solver(definition.product, code):
        return False
    if any(value != EXTENSIONS.get(name, value) for name, value in fixed.items()):
        return False
    has_fixed_feedback = model.has_feedback_in_spectra and "log10_T_AGN" in fixed
    if has_fixed_feedback and not definition.has_feedback_variable:
        return False
    return all(model.get_parameter(name).nests_exactly for name in (*model.parameters, *fixed))


def _find_dark_energy_modes(
    theory: Theory, definition: ProductDefinition, points: CosmologyBatch | None, order: int
) -> DarkEnergyModes | None:
    """
    Return the principal modes of the dark energy of `theory` over `points`, if the product has any.

    Each step of `order` above the initial one halves the resolution of `definition`, which makes
    more modes nonlinear.
    """
    if not (definition.uses_dark_energy_modes(theory) and theory.model.has_dynamical_dark_energy):
        return None
    summaries = summarize_dark_energy(points) if points else np.empty((0, MODE_COUNT))
    resolution = definition.dark_energy_resolution / 2 ** (order - definition.initial_order)
    return DarkEnergyModes.from_summaries(summaries, resolution)


def _fill_with_center(x: Array, region: Array) -> Array:
    """Replace each NaN in `x` with the center of the bounding box of `region` in that column."""
    center = (np.nanmin(region, axis=0) + np.nanmax(region, axis=0)) / 2
    return np.where(np.isnan(x), center, x)


def _widen_linear_modes(region: Array, linear_count: int, resolution: float) -> Array:
    """
    Add two points to `region` that widen its last `linear_count` columns.

    With that range, the prior width of each linear term is one unit of noise per `resolution`.
    """
    region = np.vstack([region, region[:1], region[:1]])
    region[-2:, -linear_count:] = np.array([[-1], [1]]) * TERM_PRIOR_STDS[1] * resolution
    return region


def _remove_scale(runs: SolverRuns, definition: ProductDefinition) -> dict[str, Array]:
    """Return the product's outputs in `runs`, divided by its scale."""
    scale = compute_scale(definition.scale, runs.cosmology)
    return {name: values / scale for name, values in runs.get_outputs(definition.product).items()}


def _stack_training_outputs(batches: Sequence[Mapping[str, Array]]) -> Array:
    """
    Return the outputs of all `batches` as (run, column), in the columns of the first batch.

    An output that the initial design lacks is set to its mean over the first batch, the model's.
    """
    rows = []
    for batch in batches:
        run_count = len(next(iter(batch.values())))
        columns = [
            batch[name] if name in batch else np.tile(values.mean(axis=0), (run_count, 1))
            for name, values in batches[0].items()
        ]
        rows.append(np.hstack(columns))
    return np.vstack(rows)


def _compute_weights(x: Array, target_x: Array, region: Array, order: int) -> Array:
    """
    Return 1 / (1 + ((`order` - 2) d)³) for each row of `x`, as the omitted terms grow with d³.

    d is the distance from the bounding box of `target_x`, in half-widths of that of `region`.
    """
    below: Array = np.nanmin(target_x, axis=0) - x
    above: Array = x - np.nanmax(target_x, axis=0)
    excess = np.maximum(below, above).clip(0)
    half_width = (np.nanmax(region, axis=0) - np.nanmin(region, axis=0)) / 2
    distance = (excess / np.maximum(half_width, 1e-300)).max(axis=1).clip(0, 1e3)
    return 1 / (1 + ((order - 2) * distance) ** 3)
