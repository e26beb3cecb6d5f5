"""The tables of a fit that are displayed otherwise than they are stored."""

import pandas as pd

from cosmotension.reporting.symbols import get_parameter_label
from cosmotension.studies.result import Result


def label_component_weights[S](result: Result[S]) -> pd.DataFrame:
    """Return the principal components, with each bin's symbol as the heading of its weight."""
    table = result.tables["principal_components"]
    return table.rename(
        columns={name: get_parameter_label(name) for name in table.filter(like="w_")}
    )
