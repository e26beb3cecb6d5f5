"""Interpolation of the n(z) of several bins onto one redshift grid."""

from collections.abc import Sequence

import numpy as np

from cosmotension.arrays import Array

_DECIMALS = 6  # redshifts that agree to this many are one node


def merge_redshift_grids(bins: Sequence[tuple[Array, Array]]) -> Array:
    """Return the union of the redshifts of `bins`, then a column with each bin's n(z) there.

    Each bin is a pair (z, n), in any order of z. It is interpolated linearly, and is 0 outside.
    """
    grids = [np.asarray(z, dtype=float).round(_DECIMALS) for z, _ in bins]
    merged = np.unique(np.concatenate(grids))
    columns = [
        np.interp(merged, np.sort(z), np.asarray(density)[z.argsort()], left=0, right=0)
        for z, (_, density) in zip(grids, bins, strict=True)
    ]
    return np.column_stack([merged, *columns])
