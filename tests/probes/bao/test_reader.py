"""Reading a user's BAO data set."""

import numpy as np
import pytest

from cosmotension import own_data
from cosmotension.exceptions import InputError


def test_fiducial_rd_removes_the_scaling_of_values_and_covariance(locate_public_file):
    files = [locate_public_file(f"sdss_check/consensus{end}.txt") for end in ("", "_cov")]
    with pytest.raises(InputError, match="fiducial_rd"):
        own_data("boss", "bao", *files)
    block = own_data("boss", "bao", *files, fiducial_rd=147.78).blocks[0]
    factors = np.tile([1 / 147.78, 147.78], 3)
    assert block.values == pytest.approx(np.loadtxt(files[0], usecols=1) * factors)
    assert block.source_covariance == pytest.approx(
        np.loadtxt(files[1]) * np.outer(factors, factors)
    )
    with pytest.raises(InputError, match="does not seem scaled"):
        own_data(
            "lrg",
            "bao",
            locate_public_file("sdss/lrg.txt"),
            locate_public_file("sdss/lrg_cov.txt"),
            fiducial_rd=147,
        )
