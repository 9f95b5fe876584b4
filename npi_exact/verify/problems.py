"""One row of a table of values: what it asks for, and the exact answer."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import count, takewhile
from typing import NamedTuple

from npi_exact.arithmetic.parsing import proportion, required, whole
from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import ExactArithmetic
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.equations import Bound
from npi_exact.diagnosis.rule import Rule
from npi_exact.errors import InputError, one_of
from npi_exact.hill.future import order_statistic, sizes
from npi_exact.hill.orderings import Tail
from npi_exact.studies.building import study
from npi_exact.thresholds.choosing import Fitted
from npi_exact.thresholds.gaps import Cut
from npi_exact.thresholds.methods import METHODS

QUANTITIES = ("order_statistic", "at_least", "lower", "upper", "best_lower", "best_upper")


class Factor(NamedTuple):
    """The arguments of Equation (2) or (3): v is also the rank, and k also the interval."""

    v: int
    n: int
    m: int
    k: int


@dataclass(frozen=True)
class Problem:
    """A `quantity`, and the row's cells by column name."""

    quantity: str
    cells: Mapping[str, str]

    def __post_init__(self) -> None:
        one_of("quantity", self.quantity, QUANTITIES)

    @property
    def bound(self) -> Bound | None:
        if self.quantity in QUANTITIES[:2]:
            return None
        return "lower" if self.quantity.endswith("lower") else "upper"

    def _cell(self, column: str) -> str:
        if not self.cells.get(column):
            raise InputError(f"column {column!r} is missing or empty")
        return self.cells[column]

    def _whole(self, column: str, least: int | None = None, most: int | None = None) -> int:
        return whole(self._cell(column), column, least, most)

    @cached_property
    def groups(self) -> list[int]:
        def is_there(group: int) -> bool:
            return group <= 2 or any(self.cells.get(f"{x}_{group}") for x in ("n", "m", "correct"))

        return list(takewhile(is_there, count(1)))

    @cached_property
    def proportions(self) -> list[Fraction]:
        columns = [f"proportion_{group}" for group in self.groups] if self.bound else []
        return [proportion(self._cell(column), column) for column in columns]

    @cached_property
    def search(self) -> Cut:
        data = [self._cell(f"data_{group}").split() for group in self.groups]
        m = tuple(self._whole(f"m_{group}", 1) for group in self.groups)
        marker = study({"test": data}).marker("test")
        chooser = Fitted("test", marker, Rule.of(len(m)), METHODS["lower"], ExactArithmetic())
        return chooser.cuts(Criterion.of(m, self.proportions))[0]

    def factors(self, ceiling: Callable[[Fraction, int], int] = required) -> list[Factor]:
        if self.bound is None:
            return [Factor(*map(self._whole, ("v", "n_1", "m_1", "k")))]
        n = [self._whole(f"n_{group}", 1) for group in self.groups]
        m = [self._whole(f"m_{group}", 1) for group in self.groups]
        if self.quantity.startswith("best"):
            correct = self.search.correct
        else:
            correct = tuple(self._whole(f"correct_{g}", 0, n[g - 1]) for g in self.groups)
        k = getattr(equations.intervals(Rule.of(len(n)), correct), self.bound)
        return list(map(Factor, map(ceiling, self.proportions, m), n, m, k))

    def evaluate(self, factors: list[Factor]) -> Fraction:
        if self.quantity == "order_statistic":
            ((r, n, m, j),) = factors
            return order_statistic(r, n=n, m=m, interval=j)
        sized = [(*sizes(n, m), v) for v, n, m, _ in factors]
        tails = [Tail(n, m, v) for n, m, v in sized]
        count = equations.joint(tails, [factor.k for factor in factors])
        return ExactArithmetic().bounds(count, count, tails).lower

    @cached_property
    def exact(self) -> Fraction:
        return self.evaluate(self.factors())
