"""ACT, SPT-3G and their combinations in ΛCDM, against best fits and Laplace errors from CAMB."""

import argparse
import sys
from typing import NamedTuple

from cosmotension.statistics.tension import TensionProblem
from validation.solvers import add_solver_option, get_fit

MEAN_TOLERANCE = 0.25  # in standard deviations
WIDTH_TOLERANCE = 0.1  # relative
CHI2_TOLERANCE, Q_TOLERANCE = 1.5, 0.7
PARAMETERS = ("H0", "n_s", "omega_b", "sigma8")


class Reference(NamedTuple):
    """`values` and `errors` are those of `PARAMETERS`, and `q` is the tension with desi_dr2."""

    values: tuple[float, ...]
    errors: tuple[float, ...]
    chi2: float
    q: float | None = None


REFERENCES = {
    "act": Reference((66.11, 0.9668, 0.02256, 0.8265), (0.76, 0.0074, 0.00016, 0.0076), 151.7),
    "spt": Reference((66.6, 0.947, 0.02222, 0.817), (1.1, 0.013, 0.00022, 0.011), 157.2),
    "p_act": Reference(
        (67.58, 0.9704, 0.02248, 0.8144), (0.48, 0.0036, 0.00011, 0.0061), 381.9, 4.45
    ),
    "cmb_spa": Reference(
        (67.14, 0.9678, 0.02240, 0.8156), (0.36, 0.0031, 0.00010, 0.0041), 581.3, 11.6
    ),
    "desi_dr2+cmb_spa": Reference(
        (68.06, 0.9725, 0.02247, 0.8138), (0.24, 0.0029, 0.00009, 0.0041), 603.1
    ),
}


def check_fit(data: str, solver: str) -> bool:
    """Print the fit of `data` beside its reference, and return whether it is within tolerance."""
    reference, fit = REFERENCES[data], get_fit(data, solver)
    check = fit.checks.emulator
    assert check is not None
    print(f"{data} on {solver.upper()}: χ² {fit.chi2:.2f}, reference {reference.chi2}")
    print(f"  error at most {check.worst:.4f}, on {len(check.errors)} fresh runs")
    if check.precision is not None:
        print(f"  {check.precision:.4f} from CLASS's precision alone")
    criteria = [abs(fit.chi2 - reference.chi2) <= CHI2_TOLERANCE]
    for name, value, error in zip(PARAMETERS, reference.values, reference.errors, strict=True):
        mean, std = fit.parameters.loc[name, ["mean", "std"]]
        criteria += [
            abs(mean - value) <= MEAN_TOLERANCE * error,
            abs(std / error - 1) <= WIDTH_TOLERANCE,
        ]
        print(f"  {name}: {mean:.5g} ± {std:.3g}; reference {value} ± {error}")
    if reference.q is not None:
        q = TensionProblem.from_fits(
            fit, get_fit("desi_dr2", solver), get_fit(f"desi_dr2+{data}", solver)
        ).q
        criteria.append(abs(q - reference.q) <= Q_TOLERANCE)
        print(f"  Q against desi_dr2: {q:.2f}, reference {reference.q}")
    print(f"  {'holds' if all(criteria) else 'MISSED'}", flush=True)
    return all(criteria)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="*", default=list(REFERENCES), help=", ".join(REFERENCES))
    add_solver_option(parser)
    options = parser.parse_args()
    results = [check_fit(data, solver) for solver in options.solvers for data in options.data]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
