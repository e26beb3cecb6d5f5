"""Run the validation, print its table, and plot its figure. Exit with 1 if a criterion fails."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
from scipy import stats

from cosmotension.arrays import Array
from cosmotension.reporting.plots import style
from validation.calibration import CASES, measure_uniformity, simulate_p_values
from validation.recovery import simulate_recoveries

PAIR_COUNT, SIMULATION_COUNT = 1000, 500
RUN_COUNTS = {"pantheon_plus": 400, "desi_dr2": 280}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--figure", type=Path, default=Path("results/validation.png"))
    parser.add_argument("--cores", type=int, default=2)
    options = parser.parse_args()

    os.environ["OMP_NUM_THREADS"] = "1"
    with ProcessPoolExecutor(options.cores, get_context("spawn")) as pool:
        p_value_futures = {
            case: pool.submit(simulate_p_values, case, PAIR_COUNT, SIMULATION_COUNT, seed)
            for seed, case in enumerate(CASES)
        }
        recovery_futures = {
            member: pool.submit(simulate_recoveries, member, run_count, 1)
            for member, run_count in RUN_COUNTS.items()
        }
    p_values = {case: future.result() for case, future in p_value_futures.items()}
    recoveries = {member: future.result() for member, future in recovery_futures.items()}

    calibration = pd.DataFrame(
        {case: measure_uniformity(values) for case, values in p_values.items()}
    ).T
    recovery = pd.DataFrame(
        {member: _summarize_recoveries(runs) for member, runs in recoveries.items()}
    ).T
    print(*(table.round(3).to_string() for table in (calibration, recovery)), sep="\n\n")
    plot_results(p_values, recoveries, options.figure)
    has_passed = (
        (calibration["ks_distance"] < 0.06).all()
        and calibration["over_2_sigma"].between(0.026, 0.066).all()
        and (recovery["first"] >= 0.95).all()
        and (recovery["within_2_errors"] >= 0.92).all()
    )
    return 0 if has_passed else 1


def plot_results(
    p_values: dict[str, Array], recoveries: dict[str, pd.DataFrame], path: Path
) -> None:
    """Plot the distributions of `p_values` and of the pulls of `recoveries`, to the file `path`."""
    with mpl.rc_context(style.RC_PARAMS):
        figure, ((cdf_axes, pull_axes),) = style.create_subplots(1, 2, style.PAGE_WIDTH, 2.9)
        for (case, values), color in zip(p_values.items(), style.PALETTE, strict=False):
            cdf_axes.ecdf(values, color=color, label=case)
        cdf_axes.plot([0, 1], [0, 1], color=style.BLACK, lw=0.6, ls="--")
        cdf_axes.set(
            title=f"{PAIR_COUNT:,} consistent pairs each",
            xlabel="$p$",
            ylabel="share of pairs below",
        )
        colors, x = style.assign_data_colors(list(recoveries)), np.linspace(-4, 4, 200)
        for member, runs in recoveries.items():
            label = f"{member}: first in {runs['first'].mean():.1%}"
            pull_axes.hist(
                runs["pull"],
                x[::10],
                density=True,
                histtype="step",
                color=colors[member],
                label=label,
            )
        pull_axes.plot(x, stats.norm.pdf(x), color=style.BLACK, lw=0.6, ls="--")
        pull_axes.set(
            title="Planted offsets of five errors",
            xlabel="(found − planted) / error",
            ylabel="density",
            ylim=(0, 0.6),
        )
        cdf_axes.legend()
        pull_axes.legend()
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, dpi=160)


def _summarize_recoveries(runs: pd.DataFrame) -> dict[str, float]:
    """Return how often the injected offset is ranked first, and the coverage of its error."""
    coverage = {f"within_{n}_errors": (runs["pull"].abs() < n).mean() for n in (1, 2)}
    worst_group_rate = runs.groupby("group")["first"].mean().min()
    return {
        "runs": len(runs),
        "first": runs["first"].mean(),
        "first_in_worst_group": worst_group_rate,
        **coverage,
    }


if __name__ == "__main__":
    sys.exit(main())
