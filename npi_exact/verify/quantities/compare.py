"""Reference quantities of the comparison: bounds and indications from counts, and searches."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact.core import bounds, equations, parsing
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities import thresholds
from npi_exact.verify.quantities.criterion import CriterionProbability
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase

_STRENGTHS = ("none", "weak", "strong")


def _row(correct: list[int], n: int, m: int, share: Fraction) -> Inputs:
    return {"correct": correct} | q.alike(len(correct), n=n, m=m, proportions=share)


def _grid(point: q.GridPoint) -> Iterator[Inputs]:
    """Rows of correct counts for two and for three groups, spread from none to all."""
    # Three groups' end counts move together, or the table would be mostly those.
    for groups, (first, second) in product((2, 3), product(q.spread(0, point.n), repeat=2)):
        yield _row([first, second, first][:groups], point.n, point.m, point.share)


def _short_grid(groups: int, point: q.GridPoint) -> Iterator[Inputs]:
    for odd, even in product(q.few_counts(point.n), repeat=2):
        yield _row([odd, even] * (groups // 2), point.n, point.m, point.share)


def _hard_cases(*group_counts: int) -> Iterator[ReferenceCase]:
    """Rows far in the tails, and rows whose required count a float's ceiling gets wrong."""
    for (kind, size, k, _), groups in product(q.extremes(), group_counts):
        yield ReferenceCase(kind, _row([k] * groups, size, size, q.HALF))
    for (share, m), groups in product(q.CEILING_TRAPS, group_counts):
        four: Inputs = {
            "correct": [9, 6, 11, 4],
            "n": [21, 9, 22, 5],
            "m": [m, m + 1, 2, 3],
            "proportions": [share, q.HALF, Fraction(3, 10), q.ALL],
        }
        yield ReferenceCase(
            "ceiling trap", {name: values[:groups] for name, values in four.items()}
        )


def _joint(bound: str, correct: list[int], inside: int | None = None, **sizes: Any) -> Fraction:
    return CriterionProbability(inside=inside, **sizes).probability(bound, correct)


def _joint_mistakes(
    bound: str, correct: list[int], inside: int | None = None, **sizes: Any
) -> Mistakes:
    yield from CriterionProbability(inside=inside, **sizes).mistakes(bound, correct)
    if inside is not None:
        yield "the formulas of ordered groups", _joint(bound, correct, **sizes)


def _group(bound: str, correct: list[int], group: int, **sizes: Any) -> Fraction:
    index = parsing.whole(group, "group", most=len(correct)) - 1
    return CriterionProbability(inside=None, **sizes).probability(bound, correct, index)


def _group_mistakes(bound: str, correct: list[int], group: int, **sizes: Any) -> Mistakes:
    return CriterionProbability(inside=None, **sizes).mistakes(bound, correct, group - 1)


def _group_grid(point: q.GridPoint) -> Iterator[Inputs]:
    for s, group in product(q.few_counts(point.n), (1, 2, 3)):
        yield _row([s] * 3, point.n, point.m, point.share) | {"group": group}


def _group_cases() -> Iterator[ReferenceCase]:
    for (kind, inputs), group in product(_hard_cases(3), (1, 2)):
        yield ReferenceCase(kind, inputs | {"group": group})


def _both_tests(
    correct: list[int], n: list[int], rival_correct: list[int], rival_n: list[int], **future: Any
) -> Sequence[bounds.Bounds]:
    """The joint bounds of the test, and those of its rival."""
    return [
        bounds.Bounds(_joint("lower", s, n=size, **future), _joint("upper", s, n=size, **future))
        for s, size in ((correct, n), (rival_correct, rival_n))
    ]


def _indication(**inputs: Any) -> Fraction:
    return Fraction(_STRENGTHS.index(equations.indication(*_both_tests(**inputs))))


def _indication_leeway(error: Callable[[Fraction], Fraction], **inputs: Any) -> tuple[int, int]:
    """The indication with every error against the test, and with every error in its favour."""
    a, b = _both_tests(**inputs)

    def moved(test: bounds.Bounds, sign: int) -> bounds.Bounds:
        ends = (p + sign * error(p) for p in (test.lower, test.upper))
        return bounds.Bounds(*(min(max(p, Fraction(0)), q.ALL) for p in ends))

    least, most = (equations.indication(moved(a, sign), moved(b, -sign)) for sign in (-1, 1))
    return _STRENGTHS.index(least), _STRENGTHS.index(most)


def _indication_mistakes(**inputs: Any) -> Mistakes:
    """The indications that usual mistakes give, as 0, 1 or 2."""
    a, b = _both_tests(**inputs)
    if a.lower == b.upper:
        yield "an equality counted as better", Fraction(2)
    if a.lower >= b.lower and a.upper >= b.upper:
        yield "an equality counted as better", Fraction(1)
    if a.lower > b.lower:
        yield "the lower probabilities alone", Fraction(1)
    yield "the tests swapped", Fraction(_STRENGTHS.index(equations.indication(b, a)))


def _indication_grid(point: q.GridPoint) -> Iterator[Inputs]:
    n = point.n
    # With one less right in each group, the rival's upper probability is the test's lower.
    for groups, behind in product((2, 3), (-1, 0, 1, 2)):
        most = max(n - 1, 1)
        rival = [min(max(most - behind, 0), n)] * groups
        row = _row([most] * groups, n, point.m, point.share)
        yield row | {"rival_correct": rival, "rival_n": row["n"]}


def _indication_cases() -> Iterator[ReferenceCase]:
    for kind, correct, n, rival, rival_n, m in (
        ("ties", [4, 4], 4, [2, 2], [2, 2], 1),  # Both upper probabilities are 1.
        ("ties", [0, 4], 4, [0, 2], [4, 4], 1),  # Both lower probabilities are 0.
        ("ordinary", [20, 20], 30, [2, 2], [3, 3], 1),  # One interval lies inside the other.
        ("near 1", [285, 285], 300, [245, 296], [300, 300], 300),
    ):
        yield ReferenceCase(
            kind, _row(correct, n, m, q.HALF) | {"rival_correct": rival, "rival_n": rival_n}
        )


_JOINT = Quantity(
    name="{bound}",
    definition="The {bound} probability that every group meets the criterion: Equations (4), (5),"
    " (13) and (14).",
    inputs=(q.CORRECT, q.N, q.M, q.PROPORTIONS),
    exact=_joint,
    grid=_grid,
    hard_cases=partial(_hard_cases, 2, 3),
    mistakes=_joint_mistakes,
    cost=2,
)

QUANTITIES = (
    replace(_JOINT, is_basic=True),
    Quantity(
        name="group_{bound}",
        definition="The {bound} probability that one group meets the criterion: Equations (6) to"
        " (9) and (15) to (20).",
        inputs=(*_JOINT.inputs, q.GROUP),
        exact=_group,
        grid=_group_grid,
        hard_cases=_group_cases,
        mistakes=_group_mistakes,
        cost=2,
    ),
    replace(
        _JOINT,
        name="four_groups_{bound}",
        definition="The joint {bound} probability for four groups, of which two are middle groups.",
        grid=partial(_short_grid, 4),
        hard_cases=partial(_hard_cases, 4),
        groups=range(4, 5),
    ),
    replace(
        _JOINT,
        name="inside_{bound}",
        definition="The joint {bound} probability with group 1 between two thresholds, and group 2"
        " on both sides of them.",
        exact=partial(_joint, inside=0),
        grid=partial(_short_grid, 2),
        hard_cases=partial(_hard_cases, 2),
        mistakes=partial(_joint_mistakes, inside=0),
        groups=range(2, 3),
    ),
    Quantity(
        name="indication",
        definition="The indication that the test is better than its rival: 2 for strong, 1 for"
        " weak and 0 for none. Equations (10) to (12) and (21) to (23).",
        inputs=(*_JOINT.inputs, q.RIVAL_CORRECT, q.RIVAL_N),
        exact=_indication,
        grid=_indication_grid,
        hard_cases=_indication_cases,
        mistakes=_indication_mistakes,
        leeway=_indication_leeway,
        is_count=True,
        cost=5,
    ),
    *thresholds.QUANTITIES,
)
