"""The exact search for the best thresholds, for any number of groups.

Each threshold's candidates are held in blocks. A pass along the chain of thresholds, and one
back, give every block a bound on the best score of any choice through it. Blocks that cannot
reach a score already attained are dropped, and the rest are split, until single candidates are
left. So only a few hundred probabilities are worked out, even among a million candidates, and
the work grows with the number of groups, not exponentially in it.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from npi_exact.thresholds.candidates import Candidates, Place
from npi_exact.thresholds.objective import Block, Link, Objective, Score

_Combine: TypeAlias = Callable[[Score, Score], Score]

_FEW = 12
_FIRST_BLOCKS = 6

# A block's best score up to one end of the chain, and the next blocks that give it.
_Best: TypeAlias = tuple[Score, list[int]]


def optima(chain: list[Candidates], objective: Objective, *, every: bool) -> Iterator[list[Place]]:
    """The choices with the highest score, earliest first: `every` one, or else just the first.

    There are none if all scores are 0.
    """
    links, combine = objective.links(), objective.combine
    start, stop = objective.ends()
    layers = [[start], *map(_first_blocks, chain), [stop]]
    attained: Score = 0
    while True:
        is_final = all(block.first == block.last for layer in layers for block in layer)
        onward = _onward(layers, links, combine, every and is_final)
        if not _best_score(onward):
            return
        paths = _paths(layers, onward)
        if is_final:
            yield from ([block.low for block in path] for path in paths)
            return
        samples = [[start], *map(_samples, chain, next(paths)), [stop]]
        if score := _best_score(_onward(samples, links, combine, every=False)):
            attained = max(attained, score) if attained else score
        kept = _survivors(layers, links, combine, onward, attained)
        layers = [[start], *map(_halves, chain, kept), [stop]]


def _onward(
    layers: list[list[Block]], links: list[Link], combine: _Combine, every: bool
) -> list[list[_Best]]:
    """For each block, the best score of the stretches after it."""
    bests: list[list[_Best]] = [[(1, [])]]
    for i in reversed(range(len(links))):
        scores = [score for score, _ in bests[0]]
        bests.insert(0, _best_partners(layers[i], layers[i + 1], scores, links[i], combine, every))
    return bests


def _best_score(onward: list[list[_Best]]) -> Score:
    """The best score of the whole chain, which is that of its one first block."""
    ((score, _),) = onward[0]
    return score


def _survivors(
    layers: list[list[Block]],
    links: list[Link],
    combine: _Combine,
    onward: list[list[_Best]],
    attained: Score,
) -> Iterator[list[Block]]:
    """For each threshold, the blocks whose bound reaches `attained`."""
    previous, scores = layers[0], [1]
    for layer, link, ahead in zip(layers[1:-1], links, onward[1:], strict=False):
        behind = _best_partners(layer, previous, scores, _flipped(link), combine, every=False)
        previous, scores = [], []
        for block, (before, _), (after, _) in zip(layer, behind, ahead, strict=True):
            if before and after and (not attained or combine(before, after) >= attained):
                previous.append(block)
                scores.append(before)
        yield previous


def _flipped(link: Link) -> Link:
    return lambda after, before: link(before, after)


def _best_partners(
    blocks: list[Block],
    partners: list[Block],
    scores: list[Score],
    link: Link,
    combine: _Combine,
    every: bool,
) -> list[_Best]:
    """For each block, the best of its links to a partner, combined with that partner's score.

    Weights are log-concave, so a later block never has an earlier best partner. Solving the
    middle block thus halves the work: b log b links for b blocks, not b squared.
    """
    if len(partners) == 1:
        (partner,), (score,) = partners, scores
        if not score:
            return [(0, [])] * len(blocks)
        return [((w := link(block, partner)) and combine(w, score), [0]) for block in blocks]
    bests: list[_Best] = [(0, [])] * len(blocks)
    pending = [(0, len(blocks), 0, len(partners) - 1)]
    while pending:
        start, stop, first, last = pending.pop()
        middle = (start + stop) // 2
        block = blocks[middle]
        best: Score = 0
        chosen = []
        for j in range(first, last + 1):
            if scores[j] and (weight := link(block, partners[j])):
                score = combine(weight, scores[j])
                if not best or score > best:
                    best, chosen = score, [j]
                elif every and score == best:
                    chosen.append(j)
        bests[middle] = best, chosen
        if start < middle:
            pending.append((start, middle, first, chosen[-1] if best else last))
        if middle + 1 < stop:
            pending.append((middle + 1, stop, chosen[0] if best else first, last))
    return bests


def _paths(
    layers: list[list[Block]], onward: list[list[_Best]], depth: int = 0, index: int = 0
) -> Iterator[list[Block]]:
    if depth + 2 == len(layers):
        yield []
        return
    for following in onward[depth][index][1]:
        for rest in _paths(layers, onward, depth + 1, following):
            yield [layers[depth + 1][following], *rest]


def _first_blocks(candidates: Candidates) -> list[Block]:
    count = len(candidates.keys)
    if count <= _FEW:
        places = map(Place, *(column.tolist() for column in candidates))
        return [Block(place, place, i, i) for i, place in enumerate(places)]
    # Blocks hold like numbers of observations. One across a leap would bound its partners loosely.
    below = candidates.earlier + candidates.later
    shares = below[0] + (below[-1] - below[0]) * np.arange(_FIRST_BLOCKS) // _FIRST_BLOCKS
    cuts = sorted({*below.searchsorted(shares).tolist(), count})
    return [
        Block(candidates.place(start), candidates.place(stop - 1), start, stop - 1)
        for start, stop in pairwise(cuts)
    ]


def _samples(candidates: Candidates, block: Block) -> list[Block]:
    """The block's middle, and its ends: giving up on a group puts the best choice there."""
    middle = (block.first + block.last) // 2
    places = {block.first: block.low, middle: candidates.place(middle), block.last: block.high}
    return [Block(place, place, i, i) for i, place in places.items()]


def _halves(candidates: Candidates, blocks: list[Block]) -> list[Block]:
    halves = []
    for block in blocks:
        low, high, first, last = block
        if first == last:
            halves.append(block)
        else:
            middle = (first + last) // 2
            halves.append(Block(low, candidates.place(middle), first, middle))
            halves.append(Block(candidates.place(middle + 1), high, middle + 1, last))
    return halves
