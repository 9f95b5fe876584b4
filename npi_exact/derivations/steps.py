"""The parts of a derivation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from npi_exact.formulas.equations import Expr


@dataclass(frozen=True)
class Step:
    """A `reason`, and SymPy expressions that are all equal once `values` replace their symbols.

    A step that decides an indication holds one inequality instead.
    """

    reason: str
    expressions: tuple[Expr, ...] = ()
    values: Mapping[Expr, Expr] = field(default_factory=dict)

    def evaluated(self) -> list[Expr]:
        """Each expression, worked out on its own."""
        return [expression.xreplace(self.values).doit() for expression in self.expressions]


class Ordering(NamedTuple):
    """Past (x) and future (o) observations in order, and the bounds that it counts toward."""

    pattern: str
    lower: bool
    upper: bool


@dataclass(frozen=True)
class Section:
    """The steps for one group, one test or one pair. Tiny groups also list their orderings."""

    title: str
    steps: tuple[Step, ...]
    orderings: tuple[Ordering, ...] = ()
