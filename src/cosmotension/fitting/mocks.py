"""Mock data: a data set's points and errors, with the values of a chosen cosmology."""

from dataclasses import replace

from cosmotension.arrays import Array
from cosmotension.config.mocks import MockConfig
from cosmotension.data.block import Block
from cosmotension.data.dataset import Dataset
from cosmotension.fitting.evaluation import fill_fiducial_values, predict_blocks, solve_point
from cosmotension.probes.catalog import get_mock_source
from cosmotension.rng import create_rng
from cosmotension.theory.model import Model
from cosmotension.theory.theory import Theory


def simulate_dataset(dataset: Dataset, name: str, theory: Theory, config: MockConfig) -> Dataset:
    """
    Return a mock of `dataset` called `name`, predicted by `theory` as `config` specifies.

    Its blocks are new sources, which share no objects with any others. Auxiliary constraints, such
    as a calibration, are simulated too. They keep their errors and their source, so that a join
    counts them once.
    """
    values = fill_fiducial_values(dataset, theory.model, config.at)
    cosmology = solve_point(dataset, theory, values, "simulate.at").cosmology
    description, rng = _describe_mock(theory.model, config), create_rng(config.seed, "mock", name)
    blocks: list[Block] = []
    for block, prediction in zip(dataset.blocks, predict_blocks(dataset, cosmology), strict=True):
        if block.auxiliary:
            error_scale, source = 1.0, block.source
        else:
            suffix = f", {block.source}" if blocks else ""
            error_scale, source = config.error_scale, get_mock_source(name) + suffix
        simulated = prediction + error_scale * block.draw_noise(rng) if config.noise else prediction
        mock = _replace_values(block, simulated, error_scale)
        blocks.append(replace(mock, source=source, mock=description, objects=(), independent=True))
    return replace(dataset, blocks=tuple(blocks)).with_name(name)


def _describe_mock(model: Model, config: MockConfig) -> str:
    """Return the phrase by which a verdict states how the mock was simulated."""
    values = ", ".join(f"{name} = {value:g}" for name, value in config.at.items())
    point = f"{values} and otherwise the usual values" if values else "the usual values"
    errors = f"errors × {config.error_scale:g} and " if config.error_scale != 1 else ""
    noise = "random noise" if config.noise else "no noise"
    return f"{model.display_name} at {point}, with {errors}{noise}"


def _replace_values(block: Block, values: Array, error_scale: float) -> Block:
    """Return `block` with these `values`, and with its errors multiplied by `error_scale`."""
    if block.source_table is None or block.source_covariance is None:
        raise ValueError(f"block '{block.name}' has no `source_table`, so it cannot be simulated")
    table = block.table.assign(value=values, error=error_scale * block.table["error"])
    source_values = block.source_table["value"].to_numpy(float, copy=True)
    source_values[table["row"]] = values
    return replace(
        block,
        table=table,
        source_table=block.source_table.assign(value=source_values),
        source_covariance=error_scale**2 * block.source_covariance,
        stored_whitener=None,
        caveat="",
    )
