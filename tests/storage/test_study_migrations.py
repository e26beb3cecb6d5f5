"""Tension, leave-out and profile results of formats 1 and 2 get the keys that they lack."""

import pandas as pd
import pytest

import cosmotension
from cosmotension.studies.result import Result

FIT = {"data": "a", "model": "lcdm", "scatter": "gaussian", "sampler": "emcee", "ess": 500.0}
FIT |= {"r_hat": 1.0, "ln_z_error": 0.01, "checks": {}, "priors": {}}
FIT |= {"prior_edges": {"best_fit": [], "posterior": []}}
PAIR = {"a": "a", "b": "b", "model": "lcdm"}
PAIR |= {"q": 9.0, "dof": 1, "p": 0.0027, "sigma": 3.0, "law": "chi2"}


@pytest.fixture
def reload_result(tmp_path):
    def reload(summary, tables=None, details=None):
        Result({"fits": [FIT]} | summary, tables or {}, details or {}).save(tmp_path / "result.npz")
        return Result.load(tmp_path / "result.npz")

    return reload


def test_a_tension_of_format_1_takes_pinning_from_its_settings(reload_result):
    distances = {side: {"space": side, "s": 2.0, "omega_b_capped": side == "b"} for side in "ab"}
    summary = PAIR | {"kind": "tension", "shared_parameters": ["h"], "cross_checks": []}
    summary |= {"follows_chi2": True, "p_simulated": 0.003, "p_simulated_error": 0.001}
    summary |= {"simulations": 1000, "independent": True, "with_first_offset": {"dof": 0}}
    summary |= {"shares": {"a": 4.0, "b": 5.0}, "distance": distances}
    summary |= {"settings": {"study": {"hypothetical": "pinned"}}}
    offsets = pd.DataFrame({"dataset": "a", "group": "x", "family": [0, 0, 2], "p": 0.5})
    tables = {"offsets": offsets.assign(method="refit"), "distance": pd.DataFrame({"s": [2.0] * 2})}
    details = {f"samples.{side}": pd.DataFrame({"w0": [-1.0]}) for side in "ab"}
    result = reload_result(summary, tables, details)
    assert list(result.tables["offsets"]["tried"]) == [2, 2, 2]
    assert list(result.tables["distance"]["omega_b_capped"]) == [False, True]
    assert cosmotension.verdict(result).startswith(
        "3.0σ in H0. No group of points stands out from chance. "
        "The distances s, 2.0 and under 2.0, use pinned hypothetical data"
    )


def test_a_parameter_shift_of_format_1_is_the_gaussian_one(reload_result):
    summary = PAIR | {"kind": "parameters", "shared_parameters": ["h"], "cross_checks": []}
    verdict = cosmotension.verdict(reload_result(summary))
    assert verdict.startswith("3.0σ. That is the Gaussian shift in H0. A chain")


def test_a_matrix_of_format_1_does_not_name_the_compared_parameters(reload_result):
    skipped = PAIR | dict.fromkeys(["q", "dof", "p", "sigma", "law"]) | {"b": "c", "note": "Why."}
    result = reload_result({"kind": "matrix", "pairs": [PAIR | {"note": None}, skipped]})
    assert cosmotension.verdict(result).endswith(
        "is 3.0σ, between a and b, in 1 combination of parameters. "
        "1 pair cannot be compared; the table says why."
    )


def test_a_profile_of_format_2_with_unidentified_parameters_has_no_confidence_level(reload_result):
    ends = {"lower_68": 1.0, "upper_68": 3.0, "lower_95": 0.0, "upper_95": 4.0}
    profile = ends | {"best": 2.0, "pieces": {"68": [[1, 3]], "95": [[0, 4]]}, "at_prior_edge": []}
    profile |= {"feldman_cousins": ends | {"boundary": 0.0, "lower_68": 0.5}}
    posterior = ends | {"mean": 2.0, "std": 1.0, "best": 2.0, "limit": None}
    summary = {"kind": "profile", "data": "a", "model": "lcdm", "chi2": 1.0, "unchecked": 0}
    summary |= {"parameters": {"f": profile}, "posterior": {"f": posterior}}
    summary |= {"priors": {"f": [0, 9]}, "nested_at": {"f": 0}, "idle": ["z_c"]}
    result = reload_result(summary)
    assert result.summary["parameters"]["f"]["feldman_cousins"]["pieces"]["68"] == [[0.5, 3.0]]
    verdict = cosmotension.verdict(result)
    assert "Δχ² is under 1 from 1.0 to 3.0" in verdict
    assert "no confidence level: at f = 0 the prediction does not depend on z_c" in verdict
