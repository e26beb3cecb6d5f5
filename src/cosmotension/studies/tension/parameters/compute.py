"""The shift between two posteriors, which replaces Q for a chain that comes without its data."""

from cosmotension.chains.dependence import is_function_of
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.rng import create_rng
from cosmotension.statistics.cross_checks import (
    compute_gaussian_shift,
    compute_shift_checks,
    get_smaller_ess,
    is_gaussian_shift_reliable,
)
from cosmotension.statistics.shared_directions import find_shared_directions
from cosmotension.statistics.tension import NoSharedConstraintError
from cosmotension.studies.goodness_of_fit import find_misfits
from cosmotension.studies.result import Result
from cosmotension.studies.summary import collect_caveats, collect_fit_diagnostics
from cosmotension.studies.tension.parameters.summary import ParameterTensionSummary
from cosmotension.studies.tension.significance import tabulate_cross_checks


def compute_parameter_tension(
    a: PosteriorSamples, b: PosteriorSamples, seed: int
) -> Result[ParameterTensionSummary]:
    """Return the result of `summarize_parameter_shift` for `a`, `b` and `seed`, with its tables."""
    summary = summarize_parameter_shift(a, b, seed)
    tables = {"cross_checks": tabulate_cross_checks(summary.cross_checks)}
    details = {"samples.a": a.thin_samples(), "samples.b": b.thin_samples()}
    return Result.from_record(summary, tables, details)


def summarize_parameter_shift(
    a: PosteriorSamples, b: PosteriorSamples, seed: int
) -> ParameterTensionSummary:
    """
    Compute the shift between the posteriors `a` and `b`, in the directions that both constrain.

    The Gaussian shift is quoted if it is reliable, and otherwise the shift from the samples. `seed`
    is the study's. Raise NoSharedConstraintError if there is no such direction.
    """
    name_a, name_b = a.typed_summary.data, b.typed_summary.data
    shared = find_shared_directions(a, b)
    if shared.directions.empty:
        raise _create_no_constraint_error(name_a, name_b, shared.names)
    compared, ess = list(shared.directions.index), get_smaller_ess(a, b)
    projected_a, projected_b = shared.project_samples(a, b)
    rng = create_rng(seed, "parameters", name_a, name_b)
    shifts = compute_shift_checks(projected_a, projected_b, ess, rng)
    is_gaussian = is_gaussian_shift_reliable(projected_a, projected_b, ess, shifts)
    gaussian, sampled = shifts.gaussian, shifts.sampled
    quoted, alternative = (gaussian, sampled) if is_gaussian else (sampled, gaussian)
    assert gaussian.value is not None and gaussian.sigma is not None
    assert quoted.p is not None and quoted.sigma is not None

    dof, sigma_with_flat_directions = shared.directions.shape[1], None
    if len(shared.names) > dof:
        samples_a, samples_b = (side.samples[shared.names].to_numpy() for side in (a, b))
        sigma_with_flat_directions = compute_gaussian_shift(samples_a, samples_b, ess).sigma
    diagnostics = collect_fit_diagnostics([a, b])
    return ParameterTensionSummary(
        a=name_a,
        b=name_b,
        model=a.typed_summary.model,
        q=gaussian.value,
        dof=dof,
        p=quoted.p,
        sigma=quoted.sigma,
        law="bound" if quoted.bound else "parameters",
        shared_parameters=compared,
        not_compared={
            "a": _list_uncompared_parameters(a, compared),
            "b": _list_uncompared_parameters(b, compared),
        },
        cross_checks=[quoted, alternative, shifts.surprise],
        is_gaussian=is_gaussian,
        gaussian_sigma=gaussian.sigma,
        sigma_with_flat_directions=sigma_with_flat_directions,
        fits=diagnostics,
        misfits=find_misfits(diagnostics),
        caveats=collect_caveats([a, b]),
    )


def _list_uncompared_parameters(posterior: PosteriorSamples, compared: list[str]) -> list[str]:
    """A function of the `compared` parameters, as σ8 is of Ω_m and S8, counts as compared."""
    summary, samples = posterior.typed_summary, posterior.samples
    names = [
        name for name in summary.constrained if not is_function_of(samples[name], samples[compared])
    ]
    return [name for name in (*names, *(summary.left_out or ())) if name not in compared]


def _create_no_constraint_error(
    name_a: str, name_b: str, common_parameters: list[str]
) -> NoSharedConstraintError:
    """Return the error for the sides `name_a` and `name_b`, which have `common_parameters`."""
    reason = "they constrain no parameter in common."
    if common_parameters:
        reason = (
            f"a flat prior sets most of the spread in {', '.join(common_parameters)}. List it "
            "under the chain's `compare` to use it all the same."
        )
    return NoSharedConstraintError(f"'{name_a}' and '{name_b}' have nothing to compare: {reason}")
