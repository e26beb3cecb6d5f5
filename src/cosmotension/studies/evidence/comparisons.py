"""The pairwise comparisons of the models in an evidence study's grid."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import permutations

import numpy as np
import pandas as pd
from scipy import special

from cosmotension.fitting.fit import Fit
from cosmotension.rng import create_rng
from cosmotension.statistics.failures import STATISTIC_ERRORS, report_failure
from cosmotension.statistics.likelihood_ratio import NullHypothesis, calibrate_delta_chi2
from cosmotension.statistics.nested_models import has_same_shared_priors, scan_prior_width
from cosmotension.studies.comparison import ComparisonScores, compute_comparison_scores
from cosmotension.studies.evidence.cells import GridCell
from cosmotension.studies.nesting import Nesting

_PRIOR_WIDTH_COLUMNS = ["model", "against", "scale", "ln_b", "ln_b_error"]


@dataclass(frozen=True, kw_only=True)
class _CalibratedScores(ComparisonScores):
    """
    A row of the table `comparisons`: the scores, with the significance of Δχ².

    The added fields are those of `DeltaChi2Calibration`. `law` is "" if there is no significance.
    """

    simulated_p: float = np.nan
    simulated_p_error: float = np.nan
    simulated_sigma: float = np.nan
    simulated_bound: bool = False
    simulations: int = 0
    law: str

    @property
    def sigma(self) -> float:
        return self.wilks_sigma if self.law == "wilks" else self.simulated_sigma


@dataclass(frozen=True)
class _CellPair:
    """Two cells with the same auxiliary choices, of which `small` is the null hypothesis."""

    small: GridCell
    large: GridCell
    nesting: Nesting

    @property
    def model_names(self) -> tuple[str, str]:
        """The larger model's name, then the smaller's."""
        return self.large.model.name, self.small.model.name

    @property
    def identified_point(self) -> dict[str, float]:
        """The nested point, or {} if there is none or a parameter is unidentified there."""
        return {} if self.nesting.unidentified else self.nesting.point


def compare_cells(
    cells: Sequence[GridCell], simulations: int, seed: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """
    Compare each model in `cells` with the first, and with any that it extends.

    Δχ² is calibrated with up to `simulations` mock data sets, drawn with `seed`.
    Return the tables `comparisons` and `prior_width`.
    """
    baseline = cells[0].model.name
    pairs = list(_list_pairs(cells, baseline))
    scores = [_score_pair(pair, baseline, simulations, seed) for pair in pairs]
    choice_count = sum(cell.model.name == baseline for cell in cells)
    return _tabulate_scores(pairs, scores), _tabulate_prior_widths(pairs, scores, choice_count)


def _list_pairs(cells: Sequence[GridCell], baseline: str) -> Iterator[_CellPair]:
    """Yield the pairs whose smaller model is named `baseline`, or is nested in the larger."""
    for small, large in permutations(cells, 2):
        if small.choices != large.choices:
            continue
        nesting = Nesting.from_fits(small.posterior, large.posterior, (small.model, large.model))
        pair = _CellPair(small, large, nesting)
        if small.model.name == baseline or (
            pair.identified_point
            and has_same_shared_priors(small.posterior.priors, large.posterior.priors)
        ):
            yield pair


def _score_pair(pair: _CellPair, baseline: str, simulations: int, seed: int) -> _CalibratedScores:
    """
    Score `pair`. If it includes the model `baseline` or violates Wilks' theorem, also calibrate
    its Δχ² with up to `simulations` mock data sets, drawn with `seed`.
    """
    small, large, nesting = pair.small, pair.large, pair.nesting
    uncalibrated = compute_comparison_scores(
        small.posterior, large.posterior, (small.model, large.model)
    )
    law = "" if np.isnan(uncalibrated.wilks_sigma) else "wilks"
    scores = _CalibratedScores(**asdict(uncalibrated), law=law)
    has_null_distribution = nesting.point and not nesting.differing_priors
    needs_simulations = baseline in pair.model_names or nesting.wilks_violation
    if not (large.fit and has_null_distribution and needs_simulations):
        return scores
    null = _build_null_hypothesis(pair, large.fit)
    rng = create_rng(seed, "nested", large.fit.dataset.key, *large.posterior.priors)
    try:
        calibration = calibrate_delta_chi2(
            null, scores.delta_chi2, not nesting.wilks_violation, simulations, rng
        )
    except STATISTIC_ERRORS as error:
        cause = report_failure("The significance of Δχ²", error)
        return replace(scores, law="", wilks_sigma=np.nan, note=f"the simulations failed: {cause}")
    return replace(scores, **asdict(calibration))


def _build_null_hypothesis(pair: _CellPair, large_fit: Fit) -> NullHypothesis:
    """Express the best fit of the smaller model of `pair` as a point of `large_fit`."""
    prior, nesting = large_fit.likelihood.prior, pair.nesting
    values = prior.to_named_values(large_fit.best) | pair.small.posterior.best | nesting.point
    truth = np.array([values[name] for name in prior.names])
    return NullHypothesis(large_fit.likelihood, truth, list(nesting.point), nesting.unidentified)


def _tabulate_scores(
    pairs: Sequence[_CellPair], scores: Sequence[_CalibratedScores]
) -> pd.DataFrame:
    """Return a row per pair. Simulations that reject Wilks' theorem do so at all their choices."""
    scored_pairs = list(zip(pairs, scores, strict=True))
    rejected = {
        pair.model_names for pair, row in scored_pairs if row.law in ("simulation", "bound")
    }
    rows = []
    for pair, row in scored_pairs:
        if pair.model_names in rejected and not row.simulations:
            row = replace(row, law="")
        model, against = pair.model_names
        numbers = {key: value for key, value in asdict(row).items() if key != "note"}
        labels = {"model": model, "against": against, **pair.small.choices}
        rows.append({**labels, **numbers, "sigma": row.sigma, "note": row.note})
    return pd.DataFrame(rows)


def _tabulate_prior_widths(
    pairs: Sequence[_CellPair], scores: Sequence[_CalibratedScores], choice_count: int
) -> pd.DataFrame:
    """Tabulate ln B by prior width, for nested `pairs` with `scores` at `choice_count` choices."""
    curves: dict[tuple[str, str], list[pd.DataFrame]] = defaultdict(list)
    for pair, row in zip(pairs, scores, strict=True):
        curves[pair.model_names].append(_scan_pair(pair, row.ln_b))
    nested = {pair.model_names for pair in pairs if pair.identified_point}
    tables = [
        _marginalize_curves(choice_curves).assign(model=model, against=against)
        for (model, against), choice_curves in curves.items()
        if len(choice_curves) == choice_count and (model, against) in nested
    ]
    return (pd.concat(tables) if tables else pd.DataFrame()).reindex(columns=_PRIOR_WIDTH_COLUMNS)


def _scan_pair(pair: _CellPair, ln_b: float) -> pd.DataFrame:
    """
    Return ln B of `pair` against the scale of its extra priors, given `ln_b` at scale 1.

    The column `ln_weight` has the log posterior weight of its choices under the smaller model.
    """
    large, point = pair.large.posterior, pair.identified_point
    if point:
        is_contained = point.keys().isdisjoint(large.typed_summary.pressed)
        ess = large.typed_summary.ess
        curve = scan_prior_width(large.samples, point, large.priors, ln_b, ess, is_contained)
    else:
        curve = pd.DataFrame([{"scale": 1.0, "ln_b": ln_b, "ln_b_error": 0.0}])
    ln_weight = np.log(pair.small.weight) + pair.small.posterior.typed_summary.ln_z
    return curve.assign(ln_weight=ln_weight)


def _marginalize_curves(curves: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Return B = Σ wᵢ Bᵢ / Σ wᵢ over the choices' `curves`, at the scales that they all reach."""
    table = pd.concat([curve.set_index("scale") for curve in curves], axis=1, join="inner")
    ln_b, errors, ln_weights = (
        table[[column]].to_numpy() for column in ("ln_b", "ln_b_error", "ln_weight")
    )
    terms = ln_b + special.log_softmax(ln_weights, axis=1)
    error = np.linalg.norm(special.softmax(terms, axis=1) * errors, axis=1)
    return pd.DataFrame(
        {"scale": table.index, "ln_b": special.logsumexp(terms, axis=1), "ln_b_error": error}
    )
