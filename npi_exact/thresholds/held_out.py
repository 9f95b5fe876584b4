"""Who is still right when thresholds are fitted without them. The method is ours.

Leave out one person, and take every choice of thresholds that is best on the rest. The person is
surely right if all those choices get them right, and possibly right if some do.

That needs no search per person. Without someone of a given group, a choice c scores

    wrong(c)  if it gets them wrong: the group has one person less, and as many right;
    right(c)  if it gets them right: it has one less right too, so right(c) <= wrong(c).

Neither depends on who was left out. Let L be the largest right(c). Then a person is

    surely right    if every c with wrong(c) >= L gets them right;
    possibly right  if every c with wrong(c) > L does, and some c with right(c) = L does.

Few choices come that close to the best, and each gets right a run of the group's ranks.
"""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from npi_exact.thresholds import search, tangent
from npi_exact.thresholds.candidates import Candidates, Choice, CutPoint, gaps_of
from npi_exact.thresholds.methods import FitProblem, Method, Objective, Score

# People by their ranks in a group, from 0, as runs in order.
Ranks: TypeAlias = list[range]


class HeldOutRanks(NamedTuple):
    surely: Ranks
    possibly: Ranks


def of_group(
    chain: list[Candidates], method: Method, fit: FitProblem, group: int, best: Choice
) -> HeldOutRanks:
    """`chain` has every place, and `best` is a best choice for the whole study."""
    fewer = fit._replace(n=_less_one(fit.n, group))
    wrong = replace(method.objective(fewer), n=fit.n)
    right = replace(wrong, shifts=_less_one(wrong.shifts, group))
    if known := right.score_at(best):
        chain = tangent.prune(chain, wrong, best, known)
    contest = search.branch_and_bound(chain, right)
    level = contest.best_score or 0
    if not fit.rule.correct(gaps_of(best), fit.n)[group] and wrong.score_at(best) > level:
        return HeldOutRanks([], [])  # One choice beyond L already gets them all wrong.
    near = search.reaching(chain, wrong, level)
    beyond = [{p: score for p, score in places.items() if score > level} for places in near]
    possibly = _Choices(chain, wrong, level, group, strictly=True).all_right(beyond)
    if not level:
        return HeldOutRanks([], possibly)
    # Mostly a choice at L is one of those beyond it, and then the last condition adds nothing.
    if not wrong.score_at(next(search.optima(contest))) > level:
        at_level = search.reaching(chain, right, level)
        possibly = common(possibly, _Choices(chain, right, level, group).some_right(at_level))
    return HeldOutRanks(_Choices(chain, wrong, level, group).all_right(near), possibly)


class _Choices(NamedTuple):
    """The choices that reach a level, or pass it `strictly`, as they concern one group.

    Its methods take each threshold's places in those choices.
    """

    chain: list[Candidates]
    objective: Objective
    level: Score
    group: int
    strictly: bool = False

    def all_right(self, places: list[dict[CutPoint, Score]]) -> Ranks:
        if self._position == "outside":
            return self._others(self._ever_between(places))
        return self._always_between(places)

    def some_right(self, places: list[dict[CutPoint, Score]]) -> Ranks:
        if self._position == "outside":
            return self._others(self._always_between(places))
        return self._ever_between(places)

    @property
    def _position(self) -> str:
        return self.objective.rule.positions[self.group]

    @property
    def _left(self) -> int:
        """The threshold that opens the group's segment, or the interval that it lies outside."""
        return self.group - 1 if self.objective.rule.inside is None else 0

    def _ranks(self, places: list[dict[CutPoint, Score]], threshold: int) -> list[int]:
        """How many of the group lie below each place. The ends of the scale count as places."""
        if not 0 <= threshold < len(places):
            return [0 if threshold < 0 else self.objective.n[self.group]]
        earlier, _ = self.objective.rule.sides[threshold]
        return [p.earlier if earlier == self.group else p.later for p in places[threshold]]

    def _always_between(self, places: list[dict[CutPoint, Score]]) -> Ranks:
        start = max(self._ranks(places, self._left), default=0)
        stop = min(self._ranks(places, self._left + 1), default=self.objective.n[self.group])
        return [range(start, stop)]

    def _ever_between(self, places: list[dict[CutPoint, Score]]) -> Ranks:
        starts = self._ranks(places, self._left)
        if self._position in ("first", "last"):
            return [range(min(starts), max(self._ranks(places, self._left + 1)))]
        keys = [place.key for place in places[self._left]]
        runs, covered, done = [], 0, 0
        while done < len(starts):
            # How far do the choices reach that start within what is covered, or else next?
            start = max(starts[done], covered)
            following = bisect_right(starts, start)
            covered = max(start, self._farthest(keys[done], keys[following - 1]))
            runs.append(range(start, covered))
            done = following
        return runs

    def _farthest(self, first_key: float, last_key: float) -> int:
        chain = list(self.chain)
        left = chain[self._left]
        span = left.keys.searchsorted(first_key), left.keys.searchsorted(last_key, "right")
        chain[self._left] = left.take(slice(*span))
        places = [
            {p: score for p, score in found.items() if not self.strictly or score > self.level}
            for found in search.reaching(chain, self.objective, self.level)
        ]
        return max(self._ranks(places, self._left + 1))

    def _others(self, ranks: Ranks) -> Ranks:
        everyone = self.objective.n[self.group]
        runs = [range(0), *filter(None, ranks), range(everyone, everyone)]
        return [range(before.stop, after.start) for before, after in pairwise(runs)]


def common(a: Ranks, b: Ranks) -> Ranks:
    return [range(max(x.start, y.start), min(x.stop, y.stop)) for x in a for y in b]


def _less_one(counts: Sequence[int], group: int) -> tuple[int, ...]:
    return tuple(count - (i == group) for i, count in enumerate(counts))
