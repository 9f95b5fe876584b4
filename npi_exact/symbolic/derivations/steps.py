"""What a derivation is made of: steps and sections."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sympy
from sympy import Expr

from npi_exact.report.tables import Table
from npi_exact.symbolic.derivations import drawing, notation
from npi_exact.symbolic.derivations.pictures import Diagnosis
from npi_exact.symbolic.derivations.sentences import paragraph


@dataclass(frozen=True)
class Step:
    """One step of a derivation: a reason, and the equalities that follow from it.

    Attributes
    ----------
    reason : str
        The explanation, as plain text.
    expressions : tuple of sympy.Expr
        Unevaluated expressions that are all equal once `values` replace their symbols. A step
        that decides an indication holds one inequality instead, and a remark holds nothing.
    values : mapping
        The number that each symbol stands for.
    question : str
        What an exercise asks, with the rest of the step as its solution. It may be empty.
    figure : object or None
        A picture, which `Derivation.render` draws after the expressions.
    table : object or None
        A table, which `Derivation.render` writes after the picture.

    Examples
    --------
    >>> import npi_exact as npi
    >>> step = npi.symbolic.derive(of="orderings", n=4, m=3).sections[0].steps[3]
    >>> step.expressions
    (N, binom(m + n, n), binom(7, 4), 35)
    >>> step.values
    {n: 4, m: 3}
    """

    reason: str
    expressions: tuple[Expr, ...] = ()
    values: Mapping[Expr, Expr | int] = field(default_factory=dict)
    question: str = ""
    figure: drawing.Figure | None = field(default=None, repr=False)
    table: Table | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "expressions", tuple(map(sympy.sympify, self.expressions)))

    def evaluated(self) -> list[Expr]:
        """Work out each expression on its own.

        Returns
        -------
        list of sympy.Basic
            An exact number for each of the `expressions`, or ``sympy.true`` for an inequality.

        Examples
        --------
        >>> import npi_exact as npi
        >>> npi.symbolic.derive(of="orderings", n=4, m=3).sections[0].steps[3].evaluated()
        [35, 35, 35, 35]
        """
        numbers = {symbol: sympy.sympify(value) for symbol, value in self.values.items()}
        return [expression.xreplace(numbers).doit() for expression in self.expressions]


def equate(name: str, *sides: Expr) -> tuple[Expr, ...]:
    """The expressions of `name = ... = value`. The name stands for the last of the sides."""
    return notation.Named.of(name, sides[-1]), *sides


def prefixed(premise: str, step: Step) -> Step:
    """The step with a premise before its reason, and before its question."""
    reason, question = paragraph(premise, step.reason), paragraph(premise, step.question)
    return replace(step, reason=reason, question=question)


class Ordering(NamedTuple):
    """Past (x) and future (o) observations in order, and the bounds that it counts toward."""

    pattern: str
    lower: bool
    upper: bool


@dataclass(frozen=True)
class Section:
    """The steps of a derivation for one group, one test or one pair of tests.

    Attributes
    ----------
    title : str
        The heading.
    steps : tuple of Step
        The steps, in order.
    orderings : tuple of named tuples
        For a group with at most 126 orderings, each one's `pattern` of past (x) and future (o)
        observations, and whether it counts toward the `lower` and the `upper` probability.
        Otherwise empty.
    movable : object or None
        The test whose thresholds the reader can move on an HTML page.

    Examples
    --------
    >>> import npi_exact as npi
    >>> derivation = npi.symbolic.derive({"A": [[1, 2], [3, 4]]}, m=1, proportions=1)
    >>> section = derivation.sections[0]
    >>> section.title
    'A: group 1'
    >>> section.orderings[-1]
    Ordering(pattern='x x o', lower=False, upper=True)
    """

    title: str
    steps: tuple[Step, ...]
    orderings: tuple[Ordering, ...] = ()
    movable: Diagnosis | None = field(default=None, repr=False)
