"""The content of a fit's summary.json. Each field's name is its JSON key."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from cosmotension.fitting.check_results import FitChecks
from cosmotension.storage.records import JsonObject, Number, optional_field, serialize_record

# An integer bound stays one, so that it is written back unchanged.
type StoredInterval = tuple[int | float, int | float]

_SAMPLES_ONLY_KEYS = frozenset(
    {"data", "model", "scatter", "parameters", "priors", "prior_edges", "constrained"}
    | {"compare", "left_out", "flat_covariance", "ess", "sampler", "checks"}
)


@dataclass(frozen=True, kw_only=True)
class ParameterSummary:
    """One parameter's marginal posterior. `limit` is set if the 95% interval is one-sided."""

    mean: Number
    std: Number
    best: Number
    lower_68: Number
    upper_68: Number
    lower_95: Number
    upper_95: Number
    limit: Literal["lower", "upper"] | None


@dataclass(frozen=True, kw_only=True)
class PriorEdges:
    """The prior's bounds, as "name = value", that the best fit lies on or the posterior reaches."""

    best_fit: list[str]
    posterior: list[str]


@dataclass(frozen=True, kw_only=True)
class BlockSummary:
    """One block's number of `points` and its χ² at the best fit. `is_own` marks a user's data."""

    name: str
    source: str
    points: int
    chi2: Number
    is_own: bool


@dataclass(frozen=True, kw_only=True)
class SolverBuild:
    """The Boltzmann code, "camb" or "class", and its version."""

    name: str
    version: str


@dataclass(frozen=True, kw_only=True)
class FitSummary:
    """
    The summary of a fit, or of a chain that was imported without its data.

    Such a chain has no likelihood, so the fields that need one keep their defaults. It alone has
    `compare`, `left_out` and `flat_covariance`.

    scatter, scatter_on: The noise model, and the data set that it acts on.
    priors: The support of each sampled parameter's prior.
    prior_distributions: Each of those priors in the config's syntax.
    pressed: The parameters whose own prior range truncates the posterior.
    constrained: The sampled parameters or, for a chain, those that it constrains.
    compare: The parameters of a chain that the user chose to compare.
    left_out: The chain's other parameters, which are not stored.
    flat_covariance: The part of the chain's covariance that is due to its flat priors.
    points, points_digest: The number of data points, and a hash of them.
    chi2, prior_chi2: The χ² of the data, and of the normal priors, at the best fit.
    optima: The distinct local optima, best first, in the order of `constrained`.
    information_gain: KL(posterior ‖ prior), in nats.
    ess, r_hat: The smallest effective sample size and the largest R-hat of any parameter.
    """

    data: str
    model: str
    scatter: str = "gaussian"
    scatter_on: str | None = None
    parameters: dict[str, ParameterSummary]
    priors: dict[str, StoredInterval] = field(default_factory=dict)
    prior_distributions: dict[str, Any] = field(default_factory=dict)
    fixed: dict[str, float] = field(default_factory=dict)
    prior_edges: PriorEdges
    pressed: list[str] = field(default_factory=list)
    constrained: list[str]
    compare: list[str] | None = optional_field()
    left_out: list[str] | None = optional_field()
    flat_covariance: dict[str, dict[str, Number]] | None = optional_field()
    points: int = 0
    points_digest: str = ""
    caveats: list[str] = field(default_factory=list)
    chi2: Number = math.nan
    chi2_by_source: dict[str, Number] = field(default_factory=dict)
    blocks: list[BlockSummary] = field(default_factory=list)
    ln_l_max: Number = math.nan
    prior_chi2: Number = math.nan
    optima: list[list[float]] = field(default_factory=list)
    ln_z: Number = math.nan
    ln_z_error: Number = math.nan
    information_gain: Number = math.nan
    information_gain_error: Number = math.nan
    ess: Number
    r_hat: Number = math.nan
    sampler: str
    solver: SolverBuild | None = None
    walkers: int = 0
    checks: FitChecks

    @property
    def has_likelihood(self) -> bool:
        """Whether this is a fit to data, and not a chain alone."""
        return self.points > 0

    def to_dict(self) -> JsonObject:
        """Return the JSON object, in which a chain alone omits the keys that need a likelihood."""
        content = serialize_record(self)
        if self.has_likelihood:
            return content
        return {key: value for key, value in content.items() if key in _SAMPLES_ONLY_KEYS}
