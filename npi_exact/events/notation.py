"""How events are written, as text and as LaTeX."""

import math
import re
from typing import NamedTuple

from npi_exact.arithmetic.decimals import number_text
from npi_exact.events.samples import Point
from npi_exact.events.statements import Below

_LATEX = {
    "<=": r"\leq",
    ">=": r"\geq",
    "==": "=",
    "!=": r"\neq",
    "&": r"\wedge",
    "|": r"\vee",
    "~": r"\neg",
    "*": r"\cdot",
}
_SPECIAL = {character: rf"\{character}" for character in "#$%&_{}"} | {
    "\\": r"\backslash",
    "^": r"\hat{}",
    "~": r"{\sim}",
}


class Notation(NamedTuple):
    text: str
    latex: str

    def then(self, symbol: str, other: "Notation") -> "Notation":
        """This and the other, with an operator between them."""
        latex = _LATEX.get(symbol, symbol)
        return Notation(f"{self.text} {symbol} {other.text}", f"{self.latex} {latex} {other.latex}")

    def bracketed(self) -> "Notation":
        return Notation(f"({self.text})", rf"\left({self.latex}\right)")

    def negated(self, symbol: str) -> "Notation":
        return Notation(symbol + self.text, _LATEX.get(symbol, symbol) + self.latex)


def of_number(number: Point) -> Notation:
    if isinstance(number, float):
        return Notation(str(number), str(number).replace("inf", r"\infty"))
    text = number_text(number)
    digits, _, exponent = text.partition("e")
    return Notation(text, rf"{digits} \times 10^{{{exponent}}}" if exponent else text)


def _of_name(name: str) -> Notation:
    if len(name) == 1 and name.isascii() and name.isalpha():
        return Notation(name, name)
    # Jupyter and LaTeX escape differently inside \text, so special characters stand outside it.
    runs = re.findall(r"[#$%&_{}\\^~]|[^#$%&_{}\\^~]+", name)
    return Notation(
        name, "{" + "".join(_SPECIAL.get(run, rf"\text{{{run}}}") for run in runs) + "}"
    )


def of_order(name: str, r: int) -> Notation:
    return Notation(f"{name}({r})", f"{_of_name(name).latex}_{{({r})}}")


def of_count(start: Below, stop: Below) -> Notation:
    """The number of future values that `stop` counts and `start` does not."""
    inner = _of_name(start.sample.name)
    if stop.number == math.inf and start.number != -math.inf:
        inner = inner.then(">" if start.inclusive else ">=", of_number(start.number))
    elif start.number != -math.inf:
        inner = of_number(start.number).then("<" if start.inclusive else "<=", inner)
    if stop.number != math.inf:
        inner = inner.then("<=" if stop.inclusive else "<", of_number(stop.number))
    return Notation(f"#{{{inner.text}}}", rf"\#\{{{inner.latex}\}}")
