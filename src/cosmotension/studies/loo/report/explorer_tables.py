"""Access to the stored tables behind the explorer's page and figure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from cosmotension.arrays import Array
from cosmotension.parameters import Interval
from cosmotension.storage.migrations.loo import migrate_explorer_tables
from cosmotension.studies.loo.contours import add_derived_ranges, tabulate_contours
from cosmotension.studies.loo.summary import LooSummary
from cosmotension.studies.result import Result


@dataclass(frozen=True, eq=False)
class ExplorerTables:
    """The tables of `ExplorerTableBuilder` for one model on one data combination."""

    measurements: pd.DataFrame
    subsets: pd.DataFrame
    densities: pd.DataFrame
    contours: pd.DataFrame
    prior_ranges: dict[str, Interval]

    @property
    def contour_parameters(self) -> list[str]:
        """The one or two parameters in which the posterior is plotted."""
        return [name for name in self.contours.columns[2:4] if name != "density"]

    def get_polygons(self, subset_number: int) -> list[list[Array]]:
        """
        Return each level's polygons, of shape (vertices, 2). `subset_number` counts the rows of
        `subsets` from 1, and is 0 for the full posterior.
        """
        rows = self.contours[self.contours["subset"] == subset_number].to_numpy(dtype=float)
        level_indices, polygon_indices, vertices = rows[:, 0], rows[:, 1], rows[:, 2:4]
        return [
            [
                vertices[(level_indices == level) & (polygon_indices == polygon)]
                for polygon in np.unique(polygon_indices[level_indices == level])
            ]
            for level in np.unique(level_indices)
        ]


def get_explorer_tables(result: Result[LooSummary], data: str, model: str) -> ExplorerTables:
    """Return the tables in `result` of `model` on the combination `data`."""
    prefix, prior_ranges = f"{data}/{model}/", _get_prior_ranges(result.record, data, model)
    tables = {
        name.removeprefix(prefix): table
        for name, table in result.details.items()
        if name.startswith(prefix)
    }
    migrate_explorer_tables(tables, lambda draws: tabulate_contours(draws, prior_ranges))
    return ExplorerTables(
        measurements=tables["measurements"],
        subsets=tables["subsets"],
        densities=tables["densities"],
        contours=tables["outlines"],
        prior_ranges=prior_ranges,
    )


def _get_prior_ranges(summary: LooSummary, data: str, model: str) -> dict[str, Interval]:
    """
    Return the ranges of the fit of `model` to `data`. `summary.fits` is ordered by combination and
    then by model, and is indexed by position because it may spell the names differently.
    """
    combinations, models = list(summary.samples), list(summary.models)
    index = combinations.index(data) * len(models) + models.index(model)
    return add_derived_ranges(summary.fits[index].priors)
