"""Joins of data sets: duplicate points, zero points, nuisance parameters, names and order."""

import numpy as np
import pandas as pd
import pytest

from cosmotension import Model, fit, load, own_data
from cosmotension.data.dataset import join_datasets
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.planning.dataset_builder import build_part
from cosmotension.planning.datasets import DatasetRegistry
from cosmotension.probes.storage import load_dataset, save_dataset
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory
from linear import PRIORS, LineProblem, predict_line

LCDM = Theory(MODELS["lcdm"])
COSMOLOGY = LCDM.create_cosmology({"Omega_m": 0.3, "h": 0.7})


def simulate_supernovae(seed, size=40, decimals=4, noise=0.1):
    z = np.geomspace(0.02, 1, size).round(decimals)
    moduli = 5 * np.log10(COSMOLOGY.luminosity_distance(z)[0]) + 25
    values = np.random.default_rng(seed).normal(moduli - 19.3, noise).round(decimals)
    return pd.DataFrame({"z": z, "value": values, "error": 0.1})


def create_sample(name, table, *covariance, **keys):
    return own_data(name, "distance_modulus", table, *covariance, **keys)


def create_constraint(parameter, value, error, name="prior"):
    table = pd.DataFrame({"parameter": [parameter], "value": value, "error": error})
    return own_data(name, "parameters", table)


def save_and_load(dataset, directory):
    save_dataset(dataset, directory / dataset.name)
    return load_dataset(directory / dataset.name)


SUPERNOVAE = simulate_supernovae(0)


def predict_constant(table, universe, intercept):
    return intercept + 0 * table["value"].to_numpy()


def create_constant_dataset(prior=PRIORS["intercept"], **keys):
    table = pd.DataFrame({"value": [1.2, 0.7], "error": 0.3})
    return own_data("flat", predict_constant, table, parameters={"intercept": prior}, **keys)


def create_line_dataset(name="sloped", priors=PRIORS, **keys):
    table = pd.DataFrame({"x": [1, 2, 3], "value": [3.1, 4.8, 7.3], "error": 0.3})
    return own_data(name, predict_line, table, parameters=priors, **keys)


@pytest.mark.parametrize(
    ("copy", "count"),
    [
        (SUPERNOVAE, 40),
        (SUPERNOVAE[::-1].round(3), r"\d\d"),
        (SUPERNOVAE.assign(error=0.14), 40),
        (SUPERNOVAE.assign(value=(SUPERNOVAE["value"] + 19.253).round(4)), 40),
        (pd.concat([SUPERNOVAE[:6], simulate_supernovae(1)[6:]]), 6),
    ],
)
def test_the_same_points_under_two_names_are_refused(copy, count):
    with pytest.raises(InputError, match=f"'a' and 'b' have {count} points in common"):
        create_sample("a", SUPERNOVAE) + create_sample("b", copy)
    assert len(create_sample("a", SUPERNOVAE) + create_sample("b", copy, independent=True)) == 80


@pytest.mark.parametrize(("size", "decimals"), [(5, 3), (40, 2), (40, 12), (5000, 2), (5000, 4)])
def test_surveys_with_equal_redshifts_and_independent_noise_are_joined(size, decimals):
    surveys = [
        create_sample(f"s{seed}", simulate_supernovae(seed, size, decimals)) for seed in range(4)
    ]
    assert len(join_datasets(surveys)) == 4 * size


def test_user_points_that_duplicate_a_builtin_dataset_are_refused_unless_cut():
    desi = load("desi_dr2")
    rows = [(0.295, "DV_over_rd", 7.942, 0.076), (0.15, "DV_over_rd", 4.47, 0.17)]
    mine = own_data("mine", "bao", pd.DataFrame(rows, columns=["z", "quantity", "value", "error"]))
    with pytest.raises(InputError, match="1 point in common"):
        mine + desi
    assert len(mine.select("z < 0.2") + desi) == 14
    with pytest.raises(InputError, match="1 point in common"):
        create_constraint("H0", 73.04, 1.04) + load("sh0es")
    assert (
        len(
            create_constraint("H0", 73.04, 3)
            + create_constraint("H0", 72.6, 1, "b")
            + load("sh0es")
        )
        == 3
    )


def test_equal_round_numbers_are_not_duplicates():
    table = pd.DataFrame({"parameter": ["Omega_m", "H0"], "value": [0.3, 70], "error": [0.02, 1]})
    other = own_data("b", "parameters", table.assign(value=[0.3, 74]))
    assert len(own_data("a", "parameters", table) + other) == 4
    unit = pd.DataFrame({"value": [1.0], "error": 0.1})
    one = own_data("a", lambda table, universe, a: a, unit, parameters={"a": (0, 2)})
    other = own_data("b", lambda table, universe, b: b, unit, parameters={"b": (0, 2)})
    assert len(one + other) == 2


@pytest.mark.integration
def test_supernovae_of_a_published_sample_are_detected_by_name(load_public_dataset):
    table = load_public_dataset("pantheon_plus").table[["name", "z", "value", "error"]][:30]
    refitted = table.assign(value=np.random.default_rng(0).normal(table["value"], 0.05))
    with pytest.raises(InputError, match=r"share \d+ supernovae"):
        create_sample("mine", refitted) + load_public_dataset("pantheon_plus")


def test_correlated_halves_under_two_names_are_refused_also_from_disk(tmp_path):
    covariance = 0.01 * np.eye(40) + 0.001
    near, far = (
        create_sample("a", SUPERNOVAE, covariance, select="z < 0.1"),
        create_sample("b", SUPERNOVAE, covariance),
    )
    halves = [near, far.select("z >= 0.1", "b")]
    for members in (halves, [save_and_load(half, tmp_path) for half in halves]):
        with pytest.raises(InputError, match="correlated parts of one table"):
            join_datasets(members)
    assert (
        len(
            create_sample("a", SUPERNOVAE, select="z < 0.1")
            + create_sample("b", SUPERNOVAE, select="z >= 0.1")
        )
        == 40
    )


def test_cuts_of_different_data_sets_with_one_name_are_refused():
    near, same_draw, other = (LineProblem.simulate(seed).to_dataset() for seed in (0, 0, 1))
    assert len((near.select("x < 1") + same_draw.select("x >= 1")).blocks) == 1
    with pytest.raises(InputError, match="Two different data sets are called 'line'"):
        near.select("x < 1") + other.select("x >= 1")
    with pytest.raises(InputError, match="Two different data sets are called 'bbn'"):
        load("bbn") + create_constraint("H0", 70, 2, "bbn")


@pytest.mark.integration
def test_a_constraint_on_a_zero_point_determines_h():
    moduli, prior = (
        create_sample("sn", simulate_supernovae(0, noise=0)),
        create_constraint("offset_sn", -19.2, 0.02),
    )
    result = fit(moduli + prior, effective_samples=300)
    assert result.parameters["best"]["h"] == pytest.approx(0.7 * 10 ** (0.1 / 5), abs=1e-4)
    assert result.chi2 == pytest.approx(0, abs=1e-3)
    assert build_prior(prior, LCDM).ranges == {"offset_sn": (-21, -18)}


@pytest.mark.parametrize("calibrated", [False, True])
@pytest.mark.parametrize("name", ["M", "offset_union3"])
def test_a_constraint_on_another_samples_zero_point_is_refused(calibrated, name):
    moduli = create_sample(
        "sn", SUPERNOVAE.assign(value=SUPERNOVAE["value"] + 19.3), calibrated=calibrated
    )
    with pytest.raises(InputError, match=f"constrains {name}.* does not calibrate 'sn'"):
        moduli + create_constraint(name, -19.25, 0.03)


def test_the_planner_refuses_a_constraint_on_m_with_another_sample():
    assert DatasetRegistry({}).resolve_members("pantheon_plus+sh0es_m", "here")
    with pytest.raises(InputError, match="does not calibrate 'union3'"):
        DatasetRegistry({}).resolve_members("union3+sh0es_m", "here")


def test_two_datasets_share_a_parameter_only_if_both_declare_it():
    shared = {"shared": ["intercept"]}
    with pytest.raises(InputError, match=r"'flat' and 'sloped' each have .* `shared: \[intercept"):
        create_constant_dataset() + create_line_dataset()
    with pytest.raises(InputError, match="give 'sloped' the key"):
        create_constant_dataset(**shared) + create_line_dataset()
    with pytest.raises(InputError, match="Make them equal"):
        create_constant_dataset((0, 1), **shared) + create_line_dataset(**shared)
    assert list((create_constant_dataset(**shared) + create_line_dataset(**shared)).nuisances) == [
        "intercept",
        "gradient",
    ]


def test_one_function_with_one_prior_shares_its_parameters():
    assert list((LineProblem.simulate(0).to_dataset() + create_line_dataset()).nuisances) == [
        "intercept",
        "gradient",
    ]
    with pytest.raises(InputError, match="each have a parameter 'gradient'"):
        LineProblem.simulate(0).to_dataset() + create_line_dataset(
            priors=PRIORS | {"gradient": (0, 5)}
        )


def test_a_function_shares_a_builtin_nuisance_only_if_declared():
    table, keys = pd.DataFrame({"value": [-19.4], "error": 0.05}), {"parameters": {"M": (-21, -18)}}
    with pytest.raises(InputError, match="'mine' and 'sh0es_m' each have a parameter 'M'"):
        own_data("mine", lambda table, universe, M: M, table, **keys) + load("sh0es_m")
    mine = own_data("mine", lambda table, universe, M: M, table, **keys, shared=["M"])
    assert build_prior(mine + load("sh0es_m"), LCDM).ranges == {"M": (-21, -18)}


def test_a_dataset_shares_a_model_parameter_only_if_declared():
    model = Model("power", {"intercept": (-1, 2)}, dark_energy=lambda z, intercept: z**0)
    with pytest.raises(InputError, match="'flat' and the model 'power' each have"):
        build_prior(create_constant_dataset(), Theory(model))
    assert build_prior(create_constant_dataset(shared=["intercept"]), Theory(model)).ranges == {
        "intercept": (-1, 2)
    }


def test_function_parameters_accept_fixed_and_normal_priors():
    prior = build_prior(
        create_line_dataset(priors={"intercept": 1, "gradient": {"normal": (2, 0.5)}}), LCDM
    )
    assert (prior.fixed, prior.entries["gradient"]["normal"]) == ({"intercept": 1}, [2, 0.5])


def test_a_join_is_independent_of_its_order():
    desi = load("desi_dr2")
    members = [
        desi.select("z > 1", "far"),
        create_sample("sn", SUPERNOVAE),
        create_constant_dataset(),
        desi.select("z < 1", "near"),
    ]
    one, other = join_datasets(members), members[3] + (members[2] + members[1]) + members[0]
    pd.testing.assert_frame_equal(one.table, other.table)
    assert one.key == other.key == "far+flat+near+sn"
    assert build_prior(one, LCDM).names == build_prior(other, LCDM).names


def test_a_join_has_the_labels_and_citations_of_its_members(tmp_path):
    both = save_and_load(load("desi_dr2"), tmp_path) + create_sample(
        "union3", SUPERNOVAE, label="Mine"
    )
    assert (both.label, both.citations) == ("DESI DR2 + Mine", ("desi2025",))
    assert load("desi_dr2").select("z < 1").label == "DESI DR2 [z < 1]"


def test_a_user_dataset_overrides_a_builtin_one_of_the_same_name(tmp_path):
    SUPERNOVAE.to_csv(tmp_path / "sn.csv", index=False)
    entry = {"observable": "distance_modulus", "table": str(tmp_path / "sn.csv"), "label": "Mine"}
    entries = {
        "union3": entry,
        "pantheon": entry,
        "desi_dr2": {"base": "desi_dr2", "select": "z < 1"},
    }
    datasets = DatasetRegistry(entries)
    mine, cut = (build_part([datasets.specs[n]], None, ()) for n in ("union3", "desi_dr2"))
    assert (len(mine), mine.label, list(mine.nuisances)) == (40, "Mine", ["offset_union3"])
    assert len(cut) == 7
    assert (
        len(datasets.group_by_source(datasets.resolve_members("pantheon+pantheon_plus", "here")))
        == 2
    )


def test_the_linear_model_of_each_block_matches_its_exact_prediction():
    ladder = SUPERNOVAE.assign(
        host_distance=(SUPERNOVAE["value"] + 19.3).where(SUPERNOVAE["z"] < 0.03)
    )
    clocks = own_data("clocks", "hubble_rate", SUPERNOVAE.assign(value=80.0))
    universe = LCDM.create_cosmology(
        {"Omega_m": np.array([0.2, 0.4]), "h": 0.7, "offset_sn": -19.0}
    )
    for block in (create_sample("sn", ladder) + clocks).blocks:
        expanded = block.observable.build_linear_model(block.table, universe)(universe)
        assert block.observable.predict(block.table, universe) == pytest.approx(expanded, rel=1e-6)
