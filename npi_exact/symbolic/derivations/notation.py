"""Sentences with mathematics in them, and expressions that print as a derivation is written."""

import operator
import re
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any, ClassVar, NamedTuple

import sympy
from sympy import sympify
from sympy.core.symbol import Str
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from npi_exact.core import integers
from npi_exact.core.decimals import for_people, round_ratio
from npi_exact.report.latex import number
from npi_exact.symbolic.formulas import Expr

# From mathematics as the text format shows it to LaTeX, in this order.
_SPELLINGS = (
    (r"_(\([^)]*\)|\w+)", r"_{\1}"),
    (r"\bA(\([^)]*\))", r"A_{\1}"),
    (r"\b(?!lower|upper|in\b|alpha|beta)[A-Za-z]{2,}\b", r"\\mathrm{\g<0>}"),
    (r"lower ([^(]+)", r"\\underline{\1}"),
    (r"upper ([^(]+)", r"\\overline{\1}"),
    (r"\b(in|alpha|beta)\b", r"\\\1"),
    (r"<=", r"\\leq"),
    (r">=", r"\\geq"),
    (r"\*", r"\\times"),
    (r"\.\.\.", r"\\ldots"),
)


def as_latex(mathematics: str) -> str:
    r"""
    >>> print(as_latex("lower P(X_(3) <= c)"), as_latex("A(n)"), as_latex("Y in I_11"))
    \underline{P}(X_{(3)} \leq c) A_{(n)} Y \in I_{11}
    """
    for plain, latex in _SPELLINGS:
        mathematics = re.sub(plain, latex, mathematics)
    return mathematics


class Prose(str):
    """Plain text that knows its `parts`, which are words and mathematics in turn."""

    parts: tuple[str, ...]


def say(template: str, *names: object) -> Prose:
    """The template has mathematics between dollar signs, and a `%s` for each of the `names`.

    >>> say("%s has $n = 3$.", "$x$").parts
    ('$x$ has ', 'n = 3', '.')
    """
    waiting = iter(names)
    return _of([re.sub("%s", lambda _: str(next(waiting)), part) for part in template.split("$")])


def parts(text: str) -> tuple[str, ...]:
    """An ordinary string is all words."""
    return text.parts if isinstance(text, Prose) else (text,)


def together(*sentences: str) -> Prose:
    """Those of the sentences that are not empty, as one paragraph."""
    found = [""]
    for sentence in filter(None, sentences):
        first, *rest = parts(sentence)
        found[-1] += f" {first}" if any(found) else first
        found += rest
    return _of(found)


def tied(words: str, tie: str) -> str:
    """With a space that does not break in `Equation (2)` and `(n = 10)`."""
    return words.replace("Equation (", f"Equation{tie}(").replace("(n = ", f"(n{tie}={tie}")


def _of(pieces: list[str]) -> Prose:
    prose = Prose("".join(pieces))
    prose.parts = tuple(pieces)
    return prose


class Told:
    """What the reader has been told already, so that nothing is explained twice."""

    def __init__(self) -> None:
        self._topics: set[Hashable] = set()

    def is_new(self, *topic: Hashable) -> bool:
        """True the first time only."""
        is_new = topic not in self._topics
        self._topics.add(topic)
        return is_new

    def once(self, template: str) -> str:
        """The sentence that `say` makes of it, or nothing if it has been said."""
        return say(template) if self.is_new(template) else ""


_LONGEST_INTEGER, _NARROW = 14, 40
_ABOUT = " (about {})"
_SYMBOLS_IN_ORDER = "nmjkrsvi"


class Piece(NamedTuple):
    """An expression with the relation before it. A line may break between pieces.

    `short_parts` is the LaTeX again, cut up for a narrow page.
    """

    plain: str
    latex: str
    short_parts: Sequence[str]


def plain(expression: Expr | int) -> str:
    return str(_Plain().doprint(sympify(expression)))


def pieces(expressions: Sequence[Expr]) -> list[Piece]:
    """A chain of equal expressions, or one inequality. Fractions get their decimals."""
    first, *rest = expressions
    if not rest:
        texts = (plain(side) + _decimal(side, _ABOUT) for side in first.args)
        sides = (
            _latex(side) + number(_decimal(side, r" \;({{\approx}}\,{})")) for side in first.args
        )
        latex = first.latex % tuple(sides)
        return [Piece(first.plain % tuple(texts), latex, [latex])]
    # 31/35 would otherwise stand twice: as counted, and as reduced.
    distinct = [list(same)[-1] for _, same in groupby(expressions, plain)]
    return [_piece("= " if place else "", x, x is distinct[-1]) for place, x in enumerate(distinct)]


def _piece(relation: str, expression: Expr, is_last: bool) -> Piece:
    text, latex = relation + plain(expression), relation + _latex(expression)
    if is_last:
        text += _decimal(expression, _ABOUT)
        latex += number(_decimal(expression, r" \approx {}"))
    if (
        len(text) > _NARROW
        and hasattr(expression, "in_a_row")
        and (row := expression.in_a_row(_latex))
    ):
        return Piece(text, latex, [relation + row[0], *row[1:]])
    return Piece(text, latex, [latex])


def _latex(expression: Expr) -> str:
    return str(_Latex().doprint(expression))


def _decimal(value: Expr, template: str) -> str:
    """A fraction's first digits. Only a Youden index lies outside [0, 1]."""
    if not value.is_Rational or value.is_Integer:
        return ""
    if 0 < value.p < value.q:
        return template.format(for_people(integers.plain(value)))
    return template.format(f"{'-' if value.p < 0 else ''}{round_ratio(abs(value.p), value.q, 4)}")


def _shortened(number: int, dots: str, length: str) -> str:
    text = integers.integer_text(number)
    if len(text) <= _LONGEST_INTEGER:
        return text
    return text[:5] + dots + text[-2:] + length % len(text)


class _AsWritten:
    """Prints n + m + 1 - j, where SymPy would print -j + m + n + 1."""

    def _as_ordered_terms(self, total: Expr, order: Any = None) -> list[Expr]:
        def place(term: Expr) -> tuple[bool, bool, int]:
            symbol = str(term).lstrip("-")
            return term.could_extract_minus_sign(), term.is_Number, _SYMBOLS_IN_ORDER.find(symbol)

        return sorted(total.args, key=place)


class _Plain(_AsWritten, StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, value: Expr) -> str:
        top, bottom = (_shortened(part, "...", "[%d]") for part in (value.p, value.q))
        return top if value.q == 1 else f"{top}/{bottom}"

    _print_Integer = _print_Rational


class _Latex(_AsWritten, LatexPrinter):  # type: ignore[misc]
    def _print_Rational(self, value: Expr) -> str:
        top, bottom = (_shortened(part, r"{\ldots}", "_{[%d]}") for part in (value.p, value.q))
        return top if value.q == 1 else rf"\frac{{{top}}}{{{bottom}}}"


# A sum is written whole if it takes no more characters than this.
_LONGEST_SUM = 84


class _Written(sympy.Expr):  # type: ignore[misc]
    """It prints its arguments into a template, and stays as it is until worked out."""

    is_commutative = True
    plain: ClassVar[str]
    latex: ClassVar[str]

    def __new__(cls, *arguments: Expr | int | Fraction) -> Any:
        return super().__new__(cls, *map(sympy.sympify, arguments))

    def doit(self, **hints: Any) -> Expr:
        return self.value(*(argument.doit(**hints) for argument in self.args))

    def _sympystr(self, printer: Any) -> str:
        return self.plain % tuple(map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return self.latex % tuple(map(printer._print, self.args))


class Named(_Written):
    """A quantity that prints as its name, such as P(X_(1) <= c), and stands for its definition."""

    @classmethod
    def of(cls, name: str, definition: Expr | int | Fraction) -> Expr:
        return cls(Str(name), definition)

    def doit(self, **hints: Any) -> Expr:
        return self.args[1].doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return str(self.args[0].name)

    def _latex(self, printer: Any) -> str:
        return f"{{{as_latex(self.args[0].name)}}}"


class Choose(_Written):
    """A binomial coefficient. It does not commute, so a product keeps the paper's order."""

    is_commutative = False
    plain, latex, value = "binom(%s, %s)", r"\binom{%s}{%s}", sympy.binomial


class Factorial(_Written):
    value = sympy.factorial

    def _sympystr(self, printer: Any) -> str:
        return f"{_factor(printer, *self.args)}!"

    _latex = _sympystr


class Ceiling(_Written):
    plain, latex, value = "ceil(%s)", r"\left\lceil %s \right\rceil", sympy.ceiling


class Above(_Written):
    """An inequality. SymPy's own would turn into `True` when unpickled."""

    plain, latex, value = "%s > %s", "%s > %s", sympy.Gt


class NotAbove(_Written):
    plain, latex, value = "%s <= %s", r"%s \leq %s", sympy.Le


class Ratio(_Written):
    """Favourable orderings over all orderings, not yet reduced."""

    latex, value = r"\frac{%s}{%s}", staticmethod(operator.truediv)

    def _sympystr(self, printer: Any) -> str:
        top, bottom = _factor(printer, self.args[0]), _factor(printer, self.args[1])
        if isinstance(self.args[1], Times) and len(self.args[1].args) > 1:
            bottom = f"({bottom})"
        return f"{top} / {bottom}" if " " in top + bottom else f"{top}/{bottom}"

    def _latex(self, printer: Any) -> str:
        top, bottom = self.args
        if isinstance(bottom, Choose) and top != 1:  # Binomials would shrink in a fraction.
            return f"{printer._print(top)} {{{printer._print(bottom)}}}^{{-1}}"
        return super()._latex(printer)

    def in_a_row(self, latex: Callable[[Expr], str]) -> list[str]:
        """(a + b + c) / N in parts, between which a narrow page can break. Empty for no sum."""
        top, bottom = self.args
        if not isinstance(top, Plus):
            return []
        terms = (r"\cdots" if term is None else latex(term) for term in top.shown())
        *parts, last = (f"+ {term}" if place else f"({term}" for place, term in enumerate(terms))
        return [
            *parts,
            f"{last})",
            f"/ ({latex(bottom)})" if " " in plain(bottom) else f"/ {latex(bottom)}",
        ]


class Series(_Written):
    """The sum of a term as its index runs from first to last: (index, first, last, term)."""

    plain, latex = "sum over %s = %s..%s of %s", r"\sum_{%s = %s}^{%s} %s"

    def term(self, value: int) -> Expr:
        index, _, _, term = self.args
        return term.xreplace({index: sympy.Integer(value)}).doit()

    def indices(self) -> range:
        _, first, last, _ = self.args
        return range(first, last + 1)

    def doit(self, **hints: Any) -> Expr:
        return sympy.Add(*map(self.term, self.indices()))


class _Joined(_Written):
    """Any number of parts, apart and in order. `plain` and `latex` stand between them."""

    def shown(self) -> Iterable[Expr | None]:
        """The parts to print, with None for those left out."""
        return list(self.args)

    def part(self, printer: Any, part: Expr) -> str:
        return str(printer._print(part))

    def _sympystr(self, printer: Any) -> str:
        return self.plain.join("..." if x is None else self.part(printer, x) for x in self.shown())

    def _latex(self, printer: Any) -> str:
        texts = (r"\cdots" if x is None else self.part(printer, x) for x in self.shown())
        return self.latex.join(texts)


class Times(_Joined):
    plain, latex, value = " * ", r" \times ", sympy.Mul

    def part(self, printer: Any, part: Expr) -> str:
        return _factor(printer, part)

    def _latex(self, printer: Any) -> str:
        if all(isinstance(factor, Choose) for factor in self.args):
            return "".join(map(printer._print, self.args))
        return super()._latex(printer)


class Minus(_Joined):
    plain, latex, value = " - ", " - ", staticmethod(operator.sub)


class Plus(_Joined):
    """A sum written out. A long one prints its first terms and its last, but holds them all."""

    plain, latex, value = " + ", " + ", sympy.Add

    def shown(self) -> Iterable[Expr | None]:
        return _abridged(self.args, lambda term: term)


class Terms(Plus):
    """A `Series` written out. Only the terms that are printed are worked out."""

    def shown(self) -> Iterable[Expr | None]:
        (series,) = self.args
        return _abridged(series.indices(), series.term)


def _factor(printer: Any, part: Expr) -> str:
    """A sum needs brackets to be multiplied or divided."""
    text = str(printer._print(part))
    return f"({text})" if isinstance(part, sympy.Add | Plus | Minus) and " " in text else text


def _abridged(places: Sequence[Any], term_at: Any) -> list[Expr | None]:
    def fits(terms: list[Expr]) -> bool:
        return len(" + ".join(map(plain, terms))) <= _LONGEST_SUM

    if len(places) <= _LONGEST_SUM // len("1 + "):
        whole = list(map(term_at, places))
        if len(whole) <= 2 or fits(whole):
            return whole or [sympy.Integer(0)]
    first, second, last = map(term_at, (places[0], places[1], places[-1]))
    return [first, second, None, last] if fits([first, second, last]) else [first, None, last]
