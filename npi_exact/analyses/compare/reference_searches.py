"""Reference quantities of the threshold methods."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.arithmetic.parsing import whole
from npi_exact.assessment.performance import Performance
from npi_exact.diagnosis.rule import Rule
from npi_exact.quantities.columns import DATA, PROPORTIONS, Column, M
from npi_exact.quantities.criterion import Demand
from npi_exact.quantities.grids import ALL, HALF, TIED_STUDIES, made_studies
from npi_exact.quantities.optima import Counts, Data, Optima
from npi_exact.quantities.quantity import Case, Inputs, Mistakes, Point, Quantity, lower_and_upper

DECREASING = Column(
    "decreasing",
    "decreasing",
    "1 if results fall from the first group to the last, and otherwise 0",
    partial(whole, least=0, most=1),
)


@dataclass(frozen=True)
class Search:
    """One row's data and criterion. A method that needs no criterion has none in its row."""

    data: Data
    m: Sequence[int] = ()
    proportions: Sequence[Fraction] = ()
    decreasing: int = 0
    inside: int | None = None

    @property
    def n(self) -> list[int]:
        return list(map(len, self.data))

    @property
    def demand(self) -> Demand:
        return Demand(Rule.of(len(self.data), self.inside), self.n, self.m, self.proportions)

    def by(self, method: str) -> Performance:
        (result,) = compare(
            {"test": self.data},
            m_per_group=self.m or [1] * len(self.data),
            proportions=self.proportions or 1,
            thresholds=method,
            inside=None if self.inside is None else f"group {self.inside + 1}",
            decreasing=["test"] if self.decreasing else [],
        ).results
        return result

    def optima(
        self,
        method: str,
        score: Callable[[Counts], Fraction],
        value: Callable[[Counts], Fraction] | None = None,
    ) -> Optima:
        """What the method finds. It maximises the `score`, which is the `value` by default."""
        found = self.by(method)
        best = score(found.correct)
        return Optima(
            data=[[-x for x in group] for group in self.data] if self.decreasing else self.data,
            rule=self.demand.rule,
            decreasing=bool(self.decreasing),
            thresholds=[str(threshold.value) for threshold in found.thresholds],
            known=[choice.correct for choice in found.optima],
            is_best=lambda _, counts: score(counts) == best,
            value=value or score,
        )


def _lower(search: Search, correct: Counts) -> Fraction:
    return search.demand.probability("lower", correct)


def _upper(search: Search, correct: Counts) -> Fraction:
    return search.demand.probability("upper", correct)


def _youden(search: Search, correct: Counts) -> Fraction:
    return sum(map(Fraction, correct, search.n), Fraction(0))


def _best(bound: str, **inputs: Any) -> Optima:
    search = Search(**inputs)
    value = partial(search.demand.probability, bound)
    return search.optima("lower", partial(_lower, search), value)


def _best_mistakes(bound: str, **inputs: Any) -> Mistakes:
    search = Search(**inputs)
    yield from search.demand.mistakes(bound, search.by("lower").correct)
    for method in ("youden", "upper"):
        yield f"the thresholds of the {method} method", getattr(search.by(method), bound)


def _value(search: Callable[..., Optima], *bound: str, **inputs: Any) -> Fraction:
    found = search(*bound, **inputs)
    return found.value(found.known[0])


def _row(data: Data, m: int, share: Fraction) -> Inputs:
    return {"data": data, "m": [m] * len(data), "proportions": [share] * len(data)}


def grid(groups: Sequence[int], point: Point) -> Iterator[Inputs]:
    return (_row(data, point.m, point.share) for data in made_studies(point, *groups))


def tied_cases() -> Iterator[Case]:
    for data, (m, share) in product(TIED_STUDIES, ((1, ALL), (5, Fraction(3, 5)))):
        yield Case("ties", _row(data, m, share))


def _hard_cases() -> Iterator[Case]:
    yield from tied_cases()
    # Both of two rival products round to 1 in doubles.
    yield Case("near 1", _row([list(range(300)), list(range(270, 570))], 300, HALF))


def _both_directions(row: Inputs) -> Iterator[Inputs]:
    yield row | {"decreasing": 0}
    top = max(map(max, row["data"]))
    yield row | {"decreasing": 1, "data": [[top - x for x in group] for group in row["data"]]}


def _method(
    name: str,
    definition: str,
    method: str,
    score: Callable[[Search, Counts], Fraction],
    inputs: tuple[Column, ...] = (DATA, M, PROPORTIONS, DECREASING),
    groups: tuple[int, ...] = (2, 3, 4),
    inside: int | None = None,
) -> Quantity:
    """The quantity whose value is the largest `score`, which is the same for all equal optima."""

    def search(**given: Any) -> Optima:
        row = Search(**given, inside=inside)
        return row.optima(method, partial(score, row))

    def mistakes(**given: Any) -> Mistakes:
        row = Search(**given, inside=inside)
        if row.decreasing:
            yield "the direction ignored", _value(search, **given | {"decreasing": 0})
        for other in ("lower", "youden", "upper"):
            yield f"the thresholds of the {other} method", score(row, row.by(other).correct)

    return Quantity(
        name=name,
        definition=definition,
        inputs=inputs,
        exact=partial(_value, search),
        grid=lambda point: (
            turned for row in grid(groups, point) for turned in _both_directions(row)
        ),
        hard_cases=lambda: (
            Case(kind, turned)
            for kind, row in (_hard_cases if inside is None else tied_cases)()
            if len(row["data"]) in groups
            for turned in _both_directions(row)
        ),
        mistakes=mistakes,
        search=search,
        groups=range(2, 3) if groups == (2,) else Quantity.groups,
        cost=20,
    )


_BEST = Quantity(
    name="best_{bound}",
    definition="The joint {bound} probability at the thresholds that maximise the lower: 2-NPI-L"
    " and 3-NPI-L.",
    inputs=(DATA, M, PROPORTIONS),
    exact=partial(_value, _best),
    grid=partial(grid, (2, 3)),
    hard_cases=_hard_cases,
    mistakes=_best_mistakes,
    search=_best,
    cost=20,
)

QUANTITIES = (
    *lower_and_upper(_BEST),
    _method(
        "search_lower",
        "The largest joint lower probability, for any number of groups and either direction.",
        "lower",
        _lower,
    ),
    _method(
        "search_upper", "The largest joint upper probability: 2-NPI-U and 3-NPI-U.", "upper", _upper
    ),
    _method(
        "search_inside",
        "The largest inside_lower, over all intervals for group 1.",
        "lower",
        _lower,
        groups=(2,),
        inside=0,
    ),
    _method(
        "search_youden",
        "The largest sum of the groups' shares correct. With two groups, Youden's index is 1 less.",
        "youden",
        _youden,
        (DATA, DECREASING),
    ),
)
