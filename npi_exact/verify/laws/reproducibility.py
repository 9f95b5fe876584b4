"""Laws of the probability that a new study is significant, and of its size."""

import math
from collections import Counter
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from itertools import product

from hypothesis import strategies as st

from npi_exact import reproducibility as repeat
from npi_exact.analyses.replicate.mathematics import replicate
from npi_exact.core import rejections
from npi_exact.core.bounds import Bounds
from npi_exact.core.future import at_least
from npi_exact.core.leads import Paired
from npi_exact.data.building import from_counts
from npi_exact.events import bounds
from npi_exact.verify import enumeration as listed
from npi_exact.verify.enumeration import Group, binomial_null, critical_value
from npi_exact.verify.laws.law import law, same, untied
from npi_exact.verify.strategies import Samples, futures, results

# High levels let small studies reject, and some of these equal a null tail.
_LEVELS = st.sampled_from([Fraction(1, d) for d in (4, 2, 3, 8, 20)] + [Fraction(3, 4)])
_SIZE = st.sampled_from([3, 2, 1])
_SIZES = st.tuples(_SIZE, _SIZE)
_SIGNS = st.lists(st.integers(-1, 1), min_size=1, max_size=4)


def _agrees(
    result: repeat.Reproducibility,
    statistic: Callable[..., int],
    samples: Samples,
    m: tuple[int, ...],
    null: Counter[int],
    level: Fraction,
    top: float = math.inf,
) -> None:
    """Check a result's critical value, bounds on rejection and statistic against enumeration."""
    least = critical_value(null, level)
    same(result.future_critical, least if least <= max(null) else None, "the critical value")
    expected = listed.rejection(samples, m, lambda *future: statistic(*future) >= least, top)
    same(result.rejection, Bounds(*expected), "the pair for rejection")
    halves = sum(statistic(ties, *map(sorted, samples)) for ties in (False, True))
    same(result.statistic, Fraction(halves, 2), "the statistic")


@law(signs=_SIGNS, m=st.integers(1, 5), p=_LEVELS, level=_LEVELS, cost=2)
def sign_tests_count_orderings(signs: list[int], m: int, p: Fraction, level: Fraction) -> None:
    """The binomial test and McNemar's reject in the shares of orderings that enumeration gives."""

    def mcnemar(_: bool, future: Group) -> bool:
        null = binomial_null(m - future.count(0), Fraction(1, 2))
        return future.count(1) >= critical_value(null, level)

    result = repeat.binomial(signs.count(1), len(signs), p=p, level=level, m=m)
    _agrees(
        result, lambda _, future: future.count(1), [signs], (m,), binomial_null(m, p), level, top=1
    )
    paired = rejections.mcnemar(Paired(len(signs), signs.count(1), signs.count(-1)), m, level)
    same(paired, Bounds(*listed.rejection([signs], [m], mcnemar, top=1)), "McNemar's pair")


@law(data=results(2, most=3), m=_SIZES, r=_SIZE, level=_LEVELS, cost=2)
def rank_tests_count_orderings(data: Samples, m: tuple[int, int], r: int, level: Fraction) -> None:
    """The rank-sum and precedence tests reject in the shares that enumeration gives, with ties."""
    (x, y), r = data, min(r, m[1], len(data[1]))
    for test, ranks in (
        (repeat.rank_sum, slice(None)),
        (partial(repeat.precedence, r=r), slice(r - 1, r)),
    ):

        def statistic(ties: bool, x: Group, y: Group, ranks: slice = ranks) -> int:
            return listed.pairs_in_order(ties, x, y[ranks])

        # A Y in interval j of the X's 1, 2, ... lies above j - 1 of them.
        null = Counter(
            statistic(False, range(1, m[0] + 1), ordering) for ordering in listed.orderings(*m)
        )
        _agrees(test(x, y, level=level, m=m), statistic, data, m, null, level)


@law(
    values=st.lists(st.integers(-2, 3), min_size=1, max_size=4),
    m=st.integers(1, 4),
    level=_LEVELS,
    cost=2,
)
def signed_ranks_count_orderings(values: list[int], m: int, level: Fraction) -> None:
    """The signed-rank test rejects in the shares that enumeration gives, with ties and zeros."""
    null = Counter(map(sum, product(*((0, rank) for rank in range(1, m + 1)))))
    result = repeat.signed_rank(values, level=level, m=m)
    _agrees(result, listed.positive_ranks, [values], (m,), null, level)


@law(data=results(2).map(untied), m=_SIZES, r=_SIZE, level=_LEVELS, cost=2)
def precedence_is_an_event(data: Samples, m: tuple[int, int], r: int, level: Fraction) -> None:
    """On untied data, the precedence test with critical value k rejects just if X(k) < Y(r)."""
    (X, Y), r = futures(data, m), min(r, m[1], len(data[1]))
    result = repeat.precedence(data[0], data[1], r, level=level, m=m)
    k, never = result.future_critical, Bounds(Fraction(0), Fraction(0))
    same(result.rejection, bounds(X.order(k) < Y.order(r)) if k else never, "the pair")


@law(data=results(2, most=12), m=st.tuples(*[st.integers(1, 9)] * 2), level=_LEVELS, cost=2)
def rank_sum_symmetry(data: Samples, m: tuple[int, int], level: Fraction) -> None:
    """The rank-sum test is unchanged by swapping the samples and reversing the scale."""
    minus_x, minus_y = ([-value for value in sample] for sample in data)
    result = repeat.rank_sum(data[0], data[1], level=level, m=m)
    mirrored = repeat.rank_sum(minus_y, minus_x, level=level, m=(m[1], m[0]))
    for name in ("statistic", "critical", "future_critical", "bounds"):
        same(getattr(mirrored, name), getattr(result, name), f"the mirrored {name}")


@law(
    counts=st.lists(st.tuples(st.integers(3, 12), st.integers(0, 2)), min_size=2, max_size=2),
    goal=st.sampled_from([Fraction(1, 2), Fraction(1, 3), Fraction(3, 5)]),
    level=_LEVELS,
    share=st.sampled_from([Fraction(1, 2), Fraction(3, 4), Fraction(1)]),
    cost=3,
)
def least_study_size(
    counts: list[tuple[int, int]], goal: Fraction, level: Fraction, share: Fraction
) -> None:
    """The study size is the least m such that every size from m to 2m reaches the power.

    There is none if the power is the limit, a product of Beta tails.
    """
    groups = [(right, right + wrong) for right, wrong in counts]
    nulls = [(s, binomial_null(n, goal)) for s, n in groups]
    limit = math.prod(Fraction(sum(null[i] for i in range(s)), null.total()) for s, null in nulls)
    power = share * limit
    (replication,) = replicate(
        from_counts({"A": groups}), goals=goal, level=level, power=power
    ).results
    same(replication.limit, limit, "the limit")
    size = m = 1
    while power < limit and m <= 2 * size:
        least = critical_value(binomial_null(m, goal), level)
        if math.prod(at_least(least, n=n, m=m, intervals=s) for s, n in groups) < power:
            size = m + 1
        m += 1
    same(replication.m, (size, size) if power < limit else None, "the size")
