"""The parameters that a table of constraints displays, and the label of each fit."""

from cosmotension.parameters import EXTENSIONS
from cosmotension.reporting.text.estimates import is_custom_parameter
from cosmotension.studies.fit.constraints.summary import ConstraintsSummary
from cosmotension.studies.result import Result

_STANDARD_PARAMETERS = ("Omega_m", "H0", "h_rd", "S8")


def select_parameters(summary: ConstraintsSummary) -> list[str]:
    """Return the user's choice, or else the standard parameters, extensions and custom ones."""
    if summary.shown:
        return summary.shown
    sampled = dict.fromkeys(name for fit in summary.constraints for name in fit.constrained)
    reported = {name for fit in summary.constraints for name in fit.parameters}
    standard = [
        name for name in _STANDARD_PARAMETERS if name in (sampled if name == "h_rd" else reported)
    ]
    extensions = [name for name in EXTENSIONS if name in sampled]
    return [*standard, *extensions, *filter(is_custom_parameter, sampled)] or list(sampled)


def format_fit_labels(result: Result[ConstraintsSummary]) -> list[str]:
    """Label each fit by its data, its model or both: whichever distinguishes the fits."""
    fits = result.record.constraints
    components = [
        ([fit.data for fit in fits], result.get_data_label),
        ([fit.model for fit in fits], result.get_model_label),
    ]
    varying = [(names, getter) for names, getter in components if len(set(names)) > 1] or components
    labels = [", ".join(getter(names[i]) for names, getter in varying) for i in range(len(fits))]
    if len(set(labels)) == len(labels):
        return labels
    return [", ".join(names[i] for names, _ in varying) for i in range(len(fits))]
