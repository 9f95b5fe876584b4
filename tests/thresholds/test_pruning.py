"""Each stage that rules candidates out, by itself, against scoring every choice."""

import math
import random
from itertools import product

import numpy as np
import pytest

from npi_exact.diagnosis.equations import intervals
from npi_exact.diagnosis.rule import Rule
from npi_exact.laws.enumeration import Trial
from npi_exact.thresholds import search, tangent
from npi_exact.thresholds.candidates import Candidates, Place
from npi_exact.thresholds.objective import Objective
from tests.oracles import tail

rules = pytest.mark.parametrize("stretches", [(0, 1), (0, 1, 2), (0, 1, 2, 3), (1, 0, 1)])


def random_weights(draw, n):
    """The numerators of Equation (3), or a geometric run, on which a tangent has no slack."""
    ks = range(-n - 1, 2 * n + 4)
    if draw.random() < 0.5:
        m = draw.choice([1, 2, 9])
        v = draw.randint(1, m)
        return {k: int(tail(n, m, k, v) * math.comb(n + m, m)) for k in ks}
    a, b = draw.choice([(1, 1), (1, 2), (2, 3), (3, 8), (10, 11), (99, 100)])
    return {k: (k > 0) * a ** max(n + 1 - k, 0) * b ** min(max(k, 0), n + 1) for k in ks}


def problems(stretches, count):
    """Candidates, an objective, and the score of each choice whose thresholds are in order."""
    draw, rule = random.Random(count), Rule(stretches)
    most = {2: 24, 3: 7, 4: 4}[len(stretches)]
    for _ in range(count):
        data = [
            sorted(draw.randrange(most) + g for _ in range(draw.randint(1, 14)))
            for g in range(max(stretches) + 1)
        ]
        chain = []
        for sides in rule.sides:
            keys = np.array(sorted(draw.sample(range(-1, most + 3), draw.randint(1, most))), float)
            chain.append(
                Candidates(keys, *(np.searchsorted(data[g], keys, "right") for g in sides))
            )
        n, shifts = tuple(map(len, data)), draw.choice(intervals(rule, [0] * len(data)))
        weights = [random_weights(draw, size) for size in n]
        scores = {}
        for choice in product(*map(places, chain)):
            if (keys := [place.key for place in choice]) == sorted(keys):
                groups = zip(weights, Trial(data, stretches).correct(keys), shifts, strict=True)
                scores[choice] = math.prod(w[s + shift] for w, s, shift in groups)
        yield draw, chain, Objective(rule, n, weights, shifts), scores


def places(candidates):
    return [candidates.place(i) for i in range(len(candidates.keys))]


def any_choice(draw, chain):
    return [draw.choice(places(candidates)) for candidates in chain]


def best_of(scores):
    best = max(scores.values(), default=0)
    return [list(choice) for choice, score in scores.items() if score == best > 0]


def holds(box, choice):
    return bool(box) and all(p in places(each) for p, each in zip(choice, box, strict=True))


@rules
@pytest.mark.parametrize("bits", [2, 5, tangent._SLOPE_BITS])
def test_a_cut_keeps_a_choice_that_only_ties_with_the_best(stretches, bits, monkeypatch):
    """With few bits to a slope, any rounding in the wrong direction shows."""
    monkeypatch.setattr(tangent, "_SLOPE_BITS", bits)
    for draw, chain, objective, scores in problems(stretches, 30 + bits):
        positive = [choice for choice, score in scores.items() if score]
        for choice in draw.sample(positive, min(len(positive), 8)):
            for pivot in (list(choice), any_choice(draw, chain), any_choice(draw, chain)):
                steps, score, is_attained = tangent._steps(objective, pivot)
                assert not is_attained or score == scores[tuple(pivot)]
                assert holds(tangent._cut(chain, objective, steps, scores[choice], score), choice)


def test_a_cut_lets_a_steep_gain_pay_for_a_long_gentle_loss():
    """One more of the first group doubles the score, and one fewer of the second costs 1/11."""
    n = 60
    steep, gentle = [2**k for k in range(n + 2)], [11**k * 10 ** (n + 1 - k) for k in range(n + 2)]
    objective = Objective(Rule((0, 1)), (n, n), [steep, gentle], (0, 0))
    steps, score, _ = tangent._steps(objective, [Place(0, 50, 0)])
    for gained, lost in product(range(11), range(n)):
        box = [Candidates(*np.array([[1], [50 + gained], [lost]]))]
        best = steep[50 + gained] * gentle[n - lost]
        assert holds(tangent._cut(box, objective, steps, best, score), places(box[0]))


@rules
@pytest.mark.parametrize("few", [1, 2])
def test_narrowing_keeps_every_best_choice_whatever_the_guess(stretches, few, monkeypatch):
    monkeypatch.setattr(tangent, "_FEW", few)
    for draw, chain, objective, scores in problems(stretches, 40 + few):
        best = best_of(scores)
        for guess in (None, any_choice(draw, chain), *best[-1:]):
            left = tangent.narrow(chain, objective, guess)
            assert all(holds(left, choice) for choice in best)
            assert all(places(each) == sorted(set(places(each))) for each in left)


@rules
@pytest.mark.parametrize("few", [1, search._FEW])
def test_the_search_lists_the_best_choices_earliest_first(stretches, few, monkeypatch):
    monkeypatch.setattr(search, "_FEW", few)
    monkeypatch.setattr(search, "_FIRST_BLOCKS", 2)
    for _, chain, objective, scores in problems(stretches, 50 + few):
        best = best_of(scores)
        assert list(search.optima(chain, objective, every=True)) == best
        assert list(search.optima(chain, objective, every=False)) == best[:1]
