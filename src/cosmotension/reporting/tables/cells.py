"""Numbers in table cells. An error has two significant digits, and its value the same decimals."""

import math

from cosmotension.reporting.symbols import Math

type Cell = Math | str

_FIXED_POINT_EXPONENTS = range(-5, 7)  # outside this range, scientific notation is used


def format_number(value: float, decimals: int | None = None, digits: int = 4) -> Math:
    """Format `value` to `decimals` decimals or, if that is None, to `digits` significant digits."""
    if not math.isfinite(value):
        return Math(r"\infty" if value > 0 else r"-\infty", value)
    if decimals is not None and abs(value) < 1e7:
        return Math(f"{value:z.{decimals}f}", value)
    if float(value).is_integer() and abs(value) < 1e7:
        return Math(str(int(value)), value)
    mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
    if -4 < int(exponent) < 7:
        return Math(f"{value:.{max(digits - 1 - int(exponent), 0)}f}", value)
    return Math(rf"{mantissa}\times10^{{{int(exponent)}}}", value)


def format_estimate(value: float, error: float) -> Math:
    """Format "value ± error", or `value` alone unless `error` is positive and finite."""
    if not _is_valid_error(error):
        return format_number(value)
    return _format_rounded(r"{} \pm {}", error, value, error)


def format_asymmetric_estimate(value: float, lower: float, upper: float) -> Math:
    """
    Format `value` with its distances to the interval's ends, `lower` and `upper`.

    Distances within 10% of each other are merged. A `value` outside the interval is omitted.
    """
    below, above = value - lower, upper - value
    if min(below, above) <= 0:
        return format_interval(lower, upper, (upper - lower) / 2)
    if abs(above - below) < 0.1 * max(above, below):
        return format_estimate(value, (above + below) / 2)
    return _format_rounded("{}^{{+{}}}_{{-{}}}", min(below, above), value, above, below)


def format_interval(lower: float, upper: float, error: float) -> Math:
    """Format [`lower`, `upper`] to the precision of `error`."""
    return _format_rounded(r"[{},\ {}]", error, lower, upper)


def format_to_error_precision(value: float, error: float) -> Math:
    """Format `value` alone, with the decimals that it would have in "value ± error"."""
    return _format_rounded("{}", error, value)


def format_limit(side: str, bound: float, error: float) -> Math:
    """Format the one-sided `bound` to the precision of `error`. `side` is "upper" or "lower"."""
    relation = "<" if side == "upper" else ">"
    return prepend_relation(format_to_error_precision(bound, error), relation)


def prepend_relation(cell: Math, relation: str) -> Math:
    """Put `relation`, "<" or ">", before `cell`."""
    return Math(rf"{{{relation}}}\,{{{cell.tex}}}", cell.value)


def _is_valid_error(error: float) -> bool:
    return error is not None and 0 < error < math.inf


def _format_rounded(template: str, error: float, *values: float) -> Math:
    """Fill `template` with `values`, rounded at the second significant digit of `error`."""
    if not _is_valid_error(error) or not all(map(math.isfinite, values)):
        return Math(template.format(*(format_number(value).tex for value in values)), values[0])
    last_digit = _compute_exponent(error) - 1
    exponent = _compute_exponent(max(error, *map(abs, values)))
    is_short = exponent in _FIXED_POINT_EXPONENTS and last_digit >= _FIXED_POINT_EXPONENTS[0] - 1
    if is_short or -2 <= exponent <= 2:
        exponent = 0
    decimals = max(exponent - last_digit, 0)
    mantissas = (round(value, -last_digit) / 10**exponent for value in values)
    text = template.format(*(f"{mantissa:z.{decimals}f}" for mantissa in mantissas))
    if exponent:
        text = (f"({text})" if r"\pm" in template else text) + rf"\times10^{{{exponent}}}"
    return Math(text, values[0])


def _compute_exponent(value: float) -> int:
    """Return the decimal exponent of `value` after rounding it to two significant digits."""
    return int(f"{value:.1e}".split("e")[1])
