"""The keys of a user's cosmic shear survey. This module does not import NumPy."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, field_validator

from cosmotension.config.base import Expected, Omittable
from cosmotension.config.fields import ACCEPT_TUPLE, FilePath, Number, Text
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.exceptions import InputError
from cosmotension.parameters import Interval, Normal, parse_prior, serialize_prior
from cosmotension.probes.config import ScalarDatasetConfig, UserDatasetConfig
from cosmotension.probes.fields import InConfigFile, ThreeStateFlag, get_key_path
from cosmotension.probes.two_point.angle_units import get_arcminutes_per_unit
from cosmotension.probes.two_point.nuisances import SurveyNuisances
from cosmotension.probes.two_point.theta_edges import THETA_RANGE, parse_theta_edges

STATISTICS = ("xip", "xim", "cosebis", "cl_ee")
_MAX_BIAS = 0.5  # of a redshift shift or a multiplicative bias
_DEFAULT_ALIGNMENT = (-5, 5)
_CUT_KEY = re.compile(rf"({'|'.join(STATISTICS)})(?:_([0-9]+)_([0-9]+))?")
_CUTS_EXAMPLE = "{xip: [4, 250], xim_1_2: [20, 250]}"

type ScaleCuts = dict[tuple[Any, ...], Interval]  # by (statistic,) or (statistic, bin1, bin2)


def _require_ascending(limits: list[float]) -> list[float]:
    if not limits[0] < limits[1]:
        raise ValueError("the limits are not ascending")
    return limits


def _check_prior(value: Any, info: ValidationInfo) -> Any:
    parse_prior(value, get_key_path(info))
    return value


def _check_bias_prior(value: Any, info: ValidationInfo) -> Any:
    prior = parse_prior(value, get_key_path(info))
    largest_bias = abs(prior) if isinstance(prior, float) else max(-prior.low, prior.high)
    if largest_bias > (2 * _MAX_BIAS if isinstance(prior, Normal) else _MAX_BIAS):
        raise InputError(
            f"{get_key_path(info)}: give a small change about 0, within ±{_MAX_BIAS}. An error may "
            "be up to 0.1."
        )
    return value


_Range = Annotated[
    list[Number],
    Field(min_length=2, max_length=2),
    ACCEPT_TUPLE,
    AfterValidator(_require_ascending),
    Expected("[low, high]"),
]
_ScaleCutsKey = Annotated[
    dict[str, _Range],
    BeforeValidator(lambda value: dict(value) if isinstance(value, Mapping) else value),
    Expected(f"the ranges to keep, as {_CUTS_EXAMPLE}"),
]
_Prior = Annotated[Any, AfterValidator(_check_prior)]
_BiasPriors = Annotated[
    list[Annotated[Any, AfterValidator(_check_bias_prior)]],
    ACCEPT_TUPLE,
    Expected("a list with a prior for each bin, as [{normal: [0, 0.018]}, {normal: [0, 0.015]}]"),
]
_EXPECTED_NZ = "a path, or a list with a path for each redshift bin"
_NzFiles = Annotated[FilePath | list[FilePath], Expected(_EXPECTED_NZ)]


class ShearConfig(UserDatasetConfig):
    """
    sources: The extension of n(z), in a file that has several.
    nz: The n(z), if not that of `table`: a FITS, SACC or text file, a text file for each bin, or
        an array with a column of redshifts and then one for each bin.
    theta_unit: The unit of the file's angles, if it states none or a wrong one.
    theta_edges: The edges of the angular bins in arcminutes, as a list or as {"from": 0.5,
        "to": 300, "bins": 9}. With "none", ξ± is predicted at the listed angles.
    cosebis_range: The angles, in arcminutes, between which COSEBIs were measured.
    scale_cuts: The scales to keep, by statistic or by pair, as {"xip": (4, 250), "xim_1_2": ...}.
    normalise_windows: Whether each window of C_ℓ is divided by its sum.
    alignment, alignment_slope: The priors of the intrinsic alignments' A and η.
    shifts, calibrations: The priors of δz and of m, one for each redshift bin.
    """

    sources: Omittable[Annotated[Text, Expected("the name of one extension of n(z)")]] = None
    nz: Annotated[Any, InConfigFile(_NzFiles)] = None
    theta_unit: Annotated[Any, InConfigFile(Text)] = None
    theta_edges: Any = Field(default_factory=dict)
    cosebis_range: Omittable[_Range] = None
    scale_cuts: _ScaleCutsKey = Field(default_factory=dict)
    normalise_windows: ThreeStateFlag = None
    alignment: _Prior = None
    alignment_slope: _Prior = None
    shifts: Omittable[_BiasPriors] = None
    calibrations: Omittable[_BiasPriors] = None

    @classmethod
    def describe_inapplicable_key(cls, key: str) -> str | None:
        if key in ScalarDatasetConfig.model_fields:
            return f"a file of shear has all that `{key}` could say. Remove it."
        return None

    def parse_scale_cuts(self) -> ScaleCuts:
        """Return `scale_cuts` with each key split into its statistic and its ascending bins."""
        return {
            _parse_cut_key(key, "scale_cuts"): (float(low), float(high))
            for key, (low, high) in self.scale_cuts.items()
        }

    def create_nuisances(self, dataset_name: str) -> SurveyNuisances:
        """Return the nuisance parameters of the survey `dataset_name`."""
        priors: dict[str, Any] = {"alignment": list(_DEFAULT_ALIGNMENT)}
        for role, prior in (
            ("alignment", self.alignment),
            ("alignment_slope", self.alignment_slope),
        ):
            if prior is not None:
                priors[role] = serialize_prior(parse_prior(prior, role))
        for role, bin_priors in (("shifts", self.shifts), ("calibrations", self.calibrations)):
            if bin_priors is not None:
                priors[role] = [serialize_prior(parse_prior(prior, role)) for prior in bin_priors]
        return SurveyNuisances(dataset_name, priors)

    def list_files(self) -> list[Path]:
        return super().list_files() + _list_paths(self.nz)

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        priors = {
            parameter.name: parameter.prior and serialize_prior(parameter.prior)
            for parameter in self.create_nuisances(claims.name).parameters
        }
        return replace(claims, priors=priors)

    @field_validator("table")
    @classmethod
    def _check_table(cls, table: Any, info: ValidationInfo) -> Any:
        if not isinstance(table, Path | str):
            raise InputError(f"{get_key_path(info)}: give the path of a FITS or SACC file.")
        return table

    @field_validator("nz")
    @classmethod
    def _check_nz(cls, nz: Any, info: ValidationInfo) -> Any:
        if not (hasattr(nz, "shape") or _list_paths(nz)):
            raise InputError(f"{get_key_path(info)}: give {_EXPECTED_NZ}.")
        return nz

    @field_validator("theta_unit")
    @classmethod
    def _check_theta_unit(cls, unit: Any, info: ValidationInfo) -> Any:
        get_arcminutes_per_unit(unit, get_key_path(info))
        return unit

    @field_validator("theta_edges")
    @classmethod
    def _check_theta_edges(cls, edges: Any, info: ValidationInfo) -> Any:
        parse_theta_edges(edges, get_key_path(info))
        return edges

    @field_validator("cosebis_range")
    @classmethod
    def _check_cosebis_range(cls, limits: list[float], info: ValidationInfo) -> list[float]:
        if limits[0] < THETA_RANGE[0] or limits[1] > THETA_RANGE[1]:
            raise InputError(
                f"{get_key_path(info)}: give arcminutes from {THETA_RANGE[0]} to {THETA_RANGE[1]}."
            )
        return limits

    @field_validator("scale_cuts")
    @classmethod
    def _check_cut_keys(cls, cuts: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
        for key in cuts:
            _parse_cut_key(key, get_key_path(info))
        return cuts


def _parse_cut_key(key: str, where: str) -> tuple[Any, ...]:
    if not (match := _CUT_KEY.fullmatch(key)):
        raise InputError(
            f"{where}: '{key}' must be one of {', '.join(STATISTICS)}, or one with two bins after "
            f"it, as in {_CUTS_EXAMPLE}."
        )
    return match[1], *sorted(int(number) for number in match.groups()[1:] if number)


def _list_paths(value: Any) -> list[Path]:
    """Return the path or the list of paths in `value`, or an empty list for any other value."""
    paths = value if isinstance(value, list | tuple) else [value]
    are_paths = all(isinstance(path, Path | str) for path in paths)
    return [Path(path).expanduser() for path in paths] if are_paths else []
