"""A chain's columns and settings, checked against its declared model."""

import numpy as np
import pytest

from chain_files import (
    SAMPLE_COUNT,
    compute_weighted_mean,
    write_cosmosis_run,
    write_getdist_run,
    write_montepython_run,
)
from cosmotension.chains.chain import read_chain
from cosmotension.chains.options import ChainOptions
from cosmotension.exceptions import InputError
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model

MASSIVE = Model("massive", ("m_nu",))


@pytest.fixture
def draw_normal():
    rng = np.random.default_rng(2)
    return lambda center, std: rng.normal(center, std, SAMPLE_COUNT)


@pytest.fixture
def densities(draw_normal):
    return {
        "omega_b": draw_normal(0.022, 1e-4),
        "omega_cdm": draw_normal(0.12, 1e-3),
        "h": draw_normal(0.7, 1e-3),
    }


def expect_omega_m(mass):
    return pytest.approx((0.142 + mass / 93.14) / 0.49, abs=3e-4)


@pytest.mark.parametrize(
    ("arguments", "mass"),
    [
        ({}, 0),
        ({"m_ncdm": "0.1, 0.2, 0.3", "N_ncdm": 3, "N_ur": 0.00641}, 0.6),
        ({"m_ncdm": 0.1, "deg_ncdm": 3, "N_ncdm": 1, "N_ur": 0.00641}, 0.3),
        ({"omega_ncdm": 0.005, "N_ncdm": 1, "N_ur": 2.0328}, 0.4657),
    ],
)
def test_fixed_neutrinos_count_as_matter(tmp_path, densities, arguments, mass):
    chain = read_chain(write_montepython_run(tmp_path, densities, arguments))
    assert compute_weighted_mean(chain, "Omega_m") == expect_omega_m(mass)


@pytest.mark.parametrize("column", ["M_tot", "M_tot_NH", "m_ncdm"])
def test_free_neutrinos_need_their_model(tmp_path, densities, draw_normal, column):
    write_montepython_run(tmp_path, densities | {column: draw_normal(0.3, 0.05)})
    with pytest.raises(InputError, match="varies m_nu"):
        read_chain(tmp_path)
    assert compute_weighted_mean(read_chain(tmp_path, MASSIVE), "Omega_m") == expect_omega_m(0.3)
    ignoring = read_chain(tmp_path, options=ChainOptions(ignore=[column]))
    assert (
        compute_weighted_mean(ignoring, "Omega_m") == expect_omega_m(0.3)
        and "m_nu" not in ignoring.samples
    )


def test_cosmosis_has_no_neutrinos_unless_given(tmp_path, densities, draw_normal):
    columns = dict(zip(("*ombh2", "*omch2", "*h0"), densities.values(), strict=True))
    values = [f"{name[1:]} = 0 0.5 1" for name in (*columns, "*omnuh2")]
    path = write_cosmosis_run(tmp_path / "c.txt", columns, values[:3])
    assert compute_weighted_mean(read_chain(path), "Omega_m") == expect_omega_m(0)
    write_cosmosis_run(path, columns | {"*omnuh2": draw_normal(0.003, 3e-4)}, values)
    with pytest.raises(InputError, match=r"varies m_nu.*omnuh2"):
        read_chain(path)


@pytest.mark.parametrize(
    ("free", "arguments", "model", "message"),
    [
        ("N_ur", {}, "lcdm", "varies N_eff"),
        ("f_ede", {}, "lcdm", "varies f_ede, which lcdm lacks"),
        ("n_s", {"w0_fld": -0.9}, "lcdm", "fixes w0 at -0.9"),
        ("n_s", {"Omega_k": 0.05}, "lcdm", "fixes Omega_k at 0.05"),
        ("n_s", {"N_ur": 4}, "lcdm", "fixes N_eff at 4"),
        ("n_s", {"alpha_s": 0.01}, "lcdm", "fixes alpha_s"),
        ("w0_fld", {}, "w0wa", "does not vary wa"),
    ],
)
def test_another_cosmology_is_refused(
    tmp_path, densities, draw_normal, free, arguments, model, message
):
    write_montepython_run(tmp_path, densities | {free: draw_normal(1, 0.1)}, arguments)
    with pytest.raises(InputError, match=message):
        read_chain(tmp_path, MODELS[model])


def test_a_model_may_fix_what_the_chain_fixes(tmp_path, densities):
    write_montepython_run(tmp_path, densities, {"w0_fld": -0.9})
    assert len(read_chain(tmp_path, Model("thawed", priors={"w0": -0.9})).samples)


def test_montepython_samples_the_sum_of_w0_and_wa(tmp_path, draw_normal):
    write_montepython_run(
        tmp_path, {"w0_fld": draw_normal(-0.8, 0.05), "w0wa": draw_normal(-1.4, 0.1)}
    )
    assert compute_weighted_mean(read_chain(tmp_path, MODELS["w0wa"]), "wa") == pytest.approx(
        -0.6, abs=0.01
    )
    with pytest.raises(InputError, match="varies wa"):
        read_chain(tmp_path, MODELS["wcdm"])


def test_a_free_density_of_dark_energy_is_curvature(tmp_path, draw_normal):
    columns = {"*omega_m": draw_normal(0.3, 0.02), "*omega_lambda": draw_normal(0.6, 0.05)}
    values = ["omega_m = 0 1", "omega_lambda = 0 1"]
    path = write_cosmosis_run(tmp_path / "c.txt", columns, values)
    assert compute_weighted_mean(read_chain(path, MODELS["ocdm"]), "Omega_k") == pytest.approx(
        0.1, abs=0.005
    )
    with pytest.raises(InputError, match="varies Omega_k"):
        read_chain(path)


def test_custom_parameters_are_matched_by_name(tmp_path, draw_normal):
    model = Model("own", ("Xi",), {"Xi": (0, 1)}, lambda z, Xi: 1 + Xi * z)
    path = write_cosmosis_run(tmp_path / "c.txt", {"*xi": draw_normal(0.4, 0.01)}, ["xi = 0 1"])
    assert compute_weighted_mean(read_chain(path, model), "Xi") == pytest.approx(0.4, abs=0.001)


def test_a_derived_column_may_not_contradict_the_sampled_ones(tmp_path, densities, draw_normal):
    root = write_getdist_run(tmp_path / "run", densities | {"omegam*": draw_normal(0.25, 0.002)})
    with pytest.raises(InputError, match=r"0\.25\d* from omegam, but 0\.291"):
        read_chain(root)
    assert compute_weighted_mean(
        read_chain(root, options=ChainOptions(ignore=["omegam"])), "Omega_m"
    ) == expect_omega_m(0.06)


def test_columns_that_map_to_no_parameter_are_listed_as_unused(tmp_path, draw_normal):
    columns = {
        "theta": draw_normal(1.04, 3e-4),
        "rdh": draw_normal(100, 1),
        "H0*": draw_normal(70, 1),
    }
    root = write_getdist_run(tmp_path / "run", columns | {"age*": np.log(draw_normal(1e6, 1e5))})
    assert read_chain(root).unused == ["rdh"]
    assert read_chain(root, options=ChainOptions(names={"h_rd": "rdh"})).unused == []
