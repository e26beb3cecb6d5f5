import numpy as np
import pytest


@pytest.fixture
def save_sacc(tmp_path):
    def write(content, covariance=None, suffix=".fits"):
        content.add_covariance(np.square(content.mean / 10) if covariance is None else covariance)
        path = tmp_path / f"{len(list(tmp_path.iterdir()))}{suffix}"
        (content.save_hdf5 if suffix == ".hdf5" else content.save_fits)(str(path))
        return path

    return write
