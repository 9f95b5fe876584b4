"""A quantity, declared once. Its reference values, their checking and its law follow from this."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple, TypeAlias

from npi_exact import limits
from npi_exact.quantities.columns import Column
from npi_exact.quantities.optima import Optima

Inputs: TypeAlias = dict[str, Any]
# The name of each likely mistake, from the most telling, and the value that it would give.
Mistakes: TypeAlias = Iterator[tuple[str, Fraction]]


class Case(NamedTuple):
    """A row's `inputs`, and the `kind` of fault that it is there to find."""

    kind: str
    inputs: Inputs


class Point(NamedTuple):
    """Sizes and a proportion to make rows for. The `seed` picks the made-up data."""

    n: int
    m: int
    share: Fraction
    seed: int = 0


@dataclass(frozen=True, kw_only=True)
class Quantity:
    """A number that another implementation can be held to.

    `exact`, `mistakes` and `search` take the `inputs` as keywords. `grid` gives the rows at a
    point, and `hard_cases` the standard table's further rows. A row has one of these numbers of
    `groups`, and takes about `cost` times as long as a row of Equation (3). Past
    `largest_m` a row is slow, so grids have none, and no mistakes are tried. A user's own grid
    has the quantities that are basic, unless they choose others.
    """

    name: str
    definition: str
    inputs: tuple[Column, ...]
    exact: Callable[..., Fraction]
    grid: Callable[[Point], Iterable[Inputs]]
    hard_cases: Callable[[], Iterable[Case]]
    mistakes: Callable[..., Iterable[tuple[str, Fraction]]]
    search: Callable[..., Optima] | None = None
    groups: range = range(2, 1000)
    is_count: bool = False
    is_basic: bool = False
    cost: int = 1
    largest_m: int = limits.FUTURE_SIZE


def lower_and_upper(both: Quantity) -> tuple[Quantity, Quantity]:
    """Two quantities from one whose texts have `{bound}`, and whose functions take it first."""

    def one(bound: str, other: str) -> Quantity:
        def mistakes(**inputs: Any) -> Mistakes:
            yield "swapped bounds", both.exact(other, **inputs)
            yield from both.mistakes(bound, **inputs)

        return replace(
            both,
            name=both.name.format(bound=bound),
            definition=both.definition.format(bound=bound),
            exact=partial(both.exact, bound),
            mistakes=mistakes,
            search=both.search and partial(both.search, bound),
        )

    return one("lower", "upper"), one("upper", "lower")


def varied(quantity: Quantity, variants: Callable[[Inputs], Iterable[Inputs]]) -> Quantity:
    """The quantity with each of its rows replaced by that row's `variants`."""
    return replace(
        quantity,
        grid=lambda point: (new for row in quantity.grid(point) for new in variants(row)),
        hard_cases=lambda: (
            Case(kind, new) for kind, row in quantity.hard_cases() for new in variants(row)
        ),
    )
