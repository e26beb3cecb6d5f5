"""Other codes' conventions for neutrinos, amplitudes and samplers, and chains in memory."""

import classy
import numpy as np
import pandas as pd
import pytest
from getdist import MCSamples

import cosmotension as ct
from chain_files import (
    ONES,
    SAMPLE_COUNT,
    compute_weighted_mean,
    write_cosmosis_chain,
    write_cosmosis_run,
    write_montepython_run,
)
from cosmotension.chains.chain import read_chain
from cosmotension.chains.options import ChainOptions
from cosmotension.exceptions import ConvergenceError, InputError
from cosmotension.theory.builtin_models import MODELS

MASSIVE = {"N_ncdm": 1, "m_ncdm": 0.06}


@pytest.fixture
def rng():
    return np.random.default_rng(4)


@pytest.fixture
def densities(rng):
    values = rng.normal([0.022, 0.12, 0.7], [1e-4, 1e-3, 1e-3], (SAMPLE_COUNT, 3))
    return dict(zip(("omega_b", "omega_cdm", "h"), values.T, strict=True))


@pytest.mark.integration
@pytest.mark.parametrize(
    "arguments",
    [
        MASSIVE,
        MASSIVE | {"deg_ncdm": 3},
        MASSIVE | {"omega_ur": 1e-5},
        {"N_ncdm": 2, "m_ncdm": "0.06,1", "T_ncdm": "0.71611,0.5", "N_ur": 2.0328},
    ],
)
def test_the_neutrinos_of_a_class_run_are_those_that_class_computes(tmp_path, densities, arguments):
    cosmology = classy.Class()
    cosmology.set(arguments | {"h": 0.7, "omega_b": 0.022, "omega_cdm": 0.12})
    cosmology.compute(["background"])
    write_montepython_run(tmp_path, densities, arguments)
    with pytest.raises(InputError, match=f"fixes N_eff at {cosmology.Neff():.4g}") as error:
        read_chain(tmp_path)
    chain = read_chain(tmp_path, ct.Model("more", priors={"N_eff": cosmology.Neff()}))
    assert compute_weighted_mean(chain, "Omega_m") == pytest.approx(cosmology.Omega_m(), abs=2e-4)
    suggested_column = str(error.value).partition("or list ")[2].split()[0]
    assert (
        "N_eff" not in read_chain(tmp_path, options=ChainOptions(ignore=[suggested_column])).samples
    )


def test_n_eff_as_an_input_of_class_excludes_the_massive_species(tmp_path, densities, rng):
    chain = read_chain(write_montepython_run(tmp_path, densities, MASSIVE | {"N_eff": 2.0308}))
    assert compute_weighted_mean(chain, "N_eff") == pytest.approx(3.044, abs=1e-3)
    write_montepython_run(
        tmp_path, densities | {"N_eff": rng.normal(2.3, 0.1, SAMPLE_COUNT)}, MASSIVE
    )
    assert compute_weighted_mean(read_chain(tmp_path, MODELS["neff"]), "N_eff") == pytest.approx(
        3.313, abs=0.01
    )
    write_montepython_run(
        tmp_path, densities | {"Neff": rng.normal(3.3, 0.1, SAMPLE_COUNT)}, MASSIVE
    )
    assert compute_weighted_mean(read_chain(tmp_path, MODELS["neff"]), "N_eff") == pytest.approx(
        3.3, abs=0.01
    )


def write_cobaya_run(directory, columns, settings):
    (directory / "run.updated.yaml").write_text(settings)
    rows, header = np.column_stack([ONES, ONES, *columns.values()]), " ".join(columns)
    np.savetxt(directory / "run.1.txt", rows, header=f"weight minuslogpost {header}")
    return directory / "run"


def test_cobaya_with_class_follows_the_same_conventions(tmp_path, rng):
    theory = "theory: {classy: {extra_args: {N_ncdm: 1, m_ncdm: 0.06}}}\n"
    columns = {"H0": rng.normal(70, 1, SAMPLE_COUNT)}
    with pytest.raises(InputError, match=r"fixes N_eff at 4\.057"):
        read_chain(write_cobaya_run(tmp_path, columns, theory + "params: {H0: {prior: [20, 100]}}"))
    total = "params: {N_eff: {prior: [2, 5], drop: true}, N_ur: {value: 'lambda N_eff: N_eff - 1'}}"
    root = write_cobaya_run(
        tmp_path, columns | {"N_eff": rng.normal(3.3, 0.1, SAMPLE_COUNT)}, theory + total
    )
    assert compute_weighted_mean(read_chain(root, MODELS["neff"]), "N_eff") == pytest.approx(
        3.3, abs=0.01
    )


def test_fixed_dark_radiation_needs_a_model_that_has_it(tmp_path, densities):
    write_montepython_run(tmp_path, densities, {"N_idr": 0.5})
    with pytest.raises(InputError, match=r"fixes N_idr at 0\.5"):
        read_chain(tmp_path)
    assert len(read_chain(tmp_path, ct.Model("dark", class_settings={"N_idr": 0.5})).samples)


def test_cosmosis_samples_sigma8_under_its_input_name(tmp_path, rng):
    columns = {
        "*omega_m": rng.normal(0.3, 0.01, SAMPLE_COUNT),
        "*sigma_8_input": rng.normal(0.8, 0.02, SAMPLE_COUNT),
    }
    values = ["omega_m = 0.1 0.3 0.9", "sigma_8_input = 0.5 0.8 1.1", "a_s = 2.1e-9"]
    chain = read_chain(write_cosmosis_run(tmp_path / "c.txt", columns, values))
    assert compute_weighted_mean(chain, "S8") == pytest.approx(0.8, abs=0.002)


@pytest.mark.parametrize(
    ("transform", "is_amplitude"),
    [(np.log, True), (np.log10, True), (lambda a: 3 * a, True), (lambda a: 4 * np.log(a), False)],
)
def test_an_amplitude_of_any_name_is_detected_by_its_effect_on_sigma8(
    tmp_path, rng, transform, is_amplitude
):
    omega_m, amplitude = (
        rng.uniform(0.2, 0.45, SAMPLE_COUNT),
        np.exp(rng.normal(0.7, 0.2, SAMPLE_COUNT)),
    )
    columns = {"*omega_m": omega_m, "*mine": transform(amplitude)}
    columns["*sigma_8"] = 0.55 * np.sqrt(amplitude) * (omega_m / 0.3) ** 0.6
    values = ["omega_m = 0.1 0.3 0.9", "mine = -20 0 20"]
    path = write_cosmosis_run(tmp_path / "c.txt", columns, values)
    if is_amplitude:
        assert read_chain(path).unused == []
    else:
        with pytest.raises(InputError, match="mine, which lcdm lacks"):
            read_chain(path)


@pytest.mark.parametrize(
    "comments",
    [
        ["sampler=latinhypercube"],
        ["sampler=sobol"],
        ["# START_OF_PARAMS_INI", "# [runtime]", "# sampler = apriori", "# END_OF_PARAMS_INI"],
    ],
)
def test_a_cosmosis_design_is_not_read_as_a_posterior(tmp_path, rng, comments):
    path = write_cosmosis_chain(
        tmp_path / "c.txt", {"*omega_m": rng.uniform(0.1, 0.5, SAMPLE_COUNT)}, comments
    )
    with pytest.raises(InputError, match="posterior samples"):
        read_chain(path)


def test_cobayas_evaluations_are_not_read_as_a_posterior(tmp_path, rng):
    root = write_cobaya_run(
        tmp_path, {"H0": rng.normal(70, 1, SAMPLE_COUNT)}, "sampler: {evaluate: {N: 2000}}"
    )
    with pytest.raises(InputError, match="evaluate sampler gives no posterior"):
        read_chain(root)


def test_an_mcsamples_keeps_its_rows_weights_and_label(rng):
    values = rng.normal([0.3, 70], [0.02, 1], (SAMPLE_COUNT, 2))
    weights = np.exp(-0.5 * ((values[:, 0] - 0.32) / 0.02) ** 2)
    samples = MCSamples(samples=values, weights=weights, names=["omegam", "H0"], label="mine")
    assert len(read_chain(samples).samples) == SAMPLE_COUNT
    chain = ct.load_chain(samples)
    assert chain.summary["data"] == "mine"
    expected = np.average(values[:, 0], weights=weights)
    assert chain.samples["Omega_m"].mean() == pytest.approx(expected, abs=1e-4)
    with pytest.raises(InputError, match="load_chain"):
        ct.tension(samples, "sh0es")


def test_the_chains_of_an_mcsamples_must_agree(rng):
    chains = [rng.normal(center, 0.01, (SAMPLE_COUNT, 1)) for center in (0.3, 0.33)]
    with pytest.raises(ConvergenceError, match="has not converged"):
        ct.load_chain(MCSamples(samples=chains, names=["omegam"]))


@pytest.mark.integration
def test_a_fit_survives_the_round_trip_through_getdist(get_default_fit):
    fit = get_default_fit("desi_dr2")
    imported = ct.load_chain(fit.to_getdist(), data=fit)
    assert imported.samples.mean().to_numpy() == pytest.approx(fit.samples.mean(), rel=1e-3)
    assert ct.load_chain(fit.to_getdist()).summary["constrained"] == ["Omega_m", "h_rd"]


def test_misuse_of_a_chain_is_an_input_error(rng):
    samples = MCSamples(samples=rng.normal(0.3, 0.02, (SAMPLE_COUNT, 1)), names=["omegam"])
    chain = ct.load_chain(samples)
    with pytest.raises(InputError, match="cannot be joined"):
        chain + ct.load("sh0es")
    with pytest.raises(InputError, match="`data` is a PosteriorSamples"):
        ct.load_chain(samples, data=chain)
    with pytest.raises(InputError, match="`path` is a DataFrame"):
        ct.load_chain(pd.DataFrame({"omegam": ONES}))
