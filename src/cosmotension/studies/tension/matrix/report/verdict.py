"""The verdict on several pairs, or on one pair in several models."""

from cosmotension.reporting.text.formatting import (
    TENSION_SIGMA,
    format_sigma,
    format_signed,
    join_words,
    pluralize,
)
from cosmotension.studies.result import Result
from cosmotension.studies.tension.matrix.summary import (
    CellTension,
    ChainCellTension,
    MatrixCell,
    MatrixSummary,
)
from cosmotension.studies.tension.report.text import (
    MIN_SIGMA_REDUCTION,
    format_compared_parameters,
    format_flat_direction_tension,
    format_significance,
    is_outside_prior,
    list_uncompared_parameters,
)


def format_subject(result: Result[MatrixSummary]) -> str:
    """Return the comma-separated labels of the data sets."""
    names = dict.fromkeys(name for cell in result.record.pairs for name in (cell.a, cell.b))
    return ", ".join(map(result.get_data_label, names))


def format_verdict(result: Result[MatrixSummary]) -> list[str]:
    """Return the sentences of the verdict."""
    cells = result.record.pairs
    if not any(cell.tension for cell in cells):
        return ["No pair could be compared.", cells[0].note or ""]
    if result.record.headline is None:
        return _describe_pairs(result)
    return [] if all(map(_has_misfit, cells)) else _describe_models(result)


def _describe_pairs(result: Result[MatrixSummary]) -> list[str]:
    """Describe several pairs, model by model. A pair with a misfit is not counted."""
    cells = [cell for cell in result.record.pairs if not _has_misfit(cell)]
    models = dict.fromkeys(cell.model for cell in cells)
    valid = [(cell, tension) for cell in cells if (tension := _get_valid_tension(cell))]
    sentences = []
    for model in models:
        if not (pairs := [(cell, tension) for cell, tension in valid if cell.model == model]):
            continue
        largest_cell, largest = max(pairs, key=lambda pair: pair[1].sigma)
        count = sum(tension.sigma >= TENSION_SIGMA for _, tension in pairs)
        a, b = map(result.get_data_label, (largest_cell.a, largest_cell.b))
        sentences.append(
            f"In {result.get_model_label(model)} {count} of {pluralize(len(pairs), 'pair')} "
            f"{'differs' if count == 1 else 'differ'} by over {TENSION_SIGMA:.0f}σ; the largest "
            f"tension is {format_significance(largest)}, between {a} and {b}, "
            f"in {format_compared_parameters(largest)}."
        )
    if count := sum(bool(cell.tension and cell.tension.held) for cell in cells):
        sentences.append(
            f"In {pluralize(count, 'pair')} a prior's edge holds a side, which can hide a tension."
        )
    if count := len(cells) - len(valid):
        sentences.append(f"{pluralize(count, 'pair')} cannot be compared; the table says why.")
    if len(models) > 1:
        sentences.append("A model can lower a tension by fitting worse: the table has its costs.")
    return sentences


def _describe_models(result: Result[MatrixSummary]) -> list[str]:
    """Describe one pair in the first model, and then each other model against the first."""
    baseline, *others = result.record.pairs
    sentences = [f"{_format_finding(result, baseline)}."]
    if baseline.tension:
        uncompared = list_uncompared_parameters(baseline.tension)
        clause = f", and not {join_words(uncompared, 'or')}" if uncompared else ""
        sentences.append(f"That compares {format_compared_parameters(baseline.tension)}{clause}.")
    return sentences + [_describe_alternative_model(result, cell, baseline) for cell in others]


def _describe_alternative_model(
    result: Result[MatrixSummary], cell: MatrixCell, baseline: MatrixCell
) -> str:
    """Describe the tension and the fit of one `cell` of `result`, against the `baseline` cell."""
    finding, gains = _format_finding(result, cell), cell.gains
    if gains is None or _has_misfit(cell):
        return f"{finding}."
    is_favored = gains.delta_aic > 0
    tension, baseline_tension = _get_valid_tension(cell), _get_valid_tension(baseline)
    if tension and baseline_tension and baseline_tension.sigma >= TENSION_SIGMA:
        finding += f", so it is {_classify_outcome(tension, baseline_tension.sigma, is_favored)}"
    favored = result.get_model_label(cell.model if is_favored else baseline.model)
    return (
        f"{finding}: against {result.get_model_label(baseline.model)}, it fits both sides "
        f"{_format_chi2_gain(gains.delta_chi2)} (ΔAIC favours {favored} by "
        f"{abs(gains.delta_aic):.1f}; ln B = {format_signed(gains.ln_b)}), and "
        f"{result.get_data_label(cell.a)} alone {_format_chi2_gain(gains.delta_chi2_a)} "
        f"(ln B = {format_signed(gains.ln_b_a)})."
    )


def _classify_outcome(tension: CellTension, baseline_sigma: float, is_favored: bool) -> str:
    """
    Return what a model with `tension` does to a tension of `baseline_sigma`. It resolves it only
    if it leaves under 2σ, with and without prior bounds, and `is_favored` by the joint ΔAIC.
    """
    if is_favored and max(tension.sigma, tension.sigma_without_edges or 0) < TENSION_SIGMA:
        return "resolved"
    is_eased = tension.sigma < baseline_sigma - MIN_SIGMA_REDUCTION
    return "eased but not resolved" if is_eased else "not eased"


def _format_finding(result: Result[MatrixSummary], cell: MatrixCell) -> str:
    """Return the clause "In <model> ..." that gives a cell's tension, or why it has none."""
    if cell.failed:
        finding = "the tension could not be computed, for the reason that the table gives"
    elif cell.tension is None:
        finding = "the sides have the freedom to suit each other, which leaves nothing to compare"
    elif cell.tension.misfits:
        names = join_words(result.get_data_label(misfit.data) for misfit in cell.tension.misfits)
        finding = f"the fit of {names} by itself is absurd, so no significance is claimed"
    else:
        finding = _format_tension(cell.tension)
    return f"In {result.get_model_label(cell.model)} {finding}"


def _format_tension(tension: CellTension) -> str:
    edges = dict.fromkeys(edge for bounds in tension.held.values() for edge in bounds.edges)
    if is_outside_prior(tension):
        return (
            f"the data lie far beyond the prior's edge at {join_words(edges)}, so no sigma is "
            "claimed"
        )
    text = f"the tension is {format_significance(tension)}"
    if edges:
        text += f" within the priors, whose edge holds a side at {join_words(edges)}"
    if tension.sigma_without_edges is not None:
        text += f" ({format_sigma(tension.sigma_without_edges)} without it, to first order)"
    if isinstance(tension, ChainCellTension):
        phrase = format_flat_direction_tension(tension.sigma, tension.sigma_with_flat_directions)
        text += f" ({phrase})" if phrase else ""
    return text


def _format_chi2_gain(delta_chi2: float) -> str:
    if abs(delta_chi2) < 0.05:
        return "equally well"
    return f"{'better' if delta_chi2 > 0 else 'worse'} by {abs(delta_chi2):.1f} in χ²"


def _has_misfit(cell: MatrixCell) -> bool:
    return bool(cell.tension and cell.tension.misfits)


def _get_valid_tension(cell: MatrixCell) -> CellTension | None:
    """Return the tension of `cell` if a significance can be claimed for it, and otherwise None."""
    if cell.tension is None or cell.tension.misfits or is_outside_prior(cell.tension):
        return None
    return cell.tension
