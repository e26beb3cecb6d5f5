"""Math that is written once in LaTeX and also rendered as HTML. A plain string is always text."""

import html
import math
import re
import unicodedata
from dataclasses import dataclass, field

from cosmotension.parameters import PARAMETERS, get_symbol
from cosmotension.probes.catalog import NUISANCES
from cosmotension.probes.supernovae.zero_points import ZERO_POINT_PREFIX
from cosmotension.probes.symbols import format_parameter_latex
from cosmotension.probes.two_point import nuisances

_COMMAND_CHARACTERS = {
    **{"pm": "±", "times": "×", "ell": "ℓ", "infty": "∞", "partial": "∂", "hat": "", "sum": "Σ"},
    **{"mathrm": "", "rm": "", ",": "\N{THIN SPACE}", " ": " ", "%": "%", "-": "−"},
    "ln": "ln\N{THIN SPACE}",
}
_RECOGNIZED_POINT_NAMES = {name for name in (*PARAMETERS, *NUISANCES) if len(name) > 1} - {"age"}


@dataclass(frozen=True)
class Math:
    """Trusted LaTeX for math mode. A table sorts it by `value`, unless that is NaN."""

    tex: str
    value: float = field(default=math.nan, compare=False)


def get_parameter_label(name: str) -> Math | str:
    """Return the symbol and unit of a built-in parameter, or the name of a user-defined one."""
    if name.startswith(ZERO_POINT_PREFIX):
        return f"zero point of {name.removeprefix(ZERO_POINT_PREFIX)} [mag]"
    if prefix := nuisances.get_nuisance_prefix(name):  # two surveys' parameters share a symbol
        survey = re.sub(r"[^A-Za-z0-9]", r"\\ ", name.removeprefix(prefix))
        return Math(rf"{format_parameter_latex(name)}\ \mathrm{{({survey})}}")
    return Math(format_parameter_latex(name)) if get_symbol(name) or name in NUISANCES else name


def get_point_label(name: str) -> Math | str:
    """
    Return the label of a point or group: a parameter's symbol if it is named after one.

    Single letters are not recognized, as they may mean anything.
    """
    is_parameter = name in _RECOGNIZED_POINT_NAMES or nuisances.get_nuisance_prefix(name)
    return get_parameter_label(name) if is_parameter else name


def parse_inline_math(text: str) -> Math | str:
    """Parse trusted `text` in which dollar signs enclose math."""
    if "$" not in text:
        return text
    parts = enumerate(text.split("$"))
    return Math("".join(part if i % 2 else rf"\mbox{{{part}}}" for i, part in parts if part))


def to_html(cell: Math | str) -> str:
    """Escape text, or convert math to HTML."""
    if isinstance(cell, str):
        return html.escape(cell)
    text = re.sub(r"\\([a-zA-Z]+|.)|-", _convert_command, cell.tex.replace(r"\mbox", ""))
    text = re.sub(r"([_^])(\{[^{}]*\}|.)", _convert_script, html.escape(text))
    return text.replace("{", "").replace("}", "")


def _convert_command(match: re.Match[str]) -> str:
    """Return the Unicode character of a LaTeX command, or its name if there is none."""
    name = match[1] or match[0]
    if name in _COMMAND_CHARACTERS:
        return _COMMAND_CHARACTERS[name]
    letter = f"{'CAPITAL' if name[0].isupper() else 'SMALL'} LETTER {name.upper()}"
    try:
        return unicodedata.lookup(f"GREEK {letter.replace('LAMBDA', 'LAMDA')}")
    except KeyError:
        return name


def _convert_script(match: re.Match[str]) -> str:
    """Return the HTML element of a subscript or superscript."""
    tag = "sub" if match[1] == "_" else "sup"
    return f"<{tag}>{match[2]}</{tag}>"
