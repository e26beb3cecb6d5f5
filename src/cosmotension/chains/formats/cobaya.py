"""Cobaya: a header names the columns, and `.updated.yaml` holds the priors and fixed values."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from cosmotension.chains.aliases import BOLTZMANN_ALIASES, CAMB_NEUTRINO_MASS
from cosmotension.chains.files import RunFiles, open_run_file
from cosmotension.chains.formats.parsing import parse_numeric_entries, read_rows, read_text
from cosmotension.chains.formats.raw_chain import DEFAULT_BURN_IN, UNBOUNDED, Bounds, RawChain
from cosmotension.chains.neutrinos import apply_class_conventions
from cosmotension.exceptions import InputError

type YamlMapping = dict[str, Any]

_NESTED_SAMPLERS = ("polychord", "nest", "nautilus")  # parts of their names
_NON_POSTERIOR_SAMPLERS = {"evaluate", "minimize"}
_DEFAULT_NEUTRINO_MASSES = {"camb": CAMB_NEUTRINO_MASS, "classy": 0.0}


def read_cobaya_run(run: RunFiles) -> RawChain:
    tables = [read_rows(path, _read_column_names(path)) for path in run.chain_files]
    settings = _read_settings(run.metadata_files[0]) if run.metadata_files else {}
    samplers, theories, post = (
        _get_section(settings, key) for key in ("sampler", "theory", "post")
    )
    if samplers and _NON_POSTERIOR_SAMPLERS.issuperset(samplers):
        raise InputError(
            f"{run.chain_files[0]}: Cobaya's {min(samplers)} sampler gives no posterior samples. "
            "Give a run of mcmc or of a nested sampler."
        )
    parameters = _get_section(settings, "params") | _get_section(post, "add", "params")
    entries = {name: _get_section(parameters, name) for name in parameters}
    fixed = _collect_fixed_values(theories, parameters)
    inputs = [
        name for code in theories for name in _get_section(theories, code).get("input_params", [])
    ]
    if settings:
        sampled = [name for name, entry in entries.items() if "prior" in entry]
    else:
        columns = tables[0].columns[2:]
        sampled = [name for name in columns if not name.startswith(("chi2", "minuslog"))]
    # Post-processing cools a chain.
    mcmc_settings = {} if post else parse_numeric_entries(_get_section(samplers, "mcmc"))
    is_nested = any(part in name.lower() for name in samplers for part in _NESTED_SAMPLERS)
    masses = [
        _DEFAULT_NEUTRINO_MASSES[code] for code in theories if code in _DEFAULT_NEUTRINO_MASSES
    ]
    raw = RawChain(
        tables=tables,
        weights=[table["weight"].to_numpy() for table in tables],
        minus_ln_p=[table["minuslogpost"].to_numpy() for table in tables],
        sampled=sampled,
        ranges={name: _parse_range(entry.get("prior", entry)) for name, entry in entries.items()},
        aliases=BOLTZMANN_ALIASES,
        fixed=fixed,
        theory_inputs=inputs,
        has_complete_settings=bool(settings),
        is_markov=not is_nested,
        burn_in=0 if parse_numeric_entries(post).get("skip") else DEFAULT_BURN_IN,
        walker_count=1,
        temperature=_infer_temperature(tables[0]) or mcmc_settings.get("temperature", 1),
        default_neutrino_mass=masses[0] if masses else None,
    )
    if "classy" not in theories:
        return raw
    # Without `input_params`, any parameter that is sampled or set may be an input.
    possible_inputs = [
        name
        for name, entry in entries.items()
        if (name in fixed or {"prior", "value"} & set(entry)) and not _is_dropped(entry)
    ]
    extra_arguments = _get_section(theories, "classy", "extra_args")
    return apply_class_conventions(raw, [*extra_arguments, *(inputs or possible_inputs)])


def _collect_fixed_values(theories: YamlMapping, parameters: YamlMapping) -> dict[str, float]:
    """Return the numeric `extra_args` of `theories`, and the fixed values among `parameters`."""
    fixed: dict[str, float] = {}
    for code in theories:
        fixed |= parse_numeric_entries(_get_section(theories, code, "extra_args"))
    scalars = {name: value for name, value in parameters.items() if isinstance(value, str)}
    values = {name: _get_section(parameters, name).get("value") for name in parameters}
    return fixed | parse_numeric_entries(scalars) | parse_numeric_entries(values)


def _is_dropped(entry: YamlMapping) -> bool:
    """Return whether a parameter is withheld from the theory code."""
    return str(entry.get("drop")).lower() == "true"


def _infer_temperature(table: pd.DataFrame) -> float | None:
    """Return T = (minuslogprior + χ²/2) / minuslogpost, or None if that ratio is not constant."""
    if table.empty or not {"minuslogprior", "chi2"} <= set(table):
        return None
    ratios = (table["minuslogprior"] + table["chi2"] / 2) / table["minuslogpost"]
    low, median, high = ratios.quantile([0.1, 0.5, 0.9])
    return round(median, 3) if high - low < 1e-3 * median else None


def _read_column_names(path: Path) -> list[str]:
    with open_run_file(path) as file:
        return file.readline().lstrip("#").split()


def _read_settings(path: Path) -> YamlMapping:
    try:
        # BaseLoader builds only text, lists and dicts, whatever Python tags the file has.
        settings = yaml.load(read_text(path), Loader=yaml.BaseLoader)
    except yaml.YAMLError:
        settings = None
    if not isinstance(settings, dict):
        raise InputError(f"{path} is not Cobaya's YAML. Copy it again from the run.")
    return settings


def _get_section(settings: YamlMapping, *keys: str) -> YamlMapping:
    """Return the mapping under the nested `keys`, or an empty one if there is none."""
    for key in keys:
        settings = settings[key] if isinstance(settings.get(key), dict) else {}
    return settings


def _parse_range(prior: Any) -> Bounds:
    """Return the limits of a uniform or truncated `prior`, or those of a derived parameter."""
    if isinstance(prior, list):
        prior = dict(zip(("min", "max"), prior, strict=False))
    if not isinstance(prior, dict):
        return UNBOUNDED
    numbers = parse_numeric_entries(prior)
    if "scale" in numbers and prior.get("dist", "uniform") == "uniform":
        return numbers.get("loc", 0), numbers.get("loc", 0) + numbers["scale"]
    return numbers.get("min", -np.inf), numbers.get("max", np.inf)
