"""The JSON Schema that is generated from the config's models."""

import jsonschema  # a dependency of Snakemake
import pytest
import yaml

from cosmotension.pipeline.schema import format_config_schema


@pytest.fixture(scope="module")
def schema_text():
    return format_config_schema()


def test_the_shipped_schema_is_current(schema_text, pytestconfig):
    path = pytestconfig.rootpath / "workflow" / "schemas" / "config.schema.yaml"
    advice = f"run: python -m cosmotension.pipeline.schema > {path}"
    assert path.read_text(encoding="utf-8") == schema_text, advice


def test_the_schema_accepts_the_shipped_config_and_refuses_mistakes(schema_text, pytestconfig):
    validator = jsonschema.Draft202012Validator(yaml.safe_load(schema_text))
    path = pytestconfig.rootpath / "config" / "config.yaml"
    validator.validate(yaml.safe_load(path.read_text(encoding="utf-8")))
    mistakes = [
        {"simulations": 5},
        {"studies": {"s": {"kind": "profile", "data": "bbn"}}},
        {"studies": {"../s": {"kind": "fit", "data": "bbn"}}},
        {"datasets": {"d": {"base": "bbn", "table": "t.csv"}}},
    ]
    assert not any(map(validator.is_valid, mistakes))
