"""Variable elimination against the tables of cases, which the laws hold to the enumeration."""

import math
import operator
import random
from fractions import Fraction
from functools import reduce
from itertools import product

import numpy as np
import pytest

import npi_exact as npi
from npi_exact import events
from npi_exact.events import counting, probability

RELATIONS = [operator.lt, operator.le, operator.gt, operator.ge, operator.eq, operator.ne]


def ways(intervals, values):
    return math.comb(intervals - 1 + values, values)


def refuse(*_):
    raise npi.InputError("the tables are not to be used")


def comparison(draw, samples, of_ranks):
    a, b = draw.choice(samples), draw.choice(samples)
    low, high = sorted(draw.choices(np.arange(0, 8.5, 0.5).tolist(), k=2))
    if of_ranks:
        other = draw.choice([low, b.order(draw.randint(1, b.m)), b.order(draw.randint(1, b.m))])
        return draw.choice(RELATIONS)(a.order(draw.randint(1, a.m)), other)
    count = draw.choice([a.count(above=low, up_to=high), a.count(at_least=low, below=high)])
    count = draw.choice([count, count, a.count(up_to=low) - b.count(below=high)])
    return draw.choice(RELATIONS)(count, draw.randint(0, 3))


@pytest.mark.parametrize("of_ranks", [True, False])
def test_random_events(of_ranks, monkeypatch):
    draw = random.Random(1)
    for _ in range(100):
        samples = [
            events.Future(name, draw.choices(range(9), k=draw.randint(0, 5)), draw.randint(1, 5))
            for name in "XYZ"[: draw.randint(1, 3)]
        ]
        first, *rest = (comparison(draw, samples, of_ranks) for _ in range(draw.randint(1, 3)))
        event = reduce(lambda a, b: draw.choice([a & b, a | b]), rest, first)
        with monkeypatch.context() as patch:
            patch.setattr(counting, "Combinations", refuse)
            found = events.bounds(event)
        with monkeypatch.context() as patch:
            patch.setattr(probability, "_by_elimination", lambda *_: None)
            assert found == events.bounds(event), event


def test_three_in_order_are_the_outer_volumes():
    groups = np.random.default_rng(1).normal([[0], [1], [2]], 1, (3, 3000))
    x, y, z = (events.Future(name, own).order(1) for name, own in zip("XYZ", groups, strict=True))
    volumes = npi.roc({"t": groups}).results[0].volumes
    assert events.bounds((x < y) & (y < z)) == npi.Bounds(volumes.outer_lower, volumes.outer_upper)


def test_the_best_of_five_is_a_selection():
    groups = np.random.default_rng(2).normal(np.arange(5)[:, None] / 5, 1, (5, 300))
    *others, last = (events.Future(f"G{i}", own, 5).order(3) for i, own in enumerate(groups))
    (expected,) = npi.select({"t": groups}, m=5, rank=3, subset="group 5").results
    assert events.bounds(reduce(operator.and_, (x < last for x in others))) == expected.bounds


def test_any_set_of_values_for_a_count():
    values = [*range(100, 140), 150, 152, *range(200, 260)]
    count = events.Future("X", range(500), 400).count(up_to=199.5)
    event = reduce(operator.or_, (count == value for value in values))
    assert events.bounds(event) == npi.count_in(values, successes=200, n=500, m=400)


def test_two_counts_in_adjacent_intervals():
    """With each end at an observation, no interval is cut, and the counts are trinomial."""
    future = events.Future("X", range(100), 100)
    first, second = future.count(above=19, up_to=49), future.count(above=49, up_to=79)
    pairs = ((a, b) for a, b in product(range(25, 101), range(31)) if a + b <= 100)
    count = sum(ways(30, a) * ways(30, b) * ways(41, 100 - a - b) for a, b in pairs)
    expected = Fraction(count, ways(101, 100))
    assert events.bounds((first >= 25) & (second <= 30)) == npi.Bounds(expected, expected)
