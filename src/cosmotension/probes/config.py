"""The base models of a data set's keys, for the config and the library alike.

Each probe's `config.py` subclasses one of them. This module does not import NumPy.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from cosmotension.config.base import ConfigModel, Expected, Omittable, get_location
from cosmotension.config.fields import ColumnMapping, FiniteNumber, Integer, Text
from cosmotension.config.mocks import SimulateKey
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.data.row_labels import RowLabels
from cosmotension.exceptions import InputError
from cosmotension.probes.fields import ACCEPT_ITERABLE, FileOrArray, InConfigFile, TruthValue

HARTLAP_REQUIRES_COVARIANCE = "`hartlap` corrects a `covariance`. Add that, or remove it."

LowEllEE = Literal["gaussian", "none"]
_Count = Annotated[Integer, Field(ge=1)]
_EXPECTED_SIMULATIONS = Expected(
    "the number of simulations from which the covariance was estimated, as `hartlap: 1404`"
)
_Labels = Annotated[list[Text], Expected("a list")]
_CovarianceOrder = Annotated[
    str | list[Annotated[str | Integer, Expected("a row's name or number")]],
    Expected("a column's name, `table`, or a list of the table's rows"),
]
# `data.offsets.parse_offsets` validates the items, against the names of the other parameters.
_Offsets = Annotated[
    dict[str, Any], Expected('offsets by name, as {low_z: {select: "z < 0.1", prior: [-0.2, 0.2]}}')
]


class DatasetConfig(ConfigModel):
    """
    select: A row filter, such as "z > 0.01".
    offsets: Additive offsets of some rows' prediction, as for `Dataset.with_offsets`.
    shares_objects: Labels. Two data sets with a label in common cannot be joined.
    label: The name in figures and verdicts.
    """

    select: Omittable[Text] = None
    offsets: Annotated[Mapping[str, Any] | None, InConfigFile(_Offsets)] = None
    shares_objects: Annotated[list[str] | None, InConfigFile(_Labels), ACCEPT_ITERABLE] = None
    label: Omittable[Text] = None
    simulate: Omittable[SimulateKey] = None

    @classmethod
    def describe_inapplicable_key(cls, key: str) -> str | None:
        """Return the message that refuses another model's `key`, or None for the default one."""
        return None


class DerivedDatasetConfig(DatasetConfig):
    """
    base: The name of the data set to start from.
    columns: Other columns of `base` to use as `z` or `z_helio`.
    low_ell_ee: "none" drops the constraint on τ that comes with CMB spectra.
    """

    base: Text
    columns: Omittable[ColumnMapping] = None
    low_ell_ee: Omittable[LowEllEE] = None

    @classmethod
    def describe_inapplicable_key(cls, key: str) -> str:
        return f"'{key}' does not go with `base`. Remove one."

    @model_validator(mode="after")
    def _check_columns(self, info: ValidationInfo) -> Self:
        if invalid_keys := [key for key in self.columns or () if key not in ("z", "z_helio")]:
            raise InputError(
                f"{get_location(info)}.columns: with `base`, map z or z_helio, not "
                f"'{invalid_keys[0]}'."
            )
        return self


class HartlapConfig(ConfigModel):
    """The inputs of the Hartlap factor. `points` is a count, a row filter, or None for all rows."""

    simulations: Annotated[_Count, _EXPECTED_SIMULATIONS]
    points: Annotated[_Count | str | None, Expected("a number of data points, or a row filter")] = (
        None
    )


class UserDatasetConfig(DatasetConfig):
    """
    hartlap: The number of simulations from which the covariance was estimated. Its factor counts
        the points that `select` and `scale_cuts` keep, or {"simulations": 400, "points": 35}.
    independent: Whether points that resemble another data set's are separate measurements.
    """

    observable: Annotated[Any, InConfigFile(Text)]
    table: FileOrArray
    hartlap: Omittable[Annotated[_Count | HartlapConfig, _EXPECTED_SIMULATIONS]] = None
    independent: TruthValue = False

    def resolve_hartlap(self) -> HartlapConfig | None:
        """Return `hartlap` in its long form, in which `points` defaults to `select`."""
        if not isinstance(hartlap := self.hartlap, HartlapConfig):
            return HartlapConfig(simulations=hartlap, points=self.select) if hartlap else None
        has_points = "points" in hartlap.model_fields_set
        return hartlap if has_points else hartlap.model_copy(update={"points": self.select})

    def list_files(self) -> list[Path]:
        """Return every file that the reader opens, for an entry of a config file."""
        return [Path(self.table).expanduser()]

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        """Return `claims` with what the keys imply for the data set `claims.name`."""
        return claims

    def to_source_keys(self) -> dict[str, Any]:
        """Return the arguments of `own_data` that read all rows, for an entry of a config file.

        They exclude the keys that a derived data set may set again.
        """
        keys = self.to_entry() | {"hartlap": self.resolve_hartlap()}
        return {
            key: _serialize_section(value) if isinstance(value, ConfigModel) else value
            for key, value in keys.items()
            if key not in DatasetConfig.model_fields and value is not None
        }


class TableDatasetConfig(UserDatasetConfig):
    """
    covariance_is: "total" to use `covariance` as it is, "systematics" to add the squared errors
        to it, "inverse", or "correlation" to scale it by the errors.
    covariance_order: The table's rows in the matrix's order, by name or by number from 1, or the
        column by which the matrix is sorted.
    columns: Standard column names mapped to the table's, such as {"z": "zcmb"}.
    """

    covariance: FileOrArray = None
    covariance_is: Omittable[Literal["total", "systematics", "inverse", "correlation"]] = None
    covariance_order: Annotated[Any, InConfigFile(_CovarianceOrder)] = None
    columns: Annotated[Mapping[str, str | int], InConfigFile(ColumnMapping)] = Field(
        default_factory=dict
    )

    @property
    def row_labels(self) -> dict[str, RowLabels]:
        """The given keys that replace a column of labels, with their values."""
        return {}

    @property
    def likelihood_axis(self) -> dict[str, Any] | None:
        """The key `along` as a mapping, or None unless the table is one of likelihood."""
        return None

    @property
    def may_have_covariance(self) -> bool:
        return self.covariance is not None

    def list_files(self) -> list[Path]:
        covariance_files = [] if self.covariance is None else [Path(self.covariance).expanduser()]
        return super().list_files() + covariance_files

    @model_validator(mode="after")
    def _check_covariance_keys(self, info: ValidationInfo) -> Self:
        where = get_location(info)
        if self.hartlap and not self.may_have_covariance:
            raise InputError(f"{where}: {HARTLAP_REQUIRES_COVARIANCE}")
        if self.hartlap and self.covariance_is == "systematics":
            raise InputError(
                f"{where}: `hartlap` holds only if the total covariance was estimated from "
                "simulations, which contradicts `covariance_is: systematics`. Remove one."
            )
        keys = sorted(self.model_fields_set & {"covariance_is", "covariance_order"})
        if keys and self.covariance is None:
            raise InputError(
                f"{where}: `{keys[0]}` describes a `covariance`. Add that, or remove it."
            )
        return self


class AxisConfig(ConfigModel):
    """The key `along`. A subclass adds the required keys that identify the quantity.

    example: A valid value, for error messages.
    start, stop: The first and the last of evenly spaced values, in place of a column.
    scale: A factor by which the values are multiplied.
    """

    example: ClassVar[str]

    start: Omittable[FiniteNumber] = Field(None, alias="from")
    stop: Omittable[FiniteNumber] = Field(None, alias="to")
    scale: Annotated[FiniteNumber, Field(gt=0), Expected("a number above 0")] = 1

    @model_validator(mode="before")
    @classmethod
    def _require_quantity(cls, value: Any, info: ValidationInfo) -> Any:
        keys = {"parameter": value} if isinstance(value, str) else value
        required_keys = {key for key, field in cls.model_fields.items() if field.is_required()}
        if not (isinstance(keys, Mapping) and required_keys <= keys.keys()):
            raise InputError(
                f"{get_location(info)}.along: say what the table's values are, as {cls.example}."
            )
        return keys

    @model_validator(mode="after")
    def _check_range(self, info: ValidationInfo) -> Self:
        has_limit = self.start is not None or self.stop is not None
        if has_limit and (self.start is None or self.stop is None or self.start == self.stop):
            raise InputError(
                f"{get_location(info)}.along: give `from` and `to`, the first and the last value."
            )
        return self


class ScalarDatasetConfig(TableDatasetConfig):
    """
    along: Makes the table one of `likelihood`, `chi2` or `ln_likelihood` against `value`, which
        is a parameter, as "H0", or a quantity, as {"quantity": "DV_over_rd", "z": 0.15}.
        `from` and `to` replace the column by evenly spaced values, and `scale` multiplies them.
    """

    along: Omittable[AxisConfig] = None

    @property
    def likelihood_axis(self) -> dict[str, Any] | None:
        return None if self.along is None else _serialize_section(self.along)

    @model_validator(mode="after")
    def _check_along(self, info: ValidationInfo) -> Self:
        if self.along is None:
            return self
        where = get_location(info)
        if key := next(iter(self.row_labels), None):
            raise InputError(f"{where}: `along` already gives the {key}. Remove the key `{key}`.")
        if self.covariance is not None:
            raise InputError(f"{where}: a table of likelihood has no covariance. Remove it.")
        return self


def _serialize_section(section: ConfigModel) -> dict[str, Any]:
    """Return the given keys of `section`, as the config spells them."""
    fields = type(section).model_fields
    return {fields[name].alias or name: value for name, value in section.to_entry().items()}
