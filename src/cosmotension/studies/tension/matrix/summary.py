"""The summaries of a tension matrix and of its pairs. Each field's name is its JSON key."""

from dataclasses import dataclass
from typing import Any

from cosmotension.fitting.summary import ParameterSummary
from cosmotension.storage.records import (
    InliningRecord,
    Number,
    inline_field,
    optional_field,
    prefixed_field,
)
from cosmotension.studies.summary import Misfit, StudySummary
from cosmotension.studies.tension.parameters.summary import ParameterTensionSummary
from cosmotension.studies.tension.summary import (
    PairNames,
    PriorBoundEffect,
    SignificanceSummary,
    TensionEstimate,
)

JOINT_FIT, SIDE_A_FIT = "", "_a"  # the keys of `PairSummary.scores`


@dataclass(frozen=True, kw_only=True)
class FitScore:
    """A fit's minimum χ² and ln Z, its `priors` in the config's syntax, and its `best` fit."""

    chi2: Number
    ln_z: Number
    priors: dict[str, Any]
    best: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class ChainPairSummary(PriorBoundEffect, ParameterTensionSummary):
    """The tension of a pair in which a side is a chain without data."""


@dataclass(frozen=True, kw_only=True)
class PairSummary(InliningRecord):
    """
    One pair in one model.

    tension: None if the sides share no constraint (`dof` is 0) or if the computation `failed`.
        The `note` then gives the reason.
    scores: Of the joint fit and of side a's. It is empty unless both sides have data.
    values_of_a, values_of_b: Each side's posterior of the parameters that side b measures.
    """

    tension: SignificanceSummary | ChainPairSummary | None = inline_field("kind")
    dof: int | None = optional_field()
    note: str | None = optional_field()
    failed: bool | None = optional_field()
    scores: dict[str, FitScore]
    values_of_a: dict[str, ParameterSummary]
    values_of_b: dict[str, ParameterSummary]


@dataclass(frozen=True, kw_only=True)
class ModelGains:
    """
    Δχ², ΔAIC = Δχ² - 2 Δk and ln B against the first model, positive where they favor this model.
    Those that end in `_a` are of side a's fit, and the others of the joint fit.
    """

    delta_chi2: Number
    delta_aic: Number
    ln_b: Number
    delta_chi2_a: Number
    delta_aic_a: Number
    ln_b_a: Number


@dataclass(frozen=True, kw_only=True)
class CellTension(PriorBoundEffect, TensionEstimate):
    """What the verdict needs of a pair's tension."""

    misfits: list[Misfit]


@dataclass(frozen=True, kw_only=True)
class ChainCellTension(CellTension):
    """The same for a pair in which a side is a chain without data."""

    sigma_with_flat_directions: float | None


@dataclass(frozen=True, kw_only=True)
class MatrixEntry(PairNames):
    """The numbers of a `TensionEstimate`, or None for a pair that was not compared."""

    q: float | None = None
    dof: int | None = None
    p: float | None = None
    sigma: float | None = None
    law: str | None = None


@dataclass(frozen=True, kw_only=True)
class MatrixCell(MatrixEntry, InliningRecord):
    """
    A row of the matrix.

    gains, estimates_of_a: Only with several models. The latter has side a's mean of each parameter
        that side b measures as `<name>`, and its standard deviation as `<name>_error`.
    compared: The comma-separated shared parameters.
    note: Why the pair was not compared, or a caveat on its tension.
    """

    gains: ModelGains | None = inline_field("delta_chi2")
    estimates_of_a: dict[str, Number] = prefixed_field("a_")
    compared: str = ""
    note: str | None = None
    tension: ChainCellTension | CellTension | None = inline_field("shared_parameters")
    failed: bool | None = optional_field()


@dataclass(frozen=True, kw_only=True)
class MatrixHeadline(MatrixEntry):
    """An only pair in the first model, with side b's posterior of what it measures."""

    values_of_b: dict[str, ParameterSummary]


@dataclass(frozen=True, kw_only=True)
class MatrixSummary(StudySummary, InliningRecord):
    """The summary of a `matrix` result. It has a `headline` if all cells are of one pair."""

    kind: str = "matrix"
    headline: MatrixHeadline | None = inline_field("model")
    pairs: list[MatrixCell]
