"""A posterior without its likelihood: the samples and the summary, stored as a GetDist chain."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.exceptions import InputError
from cosmotension.fitting.intervals import compute_interval_95
from cosmotension.fitting.summary import FitSummary, ParameterSummary
from cosmotension.parameters import Interval
from cosmotension.probes.symbols import format_parameter_latex
from cosmotension.sampling.resampling import select_spaced_indices
from cosmotension.storage.atomic import write_text
from cosmotension.storage.migrations.fit import migrate_fit_summary
from cosmotension.storage.records import JsonObject, parse_record
from cosmotension.storage.serialization import read_json, write_json


@dataclass(frozen=True, eq=False)
class PosteriorSamples:
    """Equally weighted `samples`, and a `summary` with every key of their summary.json."""

    summary: JsonObject
    samples: pd.DataFrame

    @classmethod
    def from_summary(cls, summary: FitSummary, samples: pd.DataFrame) -> PosteriorSamples:
        return cls(summary.to_dict(), samples)

    @classmethod
    def load(cls, directory: Path) -> PosteriorSamples:
        """Read what `save` wrote to `directory`, in any format version."""
        summary = migrate_fit_summary(read_json(directory / "summary.json"))
        samples = np.loadtxt(directory / "chain.txt")[:, 2:]
        names = list(summary["parameters"])[: samples.shape[1]]  # z_pivot, the last, has no column
        return cls(summary, pd.DataFrame(samples, columns=names))

    def __add__(self, other: object) -> NoReturn:
        raise InputError(
            f"chain '{self.typed_summary.data}' has no likelihood, so it cannot be joined with +. "
            "Compare it with tension(chain, data), or join the data set that it was fitted to."
        )

    __radd__ = __add__

    @cached_property
    def typed_summary(self) -> FitSummary:
        return parse_record(FitSummary, self.summary)

    @property
    def priors(self) -> dict[str, Any]:
        """Each sampled parameter's prior, in the config's syntax."""
        return dict(self.typed_summary.prior_distributions)

    @property
    def best(self) -> dict[str, float]:
        """Each sampled parameter's value at the best fit."""
        return {name: self.typed_summary.parameters[name].best for name in self.priors}

    def thin_samples(self, count: int = 10_000) -> pd.DataFrame:
        """Return up to `count` evenly spaced rows of `samples`."""
        rows = select_spaced_indices(len(self.samples), count)
        return self.samples.iloc[rows].reset_index(drop=True)

    def save(self, directory: Path, minus_ln_posterior: Array | float = 0.0) -> None:
        """Write the chain, with `minus_ln_posterior` as its second column, and summary.json."""
        summary, samples = self.typed_summary, self.samples
        sampled_names = [name for name in samples if name in summary.constrained]
        leading_columns = np.ones((len(samples), 2))
        leading_columns[:, 1] = minus_ln_posterior
        digit_counts = _count_significant_digits(samples, sampled_names)
        row_format = " ".join(["%g", "%.4f", *(f"%.{count}g" for count in digit_counts)]) + "\n"
        values = np.hstack([leading_columns, samples]).ravel().tolist()  # savetxt is twice as slow
        write_text(directory / "chain.txt", row_format * len(samples) % tuple(values))
        name_lines = (
            f"{name}{'' if name in sampled_names else '*'}\t{format_parameter_latex(name)}\n"
            for name in samples
        )
        write_text(directory / "chain.paramnames", "".join(name_lines))
        range_lines = (f"{name} {low} {high}\n" for name, (low, high) in summary.priors.items())
        write_text(directory / "chain.ranges", "".join(range_lines))
        write_json(directory / "summary.json", self.summary)


def summarize_parameters(
    samples: pd.DataFrame, best: pd.Series | float, ranges: Mapping[str, Interval] | None = None
) -> pd.DataFrame:
    """
    Return a row for each column of `samples`, with the fields of `ParameterSummary`.

    `best` is the best fit. `ranges` are the priors' bounds, which can make an interval one-sided.
    """
    statistics = {
        "mean": samples.mean(),
        "std": samples.std(),
        "best": best,
        "lower_68": samples.quantile(0.15865),
        "upper_68": samples.quantile(0.84135),
    }
    rows = [
        compute_interval_95(samples[name].to_numpy(), *(ranges or {}).get(name, (-np.inf, np.inf)))
        for name in samples
    ]
    intervals = pd.DataFrame(rows, index=samples.columns, dtype=object)
    intervals = intervals.astype({"lower_95": float, "upper_95": float})
    return pd.DataFrame(statistics).join(intervals).rename_axis("parameter")


def to_parameter_summaries(table: pd.DataFrame) -> dict[str, ParameterSummary]:
    """Convert a result of `summarize_parameters` to a record for each parameter."""
    return {str(name): ParameterSummary(**row) for name, row in table.to_dict("index").items()}


def to_getdist(samples: pd.DataFrame, ranges: Mapping[str, Interval], label: str = "") -> Any:
    """Return `samples` as a `getdist.MCSamples`, with the priors' `ranges` and a legend `label`."""
    from getdist import MCSamples, chains

    chains.print_load_details = False
    return MCSamples(
        samples=samples.to_numpy(),
        names=list(samples),
        labels=[format_parameter_latex(name) for name in samples],
        ranges={name: bounds for name, bounds in ranges.items() if name in samples},
        label=label,
    )


def _count_significant_digits(samples: pd.DataFrame, sampled_names: list[str]) -> list[int]:
    """Count the digits that resolve 10⁻⁵ of each column's std; if sampled, given the others."""
    stds = samples.std()
    correlation = samples[sampled_names].corr().fillna(0).to_numpy()
    precision = np.linalg.inv(correlation + 1e-12 * np.eye(len(sampled_names)))
    stds[sampled_names] /= np.sqrt(np.abs(np.diag(precision)))
    with np.errstate(all="ignore"):
        counts = np.floor(np.log10(samples.abs().max())) - np.floor(np.log10(stds)) + 6
    return counts.fillna(17).clip(upper=17).astype(int).tolist()
