"""Expressions that print as a derivation is written, and that `.doit()` works out."""

import operator
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from typing import Any, ClassVar

import sympy
from sympy.core.symbol import Str

from npi_exact.derivations.printing import plain
from npi_exact.derivations.prose import as_latex
from npi_exact.formulas.equations import Expr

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
