"""Typed records to and from JSON."""

import math
from dataclasses import dataclass

import pytest

from cosmotension.exceptions import InputError
from cosmotension.storage.records import Number, optional_field, parse_record, serialize_record


@dataclass(frozen=True)
class Estimate:
    mean: Number
    limit: str | None
    note: str | None = optional_field()


@dataclass(frozen=True)
class Summary:
    estimates: dict[str, list[Estimate]]


def test_nested_records_survive_a_round_trip():
    summary = Summary({"h": [Estimate(0.7, "upper", "wide")]})
    assert parse_record(Summary, serialize_record(summary)) == summary


def test_only_an_optional_field_is_omitted_when_none():
    assert serialize_record(Estimate(0.7, None)) == {"mean": 0.7, "limit": None}


def test_a_null_number_is_parsed_as_nan():
    assert math.isnan(parse_record(Estimate, {"mean": None, "limit": None}).mean)


def test_an_invalid_value_is_refused_with_its_key():
    with pytest.raises(InputError, match=r"estimates\.h\.0\.mean"):
        parse_record(Summary, {"estimates": {"h": [{"mean": "high", "limit": None}]}})
