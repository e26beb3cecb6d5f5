"""The keys of an entry in the config's `chains`."""

from typing import Annotated

from pydantic import Field

from cosmotension.config.base import ConfigModel, Expected, Omittable
from cosmotension.config.fields import ColumnMapping, FilePath, NameList, Number, Text

_Fraction = Annotated[Number, Field(ge=0, lt=1), Expected("a fraction such as 0.3")]
_Temperature = Annotated[Number, Field(gt=0), Expected("a number above 0")]


class ChainConfig(ConfigModel):
    """Another sampler's chain. The library's `load_chain` documents each key."""

    path: FilePath
    model: Text
    data: Omittable[Text] = None
    burn_in: Omittable[_Fraction] = None
    names: Omittable[ColumnMapping] = None
    compare: Omittable[NameList] = None
    ignore: Omittable[NameList] = None
    temperature: Omittable[_Temperature] = None
