"""The priors that the lensing surveys published. This module does not import NumPy."""

from collections.abc import Mapping, Sequence
from typing import Any

from cosmotension.parameters import Interval
from cosmotension.probes.two_point.nuisances import SurveyNuisances

# Wright et al. 2025, arXiv:2503.19441. They also apply to a user's survey.
KIDS_LEGACY_RANGES: Mapping[str, Interval] = {
    "omega_c": (0.051, 0.255),
    "h": (0.64, 0.82),
    "omega_b": (0.019, 0.026),
    "n_s": (0.84, 1.1),
    "S8": (0.5, 1.0),
    "log10_T_AGN": (7.3, 8.3),
    "m_nu_sum": (0.055, 0.6),  # DES and KiDS 2023's, for a model that frees it
}
# DES and KiDS 2023, arXiv:2305.17173.
HYBRID_RANGES = {**KIDS_LEGACY_RANGES, "S8": (0.1, 1.3), "log10_T_AGN": (7.3, 8.0)}
KIDS_LEGACY_RED_FRACTIONS = (0.158, 0.198, 0.206, 0.258, 0.207, 0.026)


def _create_normal_priors(means: Sequence[float], stds: Sequence[float]) -> list[dict[str, Any]]:
    return [{"normal": pair} for pair in zip(means, stds, strict=True)]


# KiDS's means are its decorrelated ones times the Cholesky factors of its covariances. The errors
# here set the ranges; the loaders read those covariances whole.
KIDS_LEGACY = SurveyNuisances(
    "kids_legacy",
    {
        "alignment": {"normal": (5.74, 0.29)},
        "mass_slope": {"normal": (0.44, 0.034)},
        "masses": _create_normal_priors(
            (11.692246, 12.4576845, 12.7628068, 12.9343584, 13.0844664, 13.2167577),
            (0.26, 0.34, 0.36, 0.38, 0.42, 0.52),
        ),
        "shifts": _create_normal_priors(
            (0.0258253, -0.0134669, 0.0015121, -0.008221, 0.0114143, 0.0542826),
            (0.010, 0.010, 0.010, 0.010, 0.010, 0.011),
        ),
    },
)
_FREE_ALIGNMENTS = {"alignment": (-5, 5), "alignment_slope": (-5, 5)}
KIDS_1000 = SurveyNuisances(
    "kids_1000",
    {
        **_FREE_ALIGNMENTS,
        "shifts": _create_normal_priors(
            (0, -0.0019973, -0.0129976, -0.0110003, 0.0059961), (0.011, 0.011, 0.012, 0.009, 0.010)
        ),
    },
)
DES_Y3 = SurveyNuisances(
    "des_y3",
    {
        **_FREE_ALIGNMENTS,
        "shifts": _create_normal_priors((0, 0, 0, 0), (0.018, 0.015, 0.011, 0.017)),
        "calibrations": _create_normal_priors(
            (-0.0063, -0.0198, -0.0241, -0.0369), (0.0091, 0.0078, 0.0076, 0.0076)
        ),
    },
)
