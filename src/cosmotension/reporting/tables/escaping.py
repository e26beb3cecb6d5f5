"""Escaping of arbitrary text as LaTeX that pdfLaTeX compiles without further packages."""

import unicodedata
from functools import cache

_REPLACEMENTS = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{character: f"{{{character}}}" for character in "[]*`"},
    **dict.fromkeys("\n\r\t", " "),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\texttt{\char34}",
    **{"–": "--", "—": "---", "‘": "{`}", "’": "'", "“": "{``}", "”": "''", "…": r"\ldots{}"},
    **{"ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}", "æ": r"\ae{}"},
    **{"ℓ": r"$\ell$", "−": "$-$", "±": r"$\pm$", "×": r"$\times$", "°": r"$^\circ$"},
    **{"≤": r"$\le$", "≥": r"$\ge$", "≈": r"$\approx$", "·": r"$\cdot$", "☉": r"$\odot$"},
}
_ACCENTS = {
    **{"\u0300": "`", "\u0301": "'", "\u0302": "^", "\u0303": "~", "\u0304": "=", "\u0306": "u"},
    **{"\u0307": ".", "\u0308": '"', "\u030a": "r", "\u030b": "H", "\u030c": "v", "\u0327": "c"},
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"  # the others look like Latin letters


def escape_latex(text: str) -> str:
    return "".join(map(_escape_character, unicodedata.normalize("NFC", text)))


@cache
def _escape_character(character: str) -> str:
    """Return the LaTeX of `character`, or its code point if LaTeX's default fonts lack it."""
    if character in _REPLACEMENTS or " " <= character <= "~":
        return _REPLACEMENTS.get(character, character)
    base, *marks = list(unicodedata.normalize("NFKD", character))
    decomposition = unicodedata.decomposition(character).partition(" ")[0]
    if decomposition in ("<sub>", "<super>"):
        script = "_" if decomposition == "<sub>" else "^"
        return rf"${script}{{\mbox{{\tiny {_escape_character(base)}}}}}$"
    if len(marks) == 1 and marks[0] in _ACCENTS and base.isascii():
        return f"\\{_ACCENTS[marks[0]]}{{{_escape_character(base)}}}"
    if base != character:
        return "".join(
            _escape_character(part) for part in (base, *marks) if not unicodedata.combining(part)
        )
    if character in _GREEK:
        name = unicodedata.name(character).replace("LAMDA", "LAMBDA").split()[-1]
        return f"$\\{name.title() if character.isupper() else name.lower()}$"
    return f"{{[}}U+{ord(character):04X}{{]}}"
