"""-log P for a researcher's own criterion, at many k at once, with a proven error.

The probabilities P of meeting it and Q of missing it are both sums of products of the terms of
Equation (3), and -log P = log1p(Q / P). A term is a product of at most m ratios, and no sum
cancels. So the error is as in `log_tails`, with the groups' m for their n. These doubles only ever
rule a choice out. They are 0 or infinite only where P is exactly 1 or 0.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.own_criterion import OwnCriterion
from npi_exact.floats.log_tails import CEILING, in_units_of_largest
from npi_exact.floats.tails import Floats

_Intervals = Sequence[NDArray[np.int64]]
_NUMBERS_AT_ONCE = 2**20


def at_each(criterion: OwnCriterion, n: Sequence[int], k: _Intervals) -> Floats:
    """-log P at some tuples of k. The i-th tuple has the i-th entry of each group's array."""
    size = max(_NUMBERS_AT_ONCE // terms_per_tuple(criterion), 1)
    parts = (
        _at_some(criterion, n, [intervals[start : start + size] for intervals in k])
        for start in range(0, len(k[0]), size)
    )
    return _minus_log(criterion, n, k, *np.hstack(list(parts)))


def terms_per_tuple(criterion: OwnCriterion) -> int:
    """About how many terms `at_each` adds for each tuple of k."""
    return criterion.least_of_last.size + criterion.m[-1]


def _at_some(criterion: OwnCriterion, n: Sequence[int], k: _Intervals) -> Floats:
    """P and Q at a few tuples of k, as two rows.

    The last group's count must reach what the others' leave to it. Those are then summed out.
    """
    *others, last = map(_distributions, n, criterion.m, k)
    at_least, below = tails = np.zeros((2, len(last), last.shape[1] + 1))
    np.cumsum(last[:, ::-1], axis=1, out=at_least[:, -2::-1])
    np.cumsum(last, axis=1, out=below[:, 1:])
    met_and_missed = tails[:, :, criterion.least_of_last]
    for group in reversed(others):
        met_and_missed = np.einsum("pt...i,ti->pt...", met_and_missed, group)
    return met_and_missed


def on_grid(criterion: OwnCriterion, n: Sequence[int], k: _Intervals) -> Floats:
    """-log P at every combination of the groups' k, with an axis for each group."""
    met_and_missed = np.array([criterion.is_met, ~criterion.is_met], dtype=float)
    for group in map(_distributions, n, criterion.m, k):
        met_and_missed = np.tensordot(met_and_missed, group, axes=(1, 1))
    return _minus_log(criterion, n, np.ix_(*k), *met_and_missed)


def _distributions(n: int, m: int, k: NDArray[np.int64]) -> Floats:
    """A row for each k, with the probabilities of 0, ..., m future values in k intervals."""
    inner, i = k.clip(1, n)[:, np.newaxis], np.arange(m, dtype=float)
    terms = in_units_of_largest((inner + i) * (m - i) / ((i + 1) * (n - inner + m - i)))
    terms /= terms.sum(axis=1, keepdims=True)
    terms[k <= 0], terms[k > n] = np.arange(m + 1) == 0, np.arange(m + 1) == m
    return terms


@np.errstate(all="ignore")
def _minus_log(
    criterion: OwnCriterion, n: Sequence[int], k: _Intervals, met: Floats, missed: Floats
) -> Floats:
    """log1p(Q / P), made 0 or infinite just where P is exactly 1 or 0."""
    minus_log = np.divide(missed, met, out=missed)
    np.log1p(minus_log, out=minus_log).clip(np.finfo(float).tiny, CEILING, out=minus_log)
    # A group can have all m correct unless k = 0, and none correct unless k = n + 1.
    groups = list(zip(n, criterion.m, k, strict=True))
    minus_log[~criterion.is_met[tuple(m * (intervals > 0) for _, m, intervals in groups)]] = np.inf
    minus_log[criterion.is_met[tuple(m * (intervals > size) for size, m, intervals in groups)]] = 0
    return minus_log
