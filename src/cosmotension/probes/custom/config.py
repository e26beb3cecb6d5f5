"""The keys of a data set that a user's function predicts. This module does not import NumPy."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from cosmotension.config.base import get_location
from cosmotension.config.fields import NameList, PriorMapping
from cosmotension.data.compatibility import DatasetClaims
from cosmotension.exceptions import InputError
from cosmotension.parameters import PARAMETERS, parse_prior, serialize_prior
from cosmotension.probes.config import TableDatasetConfig
from cosmotension.probes.fields import ACCEPT_ITERABLE, InConfigFile, get_key_path
from cosmotension.user_code.loading import list_source_files

MAX_PARAMETERS = 200


class CustomConfig(TableDatasetConfig):
    """
    parameters: The priors of the function's parameters, in any form that a `Model` takes.
    shared: The `parameters` that are identical to another data set's, or the model's, of the same
        name.
    """

    parameters: Annotated[Mapping[str, Any], InConfigFile(PriorMapping)] = Field(
        default_factory=dict
    )
    shared: Annotated[list[str], InConfigFile(NameList), ACCEPT_ITERABLE] = Field(
        default_factory=list
    )

    def serialize_priors(self) -> dict[str, Any]:
        """Return `parameters` with each prior in its canonical form."""
        return {
            name: serialize_prior(parse_prior(prior, name))
            for name, prior in self.parameters.items()
        }

    def list_files(self) -> list[Path]:
        return [*super().list_files(), *list_source_files(self.observable)]

    def extend_claims(self, claims: DatasetClaims) -> DatasetClaims:
        priors = self.serialize_priors()
        return replace(claims, function=self.observable, shared=self.shared, priors=priors)

    @field_validator("parameters")
    @classmethod
    def _check_parameters(cls, parameters: Any, info: ValidationInfo) -> Any:
        where = get_key_path(info)
        if not isinstance(parameters, Mapping):
            raise InputError(f"{where}: give each name a prior, as {{A: [0, 1]}}.")
        if len(parameters) > MAX_PARAMETERS:
            raise InputError(
                f"{where}: {len(parameters):,} parameters exceed the limit of {MAX_PARAMETERS}. "
                "Marginalise some into the covariance."
            )
        for name, prior in parameters.items():
            if name in PARAMETERS:
                raise InputError(f"{where}: the parameter '{name}' is built in. Rename yours.")
            parse_prior(prior, f"{where}.{name}")
        return parameters

    @model_validator(mode="after")
    def _check_shared(self, info: ValidationInfo) -> Self:
        if undeclared := [name for name in self.shared if name not in self.parameters]:
            raise InputError(
                f"{get_location(info)}.shared: '{undeclared[0]}' is not among its `parameters`. "
                "Add it there."
            )
        return self
