"""The float routes that a user would write. Each returns the best counts for every m."""

import math

import numpy as np
from scipy.special import gammaln
from scipy.stats import betabinom


def sort_and_count(x, y):
    """The correct counts at every threshold."""
    x, y = np.sort(x), np.sort(y)
    cuts = np.unique(np.concatenate([x, y]))
    return np.searchsorted(x, cuts, "right"), len(y) - np.searchsorted(y, cuts, "right")


def scipy_tails(n, m, v):
    k = np.arange(n + 1)
    return np.nan_to_num(betabinom.sf(v - 1, m, k, n + 1 - k))


def numpy_tails(n, m, v):
    def log_comb(a, b):
        return gammaln(a + 1) - gammaln(b + 1) - gammaln(a - b + 1)

    j = np.arange(n + 1.0)
    log_q = log_comb(j + v - 1, j) + log_comb(n - j + m - v, n - j) - log_comb(n + m, n)
    return np.concatenate([[0], np.cumsum(np.exp(log_q))])


def two_groups(x, y, ms, proportion, tails=numpy_tails):
    sx, sy = sort_and_count(x, y)
    best = []
    for m in ms:
        v = math.ceil(proportion * m)
        i = (tails(len(x), m, v)[sx] * tails(len(y), m, v)[sy]).argmax()
        best.append((int(sx[i]), int(sy[i])))
    return best


def three_groups(x, y, z, ms, proportion):
    """Tries every pair of gaps between the middle group's values, which must not be tied."""
    x, y, z = np.sort(x), np.sort(y), np.sort(z)
    sx, sz = np.searchsorted(x, y, "left"), len(z) - np.searchsorted(z, y, "right")
    best = []
    for m in ms:
        v = math.ceil(proportion * m)
        tx, ty, tz = (numpy_tails(len(group), m, v) for group in (x, y, z))
        tx, tz, top = tx[sx], tz[sz], (-1.0, ())
        for i in range(len(y)):
            row = ty[: len(y) - i] * tz[i:]
            j = int(row.argmax())
            top = max(top, (row[j] * tx[i], (int(sx[i]), j + 1, int(sz[i + j]))))
        best.append(top[1])
    return best


def many_samples(x, y, m, proportion):
    """One untied sample in each row. Returns each row's best counts."""
    n_x, n_y, v = x.shape[1], y.shape[1], math.ceil(proportion * m)
    is_x = np.argsort(np.hstack([x, y]), axis=1) < n_x
    sx, sy = is_x.cumsum(axis=1), n_y - (~is_x).cumsum(axis=1)
    best = (numpy_tails(n_x, m, v)[sx] * numpy_tails(n_y, m, v)[sy]).argmax(axis=1)
    rows = np.arange(len(x))
    return np.column_stack([sx[rows, best], sy[rows, best]])


def many_samples_of_three(x, y, z, m, proportion):
    """Likewise, over every pair of the middle group's values as its first and last correct one."""
    tx, ty, tz = (numpy_tails(g.shape[1], m, math.ceil(proportion * m)) for g in (x, y, z))
    y = np.sort(y, axis=1)[:, :, np.newaxis]
    sx, sz = (x[:, np.newaxis] < y).sum(axis=2), (z[:, np.newaxis] > y).sum(axis=2)
    i, j = np.triu_indices(y.shape[1])
    best = (tx[sx][:, i] * ty[j - i] * tz[sz][:, j]).argmax(axis=1)
    rows = np.arange(len(x))
    return np.column_stack([sx[rows, i[best]], (j - i + 1)[best], sz[rows, j[best]]])


def best_lower_map(x, y, m):
    """The largest lower probability for every pair of required counts."""
    sx, sy = sort_and_count(x, y)
    tx = np.array([numpy_tails(len(x), m, v)[sx] for v in range(1, m + 1)])
    ty = np.array([numpy_tails(len(y), m, v)[sy] for v in range(1, m + 1)])
    return np.array([(row * ty).max(axis=1) for row in tx])
