"""The sentences on the offsets that a user named in advance."""

from cosmotension.fitting.check_results import FixedOffset, FreeOffset
from cosmotension.reporting.text.formatting import format_sigma, format_with_error
from cosmotension.studies.result import Result
from cosmotension.studies.summary import StudySummary


def format_named_offsets[S: StudySummary](result: Result[S]) -> list[str]:
    """Return a sentence for each distinct named offset of the fits behind `result`."""
    summary, sentences = result.record, []
    for fit in summary.fits:
        model, data = result.get_model_label(fit.model), result.get_data_label(fit.data)
        start = f"In {model} with {data}, the" if len(summary.fits) > 1 else "The"
        for offset in fit.checks.named_offsets or ():
            subject = f"offset {offset.name} of {result.get_data_label(offset.data)}"
            unit = f" {offset.unit}".rstrip()
            if isinstance(offset, FixedOffset):
                sentences.append(f"The {subject} is fixed at {offset.value:+g}{unit}.")
                continue
            sign = "+" if offset.mean > 0 else ""
            estimate = f"{sign}{format_with_error(offset.mean, offset.std)}{unit}"
            significance = "" if summary.misfits else _format_significance(offset)
            sentences.append(f"{start} {subject} is {estimate}{significance}.")
    return list(dict.fromkeys(sentences))


def _format_significance(offset: FreeOffset) -> str:
    """Return the clause on the significance of `offset`, or "" if it was not computed."""
    if offset.sigma is None:
        return ""
    trials = "" if offset.named == 1 else f" among the {offset.named} named"
    return (
        f"; the data, without its prior, put it {format_sigma(offset.sigma)} from zero "
        f"(p = {offset.p:.2g}{trials})"
    )
