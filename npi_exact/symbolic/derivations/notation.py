"""Unevaluated SymPy expressions that print as they would be written by hand, in text or LaTeX."""

import operator
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import partial
from itertools import groupby
from typing import Any, ClassVar, TypeAlias

import sympy
from sympy import Expr, sympify
from sympy.core.symbol import Str
from sympy.printing.latex import LatexPrinter
from sympy.printing.printer import Printer
from sympy.printing.str import StrPrinter

from npi_exact.core import integers
from npi_exact.core.decimals import for_people, number_text, round_ratio
from npi_exact.report.document import Math
from npi_exact.report.latex import latex_number

# Prints a subexpression in the format of the expression that holds it.
_Show: TypeAlias = Callable[[Expr], str]

_LONGEST_INTEGER, _NARROW = 14, 40
_ABOUT = " (about {})"
_SYMBOLS_IN_ORDER = "nmjkrsvi"
# A sum is written whole if it takes no more characters than this.
_LONGEST_SUM = 84
# From mathematics as the text format shows it to LaTeX, in this order.
_LATEX_SUBSTITUTIONS = (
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
    r"""Translate plain-text mathematics to LaTeX.

    >>> print(as_latex("lower P(X_(3) <= c)"), as_latex("A(n)"), as_latex("Y in I_11"))
    \underline{P}(X_{(3)} \leq c) A_{(n)} Y \in I_{11}
    """
    for plain, latex in _LATEX_SUBSTITUTIONS:
        mathematics = re.sub(plain, latex, mathematics)
    return mathematics


def plain(expression: Expr | int) -> str:
    return str(_Plain().doprint(sympify(expression)))


def pieces(expressions: Sequence[Expr]) -> list[Math]:
    """A chain of equal expressions, or one inequality, ready to print. Fractions get decimals."""
    first, *rest = expressions
    if not rest:
        texts = (plain(side) + _decimal(side, _ABOUT, " (= {})") for side in first.args)
        left, right = (
            _latex(side) + latex_number(_decimal(side, r" \;({{\approx}}\,{})", r" \;({{=}}\,{})"))
            for side in first.args
        )
        parts = [left, first.latex % ("", right)]
        return [Math(first.plain % tuple(texts), first.latex % (left, right), parts)]
    # 31/35 would otherwise stand twice: as counted, and as reduced.
    distinct = [list(same)[-1] for _, same in groupby(expressions, plain)]
    return [_piece("= " if place else "", x, x is distinct[-1]) for place, x in enumerate(distinct)]


def _piece(relation: str, expression: Expr, is_last: bool) -> Math:
    """One link of a chain. The last gets its decimal, and a long sum places to break at."""
    text, latex = relation + plain(expression), relation + _latex(expression)
    if is_last:
        text += _decimal(expression, _ABOUT, " = {}")
        latex += latex_number(_decimal(expression, r" \approx {}", " = {}"))
    if len(text) > _NARROW and isinstance(expression, Ratio) and (row := expression.in_a_row()):
        return Math(text, latex, [relation + row[0], *row[1:]])
    return Math(text, latex, [latex])


def _latex(expression: Expr) -> str:
    return str(_Latex().doprint(expression))


def decimal(value: Fraction) -> tuple[str, bool]:
    """A fraction's first digits, and whether they are all of it.

    >>> decimal(Fraction(1, 2)), decimal(Fraction(-4, 3))
    (('0.5', True), ('-1.333', False))
    """
    # Only a Youden index lies outside [0, 1].
    top, bottom = abs(value).as_integer_ratio()
    digits = for_people(value) if 0 < value < 1 else round_ratio(top, bottom, 4)
    text = f"{'-' if value < 0 else ''}{digits}"
    is_exact = " " not in text and Fraction(text) == value
    return number_text(value) if is_exact else text, is_exact


def _decimal(value: Expr, about: str, exactly: str) -> str:
    """A fraction's decimal in the template `about` or `exactly`. Anything else has none."""
    if not value.is_Rational or value.is_Integer:
        return ""
    text, is_exact = decimal(Fraction(value.p, value.q))
    return (exactly if is_exact else about).format(text)


def _shortened(number: int, dots: str, length: str) -> str:
    """An integer's digits or, if they are many, its first and last few and their number."""
    text = integers.integer_text(number)
    if len(text) <= _LONGEST_INTEGER:
        return text
    return text[:5] + dots + text[-2:] + length % len(text)


class _TermOrder(Printer):  # type: ignore[misc]
    """Prints n + m + 1 - j, where SymPy would print -j + m + n + 1."""

    def _print_Add(self, total: Expr, order: Any = None) -> Any:
        def place(term: Expr) -> tuple[bool, bool, int]:
            symbol = str(term).lstrip("-")
            return term.could_extract_minus_sign(), term.is_Number, _SYMBOLS_IN_ORDER.find(symbol)

        return super()._print_Add(sympy.Add(*sorted(total.args, key=place), evaluate=False), "none")


class _Plain(_TermOrder, StrPrinter):  # type: ignore[misc]
    def _print_Rational(self, value: Expr) -> str:
        top, bottom = (_shortened(part, "...", "[%d]") for part in (value.p, value.q))
        return top if value.q == 1 else f"{top}/{bottom}"

    _print_Integer = _print_Rational


class _Latex(_TermOrder, LatexPrinter):  # type: ignore[misc]
    def _print_Rational(self, value: Expr) -> str:
        top, bottom = (_shortened(part, r"{\ldots}", "_{[%d]}") for part in (value.p, value.q))
        return top if value.q == 1 else rf"\frac{{{top}}}{{{bottom}}}"


class _Unevaluated(sympy.Expr):  # type: ignore[misc]
    """Prints its arguments into a template. Only `doit` applies its `value` function to them."""

    is_commutative = True
    plain: ClassVar[str]
    latex: ClassVar[str]

    def __new__(cls, *arguments: Expr | int | Fraction) -> Any:
        return super().__new__(cls, *map(sympify, arguments))

    def doit(self, **hints: Any) -> Expr:
        return self.value(*(argument.doit(**hints) for argument in self.args))

    def text(self, show: _Show, is_latex: bool) -> str:
        return (self.latex if is_latex else self.plain) % tuple(map(show, self.args))

    def _sympystr(self, printer: Any) -> str:
        return self.text(printer.doprint, is_latex=False)

    def _latex(self, printer: Any) -> str:
        # LatexPrinter's own `doprint` may put dollar signs around each subexpression.
        return self.text(partial(Printer.doprint, printer), is_latex=True)


class Named(_Unevaluated):
    """A quantity that prints as its name, such as P(X_(1) <= c), and stands for its definition."""

    @classmethod
    def of(cls, name: str, definition: Expr | int | Fraction) -> Expr:
        return cls(Str(name), definition)

    def doit(self, **hints: Any) -> Expr:
        return self.args[1].doit(**hints)

    def text(self, show: _Show, is_latex: bool) -> str:
        name = str(self.args[0].name)
        return f"{{{as_latex(name)}}}" if is_latex else name


class Choose(_Unevaluated):
    """A binomial coefficient. It does not commute, so a product keeps the paper's order."""

    is_commutative = False
    plain, latex, value = "binom(%s, %s)", r"\binom{%s}{%s}", sympy.binomial


class Factorial(_Unevaluated):
    value = sympy.factorial

    def text(self, show: _Show, is_latex: bool) -> str:
        return f"{_factor(show, *self.args)}!"


class Ceiling(_Unevaluated):
    plain, latex, value = "ceil(%s)", r"\left\lceil %s \right\rceil", sympy.ceiling


class Above(_Unevaluated):
    """An inequality. SymPy's own would turn into `True` when unpickled."""

    plain, latex, value = "%s > %s", "%s > %s", sympy.Gt


class NotAbove(_Unevaluated):
    plain, latex, value = "%s <= %s", r"%s \leq %s", sympy.Le


def compared(left: Fraction, right: Fraction) -> Expr:
    """Whichever holds of left > right and left <= right."""
    return (Above if left > right else NotAbove)(left, right)


class Ratio(_Unevaluated):
    """Favourable orderings over all orderings, not yet reduced."""

    value = staticmethod(operator.truediv)

    def text(self, show: _Show, is_latex: bool) -> str:
        top, bottom = self.args
        if is_latex and isinstance(bottom, Choose) and top != 1:
            return f"{show(top)} {{{show(bottom)}}}^{{-1}}"  # Binomials would shrink in a fraction.
        if is_latex:
            return rf"\frac{{{show(top)}}}{{{show(bottom)}}}"
        above, below = _factor(show, top), _factor(show, bottom)
        if isinstance(bottom, Times) and len(bottom.args) > 1:
            below = f"({below})"
        return f"{above} / {below}" if " " in above + below else f"{above}/{below}"

    def in_a_row(self) -> list[str]:
        """The LaTeX of (a + b + c) / N, in parts that a narrow page can break. Empty for no sum."""
        top, bottom = self.args
        if not isinstance(top, Plus):
            return []
        terms = (r"\cdots" if term is None else _latex(term) for term in top.shown())
        *parts, last = (f"+ {term}" if place else f"({term}" for place, term in enumerate(terms))
        divisor = f"({_latex(bottom)})" if " " in plain(bottom) else _latex(bottom)
        return [*parts, f"{last})", f"/ {divisor}"]


class Series(_Unevaluated):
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


class Times(_Unevaluated):
    value = sympy.Mul

    def text(self, show: _Show, is_latex: bool) -> str:
        factors = (_factor(show, factor) for factor in self.args)
        if is_latex and all(isinstance(factor, Choose) for factor in self.args):
            return "".join(factors)
        return (r" \times " if is_latex else " * ").join(factors)


class Minus(_Unevaluated):
    plain, latex, value = "%s - %s", "%s - %s", staticmethod(operator.sub)


class Plus(_Unevaluated):
    """A sum written out. A long one prints its first terms and its last, but holds them all."""

    value = sympy.Add

    def shown(self) -> list[Expr | None]:
        """The terms to print, with None in place of those left out."""
        return _abridged(self.args, lambda term: term)

    def text(self, show: _Show, is_latex: bool) -> str:
        dots = r"\cdots" if is_latex else "..."
        return " + ".join(dots if term is None else show(term) for term in self.shown())


class Terms(Plus):
    """A `Series` written out. Only the terms that are printed are worked out."""

    def shown(self) -> list[Expr | None]:
        (series,) = self.args
        return _abridged(series.indices(), series.term)


def _factor(show: _Show, part: Expr) -> str:
    """A part as a factor of a product or a quotient: in brackets, if it is a sum."""
    text = show(part)
    return f"({text})" if isinstance(part, sympy.Add | Plus | Minus) and " " in text else text


def _abridged(places: Sequence[Any], term_at: Any) -> list[Expr | None]:
    """The terms at these places if they fit a line, or else the first ones, None, and the last."""

    def fits(terms: list[Expr]) -> bool:
        return len(" + ".join(map(plain, terms))) <= _LONGEST_SUM

    if len(places) <= _LONGEST_SUM // len("1 + "):
        whole = list(map(term_at, places))
        if len(whole) <= 2 or fits(whole):
            return whole or [sympy.Integer(0)]
    first, second, last = map(term_at, (places[0], places[1], places[-1]))
    return [first, second, None, last] if fits([first, second, last]) else [first, None, last]
