"""The threshold search for ordered groups, on many samples at once.

Doubles rule out all that is clearly worse than the best, and integers settle what is left. Each
cost is worked out from exact weights by one division and one logarithm, so it is well within the
error that `floats.costs` allows for.
"""

import math
import operator
from collections.abc import Sequence
from functools import cache

import numpy as np

from npi_exact.floats.costs import CEILING, allowance
from npi_exact.floats.tails import Floats
from npi_exact.studies.sample import Counts
from npi_exact.thresholds.methods import Fit, Method
from npi_exact.thresholds.objective import Objective

# A sample with more choices than this near its best is left to the search proper.
_MOST_NEAR = 32


class ArraySearch:
    def __init__(self, method: Method, fit: Fit) -> None:
        self._n, self._gives_up = fit.n, method.gives_up
        objectives = [each.objective(fit) for each in (method, method.tie_break) if each]
        self._costs = _costs_by_count(objectives[0])
        self._exactly = cache(lambda correct: tuple(int(each.of(correct)) for each in objectives))

    def best(self, earlier_below: Sequence[Counts]) -> tuple[Counts, Counts]:
        """The samples that it can settle, and for each threshold the later group's count below."""
        rows, later = self._near_best(earlier_below)
        earlier = [
            below.take(own * below.shape[1] + rows)
            for below, own in zip(earlier_below, later, strict=True)
        ]
        correct = np.array([*earlier, np.full(len(rows), self._n[-1])])
        correct[1:] -= later
        if self._gives_up and len(later) > 1:
            # Around a group that is given up on, the thresholds may be out of order.
            usable = ~np.isin(rows, rows[correct[1:-1].min(axis=0) <= 1])
            rows, later, correct = rows[usable], later[:, usable], correct[:, usable]
        is_tied = np.bincount(rows)[rows] > 1
        tied = np.flatnonzero(is_tied)
        ranks = self._ranks(correct.take(tied, axis=1))
        tied = tied[np.lexsort([*later[::-1].take(tied, axis=1), -ranks, rows[tied]])]
        winners = tied[np.diff(rows[tied], prepend=-1) > 0]
        chosen = np.concatenate([np.flatnonzero(~is_tied), winners])
        return rows[chosen], later.take(chosen, axis=1)

    def _near_best(self, earlier_below: Sequence[Counts]) -> tuple[Counts, Counts]:
        """Every choice that doubles cannot tell from its sample's best."""
        first, *middles, last = self._costs
        # For each threshold: the least cost of the groups before it, by the later group's count.
        before = [first.take(earlier_below[0])]
        for own, below in zip(middles, earlier_below[1:], strict=True):
            before.append(np.take_along_axis(_with_group(before[-1], own), below, axis=0))
        totals = before[-1] + last[::-1, np.newaxis]
        allowed = allowance(totals.min(axis=0), sum(self._n))
        count, rows = np.divmod(np.flatnonzero(totals <= allowed), totals.shape[1])
        later, after = count[np.newaxis], last[::-1][count]
        for threshold in reversed(range(len(before))):
            if (near_best := np.bincount(rows, minlength=1)).max() > _MOST_NEAR:
                few = near_best[rows] <= _MOST_NEAR
                rows, later, after = rows[few], later[:, few], after[few]
            if threshold:
                own, top = middles[threshold - 1], earlier_below[threshold][later[0], rows]
                correct = top - np.arange(len(own))[:, np.newaxis]
                onward = np.append(own, math.inf).take(np.maximum(correct, -1)) + after
                near = before[threshold - 1].take(rows, axis=1) + onward <= allowed[rows]
                count, way = np.divmod(np.flatnonzero(near), len(rows) or 1)
                rows, later, after = (
                    rows[way],
                    np.vstack([count, later[:, way]]),
                    onward[count, way],
                )
        return rows, later

    def _ranks(self, correct: Counts) -> Counts:
        """Numbers that compare as the exact scores of these counts do, tie-break and all."""
        counts, which = distinct(correct)
        scores = list(map(self._exactly, counts))
        ranks = {score: rank for rank, score in enumerate(sorted(set(scores)))}
        return np.array([ranks[score] for score in scores], dtype=np.int64)[which]


def distinct(columns: Counts) -> tuple[list[tuple[int, ...]], Counts]:
    """The different columns of an array, and which of them each column is."""
    codes = np.zeros(columns.shape[1], dtype=np.int64)
    for row in columns:
        if codes.max(initial=0) >> 31:  # Renumber, to make room for the next row.
            codes = np.unique(codes, return_inverse=True)[1]
        codes = codes * (row.max(initial=0) + 1) + row
    kinds, which = np.unique(codes, return_inverse=True)
    examples = np.empty_like(kinds)
    examples[which] = np.arange(len(which))
    return list(zip(*columns.take(examples, axis=1).tolist(), strict=True)), which


def _with_group(before: Floats, own: Floats) -> Floats:
    """The least cost with one more group, by how many of it lie below the next threshold."""
    least = np.full_like(before, math.inf)
    for correct in np.flatnonzero(own < math.inf):
        rest = least[correct:]
        np.minimum(rest, before[: len(rest)] + own[correct], out=rest)
    return least


def _costs_by_count(objective: Objective) -> list[Floats]:
    """What each group loses against having all right: in logarithms, if the weights multiply."""
    groups = zip(objective.weights, objective.shifts, objective.n, strict=True)
    weights = [[int(own[s + shift]) for s in range(n + 1)] for own, shift, n in groups]
    if objective.combine is operator.add:
        unit = max(own[-1] for own in weights)
        return [np.array([(own[-1] - weight) / unit for weight in own]) for own in weights]
    return [np.array([_log_ratio(own[-1], weight) for weight in own]) for own in weights]


def _log_ratio(top: int, weight: int) -> float:
    if not weight:
        return math.inf
    if top.bit_length() - weight.bit_length() > 1000:  # Past the range of doubles.
        return CEILING
    return min(math.log1p((top - weight) / weight), CEILING)
