"""The keys of a user's CMB band powers. This module does not import NumPy."""

import math
import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, ValidationInfo, model_validator

from cosmotension.config.base import Expected, Omittable, get_location
from cosmotension.config.fields import FilePath, Integer
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.data.file_formats import has_sacc_suffix
from cosmotension.data.row_labels import RowLabels
from cosmotension.exceptions import InputError
from cosmotension.parameters import parse_prior, serialize_prior
from cosmotension.probes.config import TableDatasetConfig
from cosmotension.probes.fields import InConfigFile, RowLabelsKey, ThreeStateFlag, get_key_path

MISSING_WINDOWS_ADVICE = "add `windows`, a table of ℓ and then a column for each band."
_CALIBRATION_PREFIXES = {"calibration": "A", "polarisation_efficiency": "P"}
_CALIBRATION_LIMITS = (0.0, math.inf)


def _check_calibration_prior(value: Any, info: ValidationInfo) -> Any:
    prior = parse_prior(value, get_key_path(info), _CALIBRATION_LIMITS)
    if not 0.5 <= (prior if isinstance(prior, float) else prior.center) <= 2:
        raise InputError(
            f"{get_key_path(info)}: give the prior of a factor near 1, as {{normal: [1, 0.003]}} "
            "or [0.9, 1.1]."
        )
    return value


_CalibrationPrior = Annotated[Any, AfterValidator(_check_calibration_prior)]
_FirstEll = Annotated[Integer, Field(ge=0), Expected("the ℓ of the first weight, such as 0 or 2")]
_WindowFiles = Annotated[
    FilePath | dict[str, FilePath], Expected("a path, or one for each spectrum, as {TT: tt.txt}")
]


class BandPowersConfig(TableDatasetConfig):
    """
    form: "D_ell" or "C_ell": the convention of the values, and so what their windows weight.
    spectrum: In place of that column, one name for all rows, or names with their row counts in
        the table's order, as [("TT", 45), ("TE", 45)].
    windows: A file or array with ℓ and then a column for each row of the table. Or, by spectrum,
        one with a column for each of that spectrum's rows. A SACC `table` has its own.
    first_ell: The ℓ of the first weight, for `windows` that have no column of ℓ.
    normalise_windows: Whether each window is divided by its sum.
    calibration, polarisation_efficiency: The priors of factors by which the maps are divided.
    """

    form: Literal["D_ell", "C_ell"]
    spectrum: Omittable[RowLabelsKey] = None
    windows: Annotated[Any, InConfigFile(_WindowFiles)] = None
    first_ell: Omittable[_FirstEll] = None
    normalise_windows: ThreeStateFlag = None
    calibration: _CalibrationPrior = None
    polarisation_efficiency: _CalibrationPrior = None

    @property
    def row_labels(self) -> dict[str, RowLabels]:
        return {"spectrum": self.spectrum} if self.spectrum else {}

    @property
    def may_have_covariance(self) -> bool:
        return super().may_have_covariance or has_sacc_suffix(self.table)

    def get_calibration_names(self, dataset_name: str) -> dict[str, str]:
        """Return the parameter name for each calibration key that is given."""
        suffix = re.sub(r"[^A-Za-z0-9_]", "_", dataset_name)
        return {
            key: f"{prefix}_{suffix}"
            for key, prefix in _CALIBRATION_PREFIXES.items()
            if key in self.model_fields_set
        }

    def serialize_priors(self, dataset_name: str) -> dict[str, Any]:
        """Return the calibrations' priors in their canonical form, by parameter name."""
        return {
            name: serialize_prior(parse_prior(getattr(self, key), key, _CALIBRATION_LIMITS))
            for key, name in self.get_calibration_names(dataset_name).items()
        }

    def list_files(self) -> list[Path]:
        paths = [self.windows] if isinstance(self.windows, str) else (self.windows or {}).values()
        return super().list_files() + [Path(path).expanduser() for path in paths]

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        return replace(claims, priors=self.serialize_priors(claims.name))

    @model_validator(mode="before")
    @classmethod
    def _require_windows_and_form(cls, entry: Any, info: ValidationInfo) -> Any:
        where = get_location(info)
        if "windows" not in entry and not has_sacc_suffix(entry.get("table")):
            raise InputError(f"{where}: {MISSING_WINDOWS_ADVICE}")
        if "form" not in entry:
            raise InputError(f"{where}: add `form`, to say whether the values are D_ell or C_ell.")
        return entry

    @model_validator(mode="after")
    def _check_first_ell(self, info: ValidationInfo) -> Self:
        if self.first_ell is not None and self.windows is None:
            raise InputError(
                f"{get_location(info)}: `first_ell` describes `windows`. Add those, or remove it."
            )
        return self
