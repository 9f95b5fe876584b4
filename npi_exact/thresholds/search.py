"""The exact threshold search: branch and bound over a dynamic programme.

Thresholds cut the scale into segments, one for each group, and the objective combines a score for
each segment. A segment's score depends only on the thresholds at its two ends, so the best choice
is a best path through the thresholds' candidates, which dynamic programming finds. There may be a
million candidates, so the programme runs on blocks of them. The steps, with the theorem in
`proofs` that each rests on, are:

1. Keep only the candidates at which one group's count cannot rise without another's falling.
   See `candidates`, and `corners_with_empty_stretches` in Candidates.v.
2. Cut off most of those by tangents to the objective. See `tangent`, and `cut_is_safe` in
   Tangent.v.
3. Bound. Give each segment the score that it has when it is as wide as its two blocks allow.
   Scores rise with the counts, so the best path through a block bounds every choice through it:
   `box_bound_valid` in Pruning.v. Each stage of the programme takes b log b scores for b blocks,
   by divide and conquer: `best_previous_is_monotone` in BestPrevious.v.
4. Prune. Score a few real choices along the best path, and drop each block whose bound is below
   the best score seen, the incumbent: `dropping_is_safe` in Pruning.v.
5. Branch. Halve the blocks that are left, and repeat from step 3. For blocks of one candidate the
   bound is the score itself, `box_bound_exact` in Pruning.v, and the best paths are the optima.

In the programme, let point i start a group's segment and point j end it, with L_i and E_j of the
group below them. If w(s) is the group's weight with s right, the best score from i onward is

    V(i) = max over j, not before i, of w(E_j - L_i) * V(j)        (or +, if the weights add)

and V is the score of no group at the end of the scale. For blocks, the first L and the last E
give the bound. The same recurrence from the other end gives the best score up to i, and the two
together give the best path through i.

So only a few hundred probabilities are worked out, and the work grows in proportion to the
number of groups. Every comparison is exact.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact import limits
from npi_exact.thresholds import tangent
from npi_exact.thresholds.candidates import Candidates, Choice, CutPoint
from npi_exact.thresholds.methods import Objective, Score

# So few candidates are not worth blocks. More are first split into this many.
FEW_CANDIDATES, _FIRST_BLOCKS = 12, 6


class CandidateBlock(NamedTuple):
    """A run of one threshold's candidates, from number `first` at `low` to `last` at `high`."""

    low: CutPoint
    high: CutPoint
    first: int
    last: int


class BestStep(NamedTuple):
    """A block's best `score` to one end of the scale, and the `partners` that give it.

    The partners are blocks of the neighbouring threshold, by their position. The score is None if
    no choice through the block is in order and has a positive score.
    """

    score: Score | None
    partners: list[int]


# Each threshold's blocks, between two fixed ones for the ends of the scale.
Stages: TypeAlias = list[list[CandidateBlock]]
SegmentScore: TypeAlias = Callable[[CandidateBlock, CandidateBlock], Score | None]
_RULED_OUT = BestStep(None, [])


class ScoreTable(NamedTuple):
    """The dynamic programme's table: for each block of each stage, its best step onward."""

    stages: Stages
    steps: list[list[BestStep]]

    @property
    def best_score(self) -> Score | None:
        return self.steps[0][0].score

    def first_path(self) -> list[CandidateBlock]:
        """The blocks of the earliest best path, one for each threshold."""
        path, index = [], 0
        for steps, blocks in zip(self.steps, self.stages[1:-1], strict=False):
            index = steps[index].partners[0]
            path.append(blocks[index])
        return path


def maximise(
    candidates: list[Candidates], objective: Objective, guess: Choice | None = None
) -> ScoreTable:
    """The table whose best paths are the optima. A good `guess` saves time, and changes nothing."""
    guessed = objective.score_at(guess) if guess else None
    return branch_and_bound(tangent.prune(candidates, objective, guess), objective, guessed or None)


def branch_and_bound(
    candidates: list[Candidates], objective: Objective, incumbent: Score | None = None
) -> ScoreTable:
    """The table of the optima among these candidates: steps 3 to 5 above.

    The `incumbent` is the best score that some choice is known to reach.
    """
    start, stop = _ends_of_scale(objective)
    stages = [[start], *map(_first_blocks, candidates), [stop]]
    while True:
        table = _solve(stages, objective)
        if table.best_score is None or _are_single(stages):
            return table
        probes = [[start], *map(_ends_and_middle, candidates, table.first_path()), [stop]]
        score = _solve(probes, objective).best_score
        if score is not None and (incumbent is None or score > incumbent):
            incumbent = score
        kept = [list(bounds) for bounds in _bounds_reaching(table, objective, incumbent)]
        if len(candidates) > 1:
            limits.check_tied_candidates(max(map(len, kept)))
        stages = [[start], *map(_halves, candidates, kept), [stop]]


def optima(table: ScoreTable) -> Iterator[Choice]:
    """The best choices, earliest first, with one for each combination of gaps.

    With many groups there can be exponentially many, so they come one at a time, by depth-first
    search. There are none if all scores are 0.
    """
    thresholds = len(table.stages) - 2
    # A partial choice is a combination of gaps, held as one path to each block in the last gap.
    pending: list[dict[int, Choice]] = [] if table.best_score is None else [{0: ()}]
    while pending:
        paths = pending.pop()
        first = next(iter(paths.values()))
        if (depth := len(first)) == thresholds:
            yield first
            continue
        by_gap: dict[tuple[int, int], dict[int, Choice]] = defaultdict(dict)
        for index, path in paths.items():
            for partner in table.steps[depth][index].partners:
                point = table.stages[depth + 1][partner].low
                by_gap[point.earlier, point.later].setdefault(partner, (*path, point))
        pending += [by_gap[gap] for gap in sorted(by_gap, reverse=True)]


def break_ties(table: ScoreTable, second: Objective) -> ScoreTable:
    """Keep the optima that are best by a `second` objective, unless it gives all of them 0."""
    steps = [[BestStep(second.identity, [])]]
    for depth, segment_score in reversed(list(enumerate(_segment_scores(second)))):
        blocks, partners = table.stages[depth : depth + 2]
        onward = [step.score for step in steps[0]]
        stage = [
            _best_step(block, partners, step.partners, onward, segment_score, second)
            for block, step in zip(blocks, table.steps[depth], strict=True)
        ]
        steps.insert(0, stage)
    narrowed = ScoreTable(table.stages, steps)
    return table if narrowed.best_score is None else narrowed


def _ends_of_scale(objective: Objective) -> tuple[CandidateBlock, CandidateBlock]:
    """Two fixed thresholds, so that every segment lies between two."""
    start = CutPoint(-math.inf, 0, 0)
    stop = CutPoint(math.inf, objective.n[objective.rule.segments[-1]], 0)
    return CandidateBlock(start, start, 0, 0), CandidateBlock(stop, stop, 0, 0)


def _segment_scores(objective: Objective) -> list[SegmentScore]:
    """For each segment, its best score with one threshold in each of two blocks."""

    def of_group(group: int) -> SegmentScore:
        weights, shift = objective.weights[group], objective.shifts[group]

        def widest(before: CandidateBlock, after: CandidateBlock) -> Score | None:
            low, high = before.low, after.high
            if low.key > high.key:
                return None
            return weights[high.earlier - low.later + shift] or None

        return widest

    inside = objective.rule.inside
    if inside is None:
        return list(map(of_group, objective.rule.segments))
    # The outside group's two segments share one count: all, less those between the thresholds.
    outside, inner = 1 - inside, of_group(inside)

    def of_both_groups(before: CandidateBlock, after: CandidateBlock) -> Score | None:
        if (score := inner(before, after)) is None:
            return None
        correct = objective.n[outside] - (after.low.later - before.high.earlier)
        weight = objective.weights[outside][correct + objective.shifts[outside]]
        return objective.combine(score, weight) or None

    return [lambda *_: objective.identity, of_both_groups, lambda *_: objective.identity]


def _solve(stages: Stages, objective: Objective) -> ScoreTable:
    """The backward pass of the dynamic programme."""
    steps = [[BestStep(objective.identity, [])]]
    for i, segment_score in reversed(list(enumerate(_segment_scores(objective)))):
        onward = [step.score for step in steps[-1]]
        steps.append(_best_steps(stages[i], stages[i + 1], onward, segment_score, objective))
    return ScoreTable(stages, steps[::-1])


def _bounds_reaching(
    table: ScoreTable, objective: Objective, level: Score | None
) -> Iterator[dict[CandidateBlock, Score]]:
    """The forward pass: for each threshold, the blocks whose bound reaches `level`."""
    previous, scores = table.stages[0], [objective.identity]
    stages = zip(table.stages[1:-1], _segment_scores(objective), table.steps[1:], strict=False)
    for blocks, segment_score, steps_ahead in stages:
        steps_behind = _best_steps(blocks, previous, scores, _backwards(segment_score), objective)
        bounds, scores = {}, []
        for block, behind, ahead in zip(blocks, steps_behind, steps_ahead, strict=True):
            if behind.score is not None and ahead.score is not None:
                bound = objective.combine(behind.score, ahead.score)
                if level is None or bound >= level:
                    bounds[block] = bound
                    scores.append(behind.score)
        previous = list(bounds)
        yield bounds


def _backwards(segment_score: SegmentScore) -> SegmentScore:
    return lambda after, before: segment_score(before, after)


def _best_steps(
    blocks: list[CandidateBlock],
    partners: list[CandidateBlock],
    onward: Sequence[Score | None],
    segment_score: SegmentScore,
    objective: Objective,
) -> list[BestStep]:
    """Each block's best step, by the divide-and-conquer optimisation of dynamic programming.

    For L <= L' and E <= E', a log-concave weight has (as a concave one has, with sums)

        w(E - L) w(E' - L')  >=  w(E' - L) w(E - L')

    since the arguments have the same sum, and those on the right are further apart. So if L does
    as well with E' as with E, so does L': a later block needs no earlier partner. The middle
    block's best partner thus splits the partners between the two halves. That does not hold of
    weights with an inflection, for which every partner is tried.
    """
    steps = [_RULED_OUT] * len(blocks)
    pending = [(0, len(blocks), 0, len(partners) - 1)]
    while pending:
        start, stop, first, last = pending.pop()
        middle, allowed = (start + stop) // 2, range(first, last + 1)
        step = _best_step(blocks[middle], partners, allowed, onward, segment_score, objective)
        steps[middle] = step
        splits = step.partners and not objective.inflections
        if start < middle:
            pending.append((start, middle, first, step.partners[-1] if splits else last))
        if middle + 1 < stop:
            pending.append((middle + 1, stop, step.partners[0] if splits else first, last))
    return steps


def _best_step(
    block: CandidateBlock,
    partners: list[CandidateBlock],
    allowed: Iterable[int],
    onward: Sequence[Score | None],
    segment_score: SegmentScore,
    objective: Objective,
) -> BestStep:
    """A block's best score onward, over the `allowed` partners, and all that give it."""
    best, chosen = None, []
    for j in allowed:
        if onward[j] is None or (weight := segment_score(block, partners[j])) is None:
            continue
        score = objective.combine(weight, onward[j])
        if best is None or score > best:
            best, chosen = score, [j]
        elif score == best:
            chosen.append(j)
    return BestStep(best, chosen)


def _are_single(stages: Stages) -> bool:
    return all(block.first == block.last for blocks in stages for block in blocks)


def _first_blocks(candidates: Candidates) -> list[CandidateBlock]:
    """A threshold's candidates in a few blocks, or each in its own if they are few."""
    count = len(candidates.keys)
    if count <= FEW_CANDIDATES:
        return [CandidateBlock(point, point, i, i) for i, point in enumerate(candidates.points())]
    # Blocks hold like numbers of observations, as one across a leap would have a loose bound.
    below = candidates.earlier + candidates.later
    quantiles = below[0] + (below[-1] - below[0]) * np.arange(_FIRST_BLOCKS) // _FIRST_BLOCKS
    edges = sorted({*below.searchsorted(quantiles).tolist(), count})
    return [
        CandidateBlock(candidates.point(start), candidates.point(stop - 1), start, stop - 1)
        for start, stop in pairwise(edges)
    ]


def _ends_and_middle(candidates: Candidates, block: CandidateBlock) -> list[CandidateBlock]:
    """A block's first, middle and last candidate, each as a block of its own.

    The ends matter, as the best choice lies there if it leaves a group's segment empty.
    """
    middle = (block.first + block.last) // 2
    points = {block.first: block.low, middle: candidates.point(middle), block.last: block.high}
    return [CandidateBlock(point, point, i, i) for i, point in points.items()]


def _halves(candidates: Candidates, blocks: list[CandidateBlock]) -> list[CandidateBlock]:
    """Each block split in two, unless it is a single candidate."""
    halves = []
    for block in blocks:
        low, high, first, last = block
        if first == last:
            halves.append(block)
        else:
            middle = (first + last) // 2
            halves.append(CandidateBlock(low, candidates.point(middle), first, middle))
            halves.append(CandidateBlock(candidates.point(middle + 1), high, middle + 1, last))
    return halves
