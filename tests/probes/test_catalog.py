"""The catalog of built-in data sets."""

import subprocess
import sys

import pytest


@pytest.mark.integration
@pytest.mark.parametrize(
    ("name", "size"),
    {
        "union21": 580,
        "pantheon_plus": 1590,
        "pantheon_sh0es": 1657,
        "union3": 22,
        "des_dovekie": 1820,
        "desi_dr1": 12,
        "planck_tt": 215 + 2,
        "planck": 613 + 2 + 9 + 2,
        "act": 135 + 2,
        "spt": 196 + 2,
        "p_act": 2 + 252 + 135 + 2,
        "cmb_lensing": 35,
        "cmb_spa": 389 + 196 + 35 + 3,
    }.items(),
)
def test_a_builtin_dataset_has_its_published_point_count(load_public_dataset, name, size):
    assert len(load_public_dataset(name)) == size


@pytest.mark.integration
def test_the_catalog_does_not_import_numpy():
    code = "import sys, cosmotension.planning.datasets; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
