"""Censored times: against SciPy's Kaplan-Meier estimate, and a plain exact program."""

from bisect import bisect_left, bisect_right
from functools import partial
from itertools import pairwise
from math import inf, prod

import numpy as np
from gmpy2 import comb, divexact, mpq
from scipy import stats

import npi_exact as npi
from tests.benchmarks.measuring import faster, within

TIMES = [0.1, 0.3, 0.6, 1, 2]


def lifetimes(n, mean=1, censoring_mean=2, seed=0):
    """Exponential times, of which a third are censored by default."""
    life, leaving = np.random.default_rng(seed).exponential([[mean], [censoring_mean]], (2, n))
    return np.minimum(life, leaving), leaving < life


def survival(times, flags):
    return npi.survival(npi.study({"time": [times]}, censored=[flags]), times=TIMES)


def in_scipy(times, flags):
    return stats.ecdf(stats.CensoredData.right_censored(times, flags)).sf.evaluate(TIMES)


def intervals(times, flags, m, rank):
    """Left ends, right ends, and the orderings with the time of this rank from each interval on."""
    seen = sorted(zip(times.tolist(), flags.tolist(), strict=True))
    n, v, right = len(seen), m + 1 - rank, [(inf, False)]
    for place in reversed(seen):
        right.append(right[-1] if place[1] else place)
    total = prod((n - j for j, (_, flag) in enumerate(seen) if flag), start=comb(n + m, m))
    terms = [(-1) ** (k - v) * comb(k - 1, v - 1) * comb(m, k) * total for k in range(v, m + 1)]
    tails = [total]
    for j, (_, flag) in enumerate(seen):
        thinned = [divexact(term * (n - j), n - j + k) for k, term in enumerate(terms, v)]
        tails.append(sum(thinned))
        terms = terms if flag else thinned
    return [(-inf, False), *seen], right[::-1], [*tails, 0]


def plain_selection(groups, m, rank):
    """Bounds on the second group's beating the first."""
    (left, right, tails), (*ends, own) = (intervals(*group, m, rank) for group in groups)
    lower = upper = 0
    for start, stop, (a, b) in zip(*ends, pairwise(own), strict=True):
        lower += (a - b) * (tails[0] - tails[bisect_left(right, start)])
        upper += (a - b) * (tails[0] - tails[bisect_right(left, stop)])
    return mpq(lower, tails[0] * own[0]), mpq(upper, tails[0] * own[0])


def selection(groups, m, rank):
    times, flags = zip(*groups, strict=True)
    study = npi.study({"time": times}, censored=flags)
    return tuple(npi.select(study, m=m, rank=rank, subset="group 2").results[0].bounds)


def censored_times():
    for n in (1000, 10**4, 10**5):
        runs = [partial(run, *lifetimes(n)) for run in (survival, in_scipy)]
        yield within(f"`survival` at five times over SciPy's estimate, n = {n:,}", *runs, 5)
    for n, m, rank in ((10**4, 100, 50), (700, 15, 8)):
        groups = [lifetimes(n), lifetimes(n, 1.2, seed=1)]
        ours, plain = (partial(run, groups, m, rank) for run in (selection, plain_selection))
        assert ours() == plain()
        yield faster(f"`select` on censored times, n = {n:,}, m = {m}", ours, plain, 2, rounds=2)
