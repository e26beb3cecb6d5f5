"""Config models convert no type to another, and each error is one line that names the key."""

from typing import Annotated

import numpy as np
import pytest
from pydantic import Field, ValidationError, ValidationInfo, model_validator

from cosmotension.config.base import ConfigModel, Expected, Omittable, get_location, parse_config
from cosmotension.config.fields import (
    EntryName,
    FiniteNumber,
    Flag,
    Integer,
    NameOrList,
    NoiseModelName,
    Number,
    Text,
)
from cosmotension.exceptions import InputError


class InnerConfig(ConfigModel):
    column: Text
    edges: Annotated[list[Number], Expected("a list of edges")] = Field(default_factory=list)

    @model_validator(mode="after")
    def _refuse_reserved_column(self, info: ValidationInfo):
        if self.column == "reserved":
            raise InputError(f"{get_location(info)}: that column is reserved.")
        return self


class OuterConfig(ConfigModel):
    names: NameOrList = "a"
    label: Omittable[Text] = None
    count: Annotated[Integer, Field(ge=10), Expected("10 or more")] = 10
    scale: FiniteNumber = 1.0
    is_enabled: Flag = False
    noise: NoiseModelName = "gaussian"
    inner: Omittable[Annotated[Text | InnerConfig, Expected("a column, or its keys")]] = None
    entries: dict[EntryName, Text] = Field(default_factory=dict)


@pytest.mark.parametrize(
    ("entry", "expected"),
    [
        ({"lable": "x"}, "c: unknown key 'lable'. Did you mean 'label'?"),
        ({"count": 1, "inner": {"colum": "z"}}, "c.inner: unknown key 'colum'. Did you mean"),
        ({"inner": {"edges": [0]}}, "c.inner: add the key 'column'."),
        ({"inner": {"column": "z", "edges": [0, "1"]}}, "c.inner.edges.1: '1' is invalid. Give a"),
        ({"inner": 3}, "c.inner: 3 is invalid. Give a column, or its keys."),
        ({"inner": {"column": "reserved"}}, "c: that column is reserved."),
        ({"noise": "scale"}, "c.noise: unknown value 'scale'. Did you mean 'scaled'?"),
        ({"names": ["a", "a"]}, "c.names: ['a', 'a'] is invalid. Give a name, or a list of"),
        ({"names": []}, "c.names: [] is invalid."),
        ({"label": None}, "c.label: None is invalid. Give text."),
        ({"label": 2024}, "c.label: 2024 is invalid. Give text."),
        ({"label": False}, 'c.label: False is not text. In YAML, quote it, as in "no".'),
        ({"count": 9}, "c.count: 9 is invalid. Give 10 or more."),
        ({"count": "12"}, "c.count: '12' is invalid."),
        ({"count": 12.5}, "c.count: 12.5 is invalid."),
        ({"scale": True}, "c.scale: True is invalid. Give a finite number."),
        ({"scale": float("nan")}, "c.scale: nan is invalid."),
        ({"scale": 10**400}, "c.scale: 1000"),
        ({"is_enabled": 1}, "c.is_enabled: 1 is invalid. Give true or false."),
        ({"entries": {"a\n": "x"}}, "c.entries: 'a\\n' is invalid. Give a name of up to 60"),
    ],
)
def test_an_error_names_the_key_path_the_value_and_what_is_expected(entry, expected):
    with pytest.raises(InputError) as error_info:
        parse_config(OuterConfig, entry, "c")
    assert str(error_info.value).startswith(expected)
    assert "\n" not in str(error_info.value)


@pytest.mark.parametrize(
    ("key", "value", "expected"),
    [
        ("count", 1e4, 10_000),
        ("count", np.int64(12), 12),
        ("scale", 2, 2),
        ("scale", np.float32(0.5), 0.5),
        ("names", ("a", "b"), ["a", "b"]),
    ],
)
def test_a_valid_value_becomes_a_builtin_of_equal_value(key, value, expected):
    parsed = getattr(parse_config(OuterConfig, {key: value}, "c"), key)
    assert (parsed, type(parsed)) == (expected, type(expected))


def test_an_entry_has_only_the_keys_that_were_given():
    assert parse_config(OuterConfig, {"count": 10}, "c").to_entry() == {"count": 10}


def test_a_config_is_immutable():
    with pytest.raises(ValidationError, match="frozen"):
        parse_config(OuterConfig, {}, "c").count = 11
