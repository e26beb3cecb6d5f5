"""Results of formats 1 and 2 gain the keys and columns that reports read."""

import numpy as np
import pandas as pd

from cosmotension.storage.migrations.results import migrate_result


def test_a_fit_without_solver_or_prior_edges_gets_empty_ones():
    summary = {"kind": "tension", "fits": [{"prior_edges": None}]}
    migrate_result(summary, {}, {})
    assert summary["fits"] == [{"prior_edges": {"best_fit": [], "posterior": []}, "solver": None}]


def test_band_powers_without_a_form_get_those_of_planck():
    observables = ["BandPowers", "BandPowers", "Parameters"]
    points = pd.DataFrame({"observable": observables, "series": ["TT", "PP", ""]})
    migrate_result({}, {}, {"points.a": points})
    assert list(points["spectrum"]) == ["TT", "PP", ""]
    assert list(points["form"]) == ["C_ell", "D_ell", ""]


def test_comparisons_without_simulations_take_their_significance_from_wilks_theorem():
    comparisons = pd.DataFrame({"wilks_sigma": [2.0, np.nan]})
    migrate_result({"kind": "evidence"}, {"comparisons": comparisons}, {})
    assert list(comparisons["law"]) == ["wilks", ""]
    assert comparisons["sigma"][0] == 2
