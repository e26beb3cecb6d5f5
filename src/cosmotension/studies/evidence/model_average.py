"""Parameters averaged over a grid of fits, each weighted by its posterior probability."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.parameters import EXTENSIONS, PIVOT_SYMBOLS
from cosmotension.statistics.averaging import MixtureMoments, compute_mixture_moments
from cosmotension.studies.evidence.cells import GridCell
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model

_POOLED_SAMPLE_COUNT = 20_000  # of each model


def collect_cell_samples(cells: Sequence[GridCell]) -> list[pd.DataFrame]:
    """Return the samples of each cell, with a constant column for each parameter that it fixes."""
    names = _list_parameters(cells)
    samples = []
    for cell in cells:
        values = {name: _get_fixed_value(cell.model, name, cells) for name in names}
        constants = {name: value for name, value in values.items() if value is not None}
        samples.append(_drop_pivot(cell).assign(**constants))
    return samples


def average_parameters(
    cells: Sequence[GridCell],
    samples: Sequence[pd.DataFrame],
    grid: pd.DataFrame,
    models: pd.DataFrame,
) -> dict[str, MixtureMoments]:
    """
    Average each parameter that all `cells` have in their `samples`.

    `grid` has each cell's `probability_in_model`, and `models` each model's `probability`.
    """
    common = [name for name in _list_parameters(cells) if all(name in table for table in samples)]
    means = np.array([table[common].mean() for table in samples])
    stds = np.array([table[common].std() for table in samples])
    weights, rows_by_model = grid["probability_in_model"].to_numpy(), _group_rows(grid)
    averaged = {}
    for column, name in enumerate(common):
        by_model = [
            compute_mixture_moments(means[rows, column], stds[rows, column], weights[rows])
            for rows in rows_by_model.values()
        ]
        averaged[name] = compute_mixture_moments(
            np.array([moments.mean for moments in by_model]),
            np.array([moments.std for moments in by_model]),
            models["probability"].to_numpy(),
        )
    return averaged


def pool_samples(
    samples: Sequence[pd.DataFrame], grid: pd.DataFrame, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Mix the `samples` of each model's cells, drawing with `rng` by their weights in `grid`."""
    weights, pooled = grid["probability_in_model"].to_numpy(), {}
    for model, rows in _group_rows(grid).items():
        counts = rng.multinomial(_POOLED_SAMPLE_COUNT, weights[rows])
        draws = [
            samples[row].sample(count, replace=count > len(samples[row]), random_state=rng)
            for row, count in zip(rows, counts, strict=True)
        ]
        pooled[model] = pd.concat(draws, join="inner").sample(frac=1, random_state=rng)
    return pooled


def _group_rows(grid: pd.DataFrame) -> dict[str, Array]:
    """Return the row indices of each model in `grid`."""
    return {model: np.flatnonzero(grid["model"] == model) for model in grid["model"].unique()}


def _list_parameters(cells: Sequence[GridCell]) -> list[str]:
    """List what any of `cells` samples, or fixes at a value that may differ between cells."""
    names: list[str] = []
    for cell in cells:
        model = cell.model
        names += _drop_pivot(cell).columns.tolist()
        names += [name for name in model.fixed_values if name in (*EXTENSIONS, *model.parameters)]
    return list(dict.fromkeys(names))


def _drop_pivot(cell: GridCell) -> pd.DataFrame:
    """Return the samples without the pivot, whose redshift differs from fit to fit."""
    pivot_columns = set(PIVOT_SYMBOLS) - {*cell.model.parameters, *cell.model.derived}
    return cell.posterior.samples.drop(columns=list(pivot_columns), errors="ignore")


def _get_fixed_value(model: Model, name: str, cells: Sequence[GridCell]) -> float | None:
    """Return the value at which `model` fixes `name`, which others in `cells` sample, or None."""
    if name in model.fixed_values:
        return model.fixed_values[name]
    if name in model.parameters or (model.dark_energy and name in ("w0", "wa")):
        return None
    if name in EXTENSIONS:
        return EXTENSIONS[name]
    sets_w = not {"w0", "wa"}.isdisjoint((*model.parameters, *model.fixed_values))
    if sets_w or model.physics_key != MODELS["lcdm"].physics_key:
        return None
    nested_values = (cell.model.nested_at[name] for cell in cells if name in cell.model.nested_at)
    return next(nested_values, None)
