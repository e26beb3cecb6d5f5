"""The summaries of a leave-out study and of its steps. Each field's name is its JSON key."""

from dataclasses import dataclass

from cosmotension.fitting.check_results import EmulatorCheck
from cosmotension.fitting.summary import ParameterSummary
from cosmotension.storage.records import InliningRecord, Number, inline_field, optional_field
from cosmotension.studies.summary import RefitCheck, StudySummary


@dataclass(frozen=True, kw_only=True)
class PredictionSummary:
    """
    One fit's predictions of the withheld groups.

    leave_out: The data set whose groups are withheld.
    emulator_check: The emulator's validation in refits beyond its validated region, if any.
    ln_l_max, best_fits: The maximum ln L and the best fit without each group, if requested.
    overlap: Whether any groups share points.
    """

    leave_out: str
    emulator_check: EmulatorCheck | None
    ln_l_max: list[Number]
    best_fits: list[dict[str, float]]
    overlap: bool


@dataclass(frozen=True, kw_only=True)
class ModelScores:
    """
    One model's scores, summed over the groups.

    elpd_error: √n times the standard deviation of the n terms; NaN if they are few or overlap.
    p_loo: The effective number of parameters.
    refits: The number of groups that needed a refit.
    S8: Its posterior from all the data, if they include cosmic shear.
    """

    elpd: Number
    elpd_error: Number
    p_loo: Number
    refits: int
    emulator_check: EmulatorCheck | None
    S8: ParameterSummary | None = optional_field()


@dataclass(frozen=True, kw_only=True)
class ModelComparison:
    """
    Three scores of the `second` model against the `first`, each with the model that it favors.
    A positive Δχ² or ln B, and a negative ΔELPD, favor the second.
    """

    first: str
    second: str
    delta_chi2: Number
    wilks_sigma: Number
    chi2_favours: str
    ln_b: Number
    ln_b_error: Number
    ln_b_favours: str
    delta_elpd: Number
    delta_elpd_error: Number
    elpd_favours: str


@dataclass(frozen=True, kw_only=True)
class CombinationScores(InliningRecord):
    """
    The scores on one data combination.

    leave_out, overlap: As in `PredictionSummary`.
    comparison: Of the first two `models`, or None if there is only one.
    delta_elpd, delta_elpd_error: Those of the `comparison`. The JSON has them even without one.
    """

    leave_out: str
    overlap: bool
    models: dict[str, ModelScores]
    comparison: ModelComparison | None = inline_field("second")
    delta_elpd: float | None
    delta_elpd_error: float | None


@dataclass(frozen=True, kw_only=True)
class LooSummary(CombinationScores, StudySummary):
    """
    The summary of a `loo` result. Its own scores are those of the first combination, `data`.

    samples: The scores on every data combination, by name.
    presets: The explorer's named lists of groups.
    """

    kind: str = "loo"
    data: str
    samples: dict[str, CombinationScores]
    presets: dict[str, list[str]]
    refit_checks: list[RefitCheck]
