"""Each study of a config runs on one solver, and fits on different solvers are kept apart."""

from pathlib import Path

import pytest

from cosmotension.exceptions import InputError
from cosmotension.pipeline.plan import Plan
from cosmotension.pipeline.tasks import TaskGraph

ROOT = Path(__file__).parents[2]
FIT = {"kind": "fit", "data": "planck"}
EVIDENCE = {"kind": "evidence", "data": "desi_dr2+planck"}


def plan_studies(studies, **config):
    return Plan({"studies": studies, **config}, ROOT)


def list_solvers(plan, study):
    """Return the solver of each fit of `study` that uses one, by its output directory."""
    return {fit.directory: fit.solver for fit in plan.studies[study].fits if fit.emulators}


@pytest.fixture
def montepython(tmp_path):
    """The settings that select MontePython, with a checkout that has only its version."""
    (tmp_path / "montepython").mkdir()
    (tmp_path / "montepython" / "MontePython.py").touch()
    (tmp_path / "VERSION").write_text("3.6.1\n")
    return {"sampler": "montepython", "montepython": {"path": str(tmp_path)}}


@pytest.mark.parametrize(
    ("config", "keys", "expected"),
    [
        ({}, {}, "camb"),
        ({}, {"model": "running"}, "camb"),
        ({}, {"solver": "class"}, "class"),
        ({"solver": "class"}, {}, "class"),
        ({"solver": "class"}, {"solver": "camb"}, "camb"),
        ({"solver": "camb"}, {"model": "electron_mass"}, "class"),
        ({"models": {"own": {"class_derived": ["z_reio"]}}}, {"model": "own"}, "class"),
        ({"models": {"own": {"nonlinear": "halofit"}}}, {"model": "own"}, "camb"),
    ],
    ids=str,
)
def test_a_study_takes_its_own_solver_then_its_models_then_the_configs(config, keys, expected):
    plan = plan_studies({"s": FIT | keys}, **config)
    assert list(list_solvers(plan, "s").values()) == [expected]


@pytest.mark.parametrize(
    "entry",
    [
        EVIDENCE,
        {"kind": "fit", "data": ["planck", "kids_legacy"]},
        {"kind": "tension", "a": "desi_dr2+bbn", "b": "planck"},
        {"kind": "loo", "data": "desi_dr2+planck", "leave_out": "desi_dr2"},
    ],
    ids=lambda entry: entry["kind"],
)
def test_one_class_model_moves_every_fit_of_its_study_to_class(entry):
    plan = plan_studies({"s": entry | {"models": ["lcdm", "w0wa", "dark_radiation"]}})
    solvers = list_solvers(plan, "s")
    assert len(solvers) >= 3
    assert set(solvers.values()) == {"class"}


def test_of_the_shipped_studies_only_the_papers_and_the_class_models_run_on_class():
    plan = Plan({}, ROOT)
    solvers = {name: set(list_solvers(plan, name).values()) for name in plan.studies}
    assert all(len(codes) <= 1 for codes in solvers.values())
    on_class = {name for name, codes in solvers.items() if codes == {"class"}}
    assert on_class == {"paper", "paper_systematics", "hubble_contest"}


def test_montepython_runs_every_study_on_class(montepython):
    assert list(list_solvers(plan_studies({"s": FIT}, **montepython), "s").values()) == ["class"]


def test_camb_is_refused_beside_montepython(montepython):
    with pytest.raises(InputError, match=r"config\.solver: MontePython runs only CLASS"):
        plan_studies({"s": FIT}, solver="camb", **montepython)
    with pytest.raises(InputError, match=r"studies\.s\.solver: MontePython runs only CLASS"):
        plan_studies({"s": FIT | {"solver": "camb"}}, **montepython)


@pytest.mark.parametrize(
    ("config", "keys", "message"),
    [
        ({"solver": "clas"}, {}, r"config\.solver: .*Did you mean 'class'"),
        ({}, {"solver": "CAMB"}, r"studies\.s\.solver: .*Did you mean 'camb'"),
        (
            {},
            {"solver": "camb", "models": ["lcdm", "electron_mass"]},
            r"studies\.s\.solver: the model 'electron_mass' has input for CLASS",
        ),
        (
            {"models": {"binned": {"w_bins": [0, 1]}}},
            {"models": ["binned", "electron_mass"]},
            r"models\.binned: only CAMB can evolve `w_bins`",
        ),
    ],
)
def test_a_solver_that_is_unknown_or_cannot_solve_a_model_is_refused(config, keys, message):
    with pytest.raises(InputError, match=message):
        plan_studies({"s": EVIDENCE | {"models": ["lcdm"]} | keys}, **config)


@pytest.mark.parametrize("order", [("camb", "class"), ("class", "camb")])
@pytest.mark.parametrize(("default", "other"), [("camb", "class"), ("class", "camb")])
def test_a_fit_on_both_solvers_has_the_plain_directory_on_the_default_one(order, default, other):
    plan = plan_studies({code: FIT | {"solver": code} for code in order}, solver=default)
    assert list_solvers(plan, default) == {"planck/lcdm/gaussian": default}
    assert list_solvers(plan, other) == {f"planck/lcdm@{other}/gaussian": other}


def test_a_fit_that_needs_no_solver_is_shared_between_studies_on_different_ones():
    entry = {"kind": "fit", "data": "desi_dr2"}
    plan = plan_studies({code: entry | {"solver": code} for code in ("camb", "class")})
    assert plan.studies["camb"].fits == plan.studies["class"].fits


@pytest.mark.integration
@pytest.mark.parametrize("data", ["planck", "kids_legacy", "desi_dr2+bbn"])
def test_a_change_of_solver_outdates_the_fits_that_use_one(data):
    plans = (plan_studies({"s": FIT | {"data": data}}, solver=code) for code in ("camb", "class"))
    camb, class_ = (TaskGraph(plan).get_task(f"fits/{data}/lcdm/gaussian") for plan in plans)
    assert camb.digest != class_.digest


def test_a_mock_takes_its_own_solver_or_else_the_configs():
    datasets = {
        "plain": {"base": "planck", "simulate": {}},
        "chosen": {"base": "planck", "simulate": {"solver": "camb"}},
    }
    plan = plan_studies({"s": FIT}, datasets=datasets, solver="class")
    mocks = [mock for spec in plan.fits.datasets.specs.values() for mock in spec.mocks]
    solvers = {mock.name: mock.config.solver for mock in mocks}
    assert solvers == {"plain": "class", "chosen": "camb"}


def test_a_mock_of_a_class_model_on_camb_is_refused():
    mock = {"base": "planck", "simulate": {"model": "electron_mass", "solver": "camb"}}
    with pytest.raises(InputError, match=r"mock\.simulate\.solver: the model 'electron_mass' has"):
        plan_studies({"s": FIT}, datasets={"mock": mock})
