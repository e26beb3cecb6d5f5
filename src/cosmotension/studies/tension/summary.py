"""The summaries of a tension between two data sets. Each field's name is its JSON key."""

import math
from dataclasses import dataclass
from typing import Literal

from cosmotension.statistics.attribution import RemainingTension
from cosmotension.statistics.cross_checks import CrossCheck
from cosmotension.storage.records import Number, optional_field
from cosmotension.studies.summary import StudySummary

type Side = Literal["a", "b"]

SIDES: tuple[Side, Side] = ("a", "b")


def get_reported_name(parameter: str) -> str:
    """Return the name under which a sampled `parameter` is reported: H0 in place of h."""
    return "H0" if parameter == "h" else parameter


@dataclass(frozen=True, kw_only=True)
class PairNames:
    """The names of the two data sets, and of the model in which they are compared."""

    a: str
    b: str
    model: str

    def get_data_name(self, side: Side) -> str:
        return self.a if side == "a" else self.b


@dataclass(frozen=True, kw_only=True)
class TensionEstimate:
    """
    The size of a tension, and the parameters to which it applies.

    q, dof: The test statistic and its degrees of freedom.
    law: The source of `p`: "chi2", "simulation", "parameters" for a shift between posteriors, or
        "bound" if `p` is an upper limit and `sigma` a lower one.
    not_compared: The parameters that only one side measures, by side.
    """

    q: Number
    dof: int
    p: Number
    sigma: Number
    law: str
    shared_parameters: list[str]
    not_compared: dict[Side, list[str]]

    @property
    def is_lower_limit(self) -> bool:
        return self.law == "bound"


@dataclass(frozen=True, kw_only=True)
class ActiveBounds:
    """The prior bounds on which a best fit lies, and the χ² that removing them would gain."""

    edges: list[str]
    delta_chi2: Number


@dataclass(frozen=True, kw_only=True)
class PriorBoundEffect:
    """
    The effect of the priors' bounds on a tension, to first order.

    held: The active bounds of each side that has any.
    sigma_without_edges: The tension under unbounded priors, if a bound is active and χ² is known.
    """

    held: dict[Side, ActiveBounds]
    sigma_without_edges: float | None


@dataclass(frozen=True, kw_only=True)
class PairStudySummary(TensionEstimate, PairNames, StudySummary):
    """
    What the tensions between data sets and between posteriors have in common.

    The first of the `cross_checks` is the statistic that is quoted. The `fits` are those of a, of
    b and, if both have data, of the two jointly.
    """

    cross_checks: list[CrossCheck]


@dataclass(frozen=True, kw_only=True)
class SignificanceSummary(PriorBoundEffect, PairStudySummary):
    """
    Q of two data sets, calibrated on simulations of consistent pairs.

    follows_chi2: Whether the simulated values of Q are distributed as χ²(`dof`).
    independent: Whether the two sides have no covariance and no constraint in common.
    """

    kind: Literal["tension"] = "tension"
    follows_chi2: bool
    p_simulated: Number
    p_simulated_error: Number
    simulations: int
    independent: bool


@dataclass(frozen=True, kw_only=True)
class DistanceSummary:
    """
    The distance s between one side's data and the hypothetical data from the other side's fit.

    space: The name of the data set in whose space it is measured.
    pinned: Whether the parameters that the other side leaves free were fixed, and not refitted.
    mean, std: Of s, as the hypothetical data are redrawn with noise.
    kl: The KL divergence between the posteriors from the real and the hypothetical data, in nats.
    linearised: Whether the hypothetical posterior rests on an unvalidated local expansion.
    omega_b_capped: Whether ω_b reached the solver's limit, which makes s an upper limit.
    note: Why s is undefined, or "" if it is defined.
    failure, posterior_failure: The error that prevented s, or the hypothetical posterior.
    """

    space: str
    pinned: bool
    s: Number = math.nan
    mean: Number = math.nan
    std: Number = math.nan
    half_s_squared: Number = math.nan
    kl: Number = math.nan
    kl_error: Number = math.nan
    predictive_chi2: Number = math.nan
    predictive_p: Number = math.nan
    linearised: bool = False
    omega_b_capped: bool = False
    metric_eigenvalues: list[Number] | None = optional_field()
    hypothetical_parameters: dict[str, Number] | None = optional_field()
    note: str
    failure: str | None = optional_field()
    posterior_failure: str | None = optional_field()


@dataclass(frozen=True, kw_only=True)
class TensionSummary(SignificanceSummary):
    """
    The summary of a `tension` result.

    not_gaussian: The names of the blocks with non-Gaussian errors.
    with_first_offset: The tension that remains once the most significant offset is free.
    with_asked_offset: The same for the most significant offset in a requested grouping.
    shares: Each side's contribution to Q.
    distance: The distance in each side's data space.
    """

    not_gaussian: list[str]
    with_first_offset: RemainingTension
    with_asked_offset: RemainingTension | None = optional_field()
    shares: dict[Side, Number]
    distance: dict[Side, DistanceSummary]
