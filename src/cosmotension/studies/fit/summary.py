"""The summary of a fit study. Each field's name is its JSON key."""

from dataclasses import dataclass, fields

from cosmotension.fitting.summary import FitSummary
from cosmotension.storage.records import JsonObject, optional_field
from cosmotension.studies.summary import StudySummary


@dataclass(frozen=True, kw_only=True)
class FitStudySummary(FitSummary, StudySummary):
    """
    The fit's own summary, with what the study adds.

    shown: The parameters that the user asked to plot.
    w_bins: The redshift edges of the model's bins of w(z), if it has any.
    chi2_total, chi2_dof, chi2_p: The goodness of fit, with normal priors as measurements. All are
        None unless that χ² follows a χ² distribution.
    """

    kind: str = "fit"
    shown: list[str]
    w_bins: list[int | float] | None = optional_field()
    chi2_total: float | None = optional_field()
    chi2_dof: int | None = optional_field()
    chi2_p: float | None = optional_field()

    def to_dict(self) -> JsonObject:
        """Return the JSON object, without the keys that `FitSummary` omits for a chain."""
        omitted = {declared.name for declared in fields(FitSummary)} - set(FitSummary.to_dict(self))
        content = StudySummary.to_dict(self)
        return {key: value for key, value in content.items() if key not in omitted}
