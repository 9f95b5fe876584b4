"""The optima of an objective that is linear in the correct counts, as Youden's index is.

Bounds prune nothing among ties, and a linear objective can have very many. But here a running
maximum solves each stage of the dynamic programme in one array pass. The method is ours.

1. With L_i of a group below point i and E_j below point j, the segment between them scores
   slope * max(E_j - L_i + shift, 0), but for a constant. The recurrence of `search` becomes

       V(i) = max(max gain(j) - loss(i), max V(j)),    over the j that are not before i
       gain(j) = slope * (E_j + shift) + V(j),         loss(i) = slope * L_i

   Neither inner maximum depends on i except by where it starts, so each is a suffix maximum.
2. The best partners of i are the j that attain V(i). Paths of best partners are the optima.
3. Ties go to the largest product of the correct counts. That is a second programme,

       P(i) = max (E_j - L_i) * P(j),    over the best partners j of i with E_j > L_i

   Those have gain(j) = V(i) + loss(i), and no later point gains more. So among the points whose
   gain is a suffix maximum they are consecutive, and each i has just a range of j to search.
"""

import math
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.thresholds.candidates import Candidates, Choice
from npi_exact.thresholds.methods import Objective

Scores: TypeAlias = NDArray[Any]
Places: TypeAlias = NDArray[np.intp]


class LinearSearch:
    """The dynamic programme of a linear objective.

    Stage g holds the cut points before group g's segment. The outer two are the scale's ends.

    A point counts below it the group whose segment it ends, E = `earlier`, and the group whose
    segment it starts, L = `later`. `_onward[g]` is V, each point's best score from there on.
    """

    def __init__(self, candidates: list[Candidates], objective: Objective) -> None:
        """Solve for V from the last stage back: step 1 above."""
        n, self._shifts = objective.n, objective.shifts
        self._slopes = [int(weights[1] - weights[0]) for weights in objective.weights]
        start = Candidates(np.array([-math.inf]), np.array([0]), np.array([0]))
        stop = Candidates(np.array([math.inf]), np.array([n[-1]]), np.array([0]))
        self._stages = [start, *candidates, stop]
        largest = max(math.prod(n), 2 * sum(self._slopes) * (max(n) + 1))
        self._dtype: type = np.int64 if largest < 2**62 else object
        self._onward: dict[int, Scores] = {len(n): np.zeros(1, self._dtype)}
        self._first_in_order: dict[int, Places] = {}
        for g in reversed(range(len(n))):
            first = self._stages[g + 1].keys.searchsorted(self._stages[g].keys)
            # A point past all of the next threshold's candidates is in no choice.
            self._first_in_order[g] = first = first[first < len(self._stages[g + 1].keys)]
            self._stages[g] = self._stages[g].take(slice(len(first)))
            best = _suffix_maxima(self._gains(g))[first] - self._losses(g)
            # A weight stops falling at k = 0.
            self._onward[g] = np.maximum(best, _suffix_maxima(self._onward[g + 1])[first])

    def optima(self) -> Iterator[Choice]:
        """The best choices, earliest first, with one for each combination of gaps."""
        return self._paths(self._best_partners)

    def optima_by_product(self) -> Iterator[Choice]:
        """The optima with the largest product of the correct counts, or all if that is 0.

        This is step 3 above: a forward pass for the points that optima reach, and a backward one
        for P.
        """
        runs, reached = [], np.zeros(1, np.intp)
        for g in range(len(self._slopes)):
            runs.append(self._runs(g, reached))
            reached = runs[-1][1]
        products: dict[int, Scores] = {len(runs): np.ones(1, self._dtype)}
        for g, (points, partners, start, stop) in reversed(list(enumerate(runs))):
            here, there = self._stages[g : g + 2]
            is_positive = products[g + 1][partners] > 0
            # Drop the partners whose product is 0, and renumber the ranges to match.
            before = np.append(0, is_positive.cumsum())
            partners, start, stop = partners[is_positive], before[start], before[stop]
            has_partner = start < stop
            points, start, stop = points[has_partner], start[has_partner], stop[has_partner]
            products[g] = np.zeros(len(here.keys), self._dtype)
            products[g][points] = _largest_products(
                here.later[points], there.earlier[partners], products[g + 1][partners], start, stop
            )

        def best_by_product(g: int, i: int) -> Places:
            tied = self._best_partners(g, i)
            correct = self._stages[g + 1].earlier[tied] - self._stages[g].later[i]
            is_best: NDArray[np.bool_] = correct * products[g + 1][tied] == products[g][i]
            return tied[is_best]

        return self._paths(best_by_product) if products[0][0] else self.optima()

    def _gains(self, g: int) -> Scores:
        """The part of the score from group g on that depends on the end of its segment."""
        correct: Scores = self._stages[g + 1].earlier.astype(self._dtype) + self._shifts[g]
        gains: Scores = self._slopes[g] * correct + self._onward[g + 1]
        return gains

    def _losses(self, g: int, points: Places | slice = slice(None)) -> Scores:
        """The part of group g's score that the start of its segment takes away."""
        return self._slopes[g] * self._stages[g].later[points].astype(self._dtype)

    def _best_partners(self, g: int, i: int) -> Places:
        """The points of the next stage that give point i its best score."""
        first = self._first_in_order[g][i]
        scores = np.maximum(self._gains(g) - self._losses(g, slice(i, i + 1)), self._onward[g + 1])
        partners: Places = first + np.flatnonzero(scores[first:] == self._onward[g][i])
        return partners

    def _runs(self, g: int, points: Places) -> tuple[Places, Places, Places, Places]:
        """The points, their best partners with a correct observation, and each one's run of them.

        No later point gains more than a best partner does, so the partners' gains never rise.
        """
        gains, here, there = self._gains(g), self._stages[g], self._stages[g + 1]
        needed = self._onward[g][points] + self._losses(g, points)
        partners = np.flatnonzero((gains == _suffix_maxima(gains)) & np.isin(gains, needed))
        first_correct = there.earlier.searchsorted(here.later[points], "right")
        start = partners.searchsorted(np.maximum(self._first_in_order[g][points], first_correct))
        return points, partners, start, (-gains[partners]).searchsorted(-needed, "right")

    def _paths(self, partners: Callable[[int, int], Places]) -> Iterator[Choice]:
        """The choices in which each point is among the `partners` of the one before it.

        The search is depth-first. A combination of gaps is held as a path to each point in its last
        gap, so that it comes only once.
        """
        pending: list[Iterator[dict[int, Choice]]] = [iter([{0: ()}])]
        while pending:
            if (paths := next(pending[-1], None)) is None:
                pending.pop()
            elif len(pending) == len(self._slopes):
                yield next(iter(paths.values()))
            else:
                pending.append(self._extended(partners, len(pending) - 1, paths))

    def _extended(
        self, partners: Callable[[int, int], Places], g: int, paths: dict[int, Choice]
    ) -> Iterator[dict[int, Choice]]:
        """The paths one threshold longer, gap by gap."""
        there = self._stages[g + 1]
        # For each point j of the next stage, the earliest i of which it is a best partner, or -1.
        source = np.full(len(there.keys), -1)
        for i in reversed(paths):
            source[partners(g, i)] = i
        for _, gap in groupby(map(int, np.flatnonzero(source >= 0)), lambda j: there.point(j)[1:]):
            yield {j: (*paths[source[j]], there.point(j)) for j in gap}


def _suffix_maxima(scores: Scores) -> Scores:
    return np.maximum.accumulate(scores[::-1])[::-1]


def _largest_products(
    low: Scores, high: Scores, onward: Scores, start: Places, stop: Places
) -> Scores:
    """For each i, the largest (high[j] - low[i]) * onward[j] for j from start[i] to before stop[i].

    A count is log-concave, so a later i never has an earlier best j: see `search._best_steps`.
    This is the same divide and conquer, a level at a time. Rows i - step and i + step were solved
    at coarser levels, and their best j enclose row i's. Rows -1 and `count` exclude nothing.
    """
    count = len(low)
    largest = np.zeros(count, onward.dtype)
    best = np.append(0, np.full(count + 1, len(high)))  # Row i's best j is at i + 1.
    for level in reversed(range(count.bit_length())):
        step = 1 << level
        i = np.arange(step - 1, count, 2 * step)
        row_before, row_after = i - step, np.minimum(i + step, count)
        first = np.maximum(start[i], best[row_before + 1])
        last = np.minimum(stop[i] - 1, best[row_after + 1])
        # Lay the rows' ranges of j end to end, each from its offset, and reduce range by range.
        widths = last - first + 1
        offsets = widths.cumsum() - widths
        j = np.arange(widths.sum()) + (first - offsets).repeat(widths)
        products = (high[j] - low[i].repeat(widths)) * onward[j]
        largest[i] = np.maximum.reduceat(products, offsets)
        is_best = products == largest[i].repeat(widths)
        best[i + 1] = np.minimum.reduceat(np.where(is_best, j, len(high)), offsets)
    return largest
