"""Asymmetric errors and tabulated likelihoods, against numerical integrals."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cosmotension as ct
from cosmotension.exceptions import InputError
from cosmotension.probes.storage import load_dataset, save_dataset
from cosmotension.statistics.significance import compute_significance
from cosmotension.statistics.tension import TensionProblem

QUICK = {"effective_samples": 2000}
H0 = np.linspace(20, 100, 8001)  # the default prior


def skewed_pdf(x):
    return stats.lognorm.pdf(x, 0.6, loc=58, scale=12)


def bimodal_pdf(x):
    return 0.65 * stats.norm.pdf(x, 62, 1.5) + 0.35 * stats.norm.pdf(x, 76, 2)


def split_normal_pdf(x):
    return np.exp(-(((x - 70) / np.where(x > 70, 6, 2)) ** 2) / 2) / (np.sqrt(np.pi / 2) * 8)


def uniform_pdf(x):
    return stats.uniform.pdf(x, 71, 4)


def create_siren(pdf, x=np.linspace(40, 300, 521)):  # noqa: B008
    if pdf is split_normal_pdf:
        row = {"parameter": ["H0"], "value": 70, "error_plus": 6, "error_minus": -2}
        return ct.own_data("siren", "parameters", pd.DataFrame(row))
    table = pd.DataFrame({"H0": x, "likelihood": 7 * pdf(x)})
    return ct.own_data("siren", "parameters", table, along="H0")


def create_ladder(value, error):
    table = pd.DataFrame({"parameter": ["H0"], "value": value, "error": error})
    return ct.own_data("ladder", "parameters", table)


@pytest.mark.integration
@pytest.mark.parametrize("pdf", [split_normal_pdf, skewed_pdf, bimodal_pdf])
@pytest.mark.parametrize("error", [None, 6.0])
def test_the_evidence_and_posterior_are_those_of_the_normalized_table(pdf, error):
    fit = ct.fit(
        create_siren(pdf) + create_ladder(71, error) if error else create_siren(pdf), **QUICK
    )
    density = pdf(H0) * (stats.norm.pdf(H0, 71, error) if error else 1)
    mean = np.average(H0, weights=density)
    std = np.average((H0 - mean) ** 2, weights=density) ** 0.5
    assert fit.ln_z == pytest.approx(np.log(density.mean()), abs=4 * fit.ln_z_error)
    assert fit.samples["H0"].mean() == pytest.approx(mean, abs=4 * std / fit.chain.ess**0.5)
    assert fit.samples["H0"].std() == pytest.approx(std, rel=0.06)
    assert 100 * fit.best[0] == pytest.approx(H0[density.argmax()], abs=0.03)


@pytest.mark.integration
@pytest.mark.parametrize(
    ("pdf", "value"), [(split_normal_pdf, 65), (skewed_pdf, 84), (bimodal_pdf, 73)]
)
def test_q_and_its_p_value_match_the_integral_of_a_location_family(pdf, value):
    """Q depends only on how far apart the two are, so one integral gives its distribution."""
    a, b, error = create_siren(pdf), create_ladder(value, 1.0), 1.0
    fits = [ct.fit(data, effective_samples=200) for data in (a, b, a + b)]
    significance = compute_significance(
        TensionProblem.from_fits(*fits), 4000, np.random.default_rng(0)
    )

    x, centers = np.arange(40, 250, 0.05), np.arange(40, 250, 0.1)[:, None]
    with np.errstate(divide="ignore"):
        chi2 = -2 * np.log(pdf(x) / pdf(x).max())
    q = (chi2 + ((x - centers) / error) ** 2).min(axis=1)
    density = stats.norm.pdf(x, centers, error) @ pdf(x)
    observed = np.interp(value, centers[:, 0], q)
    p = density[q > observed].sum() / density.sum()
    assert (significance.q, significance.dof) == (pytest.approx(observed, abs=0.01), 1)
    assert significance.p_simulated == pytest.approx(p, abs=3.5 * significance.p_simulated_error)
    assert significance.p == pytest.approx(p, abs=max(3.5 * significance.p_simulated_error, 0.01))


def test_a_coarse_table_of_a_gaussian_is_that_gaussian():
    x = np.arange(60.3, 81, 1.0)
    table = pd.DataFrame({"value": x[::-1], "chi2": 5 + ((x[::-1] - 70) / 1.2) ** 2})
    row = ct.own_data("table", "parameters", table, along="H0").table.iloc[0]
    assert (row["value"], row["error"]) == pytest.approx((70, 1.2), abs=3e-3)


def test_interpolation_adds_no_peak_in_a_gap_of_zeros():
    table = pd.DataFrame({"value": range(60, 71), "pdf": [0, 1, 3, 2, 0, 0, 0, 1, 2, 1, 0]})
    block = ct.own_data("table", "parameters", table, along="H0").blocks[0]
    chi2 = [block.compute_pulls(np.array([x]))[0] ** 2 for x in (62, 65, 68, 70)]
    assert chi2[0] < 0.3 and chi2[1] > 50 and np.isnan(chi2[3])
    assert chi2[2] - chi2[0] == pytest.approx(2 * np.log(3 / 2), abs=1e-3)


def test_a_bao_table_may_be_a_single_column_on_a_scaled_axis(tmp_path):
    alpha = np.linspace(0.8, 1.2, 81)
    np.savetxt(tmp_path / "chi2.txt", ((alpha - 1.04) / 0.03) ** 2)
    along = {"quantity": "DV_over_rd", "z": 0.15, "from": 0.8, "to": 1.2, "scale": 4.3}
    data = ct.own_data("mgs", "bao", tmp_path / "chi2.txt", along=along, columns={"chi2": 1})
    save_dataset(data, tmp_path)
    block = load_dataset(tmp_path).blocks[0]
    assert block.compute_pulls(np.array([4.3 * 0.98])) == pytest.approx(2, abs=1e-3)
    assert block.table["z"][0] == 0.15


def test_asymmetric_rows_may_be_mixed_with_gaussian_rows_and_selected(tmp_path):
    path = tmp_path / "clocks.csv"
    path.write_text(
        "z,value,error,error_plus,error_minus\n0.2,73,4,,\n0.5,90,,+8,-2\n1,120,5,9,1\n"
    )
    data = ct.own_data("clocks", "hubble_rate", path)
    assert data.compute_pulls(np.array([77, 98, 125])) == pytest.approx([-1, -1, -1])
    assert data.select("z > 0.3").compute_pulls(np.array([86, 110])) == pytest.approx([2, 2])
    mapped = ct.own_data("clocks", "hubble_rate", path, columns={"error_plus": 4, "error_minus": 5})
    assert mapped.compute_pulls(np.array([77, 98, 118])) == pytest.approx([-1, -1, 2])


@pytest.mark.integration
def test_reaching_the_end_of_a_table_is_reported_or_refused():
    truncated = create_siren(bimodal_pdf, np.linspace(55, 78, 47))
    assert "runs from 55 to 78" in ct.verdict(ct.fit(truncated, **QUICK))
    with pytest.raises(InputError, match="beyond the table of 'siren'"):
        ct.fit(truncated + create_ladder(85, 1.0), **QUICK)
    with pytest.raises(InputError, match="outside its table"):
        ct.evaluate(truncated, "lcdm", {"H0": 80})


@pytest.mark.integration
@pytest.mark.parametrize("pdf", [split_normal_pdf, uniform_pdf])
def test_elpd_of_a_non_gaussian_point_is_the_ratio_of_evidences(pdf):
    data = create_siren(pdf, np.linspace(71, 75, 5)) + create_ladder(72, 1.0)
    result = ct.leave_out(ct.fit(data, **QUICK), "siren", explorer=True)
    row, error = result.tables["loo"].iloc[0], data.table.set_index("dataset")["error"]["siren"]
    exact = np.log(np.average(pdf(H0), weights=stats.norm.pdf(H0, 72, 1.0)))
    assert row["elpd"] == pytest.approx(exact, abs=0.005 + 4 * row["elpd_error"])
    (densities,) = (table for name, table in result.details.items() if "densities" in name)
    assert densities["0.0"].item() / error == pytest.approx(np.exp(exact), rel=0.06)


@pytest.mark.integration
def test_a_tension_study_leaves_gaussian_only_statistics_blank(tmp_path):
    result = ct.tension(
        create_siren(bimodal_pdf), create_ladder(69, 1.0), simulations=500, effective_samples=300
    )
    distance, checks = result.tables["distance"], result.tables["cross_checks"]
    assert list(distance["s"].isna()) == [True, False] and "Gaussian" in distance["note"][0]
    assert checks.set_index("statistic")["sigma"].isna()["Parameter shift, Gaussian"]
    assert result.tables["offsets"].set_index("dataset")["offset"].isna()["siren"]
    assert result.tables["points"]["share"].sum() == pytest.approx(result.summary["q"], abs=1e-3)
    assert "siren are not Gaussian" in ct.verdict(result)
    ct.save(result, tmp_path)
    assert (tmp_path / "slopes.png").exists()


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ({"value": [1, 2, 3], "likelihood": [1, -2, 1]}, {"along": "H0"}, "negative"),
        ({"value": [1, 2, 2], "chi2": [1, 0, 1]}, {"along": "H0"}, "earlier row"),
        ({"value": [1, 2, 3], "height": [1, 0, 1]}, {"along": "H0"}, "which one column"),
        ({"chi2": [1, 0, 1]}, {"along": "H0"}, "`from` and `to`"),
        ({"value": [1, 2, 3], "chi2": [1, 0, 1]}, {}, "along"),
        (
            {"parameter": ["H0"], "value": 70, "error_plus": 2, "error_minus": 1},
            {"covariance": np.ones((1, 1)), "covariance_is": "systematics"},
            "cannot be correlated",
        ),
    ],
)
def test_an_invalid_table_is_refused_with_its_cause(table, keys, message):
    with pytest.raises(InputError, match=message):
        ct.own_data("mine", "parameters", pd.DataFrame(table), **keys)


def test_a_scatter_model_is_refused_on_errors_that_are_not_gaussian():
    with pytest.raises(InputError, match="rescales Gaussian errors"):
        ct.fit(create_siren(split_normal_pdf), scatter="scaled")
