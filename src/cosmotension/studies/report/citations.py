"""The papers to cite for a study: those of its data, and of the methods and software it used."""

from collections.abc import Collection, Iterable, Sequence

from cosmotension.reporting.citations import Reference, load_references
from cosmotension.studies.report.contents import load_contents
from cosmotension.studies.result import Result
from cosmotension.studies.summary import StudySummary

_CROSS_CHECK_CITATIONS = {
    "Parameter shift": "raveri2021",
    "Suspiciousness": "handley2019",
    "Surprise": "seehars2014",
}


def collect_citations[S: StudySummary](
    result: Result[S], methods: Sequence[str] = ()
) -> dict[str, list[Reference]]:
    """Return the references of `result` by heading. `methods` are its kind's further keys."""
    summary, references = result.record, load_references()
    declared = load_contents(summary.kind).citations
    software = _list_software(summary, ran_in_workflow=result.provenance.digest is not None)
    keys_by_heading = {
        "Data": result.provenance.citations,
        "Methods": [*declared.get("Methods", ()), *methods, *_list_fitting_methods(summary)],
        "Software": [*software, *declared.get("Software", ())],
    }
    return {
        heading: [references[key] for key in dict.fromkeys(keys)]
        for heading, keys in keys_by_heading.items()
        if keys
    }


def list_cross_check_citations(statistics: Iterable[str]) -> list[str]:
    """Return the citation keys of the cross-checks whose names are `statistics`."""
    names = " ".join(statistics)
    return [key for statistic, key in _CROSS_CHECK_CITATIONS.items() if statistic in names]


def _list_fitting_methods(summary: StudySummary) -> list[str]:
    is_used = {
        "lovick2024": any(fit.scatter in ("scaled", "student_t") for fit in summary.fits),
        "cappe2008": any(fit.ln_z_error for fit in summary.fits),
        "vehtari2021": "emcee" in _list_samplers(summary),
    }
    return [key for key in is_used if is_used[key]]


def _list_software(summary: StudySummary, ran_in_workflow: bool) -> list[str]:
    samplers, solver = _list_samplers(summary), summary.solver and summary.solver.name
    is_used = {
        "emcee": "emcee" in samplers,
        "montepython": "montepython" in samplers,
        "audren2013": "montepython" in samplers,  # MontePython's licence requires both papers
        "camb": solver == "camb" or any(fit.checks.emulator for fit in summary.fits),
        "class": solver == "class",
        "arviz": "emcee" in samplers,
        "snakemake": ran_in_workflow,
    }
    return [key for key in is_used if is_used[key]]


def _list_samplers(summary: StudySummary) -> Collection[str]:
    return {fit.sampler for fit in summary.fits}
