"""Users' text as LaTeX that any engine sets."""

import re
import unicodedata
from functools import cache

from npi_exact.output.text import printable

# In place of pylatexenc's: these would join what follows, or need a package.
_OWN_ESCAPES = (
    {character: f"{{{character}}}" for character in "[]*`"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"\N{PRIME}": "$'$", "\N{MODIFIER LETTER PRIME}": "$'$", "\N{MINUS SIGN}": "$-$"}
    | {"\N{INCREMENT}": r"$\Delta$", "\N{DIVISION SLASH}": "/", "\N{FRACTION SLASH}": "/"}
    | {"\N{LESS-THAN OR SLANTED EQUAL TO}": r"$\leq$"}
    | {"\N{GREATER-THAN OR SLANTED EQUAL TO}": r"$\geq$"}
)
# TeX has no Greek letter where a Latin one looks the same.
_OWN_ESCAPES |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # noqa: RUF001
# LaTeX's default font encoding lacks these.
_IN_T1 = "«»„ÐðÞþĄąĐđĘęĮįŊŋŲų"
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}


def escape(text: str) -> str:
    """Letters that LaTeX reads as they are stay, so that any engine sets them in its own fonts.

    >>> print(escape("10⁹/L, Stage Ⅱ, 5%"))
    10\\textsuperscript{9}/L, Stage II, 5\\%
    """
    escaped = "".join(map(_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub("-(?=-)", "-{}", escaped)


@cache
def _character(character: str) -> str:
    if character in _OWN_ESCAPES:
        return _OWN_ESCAPES[character]
    if unicodedata.category(character) == "Zs" and character != "\N{NO-BREAK SPACE}":
        return " "
    # Unicode says what a superscript, a Roman numeral or a ligature is made of.
    tag, _, _ = unicodedata.decomposition(character).partition(" ")
    plain = unicodedata.normalize("NFKC", character)
    if tag.startswith("<") and not plain.startswith(" "):
        return f"{_SCRIPTS[tag]}{{{escape(plain)}}}" if tag in _SCRIPTS else escape(plain)
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    latex: str = get_builtin_uni2latex_dict().get(ord(character), character)
    if symbol := re.fullmatch(r"\\ensuremath\{(.*)\}", latex):
        return f"${symbol[1]}$"
    if character in _IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont{latex}}}"
    if character.isascii():
        return f"{{{latex}}}" if re.search(r"\\[a-z]+$", latex) else latex
    return character
