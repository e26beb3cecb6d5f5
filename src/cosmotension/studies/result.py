"""The numerical result of a study, before it is plotted or put into words."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from cosmotension.storage.frames import read_frames, write_frames
from cosmotension.storage.migrations.loo import migrate_loo_result
from cosmotension.storage.migrations.profile import migrate_profile_result
from cosmotension.storage.migrations.results import migrate_result
from cosmotension.storage.migrations.tension import migrate_tension_result
from cosmotension.storage.records import JsonObject, parse_record, serialize_record
from cosmotension.studies.summary import (
    Provenance,
    StudySummary,
)

type Frames = dict[str, pd.DataFrame]

_DATA_COLUMNS = ("data", "dataset", "a", "b", "space")
_MODEL_COLUMNS = (
    *("model", "against", "first", "second"),
    *("favours", "chi2_favours", "ln_b_favours", "elpd_favours"),
)
_TABLE_PREFIX, _DETAIL_PREFIX = "table ", "detail "  # of the frames' names in a stored file
_MIN_DOWNCAST_ROWS = 5000


@dataclass(frozen=True, eq=False)
class Result[S = Any]:
    """
    The result of a study, or of one of its steps.

    summary: The content of the study's summary.json, as a dict.
    tables: Its CSV files, as DataFrames by name.
    details: The DataFrames that only its figures and pages need, by name.
    record_type: The dataclass `S` that `summary` serializes. It is None after `load`.
    """

    summary: JsonObject
    tables: Frames = field(default_factory=dict, repr=False)
    details: Frames = field(default_factory=dict, repr=False)
    record_type: type[S] | None = field(default=None, repr=False)

    @staticmethod
    def from_record[T](
        record: T, tables: Frames | None = None, details: Frames | None = None
    ) -> Result[T]:
        """Create a result with these `tables` and `details`, whose summary serializes `record`."""
        summary = record.to_dict() if isinstance(record, StudySummary) else serialize_record(record)
        return Result(summary, tables or {}, details or {}, type(record))

    def with_record_type[T](self, record_type: type[T]) -> Result[T]:
        """Return a result with the same content, whose `record` is a new `record_type`."""
        return Result(self.summary, self.tables, self.details, record_type)

    @property
    def kind(self) -> str:
        """The kind of a study's result, which selects its report and so its `record_type`."""
        return str(self.summary["kind"])

    @cached_property
    def record(self) -> S:
        """The typed form of `summary`, parsed on first use."""
        if self.record_type is None:
            raise TypeError("This result has no `record_type`. Call `with_record_type` first.")
        return parse_record(self.record_type, self.summary)

    @cached_property
    def provenance(self) -> Provenance:
        """The keys of `summary` that the pipeline added, parsed on first use."""
        return parse_record(Provenance, self.summary)

    def get_data_label(self, name: str) -> str:
        """Return the label of the data set `name` in figures and sentences."""
        return self.provenance.labels.data.get(name, name)

    def get_model_label(self, name: str) -> str:
        """Return the label of the model `name` in figures and sentences."""
        return self.provenance.labels.models.get(name, name)

    def apply_labels(self, table: pd.DataFrame) -> pd.DataFrame:
        """Return a copy of `table` with labels in place of the names of data sets and models."""
        getters = dict.fromkeys(_DATA_COLUMNS, self.get_data_label)
        getters |= dict.fromkeys(_MODEL_COLUMNS, self.get_model_label)
        return table.assign(
            **{column: table[column].map(getters[column]) for column in getters if column in table}
        )

    def save(self, path: Path) -> None:
        """Write the result to the .npz file at `path`."""
        frames = {_TABLE_PREFIX + name: table for name, table in self.tables.items()}
        frames |= {_DETAIL_PREFIX + name: _downcast(frame) for name, frame in self.details.items()}
        write_frames(path, frames, self.summary)

    @staticmethod
    def load(path: Path) -> Result:
        """Read a result of any format version from the .npz file at `path`."""
        frames, summary = read_frames(path)
        tables, details = (
            _select_frames(frames, prefix) for prefix in (_TABLE_PREFIX, _DETAIL_PREFIX)
        )
        migrate_result(summary, tables, details)
        migrate_tension_result(summary, tables)
        migrate_loo_result(summary, tables)
        migrate_profile_result(summary)
        return Result(summary, tables, details)


def _select_frames(frames: Frames, prefix: str) -> Frames:
    return {
        name.removeprefix(prefix): frame
        for name, frame in frames.items()
        if name.startswith(prefix)
    }


def _downcast(detail: pd.DataFrame) -> pd.DataFrame:
    """Convert a long table of samples to float32, except for columns too narrow for that."""
    if len(detail) < _MIN_DOWNCAST_ROWS or not (detail.dtypes == "float64").all():
        return detail
    is_wide = detail.std() > 1e-4 * detail.abs().max()
    return detail.astype(dict.fromkeys(detail.columns[is_wide], "float32"))
