"""Rank tests on tied data, against permutation tests."""

import random
from fractions import Fraction
from itertools import combinations, product

import pytest
from scipy.stats import fisher_exact, rankdata

import npi_exact as npi
from npi_exact.core.tied_ranks import clear_rank_sum_decision
from npi_exact.reproducibility import precedence, rank_sum, signed_rank

LEVELS = [Fraction(1, 40), Fraction(1, 10), Fraction(1, 3), Fraction(3, 5)]


def pairs(x, y):
    return sum(Fraction(1 + (a < b) - (a > b), 2) for a in x for b in y)


def splits(x, y):
    pooled = x + y
    for chosen in combinations(range(len(pooled)), len(x)):
        yield [pooled[i] for i in chosen], [v for i, v in enumerate(pooled) if i not in chosen]


def check(found, observed, null, level):
    def is_significant(statistic):
        return Fraction(sum(each >= statistic for each in null), len(null)) <= level

    assert (found.statistic, found.rejected) == (observed, is_significant(observed))
    assert found.critical == min(filter(is_significant, set(null)), default=None)


def samples(draw):
    grades, shift = draw.randint(1, 6), draw.randint(0, 2)
    return [[s + draw.randrange(grades) for _ in range(draw.randint(1, 6))] for s in (0, shift)]


@pytest.mark.parametrize("seed", range(60))
def test_two_samples(seed):
    draw = random.Random(seed)
    (x, y), level = samples(draw), draw.choice(LEVELS)
    check(rank_sum(x, y, level=level), pairs(x, y), [pairs(*s) for s in splits(x, y)], level)
    r = draw.randint(1, len(y))
    observed, *null = (pairs(a, sorted(b)[r - 1 : r]) for a, b in [(x, y), *splits(x, y)])
    check(precedence(x, y, r, level=level), observed, null, level)


@pytest.mark.parametrize("seed", range(60))
def test_signed_ranks(seed):
    draw = random.Random(seed)
    values, level = draw.choices(range(-2, 5), k=draw.randint(1, 8)), draw.choice(LEVELS)
    ranks = list(map(Fraction, rankdata([abs(value) for value in values])))

    def statistic(signed):
        return sum(rank * pairs([0], [value]) for rank, value in zip(ranks, signed, strict=True))

    null = [statistic(signed) for signed in product(*((value, -value) for value in values))]
    check(signed_rank(values, level=level), statistic(values), null, level)


def test_ties_change_the_decision_in_both_directions():
    assert rank_sum([0] * 20, [0] * 13 + [1] * 7).rejected  # p = 0.0042
    assert not signed_rank([1, 1, 3, -1, 2, 3], level=0.05).rejected  # p = 0.0625


@pytest.mark.parametrize("positives", [0, 10, 12, 20, 21, 22, 23, 40, 100])
def test_two_values_give_fishers_exact_test(positives):
    x, y = [0] * 110 + [1] * 10, [0] * (120 - positives) + [1] * positives
    p = fisher_exact([[110, 10], [120 - positives, positives]], alternative="greater").pvalue
    assert rank_sum(x, y, m=3).rejected == (p <= 0.025)


def test_a_large_tied_study_is_decided_if_that_is_clear_and_otherwise_refused():
    x = list(range(100)) * 10
    assert rank_sum(x, [value + 10 for value in x], m=3).rejected
    assert not rank_sum(x, x, m=3).rejected
    with pytest.raises(npi.InputError, match="rank-sum test of tied data"):
        bool(rank_sum(x, [value + 2 for value in x], m=3).rejected)


@pytest.mark.parametrize("ties", [[1] * 9, [3, 1, 1, 2, 2]])
@pytest.mark.parametrize("n", [(4, 5), (7, 2)])
def test_a_decision_is_clear_just_where_the_enumerated_moments_make_it_so(ties, n):
    pooled = [value for value, size in enumerate(ties) for _ in range(size)]
    mean, is_tied, nudge = Fraction(n[0] * n[1], 2), max(ties) > 1, Fraction(1, 10**9)
    null = [pairs(x, y) - mean for x, y in splits(pooled[: n[0]], pooled[n[0] :])]
    second, fourth = (sum(excess**power for excess in null) / len(null) for power in (2, 4))
    # Markov's inequality for the largest statistic, and the least tail from the mean on.
    most = fourth / mean**4 / (1 if is_tied else 2)
    least = Fraction("0.46") * second**2 / fourth if is_tied else Fraction(1, 2)
    assert clear_rank_sum_decision(2 * mean, ties, n, most) is True
    assert clear_rank_sum_decision(2 * mean, ties, n, most - nudge) is None
    assert clear_rank_sum_decision(mean, ties, n, least - nudge) is False
    assert clear_rank_sum_decision(mean, ties, n, least) is None
