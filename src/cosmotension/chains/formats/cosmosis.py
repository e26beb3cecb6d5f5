"""CosmoSIS: one file whose comments hold the column names, the sampler and the run's ini files."""

import re
from pathlib import Path

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.chains.aliases import COSMOLOGY_SECTION, COSMOSIS_ALIASES
from cosmotension.chains.files import RunFiles
from cosmotension.chains.formats.parsing import parse_numeric_entries, read_rows, read_text
from cosmotension.chains.formats.raw_chain import Bounds, RawChain
from cosmotension.exceptions import ConvergenceError, InputError

_NON_POSTERIOR_SAMPLERS = (
    *("abc", "apriori", "cosmopower", "fisher", "grid", "gridmax", "latinhypercube", "list"),
    *("maxlike", "minuit", "pmaxlike", "snake", "star", "test"),
)
# Rows without weights are posterior samples only if one of these wrote them.
_MARKOV_SAMPLERS = ("emcee", "kombine", "metropolis", "pymc", "zeus")
# These write intermediate rows first; only the last `nsample` rows are the result.
_SAMPLERS_WITH_INTERMEDIATE_ROWS = ("multinest", "pmc", "polychord")
_WEIGHT_COLUMNS = ("weight", "log_weight", "old_weight", "old_log_weight")


def read_cosmosis_run(run: RunFiles) -> RawChain:
    tables, (comments, *_) = zip(*map(_read_chain_file, run.chain_files), strict=True)
    metadata, values = _parse_metadata(comments), _parse_ini_block(comments, "values")
    ranges = _parse_ranges(values, _parse_ini_block(comments, "priors"))
    sampled = list(ranges) if values else [name for name in tables[0] if "--" in name]
    # Importance sampling adds one weight column. It keeps the order, and so the burn-in, of the
    # chain that it reweights.
    is_reweighted = metadata.get("sampler") == "importance"
    weight_columns = [name for name in tables[0] if name.partition("#")[0] in _WEIGHT_COLUMNS]
    if not is_reweighted and "weight" in weight_columns:
        weight_columns = ["weight"]
    walkers = metadata.get("walkers", metadata.get("nwalkers", ""))
    return RawChain(
        tables=list(tables),
        weights=[_multiply_weights(table[weight_columns]) for table in tables],
        minus_ln_p=[-table.reindex(columns=["post"])["post"].to_numpy() for table in tables],
        sampled=sampled,
        ranges=ranges,
        aliases=COSMOSIS_ALIASES,
        fixed=parse_numeric_entries(values),
        theory_inputs=[name for name in ranges if name.startswith(COSMOLOGY_SECTION)],
        has_complete_settings=bool(values),
        is_markov=len(weight_columns) <= (1 if is_reweighted else 0),
        walker_count=int(walkers) if walkers.isdigit() else None,
        default_neutrino_mass=0.0 if values else None,
    )


def _read_chain_file(path: Path) -> tuple[pd.DataFrame, str]:
    """Return the posterior's rows, and the comment lines in lower case."""
    comments = "\n".join(re.findall(r"^#.*", read_text(path), re.MULTILINE)).lower()
    metadata = _parse_metadata(comments)
    configured = _parse_ini_block(comments, "params").get("runtime--sampler", "").split()
    sampler = metadata.get("sampler") or (configured[-1] if configured else None)
    names = comments.partition("\n")[0].lstrip("#").split()
    _require_posterior(path, sampler, names)
    # Older importance samplers leave the first run's log_weight under the same name as their own.
    columns = [f"{name}#{i}" if name in names[:i] else name for i, name in enumerate(names)]
    table = read_rows(path, columns)
    if sampler in _SAMPLERS_WITH_INTERMEDIATE_ROWS:
        if not metadata.get("nsample", "").isdigit():
            raise ConvergenceError(f"{path} lacks the closing #nsample line. Let the run finish.")
        table = table.tail(int(metadata["nsample"]))
    return table, comments


def _require_posterior(path: Path, sampler: str | None, columns: list[str]) -> None:
    """Refuse the file at `path` unless `sampler` or its `columns` imply posterior samples."""
    if sampler in _NON_POSTERIOR_SAMPLERS:
        raise InputError(
            f"{path}: CosmoSIS's {sampler} sampler gives no posterior samples. Give a run of an "
            "MCMC or a nested sampler."
        )
    if sampler and sampler not in _MARKOV_SAMPLERS and set(_WEIGHT_COLUMNS).isdisjoint(columns):
        raise InputError(
            f"{path}: its rows have no weights, and '{sampler}' is not a known MCMC sampler, so "
            "they may not be posterior samples. If they are, set #sampler=emcee in its header."
        )


def _parse_metadata(comments: str) -> dict[str, str]:
    """Return the entries of the `#key=value` lines."""
    return dict(re.findall(r"^#(\w+)=(\S*)", comments, re.MULTILINE))


def _parse_ini_block(comments: str, kind: str) -> dict[str, str]:
    """Return the entries of the "params", "values" or "priors" file, by `section--name`."""
    block = comments.partition(f"start_of_{kind}_ini")[2].partition(f"end_of_{kind}_ini")[0]
    entries, section = {}, ""
    for line in block.splitlines():
        if heading := re.match(r"##\s*\[(.+)]", line):
            section = heading[1]
        elif entry := re.match(r"##\s*(\w+)\s*=([^;#]*)", line):
            entries[f"{section}--{entry[1]}"] = entry[2].strip()
    return entries


def _parse_ranges(values: dict[str, str], priors: dict[str, str]) -> dict[str, Bounds]:
    """Return the range of each sampled parameter, which a uniform or 1/x prior can narrow."""
    ranges = {}
    for name, value in values.items():
        if len(numbers := _parse_numbers(value)) > 1:
            prior = priors.get(name, "")
            limits = _parse_numbers(prior) if prior.startswith(("uni", "one")) else numbers
            ranges[name] = (max([numbers[0], *limits[:1]]), min([numbers[-1], *limits[-1:]]))
    return ranges


def _parse_numbers(text: str) -> list[float]:
    """Return the numbers of an ini entry, without the name of its distribution."""
    words = [word for word in text.split() if not word.isalpha()]
    return list(parse_numeric_entries({"entry": words}).values())


def _multiply_weights(columns: pd.DataFrame) -> Array:
    """Return the product of the linear and the logarithmic weights of all sampling stages."""
    log_columns = columns.filter(like="log_")
    log_weights = log_columns.sum(axis=1, skipna=False).astype(float)
    weights = columns.drop(columns=log_columns.columns).prod(axis=1, skipna=False).astype(float)
    return (np.exp(log_weights - log_weights.max()) * weights).to_numpy()
