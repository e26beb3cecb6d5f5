"""Reading a user's supernova sample, of distance moduli or of standardized magnitudes."""

import numpy as np
import pandas as pd

from cosmotension.data.block import Block
from cosmotension.exceptions import InputError
from cosmotension.parameters import Interval
from cosmotension.probes.supernovae.config import SupernovaeConfig
from cosmotension.probes.supernovae.observable import DistanceModulus, get_host_distances
from cosmotension.probes.supernovae.table_spec import SupernovaTableSpec
from cosmotension.probes.supernovae.zero_points import (
    MAGNITUDE_RANGE,
    OFFSET_RANGE,
    get_zero_point_name,
)
from cosmotension.probes.user_table import read_user_table
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory

_MAX_MEDIAN_REDSHIFT = 20.0
_MIN_MEDIAN_VALUE = 1.0  # mag; smaller values are residuals
_MAX_CALIBRATOR_RESIDUAL = 2.0  # mag


def read_supernovae(name: str, config: SupernovaeConfig) -> list[Block]:
    """Read the sample `name`. Its values determine the prior of its zero point."""
    data, where = read_user_table(name, config, SupernovaTableSpec()), f"'{name}'"
    _check_columns(data.table, where)
    prior = _select_zero_point_prior(_estimate_zero_point(data.table, where), config, where)
    zero_point = None if config.calibrated else get_zero_point_name(name)
    return [data.to_block(DistanceModulus(zero_point, prior))]


def _check_columns(table: pd.DataFrame, where: str) -> None:
    """Refuse a `table` whose `z` is a velocity, or whose `value` is a residual."""
    if table["z"].median() > _MAX_MEDIAN_REDSHIFT:
        raise InputError(
            f"{where}: its z is typically {table['z'].median():.5g}. If that is a velocity in "
            "km/s, divide it by c. Otherwise check which column is z."
        )
    if table["value"].abs().median() < _MIN_MEDIAN_VALUE:
        raise InputError(
            f"{where}: its values are near 0, so they seem to be residuals from a fiducial "
            "cosmology. Add that cosmology's distance moduli to them, or check which column is "
            "value."
        )


def _estimate_zero_point(table: pd.DataFrame, where: str) -> float:
    """Return the median residual from ΛCDM in mag, and refuse a calibrator that contradicts it."""
    cosmology = Theory(MODELS["lcdm"]).create_cosmology({"Omega_m": 0.3})
    moduli = DistanceModulus(None).build_linear_model(table, cosmology)(cosmology)[0]
    residuals = table["value"].to_numpy() - moduli
    is_hubble_flow = np.isnan(get_host_distances(table))
    zero_point = float(np.median(residuals[is_hubble_flow] if is_hubble_flow.any() else residuals))
    is_outlier = ~is_hubble_flow & (np.abs(residuals - zero_point) > _MAX_CALIBRATOR_RESIDUAL)
    if is_outlier.any():
        raise InputError(
            f"{where}: the host_distance of row {is_outlier.argmax() + 1} is "
            f"{zero_point - residuals[is_outlier][0]:+.1f} mag from what its value implies. Give a "
            "distance modulus for a calibrator, and leave it empty in other rows."
        )
    return zero_point


def _select_zero_point_prior(zero_point: float, config: SupernovaeConfig, where: str) -> Interval:
    """Return the range that contains `zero_point` and that `config` allows; errors name `where`."""
    ranges = (OFFSET_RANGE,) if config.calibrated else (OFFSET_RANGE, MAGNITUDE_RANGE)
    for low, high in ranges:
        if low < zero_point < high:
            return low, high
    expected = "distance moduli" + ("" if config.calibrated else " or magnitudes with M near -19")
    raise InputError(
        f"{where}: its values lie {zero_point:+.1f} mag from ΛCDM's distance moduli. Check that "
        f"the columns z and value are the right ones, and that the values are {expected}."
    )
