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
from npi_exact.thresholds.candidates import Candidates, counts_below
from npi_exact.thresholds.methods import METHODS, FitProblem, Objective
from npi_exact.verify.enumeration import EnumeratedStudy
from tests.oracles import tail

rules = pytest.mark.parametrize("segments", [(0, 1), (0, 1, 2), (0, 1, 2, 3), (1, 0, 1)])


def random_weights(draw, n):
    """The numerators of Equation (3), or a geometric run, on which a tangent has no slack."""
    ks = range(-n - 1, 2 * n + 4)
    if draw.random() < 0.5:
        m = draw.choice([1, 2, 9])
        v = draw.randint(1, m)
        return {k: int(tail(n, m, k, v) * math.comb(n + m, m)) for k in ks}
    a, b = draw.choice([(1, 1), (1, 2), (2, 3), (3, 8), (10, 11), (99, 100)])
    return {k: (k > 0) * a ** max(n + 1 - k, 0) * b ** min(max(k, 0), n + 1) for k in ks}


def problems(segments, count):
    """Candidates, an objective, and the score of each choice whose thresholds are in order."""
    draw, rule = random.Random(count), Rule(segments)
    most = {2: 40, 3: 16, 4: 6}[len(segments)]
    for _ in range(count):
        data = [
            sorted(draw.randrange(most) + g for _ in range(draw.randint(1, 24)))
            for g in range(max(segments) + 1)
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
                groups = zip(
                    weights, EnumeratedStudy(data, segments).correct(keys), shifts, strict=True
                )
                scores[choice] = combine(w[s + shift] for w, s, shift in groups)
        yield draw, chain, objective, scores


def places(candidates):
    return [candidates.point(i) for i in range(len(candidates.keys))]


def any_choice(draw, chain):
    return [draw.choice(places(candidates)) for candidates in chain]


def best_of(scores):
    best = max(scores.values(), default=0)
    return [list(choice) for choice, score in scores.items() if score == best > 0]


def holds(box, choice):
    return bool(box) and all(p in places(each) for p, each in zip(choice, box, strict=True))


@rules
def test_a_cut_keeps_a_choice_that_only_ties_with_the_best(segments):
    for draw, chain, objective, scores in problems(segments, 90):
        positive = [choice for choice, score in scores.items() if score]
        for choice in draw.sample(positive, min(len(positive), 8)):
            for pivot in (list(choice), any_choice(draw, chain), any_choice(draw, chain)):
                touching = objective.rule.correct(counts_below(pivot), objective.n)
                assert holds(tangent.cut(chain, objective, touching, scores[choice]), choice)


def test_a_cut_of_a_large_box_keeps_every_choice_that_reaches_the_incumbent():
    generator, n = np.random.default_rng(0), 6000
    x, y = np.sort(generator.normal(0, 1, n)), np.sort(generator.normal(1, 1, n))
    box = [Candidates(x, np.arange(1, n + 1), np.searchsorted(y, x))]
    objective = Objective(Rule((0, 1)), (n, n), [range(n + 2)] * 2, (0, 0))
    scores = box[0].earlier * (n - box[0].later)
    for index in (500, 3000, 4100, 5900):
        touching = int(box[0].earlier[index]), n - int(box[0].later[index])
        incumbent = int(np.sort(scores)[-index // 50])
        (left,) = tangent.cut(box, objective, touching, incumbent)
        assert set(x[scores >= incumbent]) <= set(left.keys) < set(x)


def test_a_cut_lets_a_steep_gain_pay_for_a_long_gentle_loss():
    """One more of the first group doubles the score, and one fewer of the second costs 1/11."""
    n = 60
    steep, gentle = [2**k for k in range(n + 2)], [11**k * 10 ** (n + 1 - k) for k in range(n + 2)]
    objective = Objective(Rule((0, 1)), (n, n), [steep, gentle], (0, 0))
    for gained, lost in product(range(11), range(n)):
        box = [Candidates(*np.array([[1], [50 + gained], [lost]]))]
        best = steep[50 + gained] * gentle[n - lost]
        assert holds(tangent.cut(box, objective, (50, n), best), places(box[0]))


@rules
def test_narrowing_keeps_every_best_choice_whatever_the_guess(segments):
    for draw, chain, objective, scores in problems(segments, 80):
        best = best_of(scores)
        for guess in (None, any_choice(draw, chain), *best[-1:]):
            left = tangent.prune(chain, objective, guess)
            assert all(holds(left, choice) for choice in best)
            assert all(places(each) == sorted(set(places(each))) for each in left)


@rules
def test_the_search_lists_the_best_choices_earliest_first(segments):
    for _, chain, objective, scores in problems(segments, 80):
        best = best_of(scores)
        gaps = sorted(map(list, {tuple(counts_below(choice)) for choice in best}))
        for table in (search.branch_and_bound(chain, objective), search.maximise(chain, objective)):
            found = list(search.optima(table))
            assert list(map(counts_below, found)) == gaps
            assert all(list(choice) in best for choice in found)


def test_a_tail_bends_where_it_says():
    for n, m, v in product(range(1, 9), range(1, 8), range(1, 8)):
        if v <= m:
            rises = [tail(n, m, k + 1, v) - tail(n, m, k, v) for k in range(n + 1)]
            bend = Tail(n, m, v).inflection
            assert rises[: bend + 1] == sorted(rises[: bend + 1])
            assert rises[bend:] == sorted(rises[bend:], reverse=True)
