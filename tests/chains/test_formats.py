"""Small chains in each sampler's format, drawn from known distributions."""

import gzip
import pkgutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import cosmotension
from chain_files import (
    ONES,
    SAMPLE_COUNT,
    compute_weighted_mean,
    draw_markov_chain,
    write_cosmosis_chain,
    write_getdist_run,
    write_montepython_run,
)
from cosmotension.chains.chain import read_chain
from cosmotension.chains.files import list_chain_files
from cosmotension.chains.formats.registry import CHAIN_FORMATS
from cosmotension.chains.options import ChainOptions
from cosmotension.exceptions import ConvergenceError, InputError


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def list_constrained(path, **options):
    return tuple(cosmotension.load_chain(path, **options).summary["constrained"])


def compute_weighted_std(chain, name):
    return np.sqrt(np.cov(chain.samples[name], aweights=chain.weights))


def write_scaled_montepython_run(directory, rng):
    (directory / "log.param").write_text(
        f"open({str(directory / 'executed')!r}, 'w')\n"
        "data.parameters['sigma8'] = [0, None, None, 0, 0.1, 'derived']\n"
        "data.parameters['omega_b'] = [2.2, -1, -1, 0.01, 0.01, 'cosmo']  # scaled\n"
        "data.parameters['n_s'] = [96, None, None, 0, 0.01, 'cosmo']\n"
        "#data.parameters['w0_fld'] = [-1, None, None, 0.1, 1, 'cosmo']\n"
        "data.parameters['omega_cdm'] = [0.12, None, None, 0.001, 1, 'cosmo']\n"
        "data.parameters['H0'] = [70, 20, 100, 1, 1, 'cosmo']\n"
        "data.cosmo_arguments.update({'m_ncdm': 0.06, 'output': 'mPk'})\n"
    )
    for number in (1, 2):
        values = rng.normal([2.2, 0.12, 70, 8], [0.01, 0.001, 0.5, 0.1], (SAMPLE_COUNT, 4))
        values[:100, 2] = 90
        rows = np.column_stack([rng.integers(1, 5, SAMPLE_COUNT), ONES, values])
        np.savetxt(directory / f"2026-01-01_2000__{number}.txt", rows)


def test_a_montepython_run_is_rescaled_without_executing_log_param(tmp_path, rng):
    write_scaled_montepython_run(tmp_path, rng)
    before = sorted(tmp_path.iterdir())
    chain = read_chain(tmp_path / "2026-01-01_2000__2.txt")
    assert chain.format == "montepython" and len(chain.samples) == 2 * 0.7 * SAMPLE_COUNT
    expected = {"omega_b": 0.022, "h": 0.7, "n_s": 0.96, "sigma8": 0.8}
    expected["Omega_m"] = (0.022 + 0.12 + 0.06 / 93.14) / 0.7**2
    assert {name: compute_weighted_mean(chain, name) for name in expected} == pytest.approx(
        expected, rel=1e-3
    )
    assert list_constrained(tmp_path) == ("Omega_m", "h", "omega_b")
    assert sorted(tmp_path.iterdir()) == before == sorted(list_chain_files(tmp_path))


def test_a_montepython_restart_and_an_unfinished_line_are_skipped(tmp_path, rng):
    write_scaled_montepython_run(tmp_path, rng)
    lines = (tmp_path / "2026-01-01_2000__1.txt").read_text().splitlines(keepends=True)
    (tmp_path / "2025-12-31_500__1.txt").write_text("".join(lines[:500]) + "1 1 2.2")
    assert len(read_chain(tmp_path, options=ChainOptions(burn_in=0.5)).samples) == SAMPLE_COUNT
    (tmp_path / "2025-12-31_500__1.txt").write_text("".join(lines[:5]) + "1 1 2.2\n")
    with pytest.raises(InputError, match="line 6: 3 columns"):
        read_chain(tmp_path)


def test_a_cobaya_run_is_read_with_its_priors_and_fixed_values(tmp_path, rng):
    (tmp_path / "run.updated.yaml").write_text(
        "likelihood: {mine: {external: !!python/name:absent.function ''}}\n"
        "params:\n  omegam: {prior: {min: 0.01, max: 0.99}}\n  H0: {prior: [20, 100]}\n"
        "  rdrag: {prior: {min: 100, max: 200}}\n  As: {value: 2e-9}\n"
    )
    for name in ("run.1.txt", "run.2.txt", "other.1.txt"):
        r_d = rng.uniform(102, 200, SAMPLE_COUNT)
        columns = [
            ONES,
            ONES,
            rng.normal(0.3, 0.01, SAMPLE_COUNT),
            rng.normal(1e4, 70, SAMPLE_COUNT) / r_d,
            r_d,
        ]
        header = "weight minuslogpost omegam H0 rdrag"
        np.savetxt(tmp_path / name, np.column_stack(columns), header=header)
    chain = read_chain(tmp_path / "run")
    assert chain.format == "cobaya" and len(chain.samples) == 2 * 0.7 * SAMPLE_COUNT
    assert compute_weighted_mean(chain, "h_rd") == pytest.approx(100, abs=0.1)
    assert compute_weighted_mean(chain, "ln10As") == pytest.approx(np.log(20))
    assert list_constrained(tmp_path / "run") == (
        "Omega_m",
        "h_rd",
    )  # BAO alone fixes only the product
    with pytest.raises(InputError, match="several runs"):
        read_chain(tmp_path)
    with (tmp_path / "run.updated.yaml").open("a") as settings:
        settings.write("sampler: {mcmc: {temperature: 2}}\n")
    with pytest.raises(InputError, match="temperature 2"):
        read_chain(tmp_path / "run")


@pytest.mark.parametrize("sampler", ["nautilus", "multinest"])
def test_cosmosis_nested_samples_are_weighted_and_have_no_burn_in(tmp_path, rng, sampler):
    omega_m, h, omega_b = rng.uniform([0.1, 0.55, 0.03], [0.5, 0.9, 0.07], (SAMPLE_COUNT, 3)).T
    columns = {"*omega_m": omega_m, "*h0": h, "*omega_b": omega_b}
    log_weights = -0.5 * ((omega_m - 0.33) / 0.02) ** 2
    if sampler == "nautilus":
        columns["log_weight"] = log_weights - 900
    else:
        columns["weight"] = np.exp(log_weights)
        columns = {name: np.r_[np.full(50, 0.5), values] for name, values in columns.items()}
    values = ["omega_m = 0.1 0.3 0.5", "h0 = 0.55 0.7 0.9", "omega_b = 0.03 0.05 0.07", "w = -1.0"]
    values = ["START_OF_VALUES_INI", "[cosmological_parameters]", *values, "END_OF_VALUES_INI"]
    comments = [f"sampler={sampler}", *(f"# {line}" for line in values)]
    path = write_cosmosis_chain(
        tmp_path / "chain_1.txt", columns, comments, f"nsample={SAMPLE_COUNT}"
    )
    write_cosmosis_chain(tmp_path / "chain_2.txt", columns, [*comments, "# data = other"])
    chain = read_chain(path)
    assert chain.format == "cosmosis" and len(chain.samples) == SAMPLE_COUNT
    assert compute_weighted_mean(chain, "Omega_m") == pytest.approx(0.33, abs=0.003)
    np.testing.assert_allclose(chain.samples["omega_b"], omega_b * h**2)
    assert set(chain.samples["w0"]) == {-1}
    assert list_constrained(path) == ("Omega_m",)
    with pytest.raises(InputError, match="Remove its burn_in"):
        read_chain(path, options=ChainOptions(burn_in=0.3))


def test_cosmosis_walkers_are_deinterleaved(tmp_path, rng):
    columns = {"*omega_m": 0.3 + 0.01 * draw_markov_chain(rng, 0.9, (1000, 16)).ravel()}
    path = write_cosmosis_chain(tmp_path / "chain.txt", columns, ["sampler=emcee", "walkers=16"])
    assert read_chain(path).effective_samples == pytest.approx(0.7 * 16000 / 19, rel=0.25)
    with pytest.raises(InputError, match="no posterior samples"):
        read_chain(write_cosmosis_chain(path, columns, ["sampler=grid"]))


def test_a_getdist_run_is_read_with_mapped_names_and_writes_no_cache(tmp_path, rng):
    omega_m, sigma8 = rng.normal([0.3, 0.8], 0.02, (SAMPLE_COUNT, 2)).T
    columns = {
        "omegam": omega_m,
        "s8in": sigma8,
        "tau": rng.uniform(0, 1, SAMPLE_COUNT),
        "mine": ONES,
    }
    columns["ns"] = rng.normal(0.96, 0.01, SAMPLE_COUNT)
    root = write_getdist_run(tmp_path / "run", columns, suffix="_1", ranges="w -1 -1\nns 0.8 N\n")
    (tmp_path / "run.properties.ini").write_text("burn_removed=T\n")
    before = sorted(tmp_path.iterdir())
    chain = read_chain(root, options=ChainOptions(names={"sigma8": "s8in", "alpha": "mine"}))
    assert chain.format == "getdist" and len(chain.samples) == SAMPLE_COUNT
    np.testing.assert_allclose(chain.samples["S8"], sigma8 * np.sqrt(omega_m / 0.3))
    assert chain.samples.loc[0, ["w0", "alpha"]].tolist() == [-1, 1]
    assert list_constrained(root, names={"sigma8": "s8in"}) == ("Omega_m", "n_s", "sigma8")
    assert sorted(tmp_path.iterdir()) == before == sorted(list_chain_files(root))


@pytest.mark.parametrize("live_count", [0, 400])
def test_nested_samples_in_getdist_format_keep_every_row(tmp_path, rng, live_count):
    omega_m = rng.uniform(0.2, 0.4, SAMPLE_COUNT)
    omega_m = omega_m[np.argsort(-abs(omega_m - 0.3))]
    rng.shuffle(omega_m[SAMPLE_COUNT - live_count :])
    minus_ln_p = 0.5 * ((omega_m - 0.3) / 0.02) ** 2
    root = write_getdist_run(
        tmp_path / "run", {"omegam": omega_m}, np.exp(-minus_ln_p), minus_ln_p=minus_ln_p
    )
    assert len(read_chain(root).samples) == SAMPLE_COUNT


@pytest.mark.parametrize(
    ("column", "names", "message"),
    [
        ("H0", {"h": "H0"}, "h would be about 70"),
        ("H0", {"h": "H_0"}, "Did you mean 'H0'"),
        ("hubble", {}, "Map them with `names`"),
        ("omega_m", {}, "Say which"),
    ],
)
def test_ambiguous_or_implausible_names_are_refused(tmp_path, rng, column, names, message):
    root = write_getdist_run(tmp_path / "run", {column: rng.normal(70, 1, SAMPLE_COUNT)})
    with pytest.raises(InputError, match=message):
        read_chain(root, options=ChainOptions(names=names))


def test_effective_samples_allow_for_autocorrelation_and_multiplicity(tmp_path, rng):
    values = 0.3 + 0.01 * draw_markov_chain(rng, 0.8, 10 * SAMPLE_COUNT)
    weights = np.full(10 * SAMPLE_COUNT, 7)
    root = write_getdist_run(tmp_path / "run", {"omegam": values}, weights, minus_ln_p=weights)
    assert read_chain(root, options=ChainOptions(burn_in=0)).effective_samples == pytest.approx(
        10 * SAMPLE_COUNT / 9, rel=0.2
    )


def test_unconverged_chains_are_refused(tmp_path, rng):
    for number, center in enumerate([0.3, 0.33], start=1):
        write_getdist_run(
            tmp_path / "a", {"omegam": rng.normal(center, 0.01, SAMPLE_COUNT)}, suffix=f"_{number}"
        )
    write_getdist_run(tmp_path / "b", {"omegam": 0.3 + 0.01 * draw_markov_chain(rng, 0.999)})
    write_getdist_run(tmp_path / "c", {"omegam": 0.3 * ONES})
    for root in "abc":
        with pytest.raises(ConvergenceError, match="has not converged"):
            read_chain(tmp_path / root)


def test_invalid_paths_and_burn_in_are_refused(tmp_path, rng):
    with pytest.raises(InputError, match="no such chain"):
        read_chain(tmp_path / "absent")
    (tmp_path / "bare_1.txt").write_text("1 2 3\n")
    with pytest.raises(InputError, match="paramnames"):
        read_chain(tmp_path / "bare")
    with pytest.raises(InputError, match="fraction"):
        read_chain(
            write_getdist_run(tmp_path / "run", {"h": rng.normal(0.7, 0.01, SAMPLE_COUNT)}),
            options=ChainOptions(burn_in=500),
        )


def test_rows_that_may_be_nested_or_burning_in_need_a_burn_in(tmp_path, rng):
    omega_m = rng.normal(0.3, 0.02, SAMPLE_COUNT)
    omega_m = omega_m[np.argsort(-abs(omega_m - 0.3) + rng.normal(0, 0.002, SAMPLE_COUNT))]
    minus_ln_p = 0.5 * ((omega_m - 0.3) / 0.02) ** 2
    root = write_getdist_run(tmp_path / "run", {"omegam": omega_m}, minus_ln_p=minus_ln_p)
    with pytest.raises(InputError, match="Set `burn_in` to 0"):
        read_chain(root)
    assert compute_weighted_std(
        read_chain(root, options=ChainOptions(burn_in=0)), "Omega_m"
    ) == pytest.approx(0.02, rel=0.05)


@pytest.mark.parametrize("name", ["chain_NS__accepted", "chain_PC__accepted"])
def test_montepython_nested_samples_keep_every_row(tmp_path, rng, name):
    write_montepython_run(
        tmp_path, {"Omega_m": np.sort(rng.normal(0.3, 0.02, SAMPLE_COUNT))}, name=name
    )
    assert len(read_chain(tmp_path).samples) == SAMPLE_COUNT


def test_gzipped_files_are_read_and_count_once(tmp_path, rng):
    root = write_getdist_run(
        tmp_path / "run", {"omegam": rng.normal(0.3, 0.02, SAMPLE_COUNT)}, suffix="_1"
    )
    plain, gzipped = tmp_path / "run_1.txt", tmp_path / "run_1.txt.gz"
    expected = read_chain(root).samples
    gzipped.write_bytes(gzip.compress(plain.read_bytes()))
    assert read_chain(gzipped).samples.equals(expected)
    plain.unlink()
    for path in (root, gzipped, tmp_path):
        assert read_chain(path).samples.equals(expected)
    gzipped.write_bytes(gzipped.read_bytes()[:5000])
    with pytest.raises(InputError, match="cannot be read"):
        read_chain(root)


@pytest.mark.parametrize("code", ["getdist", "cobaya", "montepython"])
def test_a_tempered_chain_is_reweighted_to_temperature_one(tmp_path, rng, code):
    omega_m = rng.normal(0.3, 0.02, SAMPLE_COUNT)
    chi2 = ((omega_m - 0.3) / 0.01) ** 2 + 10
    options = ChainOptions()
    if code == "getdist":
        write_getdist_run(tmp_path / "run", {"omegam": omega_m}, minus_ln_p=chi2 / 8)
        (tmp_path / "run.properties.ini").write_text("temperature = 4\n")
    elif code == "cobaya":  # without its YAML, and beside a best fit
        rows = np.column_stack([ONES, (chi2 / 2 + 1) / 4, omega_m, ONES, chi2])
        header = "weight minuslogpost omegam minuslogprior chi2"
        np.savetxt(tmp_path / "run.1.txt", rows, header=header)
        np.savetxt(tmp_path / "run.minimum.txt", rows[:1], header=header)
    else:
        write_montepython_run(tmp_path, {"Omega_m": omega_m}, minus_ln_l=chi2 / 8)
        options = ChainOptions(temperature=4)
    assert compute_weighted_std(read_chain(tmp_path, options=options), "Omega_m") == pytest.approx(
        0.01, rel=0.06
    )


@pytest.mark.parametrize("fault", ["unrelated", "not tempered"])
def test_a_tempered_chain_without_its_log_posterior_is_refused(tmp_path, rng, fault):
    omega_m = rng.normal(0.3, 0.02, SAMPLE_COUNT)
    minus_ln_p = 0.5 * ((omega_m - 0.3) / 0.02) ** 2
    minus_ln_p = rng.permutation(minus_ln_p) if fault == "unrelated" else 4 * minus_ln_p
    root = write_getdist_run(tmp_path / "run", {"omegam": omega_m}, minus_ln_p=minus_ln_p)
    with pytest.raises(InputError, match="temperature 4"):
        read_chain(root, options=ChainOptions(temperature=4))


def test_cosmosis_importance_sampling_keeps_the_walkers_autocorrelation(tmp_path, rng):
    omega_m = 0.3 + 0.01 * draw_markov_chain(rng, 0.9, (1000, 16)).ravel()
    columns = {"*omega_m": omega_m, "log_weight": np.zeros(16000)}
    path = write_cosmosis_chain(tmp_path / "chain.txt", columns, ["sampler=importance"])
    assert read_chain(path).effective_samples == pytest.approx(0.7 * 16000 / 19, rel=0.25)


@pytest.mark.parametrize("old_column", ["old_log_weight", "log_weight ", "old_weight"])
def test_cosmosis_importance_weights_multiply_the_first_ones(tmp_path, rng, old_column):
    omega_m = rng.uniform(0.2, 0.4, SAMPLE_COUNT)
    old, new = (-0.5 * ((omega_m - center) / 0.02) ** 2 for center in (0.28, 0.32))
    columns = {"*omega_m": omega_m, old_column: old if "log" in old_column else np.exp(old)}
    path = write_cosmosis_chain(
        tmp_path / "c.txt", columns | {"log_weight": new}, ["sampler=importance"]
    )
    chain = read_chain(path)
    assert len(chain.samples) == SAMPLE_COUNT and compute_weighted_mean(
        chain, "Omega_m"
    ) == pytest.approx(0.3, abs=0.002)


def test_each_registered_format_has_a_distinct_name_and_a_reader():
    assert len({chain_format.name for chain_format in CHAIN_FORMATS}) == len(CHAIN_FORMATS)
    assert all(
        callable(pkgutil.resolve_name(chain_format.reader)) for chain_format in CHAIN_FORMATS
    )


def test_listing_files_needs_only_the_standard_library():
    directory = Path(cosmotension.__path__[0]).parent
    command = [sys.executable, "-S", "-c", "import cosmotension.chains.files"]
    assert subprocess.run(command, cwd=directory, check=False).returncode == 0
