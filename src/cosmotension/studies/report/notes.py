"""The sentences that any verdict adds about its data and about the checks of its fits."""

from collections.abc import Iterable

from cosmotension.fitting.check_results import (
    ChainCheck,
    DataPriors,
    MockDescription,
    NestingCheck,
)
from cosmotension.reporting.text.formatting import format_degrees_of_freedom, join_words, pluralize
from cosmotension.studies.result import Result
from cosmotension.studies.summary import StudySummary

_MISFIT_WORDING = {  # the adverb and the advice
    "bad": ("badly", "Check its values, units and errors, and that the model can describe it."),
    "good": ("well", "Its errors may be too large, or its values free of noise."),
}


def format_misfits[S: StudySummary](result: Result[S]) -> list[str]:
    """Return the sentences on the data sets of `result` whose χ² is implausible."""
    sentences = []
    for misfit in result.record.misfits or ():
        adverb, advice = _MISFIT_WORDING[misfit.too]
        size = format_degrees_of_freedom(misfit.dof)
        if misfit.dof <= 0:
            size = pluralize(misfit.points, "point")
        sentences += [
            f"{result.get_data_label(misfit.data)} fits absurdly {adverb} by itself: "
            f"χ² = {misfit.chi2:,.1f} for {size}.",
            advice,
        ]
    return [*sentences, "No significance is claimed for such data."] if sentences else []


def format_fit_notes[S: StudySummary](result: Result[S]) -> list[str]:
    """Return a sentence for each distinct finding in the checks of the fits behind `result`."""
    fits = result.record.fits
    checks = [fit.checks for fit in fits]
    failed_nestings: dict[str, NestingCheck] = {}
    for fit in fits:
        if (nesting := fit.checks.nested_at) and not nesting.passed:
            failed_nestings.setdefault(result.get_model_label(fit.model), nesting)
    sentences = [_format_failed_nesting(model, check) for model, check in failed_nestings.items()]
    sentences += [
        f"The table of {result.get_data_label(bounds.data)} runs from {bounds.low:.4g} to "
        f"{bounds.high:.4g}, and a posterior reaches its end; the likelihood beyond counts as zero."
        for check in checks
        for bounds in check.table_ends or ()
    ]
    sentences += format_mocks(result, (mock for check in checks for mock in check.mocks or ()))
    sentences += format_solver_warnings(
        text for check in checks for text in check.solver_warnings or ()
    )
    sentences += [text for check in checks for text in check.assumptions or ()]
    sentences += _format_data_priors([row for check in checks for row in check.data_priors or ()])
    for fit in fits:
        if fit.checks.chain:
            sentences += _format_chain_notes(fit.data, fit.checks.chain)
    return list(dict.fromkeys(sentences))


def format_mocks[S](result: Result[S], mocks: Iterable[MockDescription]) -> list[str]:
    return [f"{result.get_data_label(mock.data)} is simulated, from {mock.how}." for mock in mocks]


def format_solver_warnings(warnings: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(f"The solver printed: {text.rstrip('.')}." for text in warnings))


def _format_failed_nesting(model_label: str, check: NestingCheck) -> str:
    point = join_words(f"{name} = {value:g}" for name, value in check.values.items())
    if check.idle:
        point += f", for some values of {join_words(check.idle)},"
    problem = "has no finite prediction"
    if check.chi2 is not None:
        problem = f"differs from ΛCDM by χ² = {check.chi2:,.2f}"
    return (
        f"At {point} {model_label} {problem}, so its `nested_at` is not used for any "
        "significance. Correct that key, or remove it."
    )


def _format_data_priors(data_priors: list[DataPriors]) -> list[str]:
    """Quote the largest set of ranges among `data_priors`, if there is any."""
    if not data_priors:
        return []
    ranges = max((priors.ranges for priors in data_priors), key=len)
    limits = join_words(f"{name} in [{low:g}, {high:g}]" for name, (low, high) in ranges.items())
    return [f"Without CMB spectra, the shear takes its survey's priors: {limits}."]


def _format_chain_notes(name: str, check: ChainCheck) -> list[str]:
    """Describe how the imported chain `name` departs from the model."""
    sentences = []
    if check.unused:
        verb = "was" if len(check.unused) == 1 else "were"
        sentences.append(f"{name} also samples {join_words(check.unused)}, which {verb} not used.")
    if check.neutrino_mass is not None:
        sentences.append(
            f"{name} fixes the neutrino mass at {check.neutrino_mass:.2g} eV, unlike the model."
        )
    return sentences
