"""The keys of an entry in the config's `models`. `theory.model.Model` documents each."""

from typing import Annotated, Any

from pydantic import Field

from cosmotension.config.base import ConfigModel, Expected, Omittable
from cosmotension.config.fields import (
    FilePath,
    FunctionReference,
    Integer,
    NameList,
    Number,
    ParameterValues,
    PriorMapping,
    Text,
)
from cosmotension.config.solvers import HaloModelName

_BinEdges = Annotated[
    list[Number], Field(min_length=2), Expected("the bins' edges, as [0, 0.5, 1]")
]
_Breaks = Annotated[
    list[Annotated[Number | str, Expected("a redshift or a parameter")]],
    Expected("redshifts or parameters, as [0.7, z_t]"),
]
_ClassPriors = Annotated[
    dict[str, Any], Expected("priors by CLASS's names, as {alpha_s: [-0.1, 0.1]}")
]
_ClassSettings = Annotated[
    dict[str, Annotated[str | bool | Number | list[Any] | None, Expected("a number or text")]],
    Expected("CLASS's input by name, as {N_ncdm: 3}"),
]
_DerivedName = Annotated[
    str, Field(pattern="^[A-Za-z_][A-Za-z0-9_]*$"), Expected("a name of letters and digits")
]
_DerivedFunctions = Annotated[
    dict[_DerivedName, FunctionReference], Expected('functions by name, as {q0: "file.py:q0"}')
]
_RunCount = Annotated[Integer, Field(ge=1, le=5000), Expected("1 to 5000")]


class ModelConfig(ConfigModel):
    """A model: the changes to the model `base`."""

    base: Omittable[Text] = None
    priors: Omittable[PriorMapping] = None
    parameters: Omittable[PriorMapping] = None
    dark_energy: Omittable[FunctionReference] = None
    matter: Omittable[FunctionReference] = None
    sound_horizon: Omittable[FunctionReference] = None
    w_bins: Omittable[_BinEdges] = None
    class_parameters: Omittable[_ClassPriors] = None
    class_settings: Omittable[_ClassSettings] = None
    class_derived: Omittable[NameList] = None
    class_python: Omittable[FilePath] = None
    max_class_runs: Omittable[_RunCount] = None
    nonlinear: Omittable[HaloModelName] = None
    nested_at: Omittable[ParameterValues] = None
    breaks: Omittable[_Breaks] = None
    derived: Omittable[_DerivedFunctions] = None
    label: Omittable[Text] = None
