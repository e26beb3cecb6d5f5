"""The built-in shear surveys."""

import pytest

from cosmotension import Model, own_data
from cosmotension.exceptions import InputError
from cosmotension.likelihoods.prior_selection import build_prior
from cosmotension.theory.builtin_models import MODELS
from cosmotension.theory.theory import Theory

pytestmark = pytest.mark.integration


def test_published_surveys_have_their_point_counts_and_overlaps_are_refused(
    load_public_dataset, locate_public_file
):
    sizes = {"kids_legacy": [126, 14], "kids_1000": [75, 5], "des_y3": [273, 8]}
    assert {
        name: [len(b.table) for b in load_public_dataset(name).blocks] for name in sizes
    } == sizes
    for both in ("kids_legacy+kids_1000", "sdss_rsd+desi_dr2"):
        with pytest.raises(InputError, match="would count the same data twice"):
            load_public_dataset(both)
    copy = own_data(
        "copy", "shear", locate_public_file("kids_legacy/cosebis.fits"), cosebis_range=(2, 300)
    )
    with pytest.raises(InputError, match="126 points in common"):
        copy + load_public_dataset("kids_legacy")


def test_a_survey_has_its_published_priors_unless_the_cmb_or_the_model_overrides_them(
    load_public_dataset,
):
    def get_prior_ranges(data, model=MODELS["lcdm"]):
        return build_prior(load_public_dataset(data), Theory(model)).ranges

    shear_only, joined = get_prior_ranges("des_y3+kids_legacy"), get_prior_ranges("des_y3+planck")
    assert (shear_only["omega_c"], shear_only["S8"]) == ((0.051, 0.255), (0.5, 1.0))
    assert shear_only["log10_T_AGN"] == joined["log10_T_AGN"] == (7.3, 8.0)
    assert joined["h"] == (0.2, 1.0)
    assert {"Omega_m", "ln10As"} <= set(joined) - set(shear_only)
    overridden = get_prior_ranges("des_y3", Model("own", priors={"Omega_m": (0.1, 0.5)}))
    assert overridden["Omega_m"] == (0.1, 0.5)
    assert "omega_c" not in overridden
