"""Reference quantities of a new study: critical values, rejection and size."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import product
from typing import Any

from npi_exact import limits
from npi_exact import reproducibility as repeat
from npi_exact.analyses.replicate.mathematics import replicate
from npi_exact.core import rejections
from npi_exact.core.leads import Paired
from npi_exact.core.parsing import inside_unit_interval, required, whole
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.criterion import counted
from npi_exact.verify.quantities.quantity import Inputs, Mistakes, Quantity, ReferenceCase


def _open_share(cell: str, header: str) -> Fraction:
    return inside_unit_interval(q.number(cell, header), header)


LEVEL = q.InputColumn(
    "level", "level", "the one-sided level of significance", _open_share, is_target=True
)
GOAL = q.InputColumn("goal", "goal", "the null probability of success", _open_share)
POWER = q.InputColumn(
    "power", "power", "the lower probability of rejection to reach", _open_share, is_target=True
)
SAMPLE = q.InputColumn("values", "data_1", "the sample, separated by spaces", q.DATA.read)
_ONLY = (
    q.ONLY_FIRST.of_one_sample("the successes of the test alone"),
    q.ONLY_SECOND.of_one_sample("the successes of the rival alone"),
)


def _at_each_level(row: Inputs) -> Iterator[Inputs]:
    """A row at the usual level and at 1/2, which is exactly a tail of many null distributions."""
    return (row | {"level": level} for level in (Fraction(1, 40), q.HALF))


def _counts(point: q.GridPoint) -> Iterator[Inputs]:
    n, m, goal = point.n, point.m, point.share / 2
    for s in q.few_counts(n):
        only = {"only_first": s, "only_second": (n - s) // 2}
        yield {"n": n, "m": m, "correct": s, "goal": goal} | only


def _samples(point: q.GridPoint) -> Iterator[Inputs]:
    for row in q.data_grid((2,), point):
        yield row | {"v": required(point.share, min(point.m, len(row["data"][1])))}


def _differences(point: q.GridPoint) -> Iterator[Inputs]:
    for x, y in q.synthetic_data(point, 2):
        yield {"values": [b - a for a, b in zip(reversed(x), y, strict=False)], "m": point.m}


def _pilots(point: q.GridPoint) -> Iterator[Inputs]:
    for s in (0, point.n):
        row = {"correct": [s, point.n], "n": [point.n] * 2}
        yield row | {"goal": point.share / 2, "power": Fraction(1, 5)}


def _mcnemar(bound: str, n: int, only_first: int, only_second: int, m: int, level: Any) -> Any:
    whole(only_first + only_second, "the discordant people", 0, n)
    limits.check_binomial_test(m, 2)
    return getattr(rejections.mcnemar(Paired(n, only_first, only_second), m, level), bound)


def _planned(correct: list[int], n: list[int], goal: Fraction, **options: Any) -> Any:
    """The row of a new study that tests each group's proportion correct against the goal."""
    return replicate(counted(correct, n), goals=goal, **options).results[0]


def _level_mistakes(
    exact: Callable[..., Fraction], *bound: str, level: Any, **row: Any
) -> Mistakes:
    yield "a two-sided level", exact(*bound, level=level / 2, **row)
    barely_less = level * (1 - Fraction(1, 10**30))
    yield "a tail below the level, not at most it", exact(*bound, level=barely_less, **row)


def _limit_mistakes(correct: list[int], n: list[int], goal: Fraction) -> Mistakes:
    correct, n = [s + 1 for s in correct], [size + 1 for size in n]
    yield "one more success in each group", _planned(correct, n, goal, m=1).limit


def _quantity(exact: Callable[..., Fraction], cases: list[ReferenceCase], **rest: Any) -> Quantity:
    """A quantity of this file, with the usual mistakes about the level unless it has its own."""
    rest.setdefault("mistakes", partial(_level_mistakes, exact))
    rest.setdefault("largest_m", 30)
    return Quantity(
        exact=exact,
        hard_cases=cases.copy,
        variants=_at_each_level,
        groups=range(2, 3),
        cost=60,
        **rest,
    )


def _of_test(
    name: str,
    statistic: str,
    run: Callable[..., repeat.Reproducibility],
    null: tuple[q.InputColumn, ...],
    observed: tuple[q.InputColumn, ...],
    **rest: Any,
) -> Iterator[Quantity]:
    """The two declarations of a hypothesis test: its critical value, and its rejection.

    `null` has the inputs that the null distribution depends on, and `observed` those of the data.
    """

    def critical(**row: Any) -> Fraction:
        # The critical value depends on no observation, so any will do.
        ones = [[1], [1] * row.get("v", 1)]
        return Fraction(run(correct=1, n=1, data=ones, values=[1], **row).future_critical or 0)

    yield _quantity(
        critical,
        name=f"{name}_critical",
        definition=f"For the {statistic}: the least value whose null tail is at most the level,"
        " in the future study. It is 0 if there is none.",
        inputs=(*null, LEVEL),
        is_count=True,
        **rest,
    )
    yield _quantity(
        lambda bound, **row: getattr(run(**row).rejection, bound),
        name=f"{name}_rejection_{{bound}}",
        definition=f"The {{bound}} probability that the future {statistic} reaches its critical"
        " value. Ties count against the lower and for the upper.",
        inputs=(*observed, *null, LEVEL),
        **rest,
    )


_TIED = [
    ReferenceCase(kind, row | {"m": [3, 5], "v": v})
    for (kind, row), v in product(q.tied_cases((2,)), (1, 2))
]
_PILOTS = [
    ReferenceCase("ordinary", {"correct": [70, 32], "n": [82, 38], "goal": goal, "power": power})
    for goal, power in product((Fraction(3, 5), Fraction(9, 10)), (q.HALF, Fraction(4, 5)))
]

QUANTITIES = (
    *_of_test(
        "binomial",
        "number of successes",
        lambda correct, n, goal, m, level, **_: repeat.binomial(
            correct, n, p=goal, m=m, level=level
        ),
        (q.ONE_M, GOAL),
        (q.ONE_CORRECT, q.ONE_N),
        grid=_counts,
        cases=[ReferenceCase("far tail", {"correct": 10, "n": 100, "m": 100, "goal": q.HALF})],
        largest_m=1000,
    ),
    _quantity(
        _mcnemar,
        [],
        name="mcnemar_rejection_{bound}",
        definition="The {bound} probability that the future successes of the test alone reach"
        " binomial_critical for the number of discordant people and a goal of 1/2.",
        inputs=(q.ONE_N, *_ONLY, q.ONE_M, LEVEL),
        grid=_counts,
        largest_m=100,
    ),
    *_of_test(
        "precedence",
        "number of group 1's values below group 2's v-th smallest",
        lambda data, v, m, level, **_: repeat.precedence(data[0], data[1], v, m=m, level=level),
        (q.M, q.V),
        (q.DATA,),
        grid=_samples,
        cases=_TIED,
        largest_m=1000,
    ),
    *_of_test(
        "rank_sum",
        "number of pairs with group 1's value below group 2's",
        lambda data, m, level, **_: repeat.rank_sum(data[0], data[1], m=m, level=level),
        (q.M,),
        (q.DATA,),
        grid=_samples,
        cases=_TIED,
    ),
    *_of_test(
        "signed_rank",
        "sum of the positive values' ranks by absolute value",
        lambda values, m, level, **_: repeat.signed_rank(values, m=m, level=level),
        (q.ONE_M,),
        (SAMPLE,),
        grid=_differences,
        cases=[ReferenceCase("ties", {"values": [-2, -1, 0, 1, 2, 2, 3], "m": 6})],
    ),
    _quantity(
        lambda **row: Fraction((_planned(**row).m or [0])[0]),
        _PILOTS,
        name="study_size",
        definition="The least m such that, at every size from m to 2m, the product of the groups'"
        " binomial_rejection_lower reaches the power. It is 0 unless study_limit exceeds the power"
        f" and m is at most {limits.STUDY_SIZE:,}.",
        inputs=(q.CORRECT, q.N, GOAL, POWER, LEVEL),
        grid=_pilots,
        is_count=True,
    ),
    _quantity(
        lambda **row: _planned(**row, m=1).limit,
        _PILOTS,
        name="study_limit",
        definition="What that product tends to as m grows: the product of"
        " P(Beta(correct_i, n_i + 1 - correct_i) > goal).",
        inputs=(q.CORRECT, q.N, GOAL),
        grid=_pilots,
        mistakes=_limit_mistakes,
    ),
)
