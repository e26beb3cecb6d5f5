"""A faulty config is refused at once, in a line or two that name the key and the fix."""

from itertools import permutations
from pathlib import Path

import pytest
import yaml

from cosmotension.exceptions import InputError
from cosmotension.pipeline.plan import Plan
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.model import Model

ROOT = Path(__file__).parents[2]


def plan_yaml(text):
    return Plan(yaml.safe_load(text), ROOT)


def format_study(entry):
    return f"studies: {{s: {{{entry}}}}}"


ERRORS_BY_CONFIG = {
    "sed: 1": "unknown key 'sed'. Did you mean 'seed'",
    format_study(
        "kind: evidence, data: bbn, models: [lcdm], axes: {cut: {yes: {}, no: {}}}"
    ): "studies.s.axes.cut: YAML reads an unquoted key yes, on or true as True",
    "models: {off: {base: wcdm}}": 'Put it in quotes, as in "no"',
    format_study("kind: profile, data: no, parameter: h"): 'quote it, as in "no"',
    "mirror: /no/such/directory": "not a directory",
    format_study(
        "kind: fit, data: bbn, modle: lcdm"
    ): "studies.s: unknown key 'modle'. Did you mean 'model'",
    format_study("kind: tensoin"): "Did you mean 'tension'",
    format_study("kind: fit"): "add the key 'data'",
    format_study("kind: fit, data: desi_dr3"): "Did you mean 'desi_dr",
    format_study("kind: fit, data: bbn, model: LCDM"): "Did you mean 'lcdm'",
    format_study("kind: fit, data: pantheon_plus+union3"): "share supernovae",
    format_study("kind: fit, data: bbn+bbn"): "count twice",
    format_study("kind: fit, data: bbn+sh0es, scatter: scaled"): "`scatter_on`",
    format_study("kind: tension, a: desi_dr1, b: desi_dr2"): "share DESI's galaxies",
    format_study("kind: tension, a: bbn"): "`a` and `b`, or `pairs_of`",
    format_study("kind: tension, a: bbn, b: planck, scatter: student_t"): "assume Gaussian scatter",
    format_study("kind: tension, a: bbn, b: planck, groups: {plank: ell}"): "Did you mean 'planck'",
    format_study("kind: loo, data: desi_dr2+bbn, models: [lcdm]"): "add `leave_out`",
    format_study(
        "kind: evidence, data: union3, models: [lcdm], axes: {x: {y: {data: des_y5}}}"
    ): "same data points",
    format_study(
        "kind: evidence, data: bbn, models: [lcdm, wcdm], weights: {models: {lcdm: 1}}"
    ): "weight for 'wcdm'",
    "datasets: {cut: {base: union3, select: z > 0.1}}\n"
    + format_study(
        "kind: evidence, data: union3, models: [lcdm], axes: {x: {a: {}, b: {data: cut}}}"
    ): "same data points",
    "studies: {../s: {kind: fit, data: bbn}}": "a name of up to 60 letters",
    "models: {m: {priors: {h: [0.9, 0.5]}}}": r"models.m.priors.h: \[0.9, 0.5\] is empty",
    "models: {m: {priors: {h: [0.5, .inf]}}}": "unbounded prior has no evidence",
    "models: {m: {priors: {h: [0.5, null]}}}": "unbounded prior has no evidence",
    "models: {m: {base: w0wa, priors: {w0: [0, 1], wa: [0, 1]}}}": "leaves these priors empty",
    "models: {m: {priors: {Omega_M: [0, 1]}}}": "Did you mean 'Omega_m'",
    "models: {m: {priors: {w0: [-2, 0]}}}": "holds w0 fixed",
    "models: {m: {base: n}, n: {base: m}}": "leads back to itself",
    "datasets: {d: {observable: bao, table: absent.csv}}": "no file absent.csv",
    "datasets: {d: {observable: BAO, table: absent.csv}}": "Did you mean 'bao'",
}


@pytest.mark.parametrize("text", ERRORS_BY_CONFIG)
def test_an_invalid_config_is_refused_in_at_most_two_lines(text):
    with pytest.raises(InputError, match=ERRORS_BY_CONFIG[text]) as error_info:
        plan_yaml(text)
    assert str(error_info.value).count("\n") <= 1


def test_an_exponent_without_a_point_is_a_number():
    specs = plan_yaml("models: {m: {priors: {omega_b: [1e-2, 3e-2]}}}").fits.models.specs
    assert specs["m"].arguments["priors"] == {"omega_b": [0.01, 0.03]}


def test_the_users_studies_are_the_default_and_the_shipped_ones_remain():
    plan = plan_yaml(format_study("kind: fit, data: bbn"))
    assert plan.default_studies == ["s"]
    assert "paper" in plan.targets


def test_a_prior_that_a_model_lacks_makes_no_second_fit():
    axes = "axes: {p: {wide: {}, narrow: {priors: {w0: [-2, 0]}}}}"
    plan = plan_yaml(format_study(f"kind: evidence, data: desi_dr2, models: [lcdm, wcdm], {axes}"))
    study = plan.studies["s"]
    assert (len(study.step.call.arguments["cells"]), len(study.fits)) == (4, 3)
    assert sorted(study.labels["models"].values()) == ["wCDM", "wCDM (narrow)", "ΛCDM"]


def test_the_order_of_joined_data_sets_changes_no_fit():
    orders = permutations(["bbn", "union3", "cmb_compressed", "desi_dr2"])
    entries = {f"s{i}": {"kind": "fit", "data": "+".join(order)} for i, order in enumerate(orders)}
    plan = Plan({"studies": entries}, ROOT)
    directories = {fit.directory for name in entries for fit in plan.studies[name].fits}
    assert directories == {"desi_dr2+cmb_compressed+union3+bbn/lcdm/gaussian"}


def test_each_data_set_on_its_own_is_the_one_left_out():
    plan = plan_yaml(format_study("kind: loo, data: [desi_dr1, desi_dr2], models: [lcdm]"))
    steps = plan.studies["s"].step.list_steps()[:-1]
    assert [step.call.arguments["member"] for step in steps] == ["desi_dr1", "desi_dr2"]


def test_a_users_model_keeps_its_meaning_when_its_name_is_built_in(monkeypatch):
    monkeypatch.setitem(MODELS, "massive", Model("massive", ("N_eff",)))
    models = plan_yaml("models: {massive: {parameters: {m_nu: [0, 1]}}}").fits.models
    assert models.by_name["massive"].parameters == ("m_nu",)


def test_fits_that_differ_only_in_supernovae_or_priors_share_their_solver_runs():
    models = "models: {narrow: {base: w0wa, priors: {w0: [-2, 0]}}}\n"
    plan = plan_yaml(models + format_study("kind: fit, data: planck+desi_dr2, model: narrow"))
    fits = ["desi_dr2+planck/narrow", "desi_dr2+planck+union3/w0wa"]
    for fit in fits:
        assert plan.fits.planned[f"{fit}/gaussian"].emulators == ("desi_dr2+planck/w0wa", "lcdm")


def test_the_compressed_cmb_is_refused_with_other_early_physics_before_any_job():
    with pytest.raises(InputError, match="before recombination"):
        plan_yaml(format_study("kind: fit, data: desi_dr2+cmb_compressed, model: neff"))
