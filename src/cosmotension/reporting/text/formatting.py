"""Formatting of numbers and lists for use in sentences."""

import math
from collections.abc import Iterable

TENSION_SIGMA = 2.0  # the smallest significance that a verdict reports as a tension
MAX_PRINTED_PROBABILITY = 0.995  # two digits would round a larger probability to 1


def format_with_error(value: float, error: float | None) -> str:
    """Format "value ± error", or `value` alone if `error` is missing, zero or not finite."""
    if not error or not math.isfinite(error):
        return format_decimal(value, 2)
    decimals = count_decimals(error)
    return f"{format_decimal(value, decimals)} ± {error:.{decimals}f}"


def count_decimals(error: float) -> int:
    """Count the decimals that show one significant digit of `error`, or two if it is 1 or 2."""
    exponent = math.floor(math.log10(error))
    digit_count = 2 if error < 3 * 10**exponent else 1
    return max(digit_count - 1 - exponent, 0)


def format_signed(value: float, decimals: int = 1) -> str:
    """Format `value` with a plus sign or a typographic minus sign."""
    return f"{value:+z.{decimals}f}".replace("-", "−")


def format_decimal(value: float, decimals: int) -> str:
    """Format `value` with a typographic minus sign if it is negative."""
    return format_signed(value, decimals).removeprefix("+")


def format_percent(probability: float) -> str:
    """Format `probability` as a percentage, but never as 0% or 100%, which claim certainty."""
    if not 0.005 <= probability < MAX_PRINTED_PROBABILITY:
        return "under 1%" if probability < 0.5 else "over 99%"
    return f"{probability:.0%}"


def format_p_value(p: float) -> str:
    return f"p = {p:.2g}" if p < MAX_PRINTED_PROBABILITY else "p > 0.99"


def format_sigma(sigma: float, is_bound: bool = False) -> str:
    """Format a significance. A lower bound is rounded down, so that it remains a bound."""
    return f"over {math.floor(10 * sigma) / 10:.1f}σ" if is_bound else f"{sigma:.1f}σ"


def format_degrees_of_freedom(count: int) -> str:
    return f"{pluralize(count, 'degree')} of freedom"


def join_words(items: Iterable[str], conjunction: str = "and") -> str:
    """Join one or more `items` as "a, b and c"."""
    *leading, last = items
    return f"{', '.join(leading)} {conjunction} {last}" if leading else last


def pluralize(count: int, singular: str, plural: str = "") -> str:
    """Format `count` followed by `singular` or by `plural`, which defaults to `singular` + "s"."""
    return f"{count:.0f} {singular if count == 1 else plural or singular + 's'}"
