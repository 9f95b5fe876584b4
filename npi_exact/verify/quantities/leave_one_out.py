"""Reference quantities of leave-one-out cross-validation. The method is ours.

Leave out one person, and take every choice of thresholds with the largest joint lower probability
on the rest. The person is surely right if all those choices get them right, and possibly right if
some do.
"""

import math
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, lru_cache, partial
from itertools import product
from typing import Any, TypeAlias

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.performance import Performance
from npi_exact.core import equations
from npi_exact.core.criterion import Rule
from npi_exact.core.orderings import Tail
from npi_exact.core.parsing import whole
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.criterion import CriterionProbability
from npi_exact.verify.quantities.quantity import Case, Counts, Inputs, Mistakes, Places, Quantity

_Shares: TypeAlias = Sequence[Fraction]

_NOBODY_LEFT_OUT = "nobody left out"
_NOT_THE_BOOTSTRAP = " This is a leave-one-out value, and not the bootstrap that reports give."


# Kept, as several rows, and a row's mistakes, ask for the same counts.
@lru_cache(maxsize=4096)
def _leave_one_out(
    data: q.Data, m: Sequence[int], proportions: _Shares, group: int
) -> dict[str, int]:
    """How many of the `group` (from 0) are surely right, and how many possibly."""
    fitted, rule = _fitted(data, m, proportions), Rule.of(len(data))
    tails = list(map(Tail, _less_one(fitted.n, group), m, fitted.required))

    @cache
    def score(correct: Counts, is_right: bool) -> int:
        """The lower probability's numerator on the rest, if the one left out `is_right` or not."""
        rest = _less_one(correct, group) if is_right else correct
        return int(equations.joint(tails, equations.intervals(rule, rest).lower))

    # Whoever is left out, the whole study's thresholds score this much, so the best do too.
    # Choices that score 0 are dropped: they are best only if all choices tie, as 0 and 0 do below.
    least = max(score(fitted.correct, True), 1)
    choices = list(_choices(data, lambda correct: score(correct, False) >= least))
    surely = possibly = 0
    for x, people in Counter(data[group]).items():
        best = {True: 0, False: 0}  # Of the choices that get x right, and of the others.
        for edges, correct in choices:
            is_right = edges[group] < x <= edges[group + 1]
            best[is_right] = max(best[is_right], score(correct, is_right))
        surely += people * (best[True] > best[False])
        possibly += people * (best[True] >= best[False])
    return {"surely": surely, "possibly": possibly}


def _choices(data: q.Data, is_enough: Callable[[Counts], bool]) -> Iterator[tuple[Places, Counts]]:
    """All thresholds that get enough right, between -inf and inf, and their correct counts.

    Branch and bound: each threshold has a range of places, which is halved until one is left.
    Thresholds out of order give a count of at most 0, which must not be enough.
    """
    groups = list(map(sorted, data))
    places = [-math.inf, *sorted({x for group in data for x in group}), math.inf]
    up_to = [[bisect_right(group, place) for place in places] for group in groups]
    end = len(places) - 1
    boxes = [[range(1), *[range(end)] * (len(data) - 1), range(end, end + 1)]]
    while boxes:
        box = boxes.pop()
        at_most = tuple(count[box[g + 1][-1]] - count[box[g][0]] for g, count in enumerate(up_to))
        if not is_enough(at_most):
            continue
        widest = max(box, key=len)
        if len(widest) == 1:
            yield [places[place] for (place,) in box], at_most
        else:
            i, half = box.index(widest), len(widest) // 2
            boxes += ([*box[:i], part, *box[i + 1 :]] for part in (widest[:half], widest[half:]))


def _less_one(counts: Sequence[int], group: int) -> Counts:
    return tuple(count - (g == group) for g, count in enumerate(counts))


def _fitted(data: q.Data, m: Sequence[int], proportions: _Shares) -> Performance:
    return compare({"test": data}, m_per_group=m, proportions=proportions).results[0]


def _count(kind: str, group: int, data: q.Data, m: Sequence[int], proportions: _Shares) -> Fraction:
    index = whole(group, "group", most=len(data)) - 1
    counts = _leave_one_out(tuple(map(tuple, data)), tuple(m), tuple(proportions), index)
    return Fraction(counts[kind])


def _count_mistakes(other: str, group: int, **inputs: Any) -> Mistakes:
    yield _NOBODY_LEFT_OUT, Fraction(_fitted(**inputs).correct[group - 1])
    yield "surely and possibly swapped", _count(other, group, **inputs)


def _counts_for(bound: str, **inputs: Any) -> list[int]:
    kind = "surely" if bound == "lower" else "possibly"
    return [int(_count(kind, **row)) for row in _each_group(inputs)]


def _criterion(data: q.Data, m: Sequence[int], proportions: _Shares) -> CriterionProbability:
    return CriterionProbability(list(map(len, data)), m, proportions, None)


def _bound(bound: str, **inputs: Any) -> Fraction:
    return _criterion(**inputs).probability(bound, _counts_for(bound, **inputs))


def _bound_mistakes(bound: str, **inputs: Any) -> Mistakes:
    criterion, other = _criterion(**inputs), "upper" if bound == "lower" else "lower"
    yield _NOBODY_LEFT_OUT, getattr(_fitted(**inputs), bound)
    yield "surely and possibly swapped", criterion.probability(bound, _counts_for(other, **inputs))
    yield from criterion.mistakes(bound, _counts_for(bound, **inputs))


def _hard_cases() -> Iterator[Case]:
    yield from q.tied_cases((2, 3))
    # With no ties, leaving out one person is enough to move a threshold.
    untied = [[1, 2, 4, 5, 8, 11], [3, 6, 7, 9, 12, 14], [10, 13, 15, 16]]
    for groups, m in product((2, 3), (1, 5)):
        yield Case("ordinary", q.data_row(untied[:groups], m, q.HALF))


def _each_group(row: Inputs) -> Iterator[Inputs]:
    return (row | {"group": group} for group, _ in enumerate(row["data"], 1))


_BOUNDS = Quantity(
    name="held_out_{bound}",
    definition="The joint {bound} probability with the leave-one-out counts: held_out_surely for"
    " the lower, and held_out_possibly for the upper." + _NOT_THE_BOOTSTRAP,
    inputs=(q.DATA, q.M, q.PROPORTIONS),
    exact=_bound,
    grid=partial(q.data_grid, (2, 3)),
    hard_cases=_hard_cases,
    mistakes=_bound_mistakes,
    cost=60,
)

QUANTITIES = (
    *(
        replace(
            _BOUNDS,
            name=f"held_out_{kind}",
            definition=f"How many of the group, each left out in turn, are right under {choices} of"
            " the thresholds that maximise the joint lower probability on the rest."
            + _NOT_THE_BOOTSTRAP,
            inputs=(*_BOUNDS.inputs, q.GROUP),
            exact=partial(_count, kind),
            mistakes=partial(_count_mistakes, other),
            variants=_each_group,
            is_count=True,
        )
        for kind, other, choices in (("surely", "possibly", "all"), ("possibly", "surely", "some"))
    ),
    _BOUNDS,
)
