"""The verdicts state what the numbers show, and no more."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cosmotension
from cosmotension.reporting.text.formatting import format_with_error
from linear import LineProblem
from parameter_constraints import create_constraints

pytestmark = pytest.mark.integration

SPECIAL_TEXTS = ["=1+1", "$\\frac{a}$ & <b>_50%", "_hidden"]


def simulate_lines(shift=0.0, tilt=0.0, noise=1.0):
    """Return two lines: the first has a `shift` and scaled `noise`, and the second a `tilt`."""
    a, b = (
        LineProblem.simulate(1, size=30, correlation=0),
        LineProblem.simulate(2, size=30, correlation=0),
    )
    a.y = 1 + 2 * a.x + noise * (a.y - a.design @ a.best) + shift * (a.x > 1.35)
    b.y = 1 + (2 + tilt) * b.x + (b.y - b.design @ b.best)
    return a, b


def compute_tension(a, b, **options):
    return cosmotension.tension(a.to_dataset("a"), b.to_dataset("b"), simulations=300, **options)


def test_agreement_singles_out_no_group():
    assert cosmotension.verdict(compute_tension(*simulate_lines())) == (
        "0.0σ: no tension in intercept and gradient (p > 0.99). "
        "No group of points stands out from chance."
    )


def test_a_tension_gives_each_sides_value_and_says_if_its_distances_are_pinned():
    one, other = (
        create_constraints("one", H0=(73.0, 1.0)),
        create_constraints("other", H0=(67.0, 0.5)),
    )
    options = {"hypothetical": "pinned", "simulations": 200, "effective_samples": 1000}
    text = cosmotension.verdict(cosmotension.tension(one, other, **options))
    match = re.search(r"is (\S+) ± (\S+) from one, and (\S+) ± (\S+) from other", text)
    assert list(map(float, match.groups())) == pytest.approx([73, 1, 67, 0.5], abs=0.11)
    assert "pinned hypothetical data" in text and "Schosser" not in text


def test_a_split_that_was_requested_comes_first_with_the_sign_of_its_table():
    a, b = simulate_lines(shift=0.8)
    result = compute_tension(a, b, groups={"a": cosmotension.Grouping("x", [1.35])})
    requested = result.tables["offsets"].query("asked").iloc[0]
    assert (requested["group"], requested["tried"]) == ("x 1.35–2", 2)
    assert requested["p"] == pytest.approx(
        2 * 2 * stats.norm.sf(requested["offset_sigma"]), rel=0.01
    )
    group_error = np.sum(1 / np.diag(a.covariance)[a.x > 1.35]) ** -0.5
    assert requested["in_own_errors"] == pytest.approx(requested["offset"] / group_error)
    estimate = format_with_error(requested["offset"], requested["offset_error"])
    second_sentence = cosmotension.verdict(result).split(". ")[1]
    assert second_sentence.startswith(
        f"The split that you asked for has an offset of +{estimate} in x 1.35–2"
    )


def test_a_tension_that_no_offset_explains_is_not_reported_as_removed():
    assert "remove" not in cosmotension.verdict(compute_tension(*simulate_lines(tilt=1.5)))


def test_offsets_that_the_data_cannot_tell_apart_are_named_together():
    sentence = cosmotension.verdict(cosmotension.tension("sh0es", "desi_dr2+bbn", simulations=300))
    assert re.search(r"omega_b of BBN .* or of .* H0 of SH0ES \(4.\d of its own errors\)", sentence)
    assert "cannot tell which" in sentence


def test_what_only_one_side_measures_is_said_not_to_be_compared():
    a = create_constraints("a", Omega_m=(0.31, 0.03), S8=(0.7, 0.01))
    result = cosmotension.tension(a, create_constraints("b", Omega_m=(0.3, 0.01)), simulations=300)
    assert re.match(r"0.3σ: no tension in Omega_m .*; S8 was not", cosmotension.verdict(result))


@pytest.mark.parametrize("low", [0.74, 0.9])
def test_sides_at_the_same_prior_bound_are_not_reported_to_agree(low):
    model = cosmotension.Model("high", priors={"h": (low, 1.0)})
    a, b = create_constraints("a", H0=(73, 1)), create_constraints("b", H0=(62, 4))
    result = cosmotension.tension(a, b, model, simulations=300)
    assert result.summary["q"] < 1e-3
    assert result.summary["sigma_without_edges"] == pytest.approx(11 / np.hypot(1, 4), abs=1e-3)
    assert result.summary["held"]["a"]["delta_chi2"] == pytest.approx((100 * low - 73) ** 2, 1e-3)
    assert "no tension" not in cosmotension.verdict(result)
    assert f"The prior's edge holds a at h = {low}" in cosmotension.verdict(result)


@pytest.mark.parametrize(("noise", "adverb"), [(4, "badly"), (0.2, "well")])
def test_an_implausible_chi2_of_user_data_opens_every_verdict(noise, adverb):
    a, b = simulate_lines(tilt=1.5, noise=noise)
    data = a.to_dataset("a")
    fit = cosmotension.fit(data, effective_samples=1000)
    evidence = cosmotension.evidence(data, ["lcdm"])
    for result in (compute_tension(a, b), evidence, cosmotension.leave_out([fit], by="batch")):
        sentence = cosmotension.verdict(result)
        assert sentence.startswith(f"a fits absurdly {adverb} by itself: χ² = {a.chi2:.1f} for 28 ")
        assert "σ" not in sentence


def test_a_posterior_that_peaks_at_an_edge_is_quoted_as_a_limit():
    model = cosmotension.Model("massive", ("m_nu",))
    fit = cosmotension.fit(create_constraints("lab", m_nu=(0, 0.1)), model, effective_samples=4000)
    limit = re.match(r"m_nu < ([\d.]+) eV \(95%\)", cosmotension.verdict(fit))
    assert float(limit[1]) == pytest.approx(0.196, abs=0.012)


def test_user_text_is_escaped_in_figures(tmp_path):
    table = cosmotension.load("desi_dr2").table
    table = table.assign(tracer=(SPECIAL_TEXTS * 5)[:13], name=(SPECIAL_TEXTS * 5)[:13])
    result = cosmotension.tension(
        cosmotension.own_data("$x^$", "bao", table), "cmb_compressed", simulations=200
    )
    cosmotension.save(result, tmp_path)
    assert set(pd.read_csv(tmp_path / "groups.csv")["group"]) >= {"'=1+1", *SPECIAL_TEXTS[1:]}
    assert len(list(tmp_path.glob("*.png"))) == 9
