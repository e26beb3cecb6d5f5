"""The grid of the emulated matter power spectrum: k = (ℓ + ½) / D_M(z), as lensing needs it."""

import numpy as np

Z_MAX = 6.0
REDSHIFTS = np.geomspace(0.055, Z_MAX + 0.05, 40) - 0.05
MULTIPOLES = np.geomspace(2.5, 100_000.5, 80) - 0.5
