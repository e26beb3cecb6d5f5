"""Cosmic shear in SACC files."""

import numpy as np
import pytest
import sacc

import shear_files as survey
from cosmotension import own_data
from cosmotension.probes.two_point.observable import Shear
from data.advice import follow_advice, get_error, parse_advice
from probes.sacc_files import ELL, TOP_HATS, create_spectra

pytestmark = pytest.mark.integration


def compute_chi2(path, **keys):
    return survey.compute_chi2(own_data("mine", "shear", path, **keys))


def create_correlations(factor=1, edges="window", **tags):
    content = survey.create_sacc_with_sources()[0]
    for index, theta in enumerate(factor * survey.ANGLES[2:], start=2):
        low, high = factor * survey.EDGES[index : index + 2]
        extent = {
            "window": {"window": sacc.TopHatWindow(low, high)},
            "tags": {"theta_min": low, "theta_max": high},
            "none": {},
        }[edges]
        pair, value = ("far", "far"), 1e-5 / index
        content.add_data_point("galaxy_shear_xi_plus", pair, value, theta=theta, **extent, **tags)
    return content


def test_units_and_edges_may_be_tags_metadata_or_keys(save_sacc):
    expected = pytest.approx(compute_chi2(save_sacc(create_correlations())))
    with_metadata = create_correlations(np.pi / 10_800)
    with_metadata.metadata["theta_unit"] = "RAD"
    for content in (
        create_correlations(1 / 60, theta_unit="degrees"),
        create_correlations(1 / 60, "tags", theta_units="deg"),
        with_metadata,
    ):
        assert compute_chi2(save_sacc(content)) == expected
    unlabeled = save_sacc(create_correlations(1 / 60))
    assert "`theta_unit`" in get_error("shear", unlabeled)
    assert compute_chi2(unlabeled, theta_unit="deg") == expected
    restored = follow_advice("shear", save_sacc(create_correlations(edges="none")))
    assert survey.compute_chi2(restored) == pytest.approx(expected.expected, rel=1e-3)


def test_a_window_far_from_unit_sum_requires_normalise_windows(save_sacc):
    expected = pytest.approx(compute_chi2(save_sacc(create_spectra())))
    ones = save_sacc(create_spectra(300 * TOP_HATS))
    as_mean, as_sum = parse_advice(get_error("shear", ones))
    assert compute_chi2(ones, **as_mean) == expected
    sums = save_sacc(create_spectra(300 * TOP_HATS, values=(6e-7, 1.8e-7)))
    assert compute_chi2(sums, **as_sum) == expected


def test_a_window_near_unit_sum_is_not_normalized(save_sacc):
    unscaled, scaled = (
        own_data("mine", "shear", save_sacc(create_spectra(factor * TOP_HATS))).blocks[0].observable
        for factor in (1, 1.04)
    )
    assert isinstance(scaled, Shear) and isinstance(unscaled, Shear)
    np.testing.assert_allclose(
        scaled.window_functions, 1.04 * unscaled.window_functions, atol=1e-12
    )


@pytest.mark.parametrize(("kind", "power"), [(sacc.TopHatWindow, 0), (sacc.LogTopHatWindow, -1)])
def test_top_hats_weight_the_multipoles_as_sacc_defines(save_sacc, kind, power):
    content = survey.create_sacc_with_sources()[0]
    for ell, value, limits in ((250, 2e-9, (99.5, 400)), (550, 6e-10, (400, 700))):
        content.add_data_point("cl_ee", ("far", "far"), value, ell=ell, window=kind(*limits))
    weights = TOP_HATS * ELL[:, None] ** float(power)
    tabulated = save_sacc(create_spectra(weights / weights.sum(axis=0)))
    assert compute_chi2(save_sacc(content)) == pytest.approx(compute_chi2(tabulated))


def test_d_ell_declare_storage_key_c_ell_is_refused(save_sacc):
    assert "C_ℓ itself" in get_error("shear", save_sacc(create_spectra(values=(2e-5, 3e-5))))


def test_a_pair_in_both_orders_counts_once(save_sacc):
    def create_pairs(*values):
        content = survey.create_sacc_with_sources()[0]
        for pair, value in zip([("near", "far"), ("far", "near")], values, strict=False):
            content.add_data_point("galaxy_shear_xi_plus", pair, value, theta=20.0)
        return save_sacc(content, np.full((len(values), len(values)), 1e-12))

    dataset = own_data("mine", "shear", create_pairs(3e-6, 3e-6))
    assert survey.compute_chi2(dataset) == pytest.approx(compute_chi2(create_pairs(3e-6)))
    assert "dropped: 1" in dataset.blocks[0].caveat
    assert "ξ+ 1–2 θ=20′ twice" in get_error("shear", create_pairs(3e-6, 4e-6))


def test_a_tracer_may_list_its_redshifts_in_descending_order(save_sacc):
    content = create_spectra()
    tracer = content.tracers["far"]
    tracer.z, tracer.nz = tracer.z[::-1], tracer.nz[::-1]
    assert compute_chi2(save_sacc(content)) == pytest.approx(
        compute_chi2(save_sacc(create_spectra()))
    )
