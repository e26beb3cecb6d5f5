"""All of `sampler: montepython` that can be checked without a checkout of MontePython."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

import cosmotension
from cosmotension.chains.montepython_sampler.class_theory import (
    convert_to_class_inputs,
    select_last_class_module,
    with_class_theory,
)
from cosmotension.chains.montepython_sampler.plugin import (
    PLUGIN_NAME,
    LikelihoodPlugin,
    PartialClassSolver,
    install_plugin,
)
from cosmotension.chains.montepython_sampler.process import ChainRow, run_montepython
from cosmotension.chains.montepython_sampler.sampling import (
    fit_with_montepython,
    sample_until_converged,
)
from cosmotension.exceptions import ConvergenceError, InputError, TheoryError
from cosmotension.fitting.training import train_theory
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.optimize.best_fit import find_local_optima
from cosmotension.pipeline.plan import Plan
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory

ROOT = Path(__file__).parents[2]


@pytest.fixture
def stub_checkout(tmp_path):
    """Create the files by which a checkout is recognized, without any code."""
    (tmp_path / "checkout" / "montepython").mkdir(parents=True)
    (tmp_path / "checkout" / "montepython" / "MontePython.py").touch()
    (tmp_path / "checkout" / "VERSION").write_text("3.6.1\n")
    return tmp_path / "checkout"


def create_plan(checkout, **config):
    return Plan({"sampler": "montepython", "montepython": {"path": str(checkout)}} | config, ROOT)


def build_likelihood(data, model):
    dataset = cosmotension.load(data)
    return Likelihood.from_dataset(dataset, train_theory(dataset, Theory(MODELS[model])))


def draw_independent_rows(count, drift=0.0):
    points = np.random.default_rng(0).normal(size=(count, 2)) + drift * np.arange(count)[:, None]
    return (ChainRow(2, 0.0, point) for point in points)


def test_the_plan_records_the_version_and_the_step_limit(stub_checkout):
    settings = create_plan(stub_checkout).sampling.montepython
    assert vars(settings) == {"path": str(stub_checkout), "version": "3.6.1", "max_steps": 500_000}


def test_its_settings_do_not_affect_another_sampler(tmp_path):
    assert create_plan(tmp_path / "absent", sampler="emcee").sampling == Plan({}, ROOT).sampling


def test_a_missing_or_wrong_path_is_refused(stub_checkout):
    with pytest.raises(InputError, match="needs `montepython"):
        Plan({"sampler": "montepython"}, ROOT)
    with pytest.raises(InputError, match=r"^config\.montepython\.path: .*root directory.*\Z"):
        create_plan(stub_checkout / "montepython")
    (stub_checkout / "VERSION").write_text("2.2.2")
    with pytest.raises(InputError, match="version 3"):
        create_plan(stub_checkout)


def test_a_dark_energy_function_is_refused_only_if_it_is_fitted(stub_checkout, tmp_path):
    (tmp_path / "mine.py").write_text("def density(z, n):\n    return (1 + z) ** n\n")
    models = {"mine": {"dark_energy": f"{tmp_path}/mine.py:density", "parameters": {"n": [-1, 1]}}}
    assert create_plan(stub_checkout, models=models).sampling.montepython
    studies = {"one": {"kind": "fit", "data": "desi_dr2", "model": "mine"}}
    with pytest.raises(InputError, match=r"^config\.models\.mine: .*sampler: emcee.*\Z"):
        create_plan(stub_checkout, models=models, studies=studies)


def test_a_class_model_is_refused_by_the_planner_and_by_the_fit(stub_checkout):
    studies = {"one": {"kind": "fit", "data": "desi_dr2", "model": "electron_mass"}}
    with pytest.raises(InputError, match="sampler: emcee"):
        create_plan(stub_checkout, studies=studies)
    likelihood = SimpleNamespace(theory=Theory(MODELS["electron_mass"]))
    with pytest.raises(InputError, match="sampler: emcee"):
        fit_with_montepython(likelihood, stub_checkout, stub_checkout / "chain", 100, 100)


@pytest.mark.integration
@pytest.mark.parametrize(
    ("data", "model"),
    [("desi_dr2", "w0wa"), ("desi_dr2+cmb_compressed", "ocdm"), ("bbn+sh0es", "lcdm")],
)
def test_class_reproduces_the_internal_likelihood(data, model):
    likelihood = build_likelihood(data, model)
    best = find_local_optima(likelihood)[:1]
    solver = PartialClassSolver()
    solver.set(convert_to_class_inputs(likelihood, best[0]))
    solver.compute([select_last_class_module(likelihood)])
    assert with_class_theory(likelihood, solver).log_likelihood(best) == pytest.approx(
        likelihood.log_likelihood(best), abs=0.01
    )


@pytest.mark.integration
def test_the_predictions_are_those_of_the_class_instance():
    likelihood = build_likelihood("desi_dr2", "lcdm")
    point, class_point = np.array([[0.30, 101.5]]), np.array([[0.35, 101.5]])
    solver = PartialClassSolver()
    solver.set(convert_to_class_inputs(likelihood, class_point[0]))
    ln_l = with_class_theory(likelihood, solver).log_likelihood(point)
    assert ln_l == pytest.approx(likelihood.log_likelihood(class_point), abs=0.05)
    assert ln_l < likelihood.log_likelihood(point) - 10


def test_class_gets_no_inputs_at_an_unphysical_point():
    assert (
        convert_to_class_inputs(
            build_likelihood("desi_dr2", "w0wa"), np.array([0.3, 100, -0.5, 0.6])
        )
        is None
    )
    assert (
        convert_to_class_inputs(
            build_likelihood("desi_dr2+bbn", "lcdm"), np.array([0.02, 0.7, 0.022])
        )
        is None
    )


@pytest.mark.integration
def test_the_installed_plugin_is_importable_and_gives_the_internal_likelihood(tmp_path):
    likelihood, point = build_likelihood("desi_dr2", "lcdm"), np.array([0.3, 101.5])
    directory = tmp_path / "montepython" / "likelihoods" / PLUGIN_NAME
    directory.parent.mkdir(parents=True)
    install_plugin(likelihood, tmp_path)
    assert runpy.run_path(directory / "__init__.py")[PLUGIN_NAME] is LikelihoodPlugin
    data = SimpleNamespace(
        get_mcmc_parameters=lambda roles: [],
        mcmc_parameters={
            name: {"current": value}
            for name, value in zip(likelihood.prior.names, point, strict=True)
        },
        need_cosmo_update=False,
        boundary_loglike=-1e30,
    )
    plugin = LikelihoodPlugin(directory / f"{PLUGIN_NAME}.data", data, None)
    data.update_cosmo_arguments()
    plugin.solver.set(data.cosmo_arguments)
    plugin.solver.compute()
    assert plugin.loglkl(plugin.solver, data) == pytest.approx(
        likelihood.log_likelihood(point[None])[0], abs=0.01
    )


def test_sampling_stops_once_it_has_converged():
    rows = draw_independent_rows(20_000)
    chain = sample_until_converged(rows, 1000, 40_000, "data")
    assert chain.ess >= 1000 and chain.r_hat < 1.01
    assert len(list(rows)) > 18_000


@pytest.mark.parametrize(
    "rows",
    [draw_independent_rows(1000, drift=0.002), [ChainRow(2000, 0.0, np.zeros(2))]],
    ids=["drifting", "stuck"],
)
def test_an_unconverged_chain_is_an_error(rows):
    with pytest.raises(ConvergenceError, match="did not converge in 2000 steps"):
        sample_until_converged(rows, 100, 2000, "data")


def test_a_run_that_cannot_reach_its_target_stops_early():
    rows = draw_independent_rows(5000)
    with pytest.raises(ConvergenceError, match="would need about"):
        sample_until_converged(rows, 100_000, 10_000, "data")
    assert len(list(rows)) > 4000


@pytest.mark.integration
def test_a_crash_is_reported_with_its_last_message(stub_checkout, tmp_path):
    start = (build_likelihood("desi_dr2", "lcdm"), np.array([0.3, 100]), np.eye(2))
    with (
        run_montepython(stub_checkout, *start, 100, 1, tmp_path / "chain") as rows,
        pytest.raises(TheoryError, match="stopped with status 1: ModuleNotFoundError"),
    ):
        list(rows)
