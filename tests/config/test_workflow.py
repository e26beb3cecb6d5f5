"""The root of the config: what YAML misreads, and the merge with the shipped config."""

import pytest
import yaml

from cosmotension.config.workflow import merge_config, parse_workflow_config
from cosmotension.exceptions import InputError


def parse_yaml(text):
    return parse_workflow_config(yaml.safe_load(text))


def test_a_null_section_counts_as_absent_but_a_null_unknown_key_is_refused():
    assert parse_yaml("models:\nseed:").to_entry() == {}
    with pytest.raises(InputError, match="unknown key 'modles'"):
        parse_yaml("modles:")


def test_an_exponent_is_a_number_and_a_numeric_key_is_a_name():
    config = parse_yaml("simulations: 1e3\ntargets: {2024: [a]}")
    assert (config.simulations, config.targets) == (1000, {"2024": ["a"]})


def test_a_users_entry_replaces_the_shipped_one_whole_and_leaves_the_others():
    shipped = parse_yaml("seed: 3\nsolver: class\nmodels: {a: {base: wcdm}, b: {base: w0wa}}")
    merged = merge_config(shipped, parse_yaml("solver: camb\nmodels: {a: {label: A}}"))
    assert (merged.seed, merged.solver) == (3, "camb")
    entries = {name: model.to_entry() for name, model in merged.models.items()}
    assert entries == {"a": {"label": "A"}, "b": {"base": "w0wa"}}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("models: [a]", r"config\.models: \['a'\] is invalid\. Give entries by name"),
        ("models: {a: wcdm}", r"config\.models\.a: 'wcdm' is invalid\. Give its keys"),
        ("models: {a: {dark_energy: f.py}}", r"a\.dark_energy: 'f\.py' .* \"file\.py:function\""),
        ("models: {a: {class_settings: {x: {}}}}", r"class_settings\.x: .* a number or text"),
        ("chains: {a: {path: x}}", r"config\.chains\.a: add the key 'model'"),
        ("chains: {a: {path: x, model: lcdm, burn_in: 1}}", r"burn_in: 1 .* a fraction"),
        ("montepython: {path: x, max_steps: 5}", r"montepython\.max_steps: 5 .* 100 to"),
        ("seed: true", r"config\.seed: True .* a whole number"),
    ],
)
def test_an_invalid_section_is_refused_with_its_key_path(text, expected):
    with pytest.raises(InputError, match=expected):
        parse_yaml(text)
