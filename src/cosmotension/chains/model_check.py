"""Checks that an external run varies and fixes the same parameters as its declared model.

In every function, `where` is the start of an error message.
"""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from cosmotension.chains.aliases import BEYOND_LCDM, REPARAMETRIZATIONS, normalize_column_name
from cosmotension.chains.dependence import is_varying
from cosmotension.chains.formats.raw_chain import Quantity, RawChain
from cosmotension.exceptions import InputError
from cosmotension.parameters import EXTENSIONS, Dependency
from cosmotension.theory.model import Model

# Between a fixed value and the model's. N_eff is 3.044, 3.046 or 3.04, by the code's version.
_TOLERANCES = {"N_eff": 0.02}
_DEFAULT_TOLERANCE = 1e-4


def require_matching_model(
    quantities: Mapping[str, Quantity], raw: RawChain, model: Model, where: str
) -> None:
    """Refuse a run `raw` whose `quantities` are not free and fixed as in `model`.

    Any fixed neutrino mass is accepted, because codes' defaults differ. It is counted in Ω_m.
    """
    varied = {name for name, quantity in quantities.items() if is_varying(quantity.values)}
    if raw.has_complete_settings:
        defaults = {name: Quantity(np.array(value)) for name, value in EXTENSIONS.items()}
        quantities = defaults | dict(quantities)
    unsampled = {name: value for name, value in EXTENSIONS.items() if name not in model.parameters}
    for name, expected in (unsampled | model.fixed_values).items():
        if name in varied:
            problem = f"varies {name}, which {model.name} holds fixed"
            raise _build_mismatch_error(where, problem, quantities[name].columns)
        if name in quantities and name in EXTENSIONS and name != "m_nu":
            actual, columns = float(np.mean(quantities[name].values)), quantities[name].columns
            if abs(actual - expected) > _TOLERANCES.get(name, _DEFAULT_TOLERANCE):
                problem = f"fixes {name} at {actual:.4g}, and {model.name} at {expected:g}"
                if columns[:1] == ("N_ur",):
                    problem += ": CLASS adds the massive species to N_ur, whose default is 3.044"
                raise _build_mismatch_error(where, problem, columns)

    dependencies: set[str] = {Dependency.EXPANSION} if "Omega_m" in varied else set()
    if {"omega_b", "ln10As"} <= varied:
        dependencies |= {Dependency.SOUND_HORIZON, "omega_b"}
    for name in model.list_required_parameters(dependencies):
        is_fixed = name not in varied and (name in quantities or raw.has_complete_settings)
        if is_fixed and name in model.free_parameters:
            raise InputError(
                f"{where} does not vary {name}, which {model.name} frees. Correct its `model`, "
                "or map the column under `names`."
            )


def require_no_other_physics(
    external: pd.DataFrame, raw: RawChain, recognized: Collection[str], model: Model, where: str
) -> None:
    """Refuse a cosmological column of `external` that is neither `recognized` nor in `model`.

    `raw` tells which columns are sampled, and which are passed to the theory code.
    """
    for column in external:
        if column in recognized or normalize_column_name(column) in REPARAMETRIZATIONS:
            continue
        is_extension = normalize_column_name(column) in BEYOND_LCDM
        if is_varying(external[column]):
            if column in raw.theory_inputs or (is_extension and column in raw.sampled):
                raise InputError(
                    f"{where} varies {column}, which {model.name} lacks. Correct its `model`, map "
                    "the column under `names`, or list it under `ignore` to marginalise over it."
                )
        elif is_extension and _differs_from_model(column, value := external[column].iloc[0], model):
            problem = f"fixes {column} at {value:.4g}, which {model.name} lacks"
            raise _build_mismatch_error(where, problem, [column])


def _differs_from_model(column: str, value: float, model: Model) -> bool:
    """Return whether the fixed `value` of the extension `column` is not that of `model` or ΛCDM."""
    expected = model.class_settings.get(column, BEYOND_LCDM[normalize_column_name(column)])
    return expected is not None and str(expected) != str(value) and expected != value


def _build_mismatch_error(where: str, problem: str, columns: Sequence[str]) -> InputError:
    """Describe the `problem`, and suggest to ignore the first of the `columns` that cause it."""
    remedy = "Correct its `model`"
    if columns:
        remedy += f", or list {columns[0]} under `ignore` to accept the difference"
    return InputError(f"{where} {problem}. {remedy}.")
