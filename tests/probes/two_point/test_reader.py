"""Reading a user's shear survey."""

import gzip

import numpy as np
import pytest

import shear_files as survey
from cosmotension import Model, own_data
from cosmotension.data.grouping import Grouping
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.joint import Likelihood
from cosmotension.probes.storage import load_dataset, save_dataset
from cosmotension.theory.theory import Theory

pytestmark = pytest.mark.integration

NORMAL_PRIORS = [{"normal": [0.01, 0.02]}] * 3


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    return survey.write_fits(tmp_path_factory.mktemp("shear") / "two_point.fits")


def refer_to_missing_distribution(hdus):
    hdus["xip"].header["KERNEL_1"] = hdus["xip"].header["KERNEL_2"] = "other"


def remove_units(hdus):
    for column in hdus["xip"].columns:
        column.unit = ""


def convert_to_cosebis(hdus):
    hdus["xip"].header.update(EXTNAME="En", QUANT1="GEF", QUANT2="GBF")
    hdus["En"].data["ANG"] = hdus["En"].data["ANGLEMIN"] = 1 + np.arange(36) % 6
    hdus["COVMAT"].header["NAME_1"] = "En"


def test_every_file_format_gives_the_same_chi2(file, tmp_path):
    (tmp_path / "packed.fits.gz").write_bytes(gzip.compress(file.read_bytes()))
    paths = [
        survey.write_fits(tmp_path / "degrees.fits", unit="deg"),
        survey.write_sacc(tmp_path / "survey.sacc"),
        survey.write_sacc(tmp_path / "short_names.hdf5", "xi_{}_re"),
        tmp_path / "packed.fits.gz",
    ]
    first = own_data("mine", "shear", file)
    assert first.blocks[0].caveat.endswith("left out: WTHETA.")
    assert "galaxy_density_xi" in own_data("mine", "shear", paths[1]).blocks[0].caveat
    for path in paths:
        chi2 = survey.compute_chi2(own_data("mine", "shear", path))
        assert chi2 == pytest.approx(survey.compute_chi2(first), rel=1e-6)


def test_the_covariance_is_ordered_by_its_header(file):
    table, (_, values, covariance) = own_data("mine", "shear", file).table, survey.create_points()
    order = np.argsort(table["statistic"] != "xip", kind="stable")
    assert table["value"][order].to_numpy() == pytest.approx(values)
    assert table["error"][order].to_numpy() == pytest.approx(np.sqrt(covariance.diagonal()))


def test_the_scale_cut_of_a_pair_overrides_that_of_its_statistic(file):
    cuts = {"xim_2_1": [50, 999], "xim": [10, 999]}
    pairs = own_data("mine", "shear", file, scale_cuts=cuts).table.groupby(["statistic", "pair"])
    assert pairs.size()["xim"].tolist() == [4, 2, 4, 4, 4, 4]
    assert (pairs.size()["xip"] == 6).all()


def test_the_group_of_a_redshift_bin_has_all_of_its_pairs(file):
    table = own_data("mine", "shear", file).table
    groups = Grouping("bin").split_rows(table)
    assert list(groups) == ["bin 1", "bin 2", "bin 3"]
    assert set(table["pair"][groups["bin 2"]]) == {"1–2", "2–2", "2–3"}


def test_a_stored_survey_has_the_same_observable_and_priors(file, tmp_path):
    dataset = own_data("mine", "shear", file, shifts=[0, 0, 0], calibrations=NORMAL_PRIORS)
    save_dataset(dataset, tmp_path)
    stored = load_dataset(tmp_path)
    assert stored.nuisances == dataset.nuisances
    assert stored.blocks[0].observable == dataset.blocks[0].observable
    assert stored.blocks[1].is_prior


@pytest.mark.parametrize("fixed", [{}, {"dz2_mine": 0.03}])
def test_gaussian_priors_count_as_points_and_stay_normalized(file, fixed):
    dataset = own_data("mine", "shear", file, shifts=NORMAL_PRIORS)
    theory = Theory(Model("m", priors=fixed)).with_products(
        power=survey.create_universe().theory.products["power"]
    )
    likelihood = Likelihood.from_dataset(dataset, theory)
    component, free = (
        likelihood.require_residuals()[1],
        [f"dz{n}_mine" for n in (1, 2, 3) if n != 2 or not fixed],
    )
    pulls = sum(((x - 0.01) / 0.02) ** 2 for x in fixed.values())
    ln_peak = -(component.log_det + 3 * np.log(2 * np.pi) + pulls) / 2
    ln_flat = -sum(np.log(np.ptp(likelihood.prior.ranges[name])) for name in free)
    assert ln_peak + ln_flat == pytest.approx(-len(free) * np.log(np.sqrt(2 * np.pi) * 0.02))


@pytest.mark.parametrize(
    ("edit", "keys", "message"),
    [
        (None, {"shifts": NORMAL_PRIORS[:2]}, "3 bins, and `shifts` has 2"),
        (None, {"shifts": NORMAL_PRIORS[0]}, "a prior for each bin"),
        (None, {"calibrations": [1, 1, 1]}, "a small change about 0"),
        (None, {"scale_cuts": {"xi": [1, 2]}}, "must be one of xip"),
        (None, {"scale_cuts": {"xip_1_4": [1, 2]}}, "no xip_1_4"),
        (None, {"scale_cuts": {"xip": [1, 2], "xim": [1, 2]}}, "leave none"),
        (None, {"sources": "nz_lens"}, "nz_lens"),
        (None, {"covariance": "c.txt"}, "Remove it"),
        (
            refer_to_missing_distribution,
            {},
            "Set `sources` to one of its extensions of n.z.: nz_source",
        ),
        (remove_units, {}, "has no unit"),
        (convert_to_cosebis, {}, "cosebis_range"),
        (lambda hdus: hdus.pop(-2), {}, "needs one covariance"),
        (lambda hdus: hdus["xip"].data["BIN1"].fill(0), {}, "bins from 1 to 3"),
        (lambda hdus: hdus["xim"].data["VALUE"].fill(np.nan), {}, "not a number"),
    ],
)
def test_invalid_files_and_keys_are_refused_with_the_cause(tmp_path, edit, keys, message):
    with pytest.raises(InputError, match=message):
        own_data("mine", "shear", survey.write_fits(tmp_path / "f.fits", edit=edit), **keys)


@pytest.mark.parametrize("size", [0, 100, 9000, -3000])
def test_a_truncated_file_is_refused(file, tmp_path, size):
    (tmp_path / "cut.fits").write_bytes(file.read_bytes()[:size])
    with pytest.raises(InputError, match=r"cut\.fits"):
        own_data("mine", "shear", tmp_path / "cut.fits")


def test_parts_of_one_file_under_two_names_are_refused_together(file):
    plus, minus = (own_data(s, "shear", file, select=f"statistic == '{s}'") for s in ("xip", "xim"))
    with pytest.raises(InputError, match="correlated parts"):
        plus + minus
