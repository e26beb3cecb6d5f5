"""An external chain as weighted posterior samples of the internal parameters."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name

import pandas as pd
from getdist import MCSamples

from cosmotension.arrays import Array
from cosmotension.chains.aliases import (
    INTERMEDIATE_PARAMETERS,
    REPARAMETRIZATIONS,
    normalize_column_name,
)
from cosmotension.chains.amplitude import find_amplitude_column
from cosmotension.chains.burn_in import PosteriorRows, select_posterior_rows
from cosmotension.chains.convergence import estimate_converged_ess, require_minimum_ess
from cosmotension.chains.dependence import is_varying
from cosmotension.chains.files import find_run
from cosmotension.chains.formats.getdist import convert_mcsamples
from cosmotension.chains.formats.raw_chain import Bounds, Quantity, RawChain
from cosmotension.chains.model_check import require_matching_model, require_no_other_physics
from cosmotension.chains.options import DEFAULT_OPTIONS, ChainOptions
from cosmotension.chains.parameter_mapping import find_column, find_matching_columns, map_parameters
from cosmotension.exceptions import InputError
from cosmotension.parameters import PARAMETERS
from cosmotension.sampling.resampling import (
    compute_effective_sample_size,
    select_systematic_indices,
)
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model

RESAMPLE_SIZE = 20_000
_AMPLITUDE_SAMPLE_SIZE = 2000


@dataclass(frozen=True, eq=False)
class ExternalChain:
    """A chain of another sampler, checked for convergence and against its model.

    samples: The rows under internal names. A parameter that the run fixed is a constant column.
    weights: Positive, with a mean of 1.
    format: The name of the file format.
    effective_samples: The smallest ESS of any parameter, allowing for weights and autocorrelation.
    external_samples: The same rows under the run's own names.
    sampled: The external columns that the sampler varied.
    ranges: The run's limits on external columns.
    unused: The sampled columns from which no internal parameter is derived.
    has_known_physics: False if the user ignored something that the run samples or sets.
    """

    samples: pd.DataFrame
    weights: Array
    format: str
    effective_samples: float
    external_samples: pd.DataFrame = field(default_factory=pd.DataFrame)
    sampled: Sequence[str] = ()
    ranges: Mapping[str, Bounds] = field(default_factory=dict)
    unused: Sequence[str] = ()
    has_known_physics: bool = True

    @cached_property
    def resampled_rows(self) -> Array:
        """The row indices of an equally weighted sample."""
        return select_systematic_indices(self.weights, RESAMPLE_SIZE)


def read_chain(
    source: Path | MCSamples, model: Model = MODELS["lcdm"], options: ChainOptions = DEFAULT_OPTIONS
) -> ExternalChain:
    """Read a run of `model` with the user's `options`.

    `source` is one of its chain files, their root or their directory. It may also be an
    `MCSamples`, which has no default burn-in.
    """
    if isinstance(source, MCSamples):
        format_name, raw, where = "getdist", convert_mcsamples(source), "the MCSamples"
    else:
        run, where = find_run(source), str(source)
        format_name, raw = run.format.name, resolve_name(run.format.reader)(run)
    rows = select_posterior_rows(raw, options, where)
    external = rows.table[rows.weights > 0]
    weights = rows.weights[external.index]
    fixed = {name: value for name, value in raw.fixed.items() if name not in external}
    external = external.join(pd.DataFrame(fixed, index=external.index))
    sampled = [name for name in raw.sampled if name in external and is_varying(external[name])]

    ignored = [find_column(external, name, f"{where}: `ignore`") for name in options.ignore]
    overrides = _resolve_overrides(external.drop(columns=ignored), model, options, where)
    quantities = map_parameters(external, raw, overrides, ignored, where)
    _adapt_neutrino_mass(quantities, model, ignored)
    names = [
        name
        for name in dict.fromkeys([*PARAMETERS, *quantities])
        if name in quantities and name not in INTERMEDIATE_PARAMETERS
    ]
    samples = pd.DataFrame({name: quantities[name].values for name in names}, index=external.index)
    varying = [name for name in samples if is_varying(samples[name])]
    if sampled and not varying:
        raise InputError(
            f"{where}: no known parameter can be derived from its sampled columns "
            f"({', '.join(sampled)}). Map them with `names`, as in {{Omega_m: their_name}}."
        )
    ess = _estimate_chain_ess(samples[varying], rows, raw, where)
    require_minimum_ess(ess, where)
    require_matching_model(quantities, raw, model, where)

    used = {column for name in names for column in quantities[name].columns}
    inputs = [name for name in sampled if name in raw.theory_inputs]
    unknown = [name for name in inputs if name not in raw.aliases and name not in used]
    amplitude_rows = select_systematic_indices(weights, _AMPLITUDE_SAMPLE_SIZE)
    if amplitude := find_amplitude_column(external[inputs], amplitude_rows, quantities, unknown):
        used.add(amplitude)
    require_no_other_physics(external, raw, {*raw.aliases, *used, *ignored}, model, where)
    if "h" in names:  # another coordinate, such as θ, is used through the derived columns
        used |= {name for name in sampled if normalize_column_name(name) in REPARAMETRIZATIONS}
    return ExternalChain(
        samples=samples.reset_index(drop=True),
        weights=weights / weights.mean(),
        format=format_name,
        effective_samples=ess,
        external_samples=external.reset_index(drop=True),
        sampled=sampled,
        ranges=raw.ranges,
        unused=[name for name in sampled if name not in used],
        has_known_physics=set(ignored).isdisjoint([*sampled, *fixed]),
    )


def _resolve_overrides(
    external: pd.DataFrame, model: Model, options: ChainOptions, where: str
) -> dict[str, str]:
    """Return the column of `external` for each parameter that the built-in aliases do not decide.

    These are the `names` of `options`, and the custom parameters of `model`, matched by name.
    `where` starts each error.
    """
    overrides = {
        name: find_column(external, column, f"{where}: `names`")
        for name, column in (options.names or {}).items()
    }
    for name in model.custom_parameters:
        matches = find_matching_columns(external, name)
        if name not in overrides and len(matches) == 1 and matches[0] not in overrides.values():
            overrides[name] = matches[0]
    return overrides


def _adapt_neutrino_mass(
    quantities: dict[str, Quantity], model: Model, ignored: Collection[str]
) -> None:
    """Remove m_nu from `quantities` if its column is `ignored`, or rename it as `model` has it."""
    if "m_nu" not in quantities:
        return
    if set(quantities["m_nu"].columns) & set(ignored):
        del quantities["m_nu"]
    elif "m_nu_sum" in (*model.parameters, *model.fixed_values):
        quantities["m_nu_sum"] = quantities.pop("m_nu")


def _estimate_chain_ess(
    varying: pd.DataFrame, rows: PosteriorRows, raw: RawChain, where: str
) -> float:
    """Return the ESS of the `varying` parameters in the `rows` of `raw`. `where` starts errors."""
    if varying.columns.empty:
        return 1.0
    if rows.is_markov:
        return estimate_converged_ess(varying, rows, raw.walker_count, where)
    return compute_effective_sample_size(rows.weights)
