"""Following the advice of an error message, as a user would."""

import re

import pytest
import yaml

from cosmotension import own_data
from cosmotension.exceptions import InputError


def get_error(*arguments, **keys):
    """Return the message with which `own_data("mine", ...)` refuses the arguments."""
    with pytest.raises(InputError) as caught:
        own_data("mine", *arguments, **keys)
    return str(caught.value)


def parse_advice(message):
    """Return each `key: value` that `message` quotes, as YAML reads it."""
    return [yaml.safe_load(text) for text in re.findall(r"`(\w+: [^`]+)`", message)]


def follow_advice(*arguments, **keys):
    """Return the data set that results from adding the first setting that the refusal quotes."""
    advice = parse_advice(get_error(*arguments, **keys))[0]
    return own_data("mine", *arguments, **keys | advice)
