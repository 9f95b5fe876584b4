"""Each stage that rules candidates out, by itself, against scoring every choice."""

import math
import random
from itertools import product

import numpy as np
import pytest

from npi_exact.core.arithmetic import ExactArithmetic
from npi_exact.core.criterion import Criterion, Rule
from npi_exact.core.equations import intervals
from npi_exact.core.orderings import Tail
from npi_exact.thresholds import search, tangent
from npi_exact.thresholds import search as optima
from npi_exact.thresholds import tangent as cutting
from npi_exact.thresholds import tangent as lines
from npi_exact.thresholds.candidates import Candidates
from npi_exact.thresholds.methods import METHODS, FitProblem
from npi_exact.thresholds.search import Objective
from npi_exact.verify.enumeration import Trial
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
        objective, combine = Objective(rule, n, weights, shifts), math.prod
        if draw.random() < 0.3:
            m = draw.choice([1, 2, 9])
            criterion = Criterion((m,) * len(n), tuple(draw.randint(1, m) for _ in n))
            method = METHODS[draw.choice(["youden", "npi-youden", "npi-youden-upper"])]
            objective, combine = (
                method.objective(FitProblem(rule, n, criterion, ExactArithmetic())),
                sum,
            )
            weights, shifts = objective.weights, objective.shifts
        scores = {}
        for choice in product(*map(places, chain)):
            if (keys := [place.key for place in choice]) == sorted(keys):
                groups = zip(weights, Trial(data, stretches).correct(keys), shifts, strict=True)
                scores[choice] = combine(w[s + shift] for w, s, shift in groups)
        yield draw, chain, objective, scores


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
@pytest.mark.parametrize("bits", [2, 5, lines._SLOPE_BITS])
def test_a_cut_keeps_a_choice_that_only_ties_with_the_best(stretches, bits, monkeypatch):
    """With few bits to a slope, any rounding in the wrong direction shows."""
    monkeypatch.setattr(lines, "_SLOPE_BITS", bits)
    monkeypatch.setattr(cutting, "_STRIDE", 2)
    monkeypatch.setattr(cutting, "_MANY", 0 if bits == 5 else 10**6)
    for draw, chain, objective, scores in problems(stretches, 30 + bits):
        positive = [choice for choice, score in scores.items() if score]
        for choice in draw.sample(positive, min(len(positive), 8)):
            for pivot in (list(choice), any_choice(draw, chain), any_choice(draw, chain)):
                touching = objective.rule.correct(optima.gaps_of(pivot), objective.n)
                assert holds(cutting.cut(chain, objective, touching, scores[choice]), choice)


def test_a_cut_lets_a_steep_gain_pay_for_a_long_gentle_loss():
    """One more of the first group doubles the score, and one fewer of the second costs 1/11."""
    n = 60
    steep, gentle = [2**k for k in range(n + 2)], [11**k * 10 ** (n + 1 - k) for k in range(n + 2)]
    objective = Objective(Rule((0, 1)), (n, n), [steep, gentle], (0, 0))
    for gained, lost in product(range(11), range(n)):
        box = [Candidates(*np.array([[1], [50 + gained], [lost]]))]
        best = steep[50 + gained] * gentle[n - lost]
        assert holds(cutting.cut(box, objective, (50, n), best), places(box[0]))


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
        gaps = sorted(map(list, {tuple(optima.gaps_of(choice)) for choice in best}))
        for every, most in ((True, None), (False, 1)):
            found = list(optima.earliest_first(search.highest(chain, objective, every=every)))
            assert list(map(optima.gaps_of, found)) == gaps[:most]
            assert all(list(choice) in best for choice in found)


@rules
def test_all_that_reach_a_level_are_kept_and_found(stretches, monkeypatch):
    monkeypatch.setattr(tangent, "_FEW_AT_A_LEVEL", 1)
    monkeypatch.setattr(search, "_FEW", 1)
    for draw, chain, objective, scores in problems(stretches, 60):
        if not (levels := sorted(filter(None, scores.values()))[-9:]):
            continue
        level = draw.choice(levels)
        expected = [{} for _ in chain]
        for choice, score in sorted(scores.items(), key=lambda item: item[1]):
            for found, place in zip(expected, choice, strict=True):
                found |= {place: score} if score >= level else {}
        narrowed = tangent.narrow(chain, objective, any_choice(draw, chain), level)
        assert search.reaching(narrowed, objective, level) == expected


def test_a_tail_bends_where_it_says():
    for n, m, v in product(range(1, 9), range(1, 8), range(1, 8)):
        if v <= m:
            rises = [tail(n, m, k + 1, v) - tail(n, m, k, v) for k in range(n + 1)]
            bend = Tail(n, m, v).steepest
            assert rises[: bend + 1] == sorted(rises[: bend + 1])
            assert rises[bend:] == sorted(rises[bend:], reverse=True)
