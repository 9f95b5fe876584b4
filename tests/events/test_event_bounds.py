import math
import operator
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd
import polars as pl
import pytest

import npi_exact as npi
from npi_exact import events
from npi_exact.events import Future, bounds
from npi_exact.verify import enumeration
from tests.oracles import tail


def pair(event):
    found = bounds(event)
    assert type(found.lower) is Fraction and type(found.upper.numerator) is int
    return found.lower, found.upper


def normal(n, m, groups):
    random = np.random.default_rng(1)
    return [Future(f"G{g}", random.normal(g / 3, 1, n), m) for g in range(groups)]


def test_one_order_statistic_below_another():
    X, Y = Future("X", [1, 2, 4], m=3), Future("Y", [3, 5, 6], m=2)
    # X(2) has the masses 4, 6, 6, 4 of 20, and Y(1) has 4, 3, 2, 1 of 10.
    lower, upper = Fraction(10 * 6 + 6 * 3, 200), Fraction(16 * 10 + 4 * 6, 200)
    assert pair(X.order(2) < Y.order(1)) == pair(Y.order(1) >= X.order(2)) == (lower, upper)


def test_comparisons_that_are_each_possible_need_not_be_so_together():
    X, Y, Z = Future("X", [5], 1), Future("Y", [], 1), Future("Z", [3], 1)
    x, y, z = X.order(1), Y.order(1), Z.order(1)
    assert pair((x < y) & (y < z)) == (0, Fraction(3, 4))
    assert pair((x < y) & (y < z) & (z <= x)) == (0, 0)
    assert pair((x <= y) | (y <= z) | (z < x)) == (1, 1)
    assert pair((y < 4) & (y > 4)) == (0, 0) and pair((y <= 4) & (y >= 4)) == (0, 1)


def test_the_range_of_one_sample_inside_anothers():
    X, Y = Future("X", [1, 4], m=2), Future("Y", [2, 3, 6], m=2)
    event = (X.order(1) < Y.order(1)) & (Y.order(2) < X.order(2))
    assert pair(event) == (Fraction(1, 60), Fraction(3, 5))


def test_intervals_are_open_except_at_tied_values():
    X, Y = Future("X", [2, 2], m=1), Future("Y", [2], m=1)
    assert pair(X.order(1) == 2) == (Fraction(1, 3), 1)
    assert pair(X.order(1) < Y.order(1)) == (0, Fraction(4, 6))
    assert pair(X.count(at_least=2, up_to=2) == 1) == (Fraction(1, 3), 1)
    two = Future("X", [2], m=2)
    assert pair(two.order(1) <= two.order(2)) == (1, 1)
    assert pair(two.order(1) < two.order(2)) == (Fraction(1, 3), 1)


def test_a_support():
    X = Future("X", [1, 2, 3], support=(0, math.inf))
    region = npi.next_in(["[0, 1)", "(3, inf)"], data=[1, 2, 3], support=(0, math.inf))
    assert bounds((X.order(1) >= 0) & (X.order(1) < 1) | (X.order(1) > 3)) == region


# At n = 70 there are 6.5 million combinations of cases, which are taken in slices.
@pytest.mark.parametrize("n", [6, 70])
@pytest.mark.parametrize("m", [4, 10**9])
def test_two_order_statistics_in_each_of_two_groups(n, m):
    x, y = ([i for i in range(1, 2 * n + 1) if i % 4 in rests] for rests in ((0, 1), (2, 3)))
    r, s = m // 4, 3 * m // 4
    ways = np.zeros((n + 1, n + 1), dtype=object)  # By the intervals of the r-th and the s-th.
    for j, k in combinations_with_replacement(range(n + 1), 2):
        ways[j, k] = (
            math.comb(r - 1 + j, j)
            * math.comb(s - r - 1 + k - j, k - j)
            * math.comb(m - s + n - k, n - k)
        )
    a, b = (np.array([-math.inf, *values, math.inf]) for values in (x, y))
    must = np.sum(ways * (np.less.outer(a[1:], b[:-1]) @ ways @ np.less.outer(b[1:], a[:-1])))
    may = np.sum(ways * (np.less.outer(a[:-1], b[1:]) @ ways @ np.less.outer(b[:-1], a[1:])))
    X, Y, total = Future("X", x, m), Future("Y", y, m), math.comb(n + m, n) ** 2
    event = (X.order(r) < Y.order(r)) & (Y.order(s) < X.order(s))
    assert pair(event) == (Fraction(must, total), Fraction(may, total))


def test_the_criterion_at_large_sizes():
    X, Y, Z = (Future(name, range(1000), 1000) for name in "XYZ")
    x, y = X.count(up_to=699.5) >= 700, Y.count(above=99.5, up_to=599.5) >= 480
    outside = Z.count(up_to=99.5) + Z.count(above=899.5) >= 210
    expected = [
        tail(1000, 1000, first, 700) * tail(1000, 1000, middle, 480) * tail(1000, 1000, ends, 210)
        for first, middle, ends in ((700, 499, 200), (701, 501, 202))
    ]
    assert pair(x & y & outside) == tuple(expected)


def test_two_of_three_groups_at_large_sizes():
    a, b, c = (Future(name, range(1000), 1000).order(500) < 499.5 for name in "XYZ")
    ends = (tail(1000, 1000, k, 500) for k in (500, 501))
    assert pair(a & b | a & c | b & c) == tuple(3 * p**2 - 2 * p**3 for p in ends)


def test_a_count_that_must_be_exact():
    n, m, s, v = 12, 40, 5, 17
    # No future value may lie in the interval that the number cuts.
    must = math.comb(s - 1 + v, v) * math.comb(n - s - 1 + m - v, m - v)
    count = Future("X", range(n), m).count(up_to=s - 0.5)
    upper = tail(n, m, s + 1, v) - tail(n, m, s, v + 1)
    assert pair(count == v) == (Fraction(must, math.comb(n + m, n)), upper)


def test_counts_and_order_statistics_of_one_sample():
    X, Y = Future("X", [1, 3, 5, 7], 5), Future("Y", [4, 4], 1)
    event = (X.count(above=3, below=7) == 2) & (X.order(2) < 3) & (X.order(4) > Y.order(1))

    def chance(lowest):
        return enumeration.chance(
            4, 5, lambda j: sum(i in (3, 4) for i in j) == 2 and j[1] <= 2 and j[3] >= lowest
        )

    assert pair(event) == (2 * chance(4) / 3, (chance(1) + 2 * chance(3)) / 3)


@pytest.mark.parametrize("weight", [7, 10**9, 10**30])
def test_multiples_of_any_size(weight):
    x, y, z = (Future(name, [0, 1], 2).count(above=0.5) for name in "XYZ")
    by_digits = (x > 1) | (x == 1) & ((y > 1) | (y == 1) & (z >= 1))
    assert pair(weight**2 * x + weight * y + z > weight**2 + weight) == pair(by_digits)


def test_a_long_union_of_intervals():
    X = Future("X", range(50), 60)
    parts = [(X.order(30) > 3 * i) & (X.order(30) < 3 * i + 1.5) for i in range(16)]
    region = [f"({3 * i}, {3 * i + 1.5})" for i in range(16)]
    expected = npi.order_statistic_in(30, region, data=range(50), m=60)
    assert bounds(reduce(operator.or_, parts)) == expected


@pytest.mark.parametrize(
    "data",
    [
        [0.1, 0.2, 0.3],
        ["0.3", Decimal("0.1"), Fraction(1, 5)],
        np.array([0.1, 0.2, 0.3], dtype=np.float32),
        pd.Series([0.3, 0.2, 0.1], index=[7, 8, 9]),
        pl.Series([0.1, 0.2, 0.3], dtype=pl.Float32),
        {0.1, 0.2, 0.3},
    ],
)
def test_numbers_mean_what_was_typed(data):
    X, Y = Future("X", data), Future("Y", [0.2, 0.2])
    assert pair(X.order(1) < 0.2) == pair(X.order(1) < "1/5") == (Fraction(1, 2), Fraction(1, 2))
    assert pair(X.order(1) < Fraction(1, 5) + Fraction(1, 10**30))[1] == Fraction(3, 4)
    assert pair(X.order(1) < Y.order(1)) == (Fraction(2, 12), Fraction(8, 12))


def test_a_threshold_that_compare_chose():
    x, y = [1, 2, 3, 8], [5, 6, 7, 9]
    (result,) = npi.compare({"t": [x, y]}, m=3, proportions="2/3").results
    X, Y, cut = Future("X", x, 3), Future("Y", y, 3), result.thresholds[0].value
    assert bounds((X.count(up_to=cut) >= 2) & (cut < Y.order(2))) == result.bounds


def test_long_whole_numbers_stay_apart():
    for data in ([2**60, 2**60 + 2, 0.5], np.array([2**60, 2**60 + 2, 1])):
        assert pair(Future("X", data).order(1) <= 2**60 + 1) == (Fraction(1, 2), Fraction(3, 4))


def test_events_print_as_written():
    X, Y = Future("X", [1, 2, 4], m=3), Future("dose_2 $", [3], m=2)
    event = (X.count(above=1.5, up_to=3.5) >= 2) & ~(X.order(2) > 5.5) | (np.int64(3) > X.order(1))
    assert str(event) == "((#{1.5 < X <= 3.5} >= 2) & ~(X(2) > 5.5)) | (X(1) < 3)"
    total = 2 * (X.count(below=2) + 1) - (X.count(at_least=4) - X.count())
    assert repr(total != 1) == "2 * (#{X < 2} + 1) - (#{X >= 4} - #{X}) != 1"
    assert (~(X.order(2) <= Y.order(1)))._repr_latex_() == (
        r"$\neg\left(X_{(2)} \leq {\text{dose}\_\text{2 }\$}_{(1)}\right)$"
    )


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("(x < 1) and (y < 1)", "write & for `and`"),
        ("(x < 1) or (y < 1)", r"\| for `or`"),
        ("not x < 1", "~ for `not`"),
        ("1 < x < y", r"\(a < b\) & \(b < c\)"),
        ("(1 < x) < y", r"\(a < b\) & \(b < c\)"),
        ("x < 1 & y < 2", "parentheses"),
        ("(x < 1) & True", "parentheses"),
        ("x + 1 < y", "add 2 to the data"),
        ("-x < 1", "not supported"),
        ("count / 3 >= 0.5", r"write 2 \* count >= 3"),
        ("0.5 * count >= 1", "whole multiples"),
        ("count * count >= 1", "whole multiples"),
        ("count < x", "different kinds"),
        ("X < Y", r"write X.order\(1\)"),
        ("x < Y", r"write Y.order\(1\)"),
        ("x < math.nan", "finite number"),
        ("X.order(4)", "at most 3"),
        ("X.count(above=2, up_to=1)", "out of order"),
        ("X.count(above=1, at_least=1)", "not both"),
        ("bounds(x)", "needs an event"),
        ("bounds(x < Future('X', [1]).order(1))", "2 different future samples"),
        ("Future([1, 2], 3)", "needs a name"),
        ("Future('X', [1, math.nan])", "an observation of X must be a finite number"),
        ("Future('X', np.ma.masked_equal([1, 2], 2))", "masked"),
        ("Future('X', np.ones((2, 2)))", "one column"),
        ("Future('X', [1], m=0)", "at least 1"),
        ("Future('X', [1], support=(2, 3))", "outside"),
    ],
)
def test_mistakes_are_told_what_to_write(code, message):
    X, Y = Future("X", [1, 2], m=3), Future("Y", [1, 2])
    names = {"X": X, "Y": Y, "x": X.order(1), "y": Y.order(1), "count": X.count(above=1)}
    with pytest.raises(npi.InputError, match=message):
        eval(code, vars(events) | {"math": math, "np": np} | names)


def test_too_much_is_refused_with_its_size():
    X, Y = normal(1000, 1000, 2)
    five = reduce(operator.and_, (X.order(r) < Y.order(r) for r in range(100, 600, 100)))
    with pytest.raises(
        npi.InputError, match=r"one sample's cases in [\d,]+ numbers, not [\d,]{18}"
    ):
        bounds(five)
    a, *others = (sample.count(above=0) for sample in normal(10, 1000, 5))
    with pytest.raises(npi.InputError, match=r"may need [\d,]+ tests .*, not [\d,]{15,}"):
        bounds(reduce(operator.and_, (2 * a > other for other in others)))
    a, *others = (sample.order(1) for sample in normal(0, 1, 25))
    either = ((a > b) | (a > c) for b, c in zip(others[::2], others[1::2], strict=True))
    with pytest.raises(npi.InputError, match="in 2,000 ways, not 2,048"):
        bounds(reduce(operator.and_, either))


def test_a_computed_share_of_m_has_no_float_ceiling():
    count = Future("X", range(9), m=25).count(above=5)
    assert bounds(count >= 0.28 * 25).lower == npi.at_least(7, n=9, m=25, intervals=4)


def test_tab_completion_shows_only_the_public_names():
    X = Future("X", [1, 2])
    assert dir(events) == ["Count", "Event", "Future", "OrderStatistic", "bounds"]
    shown = [name for each in (X, X.order(1), X.count(), X.order(1) < 1) for name in dir(each)]
    assert [name for name in shown if name[0] != "_"] == ["count", "m", "n", "name", "order"]
