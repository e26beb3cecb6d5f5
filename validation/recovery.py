"""The recovery of an offset that was injected into one group: its rank and its pull."""

import numpy as np
import pandas as pd

from cosmotension import load
from cosmotension.data.dataset import Dataset
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory
from validation.offsets import fit_default_offsets
from validation.truth import LCDM, Simulator

INJECTED_SIGMAS = 5


def simulate_recoveries(member: str, run_count: int, seed: int) -> pd.DataFrame:
    """Return a row for each of `run_count` runs, drawn from `seed`.

    The runs cycle through the groups of `member`, and the offset's sign is random.
    """
    joint, rng = load("desi_dr2+pantheon_plus"), np.random.default_rng(seed)
    simulator, table = Simulator(joint), joint.table
    means = [simulator.predict_values(truth) for truth in LCDM]
    noiseless_offsets = [_fit_lcdm_offsets(joint.with_values(mean)) for mean in means]
    group_labels = {
        "desi_dr2": table["tracer"],
        "pantheon_plus": table["survey"].map("survey {:.0f}".format),
    }
    groups = group_labels[member][table["dataset"] == member].unique()
    rows = []
    for run in range(run_count):
        group, truth_index = groups[run % len(groups)], rng.integers(len(means))
        error = _get_group_offset(noiseless_offsets[truth_index], group)["offset_error"]
        injected = rng.choice([-1, 1]) * INJECTED_SIGMAS * error
        shape = means[truth_index] / 100 if member == "desi_dr2" else 1.0
        values = means[truth_index] + injected * shape * (group_labels[member] == group).to_numpy()
        offsets = _fit_lcdm_offsets(joint.with_values(values + simulator.draw_noise(rng)))
        recovered = _get_group_offset(offsets, group)
        pull = (recovered["offset"] - injected) / recovered["offset_error"]
        rows.append({"group": group, "first": offsets["group"].iloc[0] == group, "pull": pull})
    return pd.DataFrame(rows)


def _fit_lcdm_offsets(dataset: Dataset) -> pd.DataFrame:
    likelihood = Likelihood.from_dataset(dataset, Theory(MODELS["lcdm"]))
    return fit_default_offsets(likelihood, find_local_optima(likelihood)[0])


def _get_group_offset(table: pd.DataFrame, group: str) -> pd.Series:
    return table[
        (table["group"] == group) & table["template"].isin(["additive", "isotropic"])
    ].iloc[0]
