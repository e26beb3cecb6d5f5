"""The result of each format's reader: a run under its sampler's own names."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cosmotension.arrays import Array

type Bounds = tuple[float, float]

UNBOUNDED = (-np.inf, np.inf)
DEFAULT_BURN_IN = 0.3


@dataclass(frozen=True, eq=False)
class Quantity:
    """An internal parameter's `values`, and the external `columns` that they are derived from."""

    values: Array
    columns: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class RawChain:
    """The rows and the settings of one run.

    tables, weights: One entry for each chain file. The tables are in physical units.
    minus_ln_p: -ln P for each file, at the run's temperature.
    sampled: The columns that the sampler varied.
    ranges: The run's limits on sampled or derived columns.
    aliases: The internal name for each external name.
    fixed: The numeric settings and fixed parameters of the run.
    theory_inputs: The parameters that the run passes to its theory code, if the files record them.
    has_complete_settings: Whether the files list everything that was sampled or set.
    is_markov: False for nested and other independent samples.
    burn_in: The default fraction of rows to drop; None if the files leave it ambiguous.
    walker_count: The number of chains that are interleaved in a file, if it is recorded.
    temperature: T, for a run that sampled P^(1/T).
    default_neutrino_mass: That of the theory code, in eV, if the code is known.
    """

    tables: list[pd.DataFrame]
    weights: list[Array]
    minus_ln_p: list[Array]
    sampled: list[str]
    ranges: dict[str, Bounds]
    aliases: Mapping[str, str]
    fixed: dict[str, float] = field(default_factory=dict)
    theory_inputs: Collection[str] = ()
    has_complete_settings: bool = False
    is_markov: bool = True
    burn_in: float | None = DEFAULT_BURN_IN
    walker_count: int | None = None
    temperature: float = 1.0
    default_neutrino_mass: float | None = None
