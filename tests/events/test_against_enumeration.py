"""Merged fillings and sliced terms against brute force, on data full of ties."""

import math
import random
from fractions import Fraction
from itertools import product

import pytest

import npi_exact as npi
from npi_exact import events, limits
from npi_exact.events import counting, elimination
from npi_exact.verify import enumeration
from npi_exact.verify.strategies import Operation, _CountTerm, _OrderTerm, by_enumeration, futures

RELATIONS = ["lt", "le", "gt", "ge", "eq", "ne"]


@pytest.mark.parametrize("seed", range(30))
def test_a_rank_and_a_count_in_a_range(seed):
    draw = random.Random(seed)
    start, stop = draw.choice(["above", "at_least"]), draw.choice(["below", "up_to"])
    count = _CountTerm(0, {start: draw.randint(0, 1), stop: draw.randint(2, 3)})
    counted = Operation(draw.choice(RELATIONS), (count, draw.randint(1, 2)))
    ranked = Operation(
        draw.choice(RELATIONS), (_OrderTerm(0, draw.randint(1, 3)), _OrderTerm(1, 1))
    )
    claim = Operation(draw.choice(["and_", "or_"]), (ranked, counted))
    data = [draw.choices(range(4), k=draw.randint(1, 4)) for _ in "XY"]
    found = events.bounds(claim(futures(data, (3, 1))))
    assert (found.lower, found.upper) == by_enumeration(data, (3, 1), claim)


@pytest.mark.parametrize("seed", range(10))
def test_terms_one_at_a_time(seed, monkeypatch):
    monkeypatch.setattr(elimination, "_NUMBERS_AT_ONCE", 0)
    monkeypatch.setattr(counting, "Combinations", None)
    draw = random.Random(seed)
    x, y = (sorted(draw.choices(range(4), k=4)) for _ in "XY")
    x_ends, y_ends = ([-math.inf, *own, math.inf] for own in (x, y))
    # X <= Y must hold if X's interval ends by the start of Y's. It may if they overlap, or if they
    # meet at a tied value.
    must = may = 0
    pairs = list(product(enumeration.orderings(4, 5), repeat=2))
    for i, j in pairs:
        must += all(x_ends[i[r]] <= y_ends[j[r] - 1] for r in (0, 4))
        may += all(x_ends[i[r] - 1] <= y_ends[j[r]] for r in (0, 4))
    X, Y = events.Future("X", x, 5), events.Future("Y", y, 5)
    found = events.bounds((X.order(1) <= Y.order(1)) & (X.order(5) <= Y.order(5)))
    assert found == npi.Bounds(Fraction(must, len(pairs)), Fraction(may, len(pairs)))


def test_a_refusal_comes_before_any_long_arithmetic(monkeypatch):
    monkeypatch.setattr(elimination, "orderings_between", None)
    X, Y = (events.Future(name, range(50_000), 30) for name in "XY")
    with pytest.raises(npi.InputError, match=f"{limits.EVENT_TABLE:,}"):
        events.bounds((X.order(5) < Y.order(5)) & (X.order(25) < Y.order(25)))
