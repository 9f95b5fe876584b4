"""The search over blocks of candidates, in array passes on doubles, to rule most of them out.

It serves where the tangent cut cannot: on the float path, and where that leaves too much. For a
small study it also takes a whole sweep at once.
`floats.costs` has the error that it allows for.
"""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from npi_exact import limits
from npi_exact.core.criterion import Criterion
from npi_exact.data.study import Counts
from npi_exact.floats.costs import allowance, costs
from npi_exact.floats.tails import Floats
from npi_exact.thresholds import tangent
from npi_exact.thresholds.candidates import Candidates, CutPoint
from npi_exact.thresholds.search import Choice, Objective

_FIRST_BLOCKS, _MOST_BLOCKS, _PARTS = 32, 600, 3
# With more costs than this to tabulate, tangent cuts are quicker.
_LARGEST_SWEEP = 60_000


class _Blocks(NamedTuple):
    """Runs of one threshold's candidates, each from its `low` to its `high` end."""

    low: Candidates
    high: Candidates


def screen(
    chain: list[Candidates], objective: Objective, rival: Objective | None = None
) -> list[Candidates]:
    """Fewer candidates, among which are all that do as well as the best by a `rival` objective.

    By default that is the objective itself. Its weights are tails, and a rival has the same ones.
    """
    tails: Sequence[Any] = objective.weights
    if not 0 < min(tail.n for tail in tails) <= max(objective.n) <= limits.FLOAT_SIZE:
        return chain
    tables = [costs(tail.n, tail.m, [tail.v])[0] for tail in tails]
    sizes = [len(each.keys) for each in chain]
    # A single threshold has no partners to pair with, so it takes all its candidates at once.
    widths = [1 if len(chain) == 1 else -(-size // _FIRST_BLOCKS) for size in sizes]
    starts = [np.arange(0, size, width) for size, width in zip(sizes, widths, strict=True)]
    attained = math.inf
    while True:
        blocks = list(map(_blocks, chain, starts, widths))
        bounds = _through(blocks, objective, tables)
        corners = [_Blocks(each.low, each.low) for each in blocks]
        attained = min(attained, _through(corners, rival or objective, tables)[0].min())
        allowed = allowance(attained, sum(objective.n))
        starts = [own[bound <= allowed] for own, bound in zip(starts, bounds, strict=True)]
        if not all(map(len, starts)):
            return []
        if max(widths) == 1 or _PARTS * max(map(len, starts)) > _MOST_BLOCKS:
            kept = map(_split, starts, widths, [1] * len(chain), sizes)
            return list(map(Candidates.take, chain, kept))
        narrower = [-(-width // _PARTS) for width in widths]
        starts, widths = list(map(_split, starts, widths, narrower, sizes)), narrower


def _blocks(candidates: Candidates, starts: Counts, width: int) -> _Blocks:
    low = candidates.take(starts)
    ends = np.minimum(starts + width, len(candidates.keys)) - 1
    return _Blocks(low, low if width == 1 else candidates.take(ends))


def _split(starts: Counts, width: int, narrower: int, size: int) -> Counts:
    parts = np.unique(np.add.outer(starts, np.arange(0, width, narrower)))
    return parts[parts < size]


def _through(blocks: list[_Blocks], objective: Objective, tables: list[Floats]) -> list[Floats]:
    """For each block, the least cost of any choice through it, with each group at its best."""
    start, stop = (Candidates(*np.array([end.low]).T) for end in objective.ends())
    layers = [_Blocks(start, start), *blocks, _Blocks(stop, stop)]
    links = [
        _link(before, after, stretch, objective, tables)
        for stretch, (before, after) in enumerate(pairwise(layers))
    ]
    behind, ahead = [np.zeros(1)], [np.zeros(1)]
    for link, from_end in zip(links[:-1], links[:0:-1], strict=True):
        behind.append((behind[-1][:, np.newaxis] + link).min(axis=0))
        ahead.append((from_end + ahead[-1]).min(axis=1))
    return list(map(np.add, behind[1:], ahead[:0:-1]))


def _link(
    before: _Blocks, after: _Blocks, stretch: int, objective: Objective, tables: list[Floats]
) -> Floats:
    """`Objective.links` for every pair of blocks at once."""

    def cost(group: int, correct: Any) -> Floats:
        k = (correct + objective.shifts[group]).astype(np.intp, copy=False)
        return np.asarray(tables[group].take(k, mode="clip"))

    rule, low, high = objective.rule, before.low, after.high
    if rule.inside is not None and stretch != 1:
        return np.zeros((len(low.keys), len(high.keys)))
    total = cost(rule.stretches[stretch], high.earlier - low.later[:, np.newaxis])
    if rule.inside is not None:
        outside = 1 - rule.inside
        missed = after.low.later - before.high.earlier[:, np.newaxis]
        total += cost(outside, objective.n[outside] - missed)
    total[low.keys[:, np.newaxis] > high.keys] = math.inf
    return total


def clear_optima(
    places: Candidates, n: Sequence[int], shifts: Sequence[int], criteria: Sequence[Criterion]
) -> dict[Criterion, CutPoint]:
    """One threshold's optimum for each criterion of a sweep, where doubles rule out all others."""
    if len(criteria) * max(n) > _LARGEST_SWEEP:
        return {}
    sizes, required = (zip(*own, strict=True) for own in zip(*criteria, strict=True))
    groups = list(zip(n, sizes, required, strict=True))
    tables = {group: costs(*group) for group in set(groups)}
    counts = places.earlier, n[1] - places.later
    first, second = (
        tables[group].take(s + shift, axis=1)
        for group, s, shift in zip(groups, counts, shifts, strict=True)
    )
    totals = first + second
    is_near = totals <= allowance(totals.min(axis=1, keepdims=True), sum(n))
    best, near = is_near.argmax(axis=1).tolist(), np.count_nonzero(is_near, axis=1).tolist()
    found = zip(criteria, best, near, strict=True)
    return {criterion: places.place(index) for criterion, index, count in found if count == 1}


# The search proper makes short work of so many.
_MANY = 150


def narrowed(
    chain: list[Candidates],
    objective: Objective,
    guess: Choice | None,
    rival: Objective | None = None,
) -> list[Candidates]:
    """Fewer candidates, among which are all the best, or all as good as the best by a `rival`."""
    if objective.is_in_integers:
        level = rival.at(guess) if rival and guess else None
        if level or not rival:
            chain = tangent.narrow(chain, objective, guess, level)
        if len(chain) == 1 or sum(len(each.keys) for each in chain) < _MANY:
            return chain
    if not objective.multiplies_tails:
        return chain
    # If all scores are 0 nothing is left, and any candidates will show that.
    return screen(chain, objective, rival) or [each.take(slice(1)) for each in chain]
