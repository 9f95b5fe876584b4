"""The exact search for the best thresholds, for any number of groups.

Each threshold's candidates are held in blocks. A pass along the chain of thresholds, and one
back, give every block a bound on the best score of any choice through it. Blocks that cannot
reach a score already attained are dropped, and the rest are split, until single candidates are
left. So only a few hundred probabilities are worked out, even among a million candidates, and
the work grows with the number of groups, not exponentially in it.

The best choices of thresholds, from the graph that the search leaves.

With many groups there can be exponentially many, so they are never all listed.
"""

import math
import numbers
import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact import limits
from npi_exact.core.arithmetic import Tails
from npi_exact.core.criterion import Rule
from npi_exact.thresholds.candidates import Candidates, CutPoint

# An integer, or on the float path an estimate that compares as the exact value does.
Score: TypeAlias = Any
RULED_OUT = 0


class Block(NamedTuple):
    """A run of candidates, from number `first` at `low` to number `last` at `high`."""

    low: CutPoint
    high: CutPoint
    first: int
    last: int


class _Nothing(int):
    """A 0 that does not rule a choice out."""

    def __bool__(self) -> bool:
        return True

    def __add__(self, other: Score) -> Score:
        return other


_NOTHING = _Nothing()
Link: TypeAlias = Callable[[Block, Block], Score]


@dataclass(frozen=True)
class Objective:
    """A group with s correct observations scores `weights[s + shift]`, and the scores `combine`.

    Weights rise with s. If they multiply they are log-concave, and positive from index 1 on. If
    they add they are positive and concave, or else convex up to their `bends` and concave after.
    """

    rule: Rule
    n: tuple[int, ...]
    weights: Tails
    shifts: Sequence[int]
    combine: Callable[[Score, Score], Score] = operator.mul
    bends: Sequence[int] = ()

    def at(self, choice: Sequence[CutPoint]) -> Score:
        """The score of one choice of thresholds, in order."""
        return self.of(self.rule.correct([place[1:] for place in choice], self.n))

    def of(self, correct: Sequence[int]) -> Score:
        """The score of these correct counts."""
        groups = zip(self.weights, correct, self.shifts, strict=True)
        return reduce(self.combine, [weights[s + shift] for weights, s, shift in groups])

    @property
    def neutral(self) -> Score:
        """The score of no group at all. It combines with any other to give that, and is true."""
        return _NOTHING if self.combine is operator.add else 1

    @property
    def multiplies_tails(self) -> bool:
        return hasattr(self.weights[0], "v")

    @property
    def is_in_integers(self) -> bool:
        return isinstance(self.weights[0][0], numbers.Integral)

    def ends(self) -> tuple[Block, Block]:
        """Fixed thresholds at the two ends of the scale, so that each stretch lies between two."""
        start = CutPoint(-math.inf, 0, 0)
        stop = CutPoint(math.inf, self.n[self.rule.stretches[-1]], 0)
        return Block(start, start, 0, 0), Block(stop, stop, 0, 0)

    def links(self) -> list[Link]:
        """For each stretch, its best score with one threshold in each of two blocks.

        That is the score of the widest stretch, as weights rise with the count. For blocks of
        one candidate it is the score itself.
        """
        inside = self.rule.inside
        if inside is None:
            return [self._stretch(group) for group in self.rule.stretches]
        # The outside group's two stretches share one count: all less those between the thresholds.
        inner, combine = self._stretch(inside), self.combine
        weights, most = self.weights[1 - inside], self.n[1 - inside] + self.shifts[1 - inside]

        def both(before: Block, after: Block) -> Score:
            score = inner(before, after)
            return score and combine(score, weights[most - after.low.later + before.high.earlier])

        return [lambda *_: self.neutral, both, lambda *_: self.neutral]

    def _stretch(self, group: int) -> Link:
        weights, shift = self.weights[group], self.shifts[group]

        def link(before: Block, after: Block) -> Score:
            low, high = before.low, after.high
            return weights[high.earlier - low.later + shift] if low.key <= high.key else RULED_OUT

        return link


_FEW = 12
_FIRST_BLOCKS = 6

Layers: TypeAlias = list[list[Block]]
# A block's best score up to one end of the chain, and the next blocks that give it.
Best: TypeAlias = tuple[Score, list[int]]


class ScoreTable(NamedTuple):
    """The candidates that are left between the ends of the scale, each with its best way on."""

    layers: Layers
    onward: list[list[Best]]

    @property
    def best_score(self) -> Score:
        ((score, _),) = self.onward[0]
        return score

    def first_path(self) -> list[Block]:
        path, index = [], 0
        for bests, layer in zip(self.onward, self.layers[1:-1], strict=False):
            _, (index, *_) = bests[index]
            path.append(layer[index])
        return path


def highest(chain: list[Candidates], objective: Objective, *, every: bool) -> ScoreTable:
    """The choices with the highest score: `every` one, or at least the first."""
    links, (start, stop) = objective.links(), objective.ends()
    few = 4 * _FEW if len(chain) == 1 else _FEW
    layers = [[start], *(_first_blocks(each, few) for each in chain), [stop]]
    attained: Score = RULED_OUT
    while True:
        is_final = _are_single(layers)
        contest = _contest(layers, links, objective, every and is_final)
        if is_final or not contest.best_score:
            return contest
        samples = [[start], *map(_samples, chain, contest.first_path()), [stop]]
        if score := _contest(samples, links, objective, every=False).best_score:
            attained = max(attained, score) if attained else score
        kept = [list(scores) for scores in _survivors(contest, links, objective, attained)]
        if len(chain) > 1:
            limits.check_tied_candidates(max(map(len, kept)))
        layers = [[start], *map(_halves, chain, kept), [stop]]


def reaching(
    chain: list[Candidates], objective: Objective, level: Score
) -> list[dict[CutPoint, Score]]:
    """For each threshold, the places of the choices that reach a `level`, with their best score.

    A level of 0 stands for any positive score.
    """
    links, (start, stop) = objective.links(), objective.ends()
    layers = [[start], *(_first_blocks(each, 4 * _FEW) for each in chain), [stop]]
    while True:
        contest = _contest(layers, links, objective, every=False)
        if not contest.best_score or (level and contest.best_score < level):
            return [{} for _ in chain]
        kept = list(_survivors(contest, links, objective, level))
        if _are_single(layers):
            return [{block.low: score for block, score in scores.items()} for scores in kept]
        layers = [[start], *map(_halves, chain, map(list, kept)), [stop]]


def _are_single(layers: Layers) -> bool:
    return all(block.first == block.last for layer in layers for block in layer)


def _contest(layers: Layers, links: list[Link], objective: Objective, every: bool) -> ScoreTable:
    """For each block, the best score of the stretches after it."""
    onward: list[list[Best]] = [[(objective.neutral, [])]]
    for i in reversed(range(len(links))):
        scores = [score for score, _ in onward[-1]]
        onward.append(_best_partners(layers[i], layers[i + 1], scores, links[i], objective, every))
    return ScoreTable(layers, onward[::-1])


def _survivors(
    contest: ScoreTable, links: list[Link], objective: Objective, level: Score
) -> Iterator[dict[Block, Score]]:
    """For each threshold, the blocks whose bound reaches the `level`, with that bound."""
    combine = objective.combine
    previous, scores = contest.layers[0], [objective.neutral]
    for layer, link, ahead in zip(contest.layers[1:-1], links, contest.onward[1:], strict=False):
        behind = _best_partners(layer, previous, scores, _flipped(link), objective, every=False)
        bounds, scores = {}, []
        for block, (before, _), (after, _) in zip(layer, behind, ahead, strict=True):
            if before and after:
                bound = combine(before, after)
                if not level or bound >= level:
                    bounds[block] = bound
                    scores.append(before)
        previous = list(bounds)
        yield bounds


def _flipped(link: Link) -> Link:
    return lambda after, before: link(before, after)


def _best_partners(
    blocks: list[Block],
    partners: list[Block],
    scores: list[Score],
    link: Link,
    objective: Objective,
    every: bool,
) -> list[Best]:
    """For each block, the best of its links to a partner, combined with that partner's score.

    Weights are log-concave, so a later block never has an earlier best partner. Solving the
    middle block thus halves the work: b log b links for b blocks, not b squared. That does not
    hold of weights that bend.
    """
    combine, is_monotone = objective.combine, not objective.bends
    if len(partners) == 1:
        (partner,), (score,) = partners, scores
        if not score:
            return [(RULED_OUT, [])] * len(blocks)
        return [((w := link(block, partner)) and combine(w, score), [0]) for block in blocks]
    bests: list[Best] = [(RULED_OUT, [])] * len(blocks)
    pending = [(0, len(blocks), 0, len(partners) - 1)]
    while pending:
        start, stop, first, last = pending.pop()
        middle = (start + stop) // 2
        block = blocks[middle]
        best: Score = RULED_OUT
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
            pending.append((start, middle, first, chosen[-1] if best and is_monotone else last))
        if middle + 1 < stop:
            pending.append((middle + 1, stop, chosen[0] if best and is_monotone else first, last))
    return bests


def _first_blocks(candidates: Candidates, few: int) -> list[Block]:
    count = len(candidates.keys)
    if count <= few:
        return [Block(place, place, i, i) for i, place in enumerate(candidates.places())]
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


Choice: TypeAlias = tuple[CutPoint, ...]


def gaps_of(choice: Choice) -> list[tuple[int, int]]:
    """Places with the same counts of their two groups below them lie in one gap."""
    return [(place.earlier, place.later) for place in choice]


def earliest_first(contest: ScoreTable) -> Iterator[Choice]:
    """One choice for each combination of gaps. There are none if all scores are 0."""
    thresholds = len(contest.layers) - 2
    # A partial choice is a combination of gaps, held as one way to each block in the last of them.
    pending: list[dict[int, Choice]] = [{0: ()}] if contest.best_score else []
    while pending:
        ways = pending.pop()
        first = next(iter(ways.values()))
        if (depth := len(first)) == thresholds:
            yield first
            continue
        by_gap: dict[tuple[int, int], dict[int, Choice]] = defaultdict(dict)
        for index, way in ways.items():
            for following in contest.onward[depth][index][1]:
                place = contest.layers[depth + 1][following].low
                by_gap[place.earlier, place.later].setdefault(following, (*way, place))
        pending += [by_gap[gap] for gap in sorted(by_gap, reverse=True)]


def best_by(contest: ScoreTable, tie_break: Objective) -> Choice:
    """Of the best choices, the earliest that does best by a second objective, a product."""
    onward: list[list[Best]] = [[(1, [])]]
    for depth, link in reversed(list(enumerate(tie_break.links()))):
        blocks, partners = contest.layers[depth : depth + 2]
        bests: list[Best] = []
        for block, (_, following) in zip(blocks, contest.onward[depth], strict=True):
            scores: dict[int, Score] = {
                j: weight * rest
                for j in following
                if (rest := onward[-1][j][0]) and (weight := link(block, partners[j]))
            }
            top = max(scores.values(), default=0)
            bests.append((top, [j for j, score in scores.items() if score == top]))
        onward.append(bests)
    narrowed = ScoreTable(contest.layers, onward[::-1])
    return next(earliest_first(narrowed if narrowed.best_score else contest))
