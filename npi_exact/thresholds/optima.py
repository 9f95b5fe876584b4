"""The best choices of thresholds, from the graph that the search leaves.

With many groups there can be exponentially many, so they are never all listed.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import TypeAlias

from npi_exact.thresholds.candidates import Place
from npi_exact.thresholds.objective import Objective, Score
from npi_exact.thresholds.search import Best, Contest

Choice: TypeAlias = tuple[Place, ...]


def gaps_of(choice: Choice) -> list[tuple[int, int]]:
    """Places with the same counts of their two groups below them lie in one gap."""
    return [(place.earlier, place.later) for place in choice]


def earliest_first(contest: Contest) -> Iterator[Choice]:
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


def best_by(contest: Contest, tie_break: Objective) -> Choice:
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
    narrowed = Contest(contest.layers, onward[::-1])
    return next(earliest_first(narrowed if narrowed.best_score else contest))
