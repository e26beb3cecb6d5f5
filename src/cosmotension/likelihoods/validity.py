"""Checks that a model keeps the physics that its data assume, and counts each constraint once."""

import numpy as np

from cosmotension.arrays import Array
from cosmotension.data.compatibility import describe_double_counting
from cosmotension.data.dataset import Dataset
from cosmotension.exceptions import InputError
from cosmotension.parameters import Normal
from cosmotension.theory.cosmology import CosmologyBatch
from cosmotension.theory.model import Model
from cosmotension.theory.model_compatibility import require_standard_nucleosynthesis

_MAX_BBN_DELTA_N_EFF = 0.1  # which shifts ω_b by 0.3 of its error
_MAX_POSTERIOR_FRACTION = 0.1  # that may exceed it


def require_applicable_data(dataset: Dataset, model: Model) -> None:
    """Raise if `dataset` is invalid in `model`, as far as that is known before any fit."""
    for block in dataset.blocks:
        if block.assumes_standard_nucleosynthesis:
            require_standard_nucleosynthesis(model, block.name, "N_eff" in block.dependencies)
        if replaced := sorted(block.dependencies & model.replaced_parameters):
            raise InputError(
                f"'{block.name}' uses {replaced[0]}, which has no value in {model.display_name}: "
                "the model has other parameters for that sector. Constrain those instead."
            )
        normal_names = sorted(
            name for name in block.dependencies if isinstance(model.priors.get(name), Normal)
        )
        if normal_names and block.auxiliary and not block.is_prior:
            source = f"models.{model.name}.priors"
            raise InputError(describe_double_counting(normal_names[0], source, block.name, "it"))


def list_assumptions(dataset: Dataset, model: Model) -> list[str]:
    """List what a result assumes that neither the model nor the data state."""
    has_bbn = any(block.assumes_standard_nucleosynthesis for block in dataset.blocks)
    if has_bbn and "varying_me" in model.class_keys:
        return ["BBN assumes that the electron had today's mass during nucleosynthesis."]
    return []


def require_standard_bbn_expansion(dataset: Dataset, samples: CosmologyBatch) -> None:
    """Raise if `dataset` assumes standard BBN, and anything but N_eff changes H(z) during it."""
    names = [block.name for block in dataset.blocks if block.assumes_standard_nucleosynthesis]
    if not (names and "Omega_m" in samples.values):
        return
    with np.errstate(all="ignore"):
        delta_n_eff: Array = np.abs(samples.bbn_delta_n_eff)
    if (delta_n_eff > _MAX_BBN_DELTA_N_EFF).mean() > _MAX_POSTERIOR_FRACTION:
        raise InputError(
            f"'{names[0]}' assumes standard nucleosynthesis, during which "
            f"{samples.model.display_name} adds the density of "
            f"{np.nanquantile(delta_n_eff, 0.9):.2g} neutrino species.\n"
            "Use a constraint on omega_b that was derived for this model."
        )
