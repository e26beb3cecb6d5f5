"""A data set: independent blocks of points, each with values, a covariance and a prediction."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import linalg

from cosmotension.arrays import Array
from cosmotension.data.block import Block as Block
from cosmotension.data.block import build_duplicate_name_error
from cosmotension.data.columns import restore_user_columns
from cosmotension.data.compatibility import check_compatibility, format_mock_label
from cosmotension.data.duplicates import check_duplicate_constraints, check_duplicates
from cosmotension.data.filtering import evaluate_row_filter
from cosmotension.data.limits import MAX_COVARIANCE_SIZE
from cosmotension.data.offsets import parse_offsets
from cosmotension.exceptions import InputError
from cosmotension.parameters import Dependency, Interval, Parameter
from cosmotension.storage.pickling import get_field_state
from cosmotension.theory.requirements import Requirements

_UNCONSTRAINED_BY_SPECTRA = ("log10_T_AGN",)


@dataclass(frozen=True, eq=False)
class Dataset:
    """Measurements that can be fitted, cut with `select`, and joined with `+`.

    name: As the user wrote it, such as "desi_dr2+bbn". The joined data sets are its members.
    blocks: In a canonical order, which does not depend on the order of the members.
    labels: Each member's label in figures and verdicts, by name.
    citations: The citation keys of its built-in members.
    """

    name: str
    blocks: tuple[Block, ...] = field(repr=False)
    labels: Mapping[str, str] = field(default_factory=dict, repr=False)
    citations: tuple[str, ...] = field(default=(), repr=False)

    __getstate__ = get_field_state

    def __len__(self) -> int:
        return sum(len(block.table) for block in self.blocks)

    def __add__(self, other: Dataset) -> Dataset:
        if not isinstance(other, Dataset):
            raise InputError(
                f"'{self.name}' can be joined only to another data set, and not to a "
                f"{type(other).__name__}. Compare a chain or a fit with it through `tension`."
            )
        return join_datasets([self, other])

    @cached_property
    def table(self) -> pd.DataFrame:
        """The rows of all blocks, with the user's column names."""
        return _stack_tables(self.blocks)

    @property
    def covariance(self) -> Array:
        """The (N, N) covariance of the rows of `table`, as a new array.

        A non-Gaussian row has its `error` squared on the diagonal.
        """
        if len(self) > MAX_COVARIANCE_SIZE:
            raise InputError(
                f"'{self.name}' has {len(self):,} points, more than the limit of "
                f"{MAX_COVARIANCE_SIZE:,} for a dense covariance. Use `select` or `table['error']`."
            )
        return linalg.block_diag(*(block.covariance for block in self.blocks))

    @cached_property
    def member_names(self) -> set[str]:
        return {name for block in self.blocks for name in block.table["dataset"].unique()}

    @cached_property
    def key(self) -> str:
        """The members' names in sorted order, so the same for `a+b` and `b+a`."""
        return "+".join(sorted(self._sources_by_member))

    @property
    def label(self) -> str:
        """The members' labels, such as "DESI DR2 + BBN"."""
        return " + ".join(self.labels.values()) or self.name

    @property
    def is_gaussian(self) -> bool:
        """Whether no point has asymmetric errors or a tabulated likelihood."""
        return not any(block.non_gaussian_rows for block in self.blocks)

    @property
    def digest(self) -> str:
        """The SHA-256 hash of the values, which does not depend on their order."""
        return hashlib.sha256(np.sort(self.table["value"].to_numpy(float)).tobytes()).hexdigest()

    @property
    def dependencies(self) -> set[str]:
        """What a fit must sample.

        A nuisance parameter adds its dependencies once another block constrains it: supernovae
        with a constrained zero point measure h.
        """
        dependencies = {name for block in self.blocks for name in block.dependencies}
        for owner in (block for block in self.blocks if Dependency.EXPANSION in block.dependencies):
            other_claims = (block.claims for block in self.blocks if block is not owner)
            constrained = {name for c in other_claims for name in (*c.uses, *c.priors)}
            for nuisance in owner.observable.get_nuisances():
                if nuisance.name in constrained:
                    dependencies.update(nuisance.dependencies)
        return dependencies

    @cached_property
    def requirements(self) -> Requirements:
        """The theory products that it needs, beyond the background."""
        return Requirements.combine(block.requirements for block in self.blocks)

    @cached_property
    def prior_ranges(self) -> dict[str, Interval]:
        """The intersection of the members' priors on cosmological parameters.

        With CMB spectra, only the priors of parameters that the spectra cannot constrain remain.
        """
        ranges: dict[str, Interval] = {}
        for block in self.blocks:
            for name, (low, high) in block.observable.prior_ranges.items():
                previous_low, previous_high = ranges.get(name, (low, high))
                ranges[name] = max(low, previous_low), min(high, previous_high)
        if self.requirements.precision:
            return {name: ranges[name] for name in ranges if name in _UNCONSTRAINED_BY_SPECTRA}
        return ranges

    @cached_property
    def nuisances(self) -> Mapping[str, Parameter]:
        """The members' nuisance parameters, and those of absent data sets that they use."""
        internal = [parameter for block in self.blocks for parameter in block.nuisances]
        external = [parameter for block in self.blocks for parameter in block.external_parameters]
        nuisances: dict[str, Parameter] = {}
        for parameter in (*internal, *external):
            nuisances.setdefault(parameter.name, parameter)
        return nuisances

    def select(self, expression: str, name: str | None = None, label: str = "") -> Dataset:
        """Return the points that satisfy a row filter, as one member.

        expression: The filter, such as "z > 0.05 and survey != 10".
        name, label: Those of the result. By default they quote `expression`.
        """
        masks = self._evaluate_filter(expression)
        blocks = [block.with_rows(block.table[mask]) for block, mask in masks.items() if mask.any()]
        blocks += [block for block in self.blocks if block.auxiliary]
        return self._derive_member(blocks, f"[{expression}]", name, label)

    def with_offsets(
        self, offsets: Mapping[str, Mapping[str, Any]], name: str | None = None, label: str = ""
    ) -> Dataset:
        """Return a copy with shifts added to the prediction, in the unit of the values.

        offsets: By name, as {"low_z": {"select": "z < 0.1", "prior": [-0.2, 0.2]}}. A number as
            `prior` fixes the shift, and without `select` it applies to every point.
        name, label: Those of the result, which is one member.
        """
        reserved_names = set(self.nuisances).union(
            *(block.observable.builtin_nuisances for block in self.blocks)
        )
        blocks = list(self.blocks)
        for offset_name, offset in parse_offsets(offsets, reserved_names, "offsets").items():
            masks = self._evaluate_filter(offset.select)
            for index, block in enumerate(self.blocks):
                if block in masks and masks[block].any():
                    blocks[index] = blocks[index].with_offset(
                        offset_name, offset.prior, masks[block]
                    )
        return self._derive_member(blocks, f"with {', '.join(offsets)}", name, label)

    def with_name(self, name: str, label: str = "") -> Dataset:
        """Return a copy that is one member called `name`. `label` defaults to `name`."""
        blocks = tuple(block.with_columns(dataset=name) for block in self.blocks)
        label = label or name
        if any(block.mock for block in blocks):
            label = format_mock_label(label)
        return Dataset(name, blocks, {name: label}, self.citations)

    def with_values(self, values: Array) -> Dataset:
        """Return a copy with other `values`, such as simulated ones, and the same covariance."""
        blocks = (
            replace(block, table=block.table.assign(value=part), stored_whitener=block.whitener)
            for block, part in zip(self.blocks, _split_by_block(values, self.blocks), strict=True)
        )
        return replace(self, blocks=tuple(blocks))

    def with_restored_sources(self) -> Dataset:
        """Return a copy of a stored data set that can be cut and joined again."""
        return replace(self, blocks=tuple(block.with_restored_source() for block in self.blocks))

    def compute_pulls(self, prediction: Array) -> Array:
        """Return (value - prediction) / error, or the signed deviance of a non-Gaussian row."""
        parts = _split_by_block(prediction, self.blocks)
        return np.concatenate([*map(Block.compute_pulls, self.blocks, parts, strict=True)])

    def _derive_member(
        self, blocks: Iterable[Block], suffix: str, name: str | None, label: str
    ) -> Dataset:
        """Return `blocks` as one member, whose `name` and `label` default to ours + `suffix`."""
        default_name = f"{self.key} {suffix}".replace("+", "＋")  # "+" would separate members
        dataset = replace(self, blocks=tuple(blocks))
        return dataset.with_name(name or default_name, label or name or f"{self.label} {suffix}")

    def _evaluate_filter(self, expression: str | None) -> dict[Block, Array]:
        """Return the row mask of each block that is not auxiliary. None selects all rows."""
        blocks = [block for block in self.blocks if not block.auxiliary]
        table = _stack_tables(blocks)
        if expression is None:
            mask = np.ones(len(table), bool)
        else:
            mask = evaluate_row_filter(table, expression)
        return dict(zip(blocks, _split_by_block(mask, blocks), strict=True))

    @cached_property
    def _sources_by_member(self) -> dict[str, set[str]]:
        """The sources of each member's blocks, without the auxiliary ones."""
        sources: dict[str, set[str]] = {}
        for block in (block for block in self.blocks if not block.auxiliary):
            for member in block.table["dataset"].unique():
                sources.setdefault(member, set()).add(block.source)
        return sources


def join_datasets(datasets: Iterable[Dataset], name: str | None = None) -> Dataset:
    """Return the union of `datasets`, called `name` or else by their names joined with "+".

    Subsets of one source keep their cross-covariance and share their nuisance parameters.
    Overlapping data sets and conflicting parameters raise an InputError.
    """
    datasets = list(datasets)
    _check_member_names(datasets)
    block_by_source: dict[str, Block] = {}
    all_blocks = (block for dataset in datasets for block in dataset.blocks)
    for block in sorted(all_blocks, key=lambda block: (block.auxiliary, block.source, block.name)):
        previous = block_by_source.get(block.source)
        block_by_source[block.source] = previous.merge_subset(block) if previous else block
    blocks = tuple(block_by_source.values())
    check_compatibility([block.claims for block in blocks])
    for first, second in combinations(blocks, 2):
        check_duplicates(first, second)
    check_duplicate_constraints(blocks)
    return Dataset(
        name or "+".join(dataset.name for dataset in datasets),
        blocks,
        {member: label for dataset in datasets for member, label in dataset.labels.items()},
        tuple(sorted({key for dataset in datasets for key in dataset.citations})),
    )


def _check_member_names(datasets: Iterable[Dataset]) -> None:
    """Raise an InputError if two members have one name and no source in common."""
    for first, second in combinations((dataset._sources_by_member for dataset in datasets), 2):
        for name in first:
            if name in second and not first[name] & second[name]:
                raise build_duplicate_name_error(name)


def _stack_tables(blocks: Iterable[Block]) -> pd.DataFrame:
    return pd.concat([restore_user_columns(block.table) for block in blocks], ignore_index=True)


def _split_by_block(vector: Array, blocks: Sequence[Block]) -> list[Array]:
    return np.split(vector, np.cumsum([len(block.table) for block in blocks])[:-1])
