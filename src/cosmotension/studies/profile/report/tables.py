"""The displayed form of a profile's table."""

import pandas as pd

from cosmotension.reporting.symbols import get_parameter_label
from cosmotension.studies.profile.summary import VALUE_COLUMNS, ProfileSummary
from cosmotension.studies.result import Result


def format_profile_table(result: Result[ProfileSummary]) -> pd.DataFrame:
    """Return Δχ² and the profiled values, whose headings are the parameters' labels."""
    labels = map(get_parameter_label, result.record.parameters)
    headings = dict(zip(VALUE_COLUMNS, labels, strict=False))
    return result.tables["profile"][[*headings, "delta_chi2"]].rename(columns=headings)
