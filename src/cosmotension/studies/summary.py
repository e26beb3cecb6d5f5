"""The keys that the summaries of all kinds of result share. Each field's name is its JSON key."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Literal

from cosmotension.fitting.check_results import EmulatorCheck, FitChecks, StandaloneFit
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.fitting.summary import FitSummary, PriorEdges, SolverBuild, StoredInterval
from cosmotension.storage.records import JsonObject, Number, optional_field, serialize_record


@dataclass(frozen=True, kw_only=True)
class FitDiagnostics:
    """The part of a `FitSummary` that says how far one fit behind a study can be trusted."""

    data: str
    model: str
    scatter: str
    sampler: str
    solver: SolverBuild | None
    ess: Number
    r_hat: float | None
    ln_z_error: float | None
    prior_edges: PriorEdges
    checks: FitChecks
    priors: dict[str, StoredInterval]

    @classmethod
    def from_summary(cls, fit: FitSummary) -> FitDiagnostics:
        """Select the fields of `fit`. A chain without its data has no `r_hat` or `ln_z_error`."""
        return cls(
            data=fit.data,
            model=fit.model,
            scatter=fit.scatter,
            sampler=fit.sampler,
            solver=fit.solver,
            ess=fit.ess,
            r_hat=fit.r_hat if fit.has_likelihood else None,
            ln_z_error=fit.ln_z_error if fit.has_likelihood else None,
            prior_edges=fit.prior_edges,
            checks=fit.checks,
            priors=fit.priors,
        )


@dataclass(frozen=True, kw_only=True)
class Misfit(StandaloneFit):
    """A user-defined data set that alone fits `too` "bad" (χ² too high) or "good" (too low)."""

    too: Literal["bad", "good"]


@dataclass(frozen=True, kw_only=True)
class RefitCheck:
    """The validation of the emulator in refits that left the region which their fit validated."""

    data: str
    model: str
    emulator: EmulatorCheck


@dataclass(frozen=True, kw_only=True)
class StudySummary:
    """
    The base of each kind's summary.

    kind: The kind of result, which selects its report in the registry.
    misfits: The data sets on which no significance can be based.
    caveats: The data sets' own warnings, which the verdict repeats.
    solver: The Boltzmann code. It is stored as that of the `fits` if it is None.
    """

    kind: str
    fits: list[FitDiagnostics]
    misfits: list[Misfit] | None = optional_field()
    caveats: list[str] | None = optional_field()
    solver: SolverBuild | None = optional_field()

    def to_dict(self) -> JsonObject:
        """Return the JSON object, with the lengthy shared keys after the kind's own."""
        content = serialize_record(self)
        solvers = [fit.solver for fit in self.fits if fit.solver]
        if solvers and not self.solver:
            content["solver"] = serialize_record(solvers[0])
        shared_keys = {declared.name for declared in fields(StudySummary)} - {"kind"}
        return {key: content[key] for key in sorted(content, key=shared_keys.__contains__)}


@dataclass(frozen=True)
class Labels:
    """The display labels of data sets and models, by name."""

    data: dict[str, str] = field(default_factory=dict)
    models: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class Provenance:
    """
    The keys that the pipeline adds to a summary after the computation, and that reports read.

    omitted: The figures, tables and pages that the study's settings rule out.
    citations: The citation keys of the data.
    digest: The digest of the workflow's task, or None for a result of the library.
    """

    name: str | None = None
    seed: int | None = None
    labels: Labels = field(default_factory=Labels)
    omitted: list[str] = field(default_factory=list)
    citations: list[str] = field(default_factory=list)
    digest: str | None = None


def collect_fit_diagnostics(posteriors: Iterable[PosteriorSamples]) -> list[FitDiagnostics]:
    """Return the diagnostics of each of `posteriors`, in order."""
    return [FitDiagnostics.from_summary(posterior.typed_summary) for posterior in posteriors]


def collect_caveats(posteriors: Iterable[PosteriorSamples]) -> list[str]:
    """Return the distinct warnings of the data behind `posteriors`, in order of appearance."""
    caveats = (text for posterior in posteriors for text in posterior.typed_summary.caveats)
    return list(dict.fromkeys(caveats))
