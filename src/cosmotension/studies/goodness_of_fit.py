"""Detection of user-defined data sets whose own χ² is implausible, which voids significances."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict
from typing import Literal

from scipy import special

from cosmotension.fitting.check_results import StandaloneFit
from cosmotension.studies.summary import FitDiagnostics, Misfit

_MIN_TAIL_PROBABILITY = 1e-4  # in either tail
# The plausible range of χ² / dof. Among thousands of points, errors that are wrong by 10% give a
# tiny tail probability, but are not implausible.
_PLAUSIBLE_RATIOS = (0.75, 1.25)
_PLAUSIBLE_RESCALED_RATIOS = (0.4, 2.5)  # under a noise model that fits the size of the errors


def find_misfits(fits: Iterable[FitDiagnostics]) -> list[Misfit]:
    """
    Return each user-defined data set whose χ² is implausible in all `fits`, at its lowest χ².

    If some model fits a data set, that is evidence against the other models, not its errors.
    """
    fits_by_data: dict[str, list[StandaloneFit]] = defaultdict(list)
    for fit in fits:
        for standalone in fit.checks.own_data or ():
            fits_by_data[standalone.data].append(standalone)
    misfits = []
    for standalone_fits in fits_by_data.values():
        best = min(standalone_fits, key=lambda standalone: standalone.chi2)
        if (direction := _classify_chi2(best)) and all(map(_classify_chi2, standalone_fits)):
            misfits.append(Misfit(**asdict(best), too=direction))
    return misfits


def _classify_chi2(fit: StandaloneFit) -> Literal["bad", "good"] | None:
    """Return "bad" if the χ² of `fit` is implausibly high, "good" if implausibly low, else None."""
    chi2, dof = fit.chi2, max(fit.dof, 1)
    low, high = _PLAUSIBLE_RESCALED_RATIOS if fit.rescaled else _PLAUSIBLE_RATIOS
    if chi2 > high * dof and special.chdtrc(dof, chi2) < _MIN_TAIL_PROBABILITY:
        return "bad"
    if fit.dof > 1 and chi2 < low * dof and special.chdtr(dof, chi2) < _MIN_TAIL_PROBABILITY:
        return "good"
    return None
