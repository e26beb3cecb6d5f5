"""GetDist and CosmoMC: rows of weight, -ln P and the parameters that `.paramnames` lists.

GetDist parses the metadata files. `loadMCSamples` is avoided, because it writes a cache.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
from getdist import IniFile, MCSamples, ParamNames
from getdist.parampriors import ParamBounds

from cosmotension.chains.aliases import GETDIST_ALIASES
from cosmotension.chains.files import RunFiles
from cosmotension.chains.formats.parsing import read_rows
from cosmotension.chains.formats.raw_chain import DEFAULT_BURN_IN, RawChain
from cosmotension.exceptions import InputError

_WEIGHT, _MINUS_LN_P = "(weight)", "-ln P"  # column names that no parameter can have
# The largest rank correlation of -ln P with the row index that the default burn-in can explain.
_MAX_BURN_IN_TREND = 0.7


def read_getdist_run(run: RunFiles) -> RawChain:
    parameters = ParamNames(str(run.find_metadata_file(".paramnames")))
    ranges_file = run.find_metadata_file(".ranges")
    properties_file = run.find_metadata_file(".properties.ini")
    ranges = ParamBounds(str(ranges_file)) if ranges_file else ParamBounds()
    properties = IniFile(str(properties_file)) if properties_file else IniFile()
    columns = [_WEIGHT, _MINUS_LN_P, *parameters.list()]
    tables = [read_rows(path, columns) for path in run.chain_files]
    return _build_raw_chain(tables, parameters, ranges, properties)


def convert_mcsamples(samples: MCSamples) -> RawChain:
    """Return the chains of `samples`. GetDist applies its burn-in on loading, so none is cut."""
    parameters = samples.getParamNames()
    if samples.samples is None or parameters is None:
        raise InputError("the MCSamples is empty. Give one that has `samples` and `names`.")
    minus_ln_p = np.full(samples.numrows, np.nan) if samples.loglikes is None else samples.loglikes
    rows = np.column_stack([samples.weights, minus_ln_p, samples.samples])
    starts = [] if samples.chain_offsets is None else samples.chain_offsets[1:-1]
    columns = [_WEIGHT, _MINUS_LN_P, *parameters.list()]
    tables = [pd.DataFrame(part, columns=columns) for part in np.split(rows, starts)]
    properties = IniFile(dict(samples.properties.params) if samples.properties else {})
    properties.params.pop("sampler", None)
    if samples.sampler != "mcmc":  # "mcmc" is GetDist's default, so it is not informative
        properties.params["sampler"] = samples.sampler
    raw = _build_raw_chain(tables, parameters, samples.ranges, properties)
    return replace(raw, burn_in=None if raw.burn_in is None else 0)


def _build_raw_chain(
    tables: list[pd.DataFrame], parameters: ParamNames, ranges: ParamBounds, properties: IniFile
) -> RawChain:
    """Combine `tables`, one for each chain, with `parameters`, `ranges` and `properties`."""
    sampler = properties.string("sampler", "nested" if _is_nested_run(tables[0]) else "mcmc")
    has_trend = _compute_rank_trend(tables[0][_MINUS_LN_P]) > _MAX_BURN_IN_TREND
    burn_in = None if has_trend else DEFAULT_BURN_IN
    return RawChain(
        tables=[table[parameters.list()] for table in tables],
        weights=[table[_WEIGHT].to_numpy() for table in tables],
        minus_ln_p=[table[_MINUS_LN_P].to_numpy() for table in tables],
        sampled=parameters.getRunningNames(),
        ranges={
            name: (ranges.lower.get(name, -np.inf), ranges.upper.get(name, np.inf))
            for name in parameters.list()
        },
        aliases=GETDIST_ALIASES,
        fixed=ranges.fixedValueDict(),
        is_markov=sampler == "mcmc",
        burn_in=0 if properties.bool("burn_removed", False) else burn_in,
        temperature=properties.float("temperature", 1.0),
    )


def _is_nested_run(table: pd.DataFrame) -> bool:
    """Return whether `table` has fractional weights, and starts in order of likelihood."""
    first_quarter = table[_MINUS_LN_P].iloc[: len(table) // 4]
    is_sorted = first_quarter.is_monotonic_decreasing or first_quarter.is_monotonic_increasing
    return bool(is_sorted and first_quarter.nunique() > 1 and (table[_WEIGHT] % 1).any())


def _compute_rank_trend(values: pd.Series) -> float:
    """Return the absolute rank correlation of `values` with their row index."""
    if values.nunique() < 2:
        return 0.0
    return float(abs(np.corrcoef(values.rank(), np.arange(len(values)))[0, 1]))
