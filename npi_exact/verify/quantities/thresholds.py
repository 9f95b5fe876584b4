"""Reference quantities of the threshold methods.

Each but `best_upper` is a maximum, and so is the same at all equal optima.
"""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from itertools import combinations_with_replacement, pairwise
from typing import Any, cast

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.thresholds.methods import GroupCounts, ThresholdMethod
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.criterion import S_FOR_S_MINUS_1, CriterionProbability
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Optima, Quantity, ReferenceCase

_MOST_TRIED = 2_000


@dataclass(frozen=True)
class _SearchInputs:
    """One row's data and criterion. A method that needs no criterion has none in its row."""

    data: q.GroupSamples
    m: Sequence[int] = ()
    proportions: Sequence[Fraction] = ()
    decreasing: int = 0
    inside: int | None = None
    least_share: Fraction | None = None

    @property
    def n(self) -> list[int]:
        return list(map(len, self.data))

    @cached_property
    def criterion(self) -> CriterionProbability:
        return CriterionProbability(self.n, self.m, self.proportions, self.inside)

    def by(self, method: str) -> Performance:
        """The result of a threshold method. `{}` in its name stands for the least share."""
        (result,) = compare(
            {"test": self.data},
            m_per_group=self.m or [1] * len(self.data),
            # A mistaken ceiling may ask for more than all.
            proportions=[min(share, q.ALL) for share in self.proportions] or 1,
            thresholds=cast(ThresholdMethod, method.format(self.least_share)),
            inside=None if self.inside is None else f"group {self.inside + 1}",
            decreasing=["test"] if self.decreasing else [],
        ).results
        return result

    def optima(
        self,
        method: str,
        score: Callable[[GroupCounts], Fraction],
        value: Callable[[GroupCounts], Fraction] | None = None,
    ) -> Optima:
        """What the method finds. It maximises the `score`, which is the `value` by default."""
        performance = self.by(method)
        best = score(performance.correct)
        return Optima(
            data=[[-x for x in group] for group in self.data] if self.decreasing else self.data,
            rule=self.criterion.rule,
            decreasing=bool(self.decreasing),
            thresholds=[str(threshold.value) for threshold in performance.thresholds],
            known=[choice.correct for choice in performance.optima],
            is_best=lambda _, counts: score(counts) == best,
            value=value or score,
        )

    def mistakes(self, optima: Optima, method: str, score: Callable[..., Fraction]) -> Mistakes:
        """What faulty searches find, if the row is small enough to try all its thresholds."""
        data, rule = list(map(sorted, optima.data)), optima.rule
        places = sorted({-math.inf, *(x for group in data for x in group)})
        if math.comb(len(places) + len(rule.sides) - 1, len(rule.sides)) > _MOST_TRIED:
            return
        # The counts of every choice, and those that a search gets if it takes a result at a
        # threshold as right on both sides.
        every, doubled = set(), set()
        for cuts in combinations_with_replacement(places, len(rule.sides)):
            every.add(optima.counts_at(cuts))
            below = [
                (bisect_right(data[earlier], cut), bisect_left(data[later], cut))
                for (earlier, later), cut in zip(rule.sides, cuts, strict=True)
            ]
            doubled.add(tuple(map(min, rule.correct(below, self.n), self.n)))
        yield "a tie counted on both sides", optima.value(max(doubled, key=partial(score, self)))
        if method in ("lower", "npi-youden"):
            raised = map(self.criterion.middle_raised, every)
            yield S_FOR_S_MINUS_1, optima.value(max(raised, key=partial(score, self)))
        for counts in every:
            yield "a missed optimum, as from too few candidate thresholds", optima.value(counts)


DECREASING = q.InputColumn(
    "decreasing", "decreasing", "1 if results fall from group to group", q.switch
)
LEAST_SHARE = q.InputColumn(
    "least_share", "least_share", "the least share of a group to get right", q.share
)
_BY_CRITERION, _BY_COUNTS = (q.DATA, q.M, q.PROPORTIONS, DECREASING), (q.DATA, DECREASING)


def _joint(bound: str, row: _SearchInputs, correct: GroupCounts) -> Fraction:
    return row.criterion.probability(bound, correct)


def _sum(bound: str, row: _SearchInputs, correct: GroupCounts) -> Fraction:
    groups = range(len(correct))
    return sum((row.criterion.probability(bound, correct, group) for group in groups), Fraction(0))


def _youden(row: _SearchInputs, correct: GroupCounts) -> Fraction:
    return sum(map(Fraction, correct, row.n), Fraction(0))


def _liu(row: _SearchInputs, correct: GroupCounts) -> Fraction:
    return math.prod(map(Fraction, correct, row.n), start=Fraction(1))


def _other_share(group: int, row: _SearchInputs, correct: GroupCounts) -> Fraction:
    """The other group's proportion correct, or -1 if the `group` falls short of its least."""
    shares = list(map(Fraction, correct, row.n))
    return shares[1 - group] if shares[group] >= (row.least_share or 0) else Fraction(-1)


def _best(bound: str, **inputs: Any) -> Optima:
    """The optima of the lower probability, with this `bound` there as the value."""
    row = _SearchInputs(**inputs)
    return row.optima("lower", partial(_joint, "lower", row), partial(_joint, bound, row))


def _best_mistakes(bound: str, **inputs: Any) -> Mistakes:
    row = _SearchInputs(**inputs)
    yield from row.criterion.mistakes(bound, row.by("lower").correct)
    for method in ("youden", "upper"):
        yield f"the thresholds of the {method} method", getattr(row.by(method), bound)
    yield from row.mistakes(_best(bound, **inputs), "lower", partial(_joint, "lower"))


def _pairwise(**inputs: Any) -> Optima:
    """The optima of the pairwise method, whose value is the sum of the pairs' own maxima."""
    row = _SearchInputs(**inputs)
    pairs = [
        _best("lower", data=data, m=m, proportions=shares, decreasing=row.decreasing)
        for data, m, shares in zip(
            pairwise(row.data), pairwise(row.m), pairwise(row.proportions), strict=True
        )
    ]
    total = sum((pair.chosen_value for pair in pairs), Fraction(0))

    def suits(pair: Optima, before: Fraction | float, place: Fraction | float) -> bool:
        """A threshold is best for its pair, or has moved up from such a place to the one before."""
        x, y = counts = pair.counts_at([place])
        is_past_a_best = any(best_x <= x and best_y >= y for best_x, best_y in pair.known)
        has_moved = is_past_a_best and counts == pair.counts_at([before])
        return has_moved or pair.is_best([place], counts)

    def is_best(places: q.Cutoffs, _: GroupCounts) -> bool:
        return all(map(suits, pairs, [-math.inf, *places], places))

    return replace(row.optima("pairwise", lambda _: total), is_best=is_best)


def _hard_cases(groups: tuple[int, ...]) -> Iterator[ReferenceCase]:
    yield from q.tied_cases(groups)
    # Both of two rival products round to 1 in doubles.
    yield ReferenceCase(
        "near 1", q.data_row([list(range(300)), list(range(270, 570))], 300, q.HALF)
    )


def _both_directions(row: Inputs) -> Iterator[Inputs]:
    """A row as it is, and mirrored as a decreasing test."""
    row = row | {"least_share": row["proportions"][0]}
    yield row | {"decreasing": 0}
    top = max(map(max, row["data"]))
    yield row | {"decreasing": 1, "data": [[top - x for x in group] for group in row["data"]]}


def _method(
    name: str,
    definition: str,
    method: str,
    score: Callable[[_SearchInputs, GroupCounts], Fraction],
    inputs: tuple[q.InputColumn, ...] = _BY_CRITERION,
    groups: tuple[int, ...] = (2, 3, 4),
    inside: int | None = None,
) -> Quantity:
    """The declaration of a threshold method's quantity: the maximum of its `score`."""

    def search(**given: Any) -> Optima:
        row = _SearchInputs(**given, inside=inside)
        return row.optima(method, partial(score, row))

    def mistakes(**given: Any) -> Mistakes:
        row = _SearchInputs(**given, inside=inside)
        if row.decreasing:
            yield "the direction ignored", search(**given | {"decreasing": 0}).chosen_value
        for other in ("youden", "lower", "upper") if row.m else ("youden", "liu"):
            yield f"the thresholds of the {other} method", score(row, row.by(other).correct)
        yield from row.mistakes(search(**given), method, score)

    return Quantity(
        name=name,
        definition=definition,
        inputs=inputs,
        exact=lambda **given: search(**given).chosen_value,
        grid=partial(q.data_grid, groups),
        hard_cases=partial(_hard_cases if inside is None else q.tied_cases, groups),
        mistakes=mistakes,
        variants=_both_directions,
        search=search,
        groups=range(2, 3) if groups == (2,) else Quantity.groups,
        cost=20,
    )


_BEST = Quantity(
    name="best_{bound}",
    definition="The joint {bound} probability at the thresholds that maximise the lower: 2-NPI-L"
    " and 3-NPI-L.",
    inputs=(q.DATA, q.M, q.PROPORTIONS),
    exact=lambda bound, **inputs: _best(bound, **inputs).chosen_value,
    grid=partial(q.data_grid, (2, 3)),
    hard_cases=partial(_hard_cases, (2, 3)),
    mistakes=_best_mistakes,
    search=_best,
    is_basic=True,
    cost=20,
)
_PAIRWISE = Quantity(
    name="search_pairwise",
    definition="The sum of best_lower over the pairs of neighbouring groups, each taken alone. A"
    " threshold below the one before moves up to it.",
    inputs=_BY_CRITERION,
    exact=lambda **inputs: _pairwise(**inputs).chosen_value,
    grid=partial(q.data_grid, (3, 4)),
    hard_cases=lambda: [
        *q.tied_cases((3,)),
        ReferenceCase("out of order", q.data_row([[4, 5], [1, 2, 6], [3, 4, 7]], 1, q.HALF)),
    ],
    mistakes=lambda **inputs: [
        ("the direction ignored", _pairwise(**inputs | {"decreasing": 0}).chosen_value)
    ],
    variants=_both_directions,
    search=_pairwise,
    cost=60,
)

QUANTITIES = (
    _BEST,
    _method(
        "search_lower",
        "The largest joint lower probability, for any number of groups and either direction.",
        "lower",
        partial(_joint, "lower"),
    ),
    _method(
        "search_upper",
        "The largest joint upper probability: 2-NPI-U and 3-NPI-U.",
        "upper",
        partial(_joint, "upper"),
    ),
    _method(
        "search_inside",
        "The largest inside_lower, over all intervals for group 1.",
        "lower",
        partial(_joint, "lower"),
        groups=(2,),
        inside=0,
    ),
    _method(
        "search_youden",
        "The largest sum of the groups' shares right. With two groups, Youden's index is 1 less.",
        "youden",
        _youden,
        _BY_COUNTS,
    ),
    _method(
        "search_npi_youden",
        "The largest sum of the groups' lower probabilities: 2-NPI-Y and 3-NPI-Y.",
        "npi-youden",
        partial(_sum, "lower"),
    ),
    _method(
        "search_npi_youden_upper",
        "The largest sum of the groups' upper probabilities.",
        "npi-youden-upper",
        partial(_sum, "upper"),
    ),
    _method("search_liu", "The largest product of the shares right.", "liu", _liu, _BY_COUNTS),
    _PAIRWISE,
    *(
        _method(
            f"search_{kept}",
            f"The largest {other}, among thresholds whose {kept} is at least the least share.",
            f"{kept}={{}}",
            partial(_other_share, group),
            (q.DATA, LEAST_SHARE, DECREASING),
            groups=(2,),
        )
        for group, kept, other in (
            (0, "specificity", "sensitivity"),
            (1, "sensitivity", "specificity"),
        )
    ),
)
