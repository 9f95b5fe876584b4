"""Events against the analyses that answer the same question, and selection at full size."""

import math
import operator
from functools import partial, reduce

import numpy as np
import sympy

import npi_exact as npi
from npi_exact import events, symbolic
from tests.benchmarks.measuring import Row, faster, normal, peak_megabytes, race, shown, within


def _in_seconds(case, run, most):
    (seconds,) = race(run, rounds=1)
    return Row(case, shown(seconds), "1 s", seconds, most=most)


def _in_megabytes(case, run, most):
    peak = peak_megabytes(run)
    return Row(case, f"{peak:.3g} MB", "1 MB", peak, most=most)


def any_event():
    x, y = normal(1000, (0, 1.2))
    data = {"test": [x, y]}

    def futures(m, n=None):
        return events.Future("X", x[:n], m), events.Future("Y", y[:n], m)

    def criterion():
        X, Y = futures(1000)
        return events.bounds((X.count(up_to=0.6) >= 700) & (Y.count(above=0.6) >= 700))

    def medians():
        X, Y = futures(1000)
        return events.bounds(X.order(500) < Y.order(500))

    def quartiles(m):
        X, Y = futures(m, n=25)
        r, s = m // 4, 3 * m // 4
        return events.bounds((X.order(r) < Y.order(r)) & (Y.order(s) < X.order(s)))

    def comparing():
        result = npi.compare(data, m=1000, proportions=0.7, at={"test": 0.6}, held_out=False)
        return result.results[0].bounds

    def selecting():
        return npi.select(data, m=1000, rank=500, subset="group 2").results[0].bounds

    assert criterion() == comparing() and medians() == selecting()
    yield within("The criterion as an event, n = m = 1,000; `compare`", criterion, comparing, 20)
    yield within("X(r) < Y(s), n = m = 1,000; `select`", medians, selecting, 20)
    for m in (100, 10**9):
        case = f"Two order statistics in each of two groups of 25, m = {m:,}"
        yield _in_seconds(case, lambda m=m: quartiles(m), most=1)


def ordinary_events():
    def futures(groups, m):
        return [events.Future(f"G{i}", group, m) for i, group in enumerate(groups)]

    def in_order(groups):
        x, y, z = (own.order(1) for own in futures(groups, 1))
        return events.bounds((x < y) & (y < z))

    def is_best(groups):
        *others, last = (own.order(3) for own in futures(groups, 5))
        return events.bounds(reduce(operator.and_, (other < last for other in others)))

    def count_is(condition):
        (X,) = futures(normal(1000, (0,)), 1000)
        return events.bounds(condition(X.count(above=-0.5, up_to=0.5)))

    def two_ranks(n, m=10, r=3, s=8):
        X, Y = futures(normal(n, (0, 0.5)), m)
        return events.bounds((X.order(r) < Y.order(r)) & (X.order(s) < Y.order(s)))

    def rank_and_count(n):
        X, Y = futures(normal(n, (0, 0.5)), 30)
        return events.bounds((X.order(15) < Y.order(15)) & (X.count(above=-0.5, up_to=0.5) >= 10))

    def interval(n):
        return partial(npi.prediction_interval, (100, 900), data=normal(n, (0,))[0], m=1000)

    def adjacent():
        (X,) = futures(normal(100, (0,)), 100)
        return events.bounds((X.count(above=-1, up_to=0) >= 30) & (X.count(above=0, up_to=1) >= 30))

    for n in (1000, 10**5):
        groups = normal(n, (0, 1, 2))
        runs = partial(in_order, groups), lambda: npi.roc({"t": groups}).results[0].bounds  # noqa: B023
        yield within(f"X < Y < Z, n = {n:,}; `roc`", *runs, 20, rounds=3)
    for n in (100, 10**4):
        groups = normal(n, np.arange(5) / 5)
        selecting = partial(npi.select, {"t": groups}, m=5, rank=3, subset="group 5")
        assert is_best(groups) == selecting().results[0].bounds
        yield within(
            f"The best of five, n = {n:,}; `select`",
            partial(is_best, groups),
            selecting,
            20,
            rounds=3,
        )
    for case, condition in (
        ("in a run", lambda c: (c >= 350) & (c <= 400)),
        ("a multiple of 10", lambda c: reduce(operator.or_, (c == x for x in range(0, 1001, 10)))),
    ):
        runs = partial(count_is, condition), partial(count_is, lambda c: c >= 350)
        yield within(f"A count is {case}, n = m = 1,000; is at least 350", *runs, 100, rounds=3)
    yield _in_seconds("Two counts in adjacent intervals, n = m = 100", adjacent, most=1)
    runs = partial(two_ranks, 1000), partial(two_ranks, 100)
    yield within("Two ranks in each of two groups, n = 1,000; n = 100", *runs, 100, rounds=3)
    runs = partial(rank_and_count, 500), partial(rank_and_count, 50)
    yield within(
        "X(15) < Y(15) and a count in a range, m = 30, n = 500; n = 50", *runs, 100, rounds=3
    )
    case = "X(5) < Y(5) and X(25) < Y(25), m = 30, n = 5,000: peak memory"
    yield _in_megabytes(case, partial(two_ranks, 5000, 30, 5, 25), most=188)
    case = "`prediction_interval((100, 900), m=1000)`, n = 50,000"
    yield within(f"{case}; n = 5,000", interval(50_000), interval(5000), 15, rounds=3)
    yield _in_megabytes(f"{case}: peak memory", interval(50_000), most=59)


def _best_in_integers(groups):
    """What a user would write for m = 1: NumPy's search, and Python's integers."""
    groups = [np.sort(group) for group in groups]
    total = math.prod(len(group) + 1 for group in groups)
    found = []
    for g, own in enumerate(groups):
        others = groups[:g] + groups[g + 1 :]
        lower = math.prod(other.searchsorted(own).astype(object) for other in others).sum()
        ends = np.append(own, np.inf)
        upper = math.prod((o.searchsorted(ends, "right") + 1).astype(object) for o in others).sum()
        found.append(npi.Bounds(f"{lower}/{total}", f"{upper}/{total}"))
    return found


def selection():
    groups = normal(10**5, np.arange(10) / 10)

    def ours(**options):
        return [row.bounds for row in npi.select({"test": groups}, **options).results]

    assert ours() == _best_in_integers(groups)
    case = "`select`, ten groups of 100,000"
    yield faster(f"{case}; NumPy with integers", ours, lambda: _best_in_integers(groups), 2, 2)
    yield _in_seconds(f"{case}, rank 3 of 5", lambda: ours(m=5, rank=3), most=5)


def conjectures():
    n, m, k, v = sympy.symbols("n m k v")
    hits, misses = (
        symbolic.at_least(count, n=n, m=m, intervals=intervals)
        for count, intervals in ((v, k), (m + 1 - v, n + 1 - k))
    )
    claim = sympy.Eq(hits + misses, 1)
    case = "Conjugacy as a SymPy relation, in all 7,956 cases up to 12"
    yield _in_seconds(case, lambda: npi.verify.conjecture(claim), most=5)
