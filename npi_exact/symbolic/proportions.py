"""A proportion in a formula, and the count that it requires. The prover knows that count too."""

from typing import Any

import sympy
from sympy import Expr
from sympy.printing.printer import Printer

from npi_exact.core import parsing


def as_proportion(value: Any) -> Expr:
    """A proportion as an exact SymPy number. An expression with symbols stays as it is."""
    if isinstance(value, sympy.Expr) and not value.is_Number:
        return value
    # A substituted Python float keeps its 53 bits, and so its shortest decimal.
    number = float(value) if isinstance(value, sympy.Float) else value
    return sympy.Rational(parsing.proportion(number))


class Required(sympy.Function):  # type: ignore[misc]
    """The ceiling of proportion * m. SymPy's own would make 8 of the float 0.28 times 25."""

    is_integer = is_positive = True

    @classmethod
    def eval(cls, proportion: Expr, m: Expr) -> Expr | None:
        return sympy.ceiling(as_proportion(proportion) * m) if proportion.is_Number else None

    def _latex(self, printer: Any) -> str:
        return str(Printer.doprint(printer, sympy.ceiling(sympy.Mul(*self.args))))
