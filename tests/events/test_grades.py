"""Events on an ordinal scale, against a published table and against enumeration."""

import operator
import random
from fractions import Fraction
from functools import reduce
from itertools import combinations_with_replacement, product

import pytest

import npi_exact as npi
from npi_exact.events import Future, bounds

# Coolen and others (2013), Table 1: the lower and upper probability of each set, in twelfths.
DATA, SCALE = [1, 2, 2, 2, 3, 4, 4, 4, 4, 5, 5], [1, 2, 3, 4, 5]
TABLE = {
    "1": (1, 2),
    "2": (2, 4),
    "3": (0, 2),
    "4": (3, 5),
    "5": (2, 3),
    "12": (4, 5),
    "123": (5, 6),
    "234": (7, 9),
    "124": (7, 10),
    "1245": (10, 12),
}
RELATIONS = [getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")]


@pytest.mark.parametrize("grade", [int, "edcba".__getitem__])
@pytest.mark.parametrize("members", TABLE)
def test_the_published_table(members, grade):
    data, levels, chosen = ([grade(int(x) - 1) for x in own] for own in (DATA, SCALE, members))
    expected = npi.Bounds(*(Fraction(twelfths, 12) for twelfths in TABLE[members]))
    y = Future("Y", data, levels=levels).order(1)
    assert npi.next_in(chosen, data=data, levels=levels) == expected
    assert bounds(reduce(operator.or_, (y == each for each in chosen))) == expected


def test_no_value_lies_between_two_grades():
    y = Future("Y", DATA, levels=SCALE).order(1)
    assert bounds((y == 4) | (y == 5)) == bounds(y >= 4) == bounds(y > 3.5)
    assert bounds((y > 3) & (y < 4)).upper == 0


class Known:
    """A future sample whose values are known."""

    def __init__(self, values):
        self.values = values

    def order(self, r):
        return self.values[r - 1]

    def count(self, at_least, below):
        return sum(at_least <= value < below for value in self.values)


def possible_samples(data, m, grades):
    """For each ordering, all the sorted future samples that it allows."""
    ends = [0, *sorted(data), grades - 1]
    for intervals in combinations_with_replacement(range(len(data) + 1), m):
        values = product(*(range(ends[j], ends[j + 1] + 1) for j in intervals))
        yield [Known(own) for own in {tuple(sorted(each)) for each in values}]


def by_enumeration(claim, data, m, grades):
    orderings = product(*(possible_samples(*own, grades) for own in zip(data, m, strict=True)))
    outcomes = [{bool(claim(samples)) for samples in product(*own)} for own in orderings]
    must, may = outcomes.count({True}), len(outcomes) - outcomes.count({False})
    return npi.Bounds(Fraction(must, len(outcomes)), Fraction(may, len(outcomes)))


def random_claim(draw, m, grades, depth):
    if depth:
        join = draw.choice([operator.and_, operator.or_])
        left, right = (random_claim(draw, m, grades, draw.randrange(depth)) for _ in range(2))
        return lambda samples: join(left(samples), right(samples))
    relation, (i, j) = draw.choice(RELATIONS), draw.choices(range(len(m)), k=2)
    r, s, point = draw.randint(1, m[i]), draw.randint(1, m[j]), draw.randrange(2 * grades) / 2
    ends = {"at_least": point, "below": point + draw.randint(0, 2)}
    return draw.choice(
        [
            lambda samples: relation(samples[i].order(r), samples[j].order(s)),
            lambda samples: relation(samples[i].order(r), samples[j].order(s)),
            lambda samples: relation(samples[i].order(r), point),
            lambda samples: relation(samples[i].count(**ends), r),
        ]
    )


def check_a_random_event(seed):
    draw = random.Random(seed)
    m, grades = draw.choice([(3,), (2, 2), (3, 1), (1, 1, 1), (2, 1, 1)]), draw.randint(2, 4)
    data = [draw.choices(range(grades), k=draw.randint(1, 3)) for _ in m]
    claim = random_claim(draw, m, grades, draw.randint(0, 3))
    samples = [Future(*own, levels=range(grades)) for own in zip("XYZ", data, m, strict=False)]
    assert bounds(claim(samples)) == by_enumeration(claim, data, m, grades), seed


@pytest.mark.parametrize("seed", range(60))
def test_random_events(seed):
    check_a_random_event(seed)


@pytest.mark.slow
def test_many_random_events():
    for seed in range(60, 1500):
        check_a_random_event(seed)


def test_three_values_do_not_rise_within_two_grades():
    x, y, z = (Future(name, [0, 1], levels=[0, 1]).order(1) for name in "XYZ")
    assert bounds((x < y) & (y < z)).upper == 0


def test_labels_print_as_they_are():
    X = Future("X", ["low"], m=2, levels=["low", "high"])
    event = (X.order(1) > "low") | (X.count(up_to="low") == 1)
    assert repr(event) == "(X(1) > 'low') | (#{X <= 'low'} == 1)"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Future("X", [1, 7], levels=SCALE), "7 is not among the levels"),
        (lambda: Future("X", [1], levels=[1, 1]), "each grade once"),
        (lambda: Future("X", [1], levels=[2, 1]), "must rise"),
        (lambda: Future("X", [1], levels={1, 2}), "as a list"),
        (lambda: Future("X", [1], support=(1, 5), levels=SCALE), "not both"),
        (lambda: Future("X", ["a"], levels=["a", "b"]).order(1) > "c", "'c' is not among"),
        (
            lambda: Future("X", [1], levels=SCALE).order(1) < Future("Y", [1]).order(1),
            "same levels",
        ),
        (lambda: npi.next_in("(1, 2]", data=DATA, levels=SCALE), "not among the levels"),
    ],
)
def test_refusals(make, message):
    with pytest.raises(npi.InputError, match=message):
        make()
