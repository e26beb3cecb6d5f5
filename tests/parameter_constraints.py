"""Data sets that constrain parameters directly."""

import pandas as pd

import cosmotension


def create_constraints(name, **measurements):
    """Return the data set `name`, with a (value, error) for each parameter in `measurements`."""
    rows = [(parameter, *measurement) for parameter, measurement in measurements.items()]
    table = pd.DataFrame(rows, columns=["parameter", "value", "error"])
    return cosmotension.own_data(name, "parameters", table)
