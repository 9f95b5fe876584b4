"""Expressions as plain text and as LaTeX, with long numbers shortened."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from sympy import sympify
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from npi_exact.arithmetic import integers
from npi_exact.arithmetic.decimals import for_people, round_ratio
from npi_exact.formulas.equations import Expr
from npi_exact.output.latex import number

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
