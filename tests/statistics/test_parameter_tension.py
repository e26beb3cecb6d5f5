"""Tensions between chains without their data, against closed forms."""

import numpy as np
import pytest
from scipy import stats

import cosmotension as ct
from chain_files import write_cosmosis_run, write_getdist_run
from cosmotension.chains.sound_horizon import compute_drag_horizon
from cosmotension.exceptions import InputError
from cosmotension.fitting.samples import PosteriorSamples
from cosmotension.statistics.tension import NoSharedConstraintError
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.products.recombination import add_recombination_emulator
from cosmotension.theory.theory import Theory

SAMPLE_COUNT = 8000


@pytest.fixture
def rng():
    return np.random.default_rng(3)


@pytest.fixture
def create_chain(tmp_path):
    def write_and_load(name, columns, ranges="", model="lcdm", **options):
        ones = np.ones(len(next(iter(columns.values()))))
        root = write_getdist_run(tmp_path / name, columns, ones, ranges=ranges, minus_ln_p=ones)
        return ct.load_chain(root, model, burn_in=0, **options)

    return write_and_load


def create_recombination_theory():
    return add_recombination_emulator(Theory(MODELS["lcdm"]))


def compute_sigma(chi2, dof):
    return stats.norm.isf(stats.chi2.sf(chi2, dof) / 2)


def draw_supernova_samples(rng, zero_point):
    h = rng.uniform(0.5, 0.9, SAMPLE_COUNT)
    magnitude = zero_point + 5 * np.log10(h / 0.7) + rng.normal(0, 0.007, SAMPLE_COUNT)
    return {"omegam": rng.normal(0.35, 0.015, SAMPLE_COUNT), "h": h, "M": magnitude}


@pytest.mark.integration
def test_a_zero_point_is_never_compared(create_chain, rng):
    a = create_chain(
        "a",
        draw_supernova_samples(rng, 0) | {"beta": rng.normal(3, 0.1, SAMPLE_COUNT)},
        "h 0.5 0.9",
    )
    other = {
        "omegam": rng.normal(0.325, 0.02, SAMPLE_COUNT),
        "M": rng.normal(-19.3, 0.01, SAMPLE_COUNT),
    }
    result = ct.tension(a, create_chain("b", other))
    assert result.summary["sigma"] == pytest.approx(1, abs=0.05)
    assert ct.verdict(result).endswith(
        "shift in Omega_m. Not compared: H0 and M of a; M of b. A chain without its data cannot "
        "say which points carry a shift. a also samples beta, which was not used."
    )
    with pytest.raises(InputError, match="zero point"):
        create_chain("b", other, compare=["M"])


@pytest.mark.integration
def test_a_constraint_across_a_prior_wide_degeneracy_is_compared(create_chain, rng, tmp_path):
    w0 = rng.uniform(-2, 0, SAMPLE_COUNT)
    line = {"omegam": 0.3 - 0.1 * (w0 + 1) + rng.normal(0, 0.006, SAMPLE_COUNT), "w": w0}
    create_chain("a", line, "omegam 0.1 0.5\nw -2 0", "wcdm").save(tmp_path)
    a = PosteriorSamples.load(tmp_path)
    point = {
        "omegam": rng.normal(0.32, 0.004, SAMPLE_COUNT),
        "w": rng.normal(-0.9, 0.03, SAMPLE_COUNT),
    }
    result = ct.tension(a, create_chain("b", point, model="wcdm"))
    assert result.summary["sigma"] == pytest.approx(0.03 / np.sqrt(61e-6), rel=0.03)
    assert "1 combination of Omega_m and w0" in ct.verdict(result)

    # Alone, its Ω_m is set by the range of w0.
    del point["w"]
    with pytest.raises(
        NoSharedConstraintError, match="flat prior sets most of the spread in Omega_m"
    ):
        ct.tension(a, create_chain("b", point, model="wcdm"))
    requested = ct.tension(a, create_chain("b", point, model="wcdm", compare=["Omega_m"]))
    assert requested.summary["sigma"] == pytest.approx(0.02 / (0.2 / 12**0.5), rel=0.1)


@pytest.mark.integration
def test_degeneracies_that_cross_outside_the_priors_do_not_agree(create_chain, rng):
    def create_side(name, center, slope):
        w0 = rng.uniform(-2, 0, SAMPLE_COUNT)
        columns = {
            "omegam": center + slope * (w0 + 1) + rng.normal(0, 0.003, SAMPLE_COUNT),
            "w": w0,
        }
        return create_chain(
            name, columns | {"h": rng.normal(0.7, 0.01, SAMPLE_COUNT)}, "w -2 0", "wcdm"
        )

    verdict = ct.verdict(ct.tension(create_side("a", 0.3, 0.02), create_side("b", 0.5, 0.05)))
    assert "does not show agreement" in verdict and "no tension" not in verdict


@pytest.mark.integration
def test_compare_chooses_the_parameters(create_chain, rng):
    def create_side(name, h, **options):
        columns = {
            "omegam": rng.normal(0.3, 0.01, SAMPLE_COUNT),
            "h": rng.normal(h, 0.01, SAMPLE_COUNT),
        }
        return create_chain(name, columns, **options)

    b = create_side("b", 0.74)
    assert ct.tension(create_side("a", 0.7), b).summary["sigma"] == pytest.approx(
        compute_sigma(8, 2), rel=0.03
    )
    h0_only = ct.tension(create_side("a", 0.7, compare=["H0"]), b)
    assert h0_only.summary["sigma"] == pytest.approx(8**0.5, rel=0.03)
    assert "Not compared: Omega_m of a; Omega_m of b." in ct.verdict(h0_only)
    with pytest.raises(InputError, match="Did you mean 'Omega_m'"):
        create_side("a", 0.7, compare=["Omegam"])


def test_equivalent_parameters_count_as_one_degree_of_freedom(create_chain, rng):
    a, b = (
        create_chain(
            key,
            {
                "omegam": rng.normal(0.3, 0.01, SAMPLE_COUNT),
                key: rng.normal(0.8, 0.02, SAMPLE_COUNT),
            },
        )
        for key in ("sigma8", "S8")
    )
    assert ct.tension(a, b).summary["dof"] == 2


def test_the_limits_of_a_derived_column_are_no_constraint(create_chain, rng):
    omega_b, omega_c, theta = rng.uniform(
        [0.005, 0.01, 0.5], [0.1, 0.5, 10], (10 * SAMPLE_COUNT, 3)
    ).T
    hubble = 70 * theta**3 * (omega_b + omega_c) ** -0.1
    columns = {"omegabh2": omega_b, "omegach2": omega_c, "theta": theta, "H0*": hubble}
    columns = {name: values[(hubble > 40) & (hubble < 100)] for name, values in columns.items()}
    ranges = "omegabh2 0.005 0.1\nomegach2 0.01 0.5\ntheta 0.5 10\nH0 40 100"
    with pytest.raises(InputError, match="constrains no parameter"):
        create_chain("prior", columns, ranges)


def test_cosmosis_priors_narrow_a_range(tmp_path, rng):
    columns = {
        "*omega_m": rng.normal(0.3, 0.01, SAMPLE_COUNT),
        "*h0": rng.uniform(0.65, 0.75, SAMPLE_COUNT),
    }
    values = ["omega_m = 0.1 0.3 0.9", "h0 = 0.2 0.7 1"]
    path = write_cosmosis_run(tmp_path / "c.txt", columns, values, ["h0 = uniform 0.65 0.75"])
    assert ct.load_chain(path).summary["constrained"] == ["Omega_m"]


@pytest.mark.integration
def test_the_sound_horizon_is_derived_from_the_densities(create_chain, rng):
    points = {"Omega_m": rng.normal(0.3, 0.01, 40 * SAMPLE_COUNT)}
    points |= {
        "h": rng.uniform(0.6, 0.8, 40 * SAMPLE_COUNT),
        "omega_b": rng.uniform(0.005, 0.05, 40 * SAMPLE_COUNT),
    }
    h_rd = points["h"] * compute_drag_horizon(
        create_recombination_theory().create_cosmology(points)
    )
    is_accepted = rng.random(len(h_rd)) < np.exp(-0.5 * ((h_rd - 101) / 0.8) ** 2)
    columns = {name: values[is_accepted] for name, values in points.items()}
    bao = create_chain("bao", columns, "h 0.6 0.8\nomega_b 0.005 0.05")
    assert bao.summary["constrained"] == ["Omega_m", "h_rd"]
    result = ct.tension(bao, create_chain("ruler", {"hrd": rng.normal(98, 0.6, SAMPLE_COUNT)}))
    assert result.summary["sigma"] == pytest.approx(3, rel=0.05)


@pytest.mark.integration
@pytest.mark.parametrize(("h", "omega_b"), [(0.55, 0.007), (0.68, 0.022), (0.88, 0.05)])
def test_the_sound_horizon_matches_camb_for_any_baryon_density(h, omega_b):
    camb = pytest.importorskip("camb")
    densities = {"ombh2": omega_b, "omch2": 0.3 * h**2 - omega_b - 0.06 / 93.14}
    camb_result = camb.get_background(camb.set_params(H0=100 * h, YHe=0.245, **densities))
    cosmology = create_recombination_theory().create_cosmology(
        {"Omega_m": 0.3, "h": h, "omega_b": omega_b}
    )
    assert compute_drag_horizon(cosmology).item() == pytest.approx(
        camb_result.get_derived_params()["rdrag"], rel=2e-3
    )


@pytest.mark.integration
@pytest.mark.parametrize("other", [71, 60])
def test_a_skewed_chain_gets_its_sampled_significance(create_chain, rng, other):
    distribution = stats.gamma(4, loc=70, scale=2)
    a = create_chain("a", {"H0": distribution.rvs(SAMPLE_COUNT, random_state=rng)})
    summary = ct.tension(
        a, create_chain("b", {"H0": rng.normal(other, 0.05, SAMPLE_COUNT)})
    ).summary
    assert not summary["is_gaussian"]
    assert summary["cross_checks"][0]["sigma"] == summary["sigma"]
    if other < 70:
        assert summary["law"] == "bound"
    else:
        grid = np.linspace(70, 130, 60_001)
        p = 0.001 * distribution.pdf(grid)[distribution.pdf(grid) < distribution.pdf(other)].sum()
        assert summary["sigma"] == pytest.approx(stats.norm.isf(p / 2), abs=0.15)


@pytest.mark.integration
def test_a_curved_chain_is_compared_in_the_form_in_which_it_is_gaussian(create_chain, rng):
    def create_side(name, omega_m, s8):
        omega_m, s8 = rng.normal(*omega_m, SAMPLE_COUNT), rng.normal(*s8, SAMPLE_COUNT)
        return create_chain(name, {"omegam": omega_m, "sigma8": s8 / np.sqrt(omega_m / 0.3)})

    shear = create_side("shear", (0.3, 0.055), (0.76, 0.02))
    summary = ct.tension(shear, create_side("cmb", (0.3, 0.007), (0.87, 0.015))).summary
    assert summary["shared_parameters"] == ["Omega_m", "S8"]
    assert summary["not_compared"] == {"a": [], "b": []}
    assert summary["sigma"] == pytest.approx(compute_sigma(0.11**2 / 0.025**2, 2), rel=0.03)


@pytest.mark.integration
@pytest.mark.parametrize("shape", ["heavy tails", "curved"])
def test_a_symmetric_chain_that_is_not_gaussian_gets_no_gaussian_significance(
    create_chain, rng, shape
):
    x, y = rng.standard_normal((2, SAMPLE_COUNT))
    x, y = (
        (rng.standard_t(6, SAMPLE_COUNT) / 1.5**0.5, y)
        if shape == "heavy tails"
        else (x, y + 0.4 * x**2)
    )
    a = create_chain("a", {"H0": 70 + x, "omegam": 0.3 + 0.01 * y})
    distant = {
        "H0": rng.normal(77, 0.1, SAMPLE_COUNT),
        "omegam": rng.normal(0.3 + 0.01 * y.mean(), 1e-3, SAMPLE_COUNT),
    }
    summary = ct.tension(a, create_chain("b", distant)).summary
    assert summary["gaussian_sigma"] > 6 and not summary["is_gaussian"]
    assert summary["sigma"] < 4


def test_a_bound_from_a_chain_is_a_95_percent_limit(create_chain, rng):
    a = create_chain(
        "a", {"H0": stats.gamma(4, loc=70, scale=2).rvs(SAMPLE_COUNT, random_state=rng)}
    )
    summary = ct.tension(a, create_chain("b", {"H0": rng.normal(60, 0.05, SAMPLE_COUNT)})).summary
    ess = min(fit["ess"] for fit in summary["fits"])
    assert (summary["law"], (1 - summary["p"]) ** ess) == ("bound", pytest.approx(0.05))


def test_a_side_at_its_prior_boundary_does_not_show_agreement(create_chain, rng):
    truncated = {"omegam": 0.32 - rng.exponential(0.005, SAMPLE_COUNT)}
    b = create_chain("b", {"omegam": rng.normal(0.31, 0.02, SAMPLE_COUNT)}, "omegam 0.1 0.9")
    verdict = ct.verdict(ct.tension(create_chain("a", truncated, "omegam 0.1 0.32"), b))
    assert "a is held by its prior's edge at omegam = 0.32" in verdict
    assert "no tension" not in verdict and "no tension" in ct.verdict(ct.tension(b, b))


@pytest.mark.integration
def test_a_chain_with_free_h_is_imported_as_uncalibrated_supernovae(tmp_path, rng):
    z = np.linspace(0.02, 1, 60)
    distance = Theory(MODELS["lcdm"]).create_cosmology({"Omega_m": 0.3}).luminosity_distance(z)[0]
    rows = np.column_stack([z, 5 * np.log10(distance) + 25 + rng.normal(0, 0.1, 60), 0 * z + 0.1])
    np.savetxt(tmp_path / "sn.csv", rows, delimiter=",", header="z,value,error", comments="")
    data = ct.own_data("sn", "distance_modulus", tmp_path / "sn.csv")
    internal = ct.fit(data, effective_samples=1000)
    omega_m = rng.choice(internal.samples["Omega_m"], SAMPLE_COUNT)
    columns, ones = draw_supernova_samples(rng, 0) | {"omegam": omega_m}, np.ones(SAMPLE_COUNT)
    root = write_getdist_run(tmp_path / "run", columns, ones, minus_ln_p=ones)
    imported = ct.load_chain(root, data=data, names={"offset_sn": "M"})
    assert imported.samples["offset_sn"].std() == pytest.approx(
        internal.samples["offset_sn"].std(), rel=0.1
    )
    with pytest.raises(InputError, match="Remove `compare`"):
        ct.load_chain(root, data=data, compare=["Omega_m"])
