"""Named random streams, so that no result depends on which other computations ran."""

import zlib

import numpy as np


def create_rng(seed: int, *labels: str) -> np.random.Generator:
    """Return a generator that depends only on `seed` and on the stream's `labels`."""
    return np.random.default_rng([seed, *(zlib.crc32(label.encode()) for label in labels)])
