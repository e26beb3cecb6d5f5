"""The keys with which a study splits a data set into groups."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from cosmotension.config.base import ConfigModel, Expected, Omittable
from cosmotension.config.fields import Integer, Number, Text
from cosmotension.data.limits import MAX_BINS
from cosmotension.planning.lazy_module import LazyModule
from cosmotension.planning.steps import defer

if TYPE_CHECKING:
    from cosmotension.data import grouping
else:
    grouping = LazyModule("cosmotension.data.grouping")

_BinCount = Annotated[Integer, Field(ge=2, le=MAX_BINS)]
_BinEdges = Annotated[list[Number], Field(min_length=1, max_length=MAX_BINS + 1)]
Bins = Annotated[
    _BinCount | _BinEdges,
    Expected(f"a number of bins from 2 to the limit of {MAX_BINS:,}, or a list of edges"),
]


class GroupingConfig(ConfigModel):
    """The arguments of a `Grouping`."""

    by: Text
    bins: Omittable[Bins] = None
    within: Omittable[Text] = None

    @classmethod
    def from_key(cls, value: str | GroupingConfig) -> GroupingConfig:
        """Expand the short form of a `GroupingKey`, which is the name of a column."""
        return cls.model_construct(by=value) if isinstance(value, str) else value

    def defer_grouping(self) -> grouping.Grouping:
        """Return a placeholder for the `Grouping`."""
        return defer(grouping.Grouping)(by=self.by, bins=self.bins, within=self.within).placeholder


GroupingKey = Annotated[str | GroupingConfig, Expected("a column, or {by: z, bins: [0, 0.1, 1]}")]
