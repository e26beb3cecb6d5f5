"""An external chain without its data: the parameters that it constrains, and its summary."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.chains.aliases import is_zero_point
from cosmotension.chains.chain import ExternalChain
from cosmotension.chains.constraints import (
    MAX_FLAT_VARIANCE_FRACTION,
    compute_flat_covariance,
    compute_flat_variance_fraction,
    find_active_bounds,
    find_constrained_directions,
    project_on_flat_directions,
)
from cosmotension.chains.dependence import is_function_of, is_varying, select_independent_parameters
from cosmotension.chains.sound_horizon import derive_sound_horizon
from cosmotension.exceptions import InputError, build_unknown_name_error
from cosmotension.fitting.check_results import ChainCheck, FitChecks
from cosmotension.fitting.samples import (
    PosteriorSamples,
    summarize_parameters,
    to_parameter_summaries,
)
from cosmotension.fitting.summary import FitSummary, PriorEdges
from cosmotension.parameters import EXTENSIONS
from cosmotension.theory.theory import Theory

# Each key is stored too if any of its values is constrained, as it reparametrizes them.
_EQUIVALENT_PARAMETERS = {
    "h_rd": {"h", "omega_b", "r_d"},
    "r_d": {"h", "omega_b"},
    "sigma8": {"ln10As", "S8"},
    "S8": {"ln10As", "sigma8"},
}
_NEUTRINO_MASS_TOLERANCE = 0.005  # eV


def build_posterior_samples(
    name: str, chain: ExternalChain, theory: Theory, compare: Sequence[str] = ()
) -> PosteriorSamples:
    """Resample and summarize `chain` under `name`, with any sound horizon derived by `theory`.

    The stored parameters are those in `compare` or, by default, those that the chain constrains.
    """
    samples = _resample_varying_columns(chain.samples, chain.resampled_rows)
    bounded = [column for column, limits in chain.ranges.items() if np.isfinite(limits).all()]
    columns = [column for column in chain.external_samples if column in [*chain.sampled, *bounded]]
    external = _resample_varying_columns(chain.external_samples[columns], chain.resampled_rows)
    flat_coordinates = _compute_flat_coordinates(external, chain)

    constrained = _list_constrained_parameters(samples, flat_coordinates, len(chain.sampled))
    if {"h_rd", "r_d"} & set(compare) or _constrains_sound_horizon(samples, constrained):
        samples = samples.assign(**derive_sound_horizon(chain, theory))
        constrained = _list_constrained_parameters(samples, flat_coordinates, len(chain.sampled))
    if compare:
        stored_names = constrained = _resolve_compared_parameters(name, compare, samples)
    elif constrained:
        equivalents = _list_equivalent_parameters(samples, constrained, flat_coordinates)
        stored_names = list(dict.fromkeys([*constrained, *equivalents]))
    else:
        raise InputError(
            f"chain '{name}' constrains no parameter that is known here: each fills its prior, or "
            "is a zero point. Map other columns under `names`, or list some under `compare`."
        )
    stored = samples[stored_names]
    if "h" in stored:
        stored = stored.assign(H0=100 * stored["h"])

    ranges = {
        parameter: chain.ranges[column]
        for parameter in stored
        for column in external
        if column in chain.ranges and np.array_equal(stored[parameter], external[column])
    }
    used_columns = external.drop(columns=chain.unused, errors="ignore")
    active_bounds = find_active_bounds(used_columns, chain.ranges, flat_coordinates)
    summary = FitSummary(
        data=name,
        model=theory.model.name,
        parameters=to_parameter_summaries(summarize_parameters(stored, np.nan, ranges)),
        prior_edges=PriorEdges(best_fit=active_bounds, posterior=[]),
        constrained=constrained,
        compare=constrained if compare else [],
        left_out=[key for key in samples if key not in [*stored_names, *_EQUIVALENT_PARAMETERS]],
        flat_covariance=compute_flat_covariance(stored, flat_coordinates).to_dict(),
        ess=chain.effective_samples,
        sampler=chain.format,
        checks=FitChecks(chain=find_model_deviations(chain, theory)),
    )
    return PosteriorSamples.from_summary(summary, stored)


def find_model_deviations(chain: ExternalChain, theory: Theory) -> ChainCheck:
    """Return the unused columns of `chain`, and its fixed neutrino mass if `theory` has another."""
    neutrino_mass = None
    if "m_nu" in chain.samples and not is_varying(masses := chain.samples["m_nu"]):
        expected = theory.model.fixed_values.get("m_nu", EXTENSIONS["m_nu"])
        if abs(masses.iloc[0] - expected) > _NEUTRINO_MASS_TOLERANCE:
            neutrino_mass = float(masses.iloc[0])
    return ChainCheck(unused=list(chain.unused), neutrino_mass=neutrino_mass)


def _resample_varying_columns(table: pd.DataFrame, rows: Array) -> pd.DataFrame:
    resampled = table.iloc[rows].reset_index(drop=True)
    return resampled[[name for name in resampled if is_varying(resampled[name])]]


def _compute_flat_coordinates(external: pd.DataFrame, chain: ExternalChain) -> Array:
    """Project on the flat directions. The limits of a derived column count if it fills them."""
    columns = [
        name
        for name in external
        if name in chain.sampled or project_on_flat_directions(external[[name]], chain.ranges).size
    ]
    return project_on_flat_directions(external[columns], chain.ranges)


def _list_constrained_parameters(
    samples: pd.DataFrame, flat_coordinates: Array, dimensions: int
) -> list[str]:
    """Return a minimal set of columns of `samples` that spans the constrained directions.

    The run sampled `dimensions` parameters, of which `flat_coordinates` are unconstrained.
    """
    if flat_coordinates.shape[1] >= dimensions:
        return []
    samples = samples[[name for name in samples if not is_zero_point(name)]]
    is_flat = (
        compute_flat_variance_fraction(samples, flat_coordinates) >= MAX_FLAT_VARIANCE_FRACTION
    )
    preferred = sorted(samples, key=lambda name: (is_flat[name], name in ("h_rd", "r_d", "S8")))
    basis = samples[select_independent_parameters(preferred, samples)[:dimensions]]
    flat_covariance = compute_flat_covariance(basis, flat_coordinates)
    names = find_constrained_directions(basis.cov(), flat_covariance).index
    return [name for name in samples if name in names]


def _constrains_sound_horizon(samples: pd.DataFrame, constrained: list[str]) -> bool:
    """Return whether h_rd is informative. With fixed baryons it only reflects their value."""
    return (
        bool({"h", "omega_b"} & set(constrained))
        and {"Omega_m", "omega_b"} <= set(samples)
        and not is_function_of(samples["omega_b"], samples.filter(["Omega_m", "h"]))
    )


def _list_equivalent_parameters(
    samples: pd.DataFrame, constrained: list[str], flat_coordinates: Array
) -> list[str]:
    """Return the columns of `samples` that reparametrize the `constrained` ones.

    A column that the `flat_coordinates` explain is omitted.
    """
    flat_fractions = compute_flat_variance_fraction(samples, flat_coordinates)
    return [
        name
        for name, equivalents in _EQUIVALENT_PARAMETERS.items()
        if name in samples
        and equivalents & set(constrained)
        and flat_fractions[name] < MAX_FLAT_VARIANCE_FRACTION
    ]


def _resolve_compared_parameters(
    chain_name: str, compare: Sequence[str], samples: pd.DataFrame
) -> list[str]:
    """Return `compare` as distinct columns of `samples`. Errors refer to `chain_name`."""
    where = f"chain '{chain_name}': `compare`"
    names = list(dict.fromkeys("h" if name == "H0" else name for name in compare))
    for name in names:
        if name not in samples:
            raise build_unknown_name_error("parameter", name, samples, where)
        if is_zero_point(name):
            raise InputError(
                f"{where}: {name} is a zero point in the run's own convention. Remove it."
            )
    return names
