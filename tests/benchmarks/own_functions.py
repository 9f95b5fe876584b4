"""A researcher's own criterion: in a batch against NumPy, and against the paper's criterion."""

from functools import partial
from itertools import product

import numpy as np
from scipy.stats import betabinom

import npi_exact as npi
from tests.benchmarks.measuring import MEANS, faster, normal, within


def balanced(correct, m):
    return 10 * min(correct) >= 6 * m[0] and 4 * sum(correct) >= 3 * sum(m)


def in_numpy(x, y, m):
    """Each row's best counts, from a table of the lower probability at every pair of counts."""
    n_x, n_y, future = x.shape[1], y.shape[1], np.arange(m + 1)
    is_met = np.reshape([balanced(s, (m, m)) for s in product(range(m + 1), repeat=2)], (m + 1, -1))
    k_x, k_y = (np.arange(1, n + 1)[:, np.newaxis] for n in (n_x, n_y))
    of_x, of_y = (betabinom.pmf(future, m, k, len(k) + 1 - k) for k in (k_x, k_y))
    lower = np.pad(of_x @ is_met @ of_y.T, (1, 0))
    is_x = np.argsort(np.hstack([x, y]), axis=1) < n_x
    sx, sy = is_x.cumsum(axis=1), n_y - (~is_x).cumsum(axis=1)
    best, rows = lower[sx, sy].argmax(axis=1), np.arange(len(x))
    return np.column_stack([sx[rows, best], sy[rows, best]]), lower


def own_criterion():
    for samples, n in ((10**5, 30), (3 * 10**4, 45)):
        groups = normal((samples, n), MEANS[2])
        ours, theirs = (
            partial(npi.batch, groups, m=10, criterion=balanced),
            partial(in_numpy, *groups, 10),
        )
        correct, lower = theirs()
        assert np.allclose(lower[*ours().correct.T], lower[*correct.T])
        yield faster(
            f"`batch` with one's own criterion, {samples:,} samples of {n}", ours, theirs, 2
        )
    data = {name: normal(1000, MEANS[2], seed) for seed, name in enumerate("AB")}
    for case, held_out in ("NPI alone", False), ("the default report", True):

        def report(held_out=held_out, **options):
            return str(npi.compare(data, m=30, held_out=held_out, **options))

        runs = partial(report, criterion=balanced), partial(report, proportions=0.7)
        yield within(f"One's own criterion over the paper's, n = 1,000, {case}", *runs, 5)
