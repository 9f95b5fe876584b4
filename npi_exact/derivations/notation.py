"""Expressions that print as a derivation is written, and that `.doit()` works out."""

from typing import Any

import sympy
from sympy.core.symbol import Str

from npi_exact.formulas.equations import Expr


class Named(sympy.Expr):  # type: ignore[misc]
    """A probability that prints as its event, and stands for its definition."""

    is_commutative = True

    @classmethod
    def of(cls, plain: str, latex: str, definition: Expr) -> Expr:
        return cls(Str(plain), Str(latex), definition)

    @property
    def free_symbols(self) -> Any:
        return self.args[2].free_symbols

    def doit(self, **hints: Any) -> Expr:
        return self.args[2].doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        return str(self.args[0].name)

    def _latex(self, printer: Any) -> str:
        return str(self.args[1].name)


class Choose(sympy.Function):  # type: ignore[misc]
    """A binomial coefficient that is not worked out until asked."""

    is_commutative = True

    def doit(self, **hints: Any) -> Expr:
        return sympy.binomial(*(argument.doit(**hints) for argument in self.args))

    def _sympystr(self, printer: Any) -> str:
        return "C({}, {})".format(*map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return r"\binom{{{}}}{{{}}}".format(*map(printer._print, self.args))


class Ratio(sympy.Expr):  # type: ignore[misc]
    """Favourable orderings over all orderings, not yet reduced."""

    is_commutative = True

    def doit(self, **hints: Any) -> Expr:
        return self.args[0].doit(**hints) / self.args[1].doit(**hints)

    def _sympystr(self, printer: Any) -> str:
        top, bottom = map(printer._print, self.args)
        return f"({top}) / {bottom}" if " " in top else f"{top} / {bottom}"

    def _latex(self, printer: Any) -> str:
        top, bottom = map(printer._print, self.args)
        if isinstance(self.args[0], Series):
            return rf"\frac{{1}}{{{bottom}}} {top}"
        return rf"\frac{{{top}}}{{{bottom}}}"


class Series(sympy.Expr):  # type: ignore[misc]
    """The sum of `term` as `index` runs from `first` to `last`: (term, index, first, last)."""

    is_commutative = True

    @property
    def free_symbols(self) -> Any:
        return super().free_symbols - {self.args[1]}

    def term(self, value: int) -> Expr:
        return self.args[0].xreplace({self.args[1]: sympy.Integer(value)}).doit()

    def indices(self) -> range:
        return range(self.args[2], self.args[3] + 1)

    def doit(self, **hints: Any) -> Expr:
        return sympy.Add(*map(self.term, self.indices()))

    def _sympystr(self, printer: Any) -> str:
        return "sum over {1} = {2}..{3} of {0}".format(*map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return r"\sum_{{{1} = {2}}}^{{{3}}} {0}".format(*map(printer._print, self.args))


class Terms(sympy.Expr):  # type: ignore[misc]
    """A series written out. A long one prints its first terms and its last, but holds them all."""

    is_commutative = True

    def doit(self, **hints: Any) -> Expr:
        return self.args[0].doit(**hints)

    def _written(self, printer: Any, dots: str) -> str:
        series = self.args[0]
        indices = series.indices()
        shown = indices if len(indices) <= 4 else (*indices[:2], None, indices[-1])
        return (
            " + ".join(dots if i is None else printer._print(series.term(i)) for i in shown) or "0"
        )

    def _sympystr(self, printer: Any) -> str:
        return self._written(printer, "...")

    def _latex(self, printer: Any) -> str:
        return self._written(printer, r"\cdots")


class Times(sympy.Expr):  # type: ignore[misc]
    """A product whose factors stay apart, and in order."""

    is_commutative = True

    def doit(self, **hints: Any) -> Expr:
        return sympy.Mul(*(factor.doit(**hints) for factor in self.args))

    def _sympystr(self, printer: Any) -> str:
        return " * ".join(map(printer._print, self.args))

    def _latex(self, printer: Any) -> str:
        return r" \times ".join(map(printer._print, self.args))


class Ceiling(sympy.Expr):  # type: ignore[misc]
    is_commutative = True

    def doit(self, **hints: Any) -> Expr:
        return sympy.ceiling(self.args[0].doit(**hints))

    def _sympystr(self, printer: Any) -> str:
        return f"ceil({printer._print(self.args[0])})"

    def _latex(self, printer: Any) -> str:
        return rf"\left\lceil {printer._print(self.args[0])} \right\rceil"
