"""The parts of a derivation."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy

from npi_exact.report.document import Table
from npi_exact.symbolic.derivations.drawing import Figure
from npi_exact.symbolic.derivations.notation import together
from npi_exact.symbolic.derivations.pictures import Diagnosis
from npi_exact.symbolic.formulas import Expr


@dataclass(frozen=True)
class Step:
    """A `reason`, and SymPy expressions that are all equal once `values` replace their symbols.

    A step that decides an indication holds one inequality instead. An exercise asks the
    `question`, and gives the rest of the step as its solution.
    """

    reason: str
    expressions: tuple[Expr, ...] = ()
    values: Mapping[Expr, Expr | int] = field(default_factory=dict)
    question: str = ""
    figure: Figure | None = field(default=None, repr=False)
    table: Table | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "expressions", tuple(map(sympy.sympify, self.expressions)))

    def after(self, premise: str) -> "Step":
        """The step with a premise before its reason, and before its question."""
        reason, question = together(premise, self.reason), together(premise, self.question)
        return replace(self, reason=reason, question=question)

    def evaluated(self) -> list[Expr]:
        """Each expression, worked out on its own."""
        return [filled(expression, self.values).doit() for expression in self.expressions]


def filled(expression: Expr, values: Mapping[Expr, Expr | int]) -> Expr:
    """The expression with numbers for its symbols, but not worked out."""
    numbers = {symbol: sympy.sympify(value) for symbol, value in values.items()}
    return expression.xreplace(numbers)


class Ordering(NamedTuple):
    """Past (x) and future (o) observations in order, and the bounds that it counts toward."""

    pattern: str
    lower: bool
    upper: bool


@dataclass(frozen=True)
class Section:
    """The steps for one group, one test or one pair. Tiny groups also list their `orderings`.

    On an HTML page, the reader can move the thresholds of the `movable` test.
    """

    title: str
    steps: tuple[Step, ...]
    orderings: tuple[Ordering, ...] = ()
    movable: Diagnosis | None = field(default=None, repr=False)

    def then(self, *steps: Step) -> "Section":
        """The section with more steps at its end."""
        return replace(self, steps=(*self.steps, *steps))
