"""Profiles and their intervals against closed forms and Neyman's construction."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cosmotension
from cosmotension import Model
from cosmotension.exceptions import InputError
from cosmotension.statistics.confidence import (
    CONFIDENCE_LEVELS,
    find_feldman_cousins_segments,
    find_segments,
)
from cosmotension.studies.profile import emulator_validation
from linear import LineProblem

LINE = LineProblem.simulate(3)
FAST_OPTIONS = {"effective_samples": 500}


def create_measurements(**values):
    rows = [(name, *estimate) for name, estimate in values.items()]
    table = pd.DataFrame(rows, columns=["parameter", "value", "error"])
    return cosmotension.own_data("measured", "parameters", table)


@pytest.fixture(scope="module")
def plane_result():
    data = create_measurements(H0=(70, 2), Omega_m=(0.3, 0.02))
    model = Model("pulled", priors={"h": {"normal": (0.66, 0.02)}})
    return cosmotension.profile(data, model, ["H0", "Omega_m"], **FAST_OPTIONS)


@pytest.mark.integration
def test_a_linear_model_gives_the_parabola_of_its_marginal_error():
    result = cosmotension.profile(LINE.to_dataset(), parameter="gradient", **FAST_OPTIONS)
    best, error = LINE.best[1], LINE.posterior_covariance[1, 1] ** 0.5
    table = result.tables["profile"]
    assert table["delta_chi2"].to_numpy() == pytest.approx(
        ((table["value"] - best) / error) ** 2, abs=1e-3
    )
    assert table["delta_chi2"].iloc[[0, -1]].min() > 9
    ends = [result.summary[key] for key in ("lower_95", "lower_68", "best", "upper_68", "upper_95")]
    assert ends == pytest.approx(best + error * np.array([-1.96, -1, 0, 1, 1.96]), abs=1e-3 * error)
    assert result.summary["feldman_cousins"] is None


@pytest.mark.integration
def test_a_plane_in_h0_includes_a_normal_prior(plane_result):
    table = plane_result.tables["profile"]
    expected = (table["value"] - 68) ** 2 / 2 + ((table["value_2"] - 0.3) / 0.02) ** 2
    assert table["delta_chi2"].to_numpy() == pytest.approx(expected, abs=1e-3)
    assert plane_result.summary["parameters"]["H0"]["upper_68"] == pytest.approx(
        68 + 2**0.5, abs=0.01
    )


@pytest.mark.integration
def test_a_plane_gets_a_verdict_and_its_files(plane_result, tmp_path):
    cosmotension.save(plane_result, tmp_path)
    assert "from 66.6 to 69.4 at 68%" in cosmotension.verdict(plane_result)
    assert {"profile.pdf", "profile.csv", "intervals.tex"} <= {
        path.name for path in tmp_path.iterdir()
    }


def predict_wave(table, universe, amplitude, frequency):
    return amplitude * np.sin(frequency * table["x"].to_numpy())


@pytest.mark.integration
def test_every_node_is_at_the_global_minimum():
    """The best frequency jumps between basins as the amplitude changes sign."""
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(0, 3, 30))
    y = 0.6 * np.sin(11 * x) + rng.standard_normal(30)
    table = pd.DataFrame({"x": x, "value": y, "error": 1.0})
    priors = {"amplitude": (-2, 2), "frequency": (1, 40)}
    data = cosmotension.own_data("wave", predict_wave, table, parameters=priors)
    result = cosmotension.profile(data, parameter="amplitude", **FAST_OPTIONS)
    profile = result.tables["profile"]
    shapes = np.sin(np.linspace(1, 40, 8000)[:, None] * x)
    expected = [np.square(y - a * shapes).sum(axis=1).min() for a in profile["value"]]
    assert (profile["delta_chi2"] + result.summary["chi2"]).to_numpy() == pytest.approx(
        expected, abs=0.01
    )
    assert np.ptp(profile["best_frequency"]) > 2


def compute_neyman_interval(estimate, level):
    """Return Feldman and Cousins' interval for a unit Gaussian whose mean is at least 0."""
    x, accepted = np.linspace(-7, 12, 9501), []
    for mean in np.linspace(0, 6, 1201):
        order = np.argsort((x - mean) ** 2 - np.minimum(x, 0) ** 2)
        mass = np.cumsum(stats.norm.pdf(x[order], mean)) * (x[1] - x[0])
        band = x[order[: np.searchsorted(mass, level) + 1]]
        if band.min() <= estimate <= band.max():
            accepted.append(mean)
    return min(accepted), max(accepted)


@pytest.mark.parametrize("estimate", [-1.5, 0.7, 2.2])
@pytest.mark.parametrize("level", CONFIDENCE_LEVELS.values())
def test_feldman_cousins_matches_neymans_construction(estimate, level):
    values = np.linspace(0, 6, 121)
    delta_chi2 = (values - estimate) ** 2 - min(estimate, 0) ** 2
    (segment,) = find_feldman_cousins_segments(values, delta_chi2, values, level)
    assert segment == pytest.approx(compute_neyman_interval(estimate, level), abs=0.015)


@pytest.mark.integration
def test_only_a_physical_boundary_gives_a_feldman_cousins_interval():
    data = create_measurements(S8=(-0.1, 0.1))
    result = cosmotension.profile(data, Model("low", priors={"S8": (0, 1)}), "S8", **FAST_OPTIONS)
    intervals = result.summary["feldman_cousins"]
    for key, level in CONFIDENCE_LEVELS.items():
        ends = intervals[f"lower_{key}"], intervals[f"upper_{key}"]
        assert ends == pytest.approx(0.1 * np.array(compute_neyman_interval(-1, level)), abs=0.002)
    assert result.summary["upper_68"] == pytest.approx(0.1 * (2**0.5 - 1), abs=1e-3)
    assert "Feldman-Cousins" in cosmotension.verdict(result)

    truncated = cosmotension.profile(
        create_measurements(S8=(0.25, 0.1)), parameter="S8", **FAST_OPTIONS
    )
    assert truncated.summary["feldman_cousins"] is None
    assert "The prior, and not the data, ends it at 0.20" in cosmotension.verdict(truncated)


def profile_custom_function(predict, values, errors=1.0, **parameters):
    table = pd.DataFrame({"value": values, "error": errors})
    data = cosmotension.own_data("mine", predict, table, parameters=parameters)
    return cosmotension.profile(data, parameter="a", **FAST_OPTIONS)


@pytest.mark.integration
@pytest.mark.parametrize("estimate", [-0.8, 1.2])
@pytest.mark.parametrize(
    ("transform", "bounds"), [(np.square, (0, 4)), (np.expm1, (0, 3)), (lambda a: -(a**3), (-3, 0))]
)
def test_feldman_cousins_is_invariant_under_reparameterization(transform, bounds, estimate):
    def predict(table, universe, a, b):
        return b + transform(a) * np.array([0, 1])

    result = profile_custom_function(predict, [2, 2 + estimate], 0.5**0.5, a=bounds, b=(-10, 10))
    for key, level in CONFIDENCE_LEVELS.items():
        (segment,) = result.summary["feldman_cousins"]["pieces"][key]
        assert sorted(transform(np.array(segment))) == pytest.approx(
            compute_neyman_interval(estimate, level), abs=0.03
        )


@pytest.mark.integration
def test_feldman_cousins_keeps_separate_minima_apart(tmp_path):
    def predict(table, universe, a):
        return 10 * np.sin(a / 2) * np.array([1, 0]) + 0.3 * a * np.array([0, 1])

    result = profile_custom_function(predict, [0.5, 0.9], a=(0, 7))
    assert result.summary["feldman_cousins"] is None  # the far branch passes the boundary's data
    assert "no confidence level" in cosmotension.verdict(result)

    result = profile_custom_function(
        lambda table, universe, a: 20 * a * (1 - a / 2.2), [3.1], a=(0, 2.09)
    )
    first, second = result.summary["feldman_cousins"]["pieces"]["68"]
    assert 20 * second[0] * (1 - second[0] / 2.2) == pytest.approx(3.1 + 1, abs=0.03)
    assert first[1] < 0.3
    table = result.tables["intervals"]
    assert list(table["method"]).count("Feldman-Cousins") == 2
    assert cosmotension.verdict(result).count("from") == 4
    cosmotension.save(result, tmp_path)


@pytest.mark.integration
def test_a_parameter_without_effect_at_the_boundary_leaves_the_ranges_uncalibrated():
    def predict(table, universe, a, center):
        return a * np.exp(-((np.arange(8) - center) ** 2))

    result = profile_custom_function(
        predict, [0, 0.3, 2, 0.5, -1, 0, 1, 0], a=(0, 8), center=(0, 7)
    )
    assert result.summary["uncalibrated"] == {"at": 0, "unidentified": ["center"]}
    assert "does not depend on center" in cosmotension.verdict(result)


def test_disjoint_segments_are_separate_and_an_end_beside_nan_is_unknown():
    delta_chi2 = np.array([4, 0, 4, 9, 4, 0.25, np.nan])
    assert find_segments(np.arange(7.0), delta_chi2, 1)[0] == (0.5, 1.5)
    assert find_segments(np.arange(7.0), delta_chi2, 1)[1] == pytest.approx(
        (14 / 3, np.nan), nan_ok=True
    )


@pytest.mark.integration
@pytest.mark.parametrize("passed", [True, False])
def test_nodes_beyond_the_emulator_are_kept_only_if_the_solver_confirms_them(monkeypatch, passed):
    fit, validated_maxima = (
        cosmotension.fit(create_measurements(S8=(0.8, 0.02)), **FAST_OPTIONS),
        [],
    )

    def validate(likelihood, points):
        validated_maxima.append(points[:, 0].max())
        return SimpleNamespace(passed=passed)

    monkeypatch.setattr(
        emulator_validation,
        "compute_extrapolation",
        lambda cosmology: cosmology["S8"].item() / 0.83,
    )
    monkeypatch.setattr(emulator_validation, "validate_emulators", validate)
    result = cosmotension.profile(fit, parameter="S8")
    table = result.tables["profile"]
    assert validated_maxima[0] > 0.855
    assert list(table["delta_chi2"].isna()) == list(
        table["value"] > (validated_maxima[0] if passed else 0.83)
    )
    assert np.isnan(result.summary["upper_95"]) != passed
    assert "where the emulator is not known to hold" in cosmotension.verdict(result)


@pytest.mark.parametrize(
    ("parameter", "message"),
    [("H0", "does not sample H0. Choose from Omega_m, h_rd"), (["h", "H0"], "one parameter")],
)
def test_an_unsampled_or_repeated_parameter_is_refused(parameter, message):
    with pytest.raises(InputError, match=message):
        cosmotension.profile("desi_dr2", parameter=parameter)
