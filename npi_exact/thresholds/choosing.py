"""Where a test's thresholds come from: the user, or a search."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from npi_exact.diagnosis import equations
from npi_exact.diagnosis.arithmetic import Arithmetic, Tails
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.equations import Bound
from npi_exact.diagnosis.rule import Rule
from npi_exact.errors import InputError
from npi_exact.hill.orderings import Tail
from npi_exact.studies.marker import Marker
from npi_exact.thresholds import candidates, methods, search, tangent
from npi_exact.thresholds.candidates import Place
from npi_exact.thresholds.gaps import Cut, cut_after
from npi_exact.thresholds.methods import Method


@dataclass(frozen=True)
class Given:
    """Thresholds or counts that the user gave. `method` says which."""

    test: str
    n: tuple[int, ...]
    method: str
    cut: Cut
    needs_criterion = False

    def cuts(self, criterion: Criterion | None) -> list[Cut]:
        return [self.cut]


class Fitted:
    """Fits one test's thresholds to one criterion after another, and keeps what they can share."""

    def __init__(
        self, test: str, marker: Marker, rule: Rule, method: Method, arithmetic: Arithmetic
    ) -> None:
        self.test, self.n, self.method = test, marker.n, method.name
        self.needs_criterion = method.bound is not None
        self._marker, self._rule, self._method, self._arithmetic = marker, rule, method, arithmetic
        self._cuts: dict[tuple[Place, ...], Cut] = {}
        self._last_best: list[Place] | None = None

    def cuts(self, criterion: Criterion | None) -> list[Cut]:
        """The best thresholds, and then the others that reach the same maximum."""
        if self._method.bound is None:
            return [self._cut_for_any_criterion]
        if criterion is None:
            raise InputError(f"thresholds by {self._method.maximises} need proportions")
        tails = self._arithmetic.tails(self.n, criterion)
        choices = list(self._search(tails, self._method.bound, every=True))
        if not choices:
            # Every lower probability is 0, so the upper decides among all thresholds.
            return [self._cut(next(self._search(tails, "upper", every=False)))]
        self._last_best = choices[0]
        if len(choices) == 1:
            return [self._cut(choices[0])]
        by_gaps = {tuple(place[1:] for place in choice): choice for choice in reversed(choices)}
        cuts = [self._cut(choice) for _, choice in sorted(by_gaps.items())]

        def both_bounds(cut: Cut) -> list[object]:
            return [equations.joint(tails, k) for k in equations.intervals(self._rule, cut.correct)]

        # One bound is the maximum, equal in all of them, so the other decides.
        best = max(cuts, key=both_bounds)
        return [best, *(cut for cut in cuts if cut is not best)]

    @cached_property
    def _cut_for_any_criterion(self) -> Cut:
        assert self._method.objective
        objective = self._method.objective(self._rule, self.n)
        return self._cut(next(search.optima(self._any_places, objective, every=False)))

    def _search(self, tails: Tails, bound: Bound, every: bool) -> Iterator[list[Place]]:
        objective = methods.probability(self._rule, self.n, tails, bound)
        chain = self._occupied_places if bound == "lower" else self._any_places
        if isinstance(tails[0], Tail):
            chain = tangent.narrow(chain, objective, self._last_best)
            if all(len(left.keys) == 1 for left in chain):
                return iter([[left.place(0) for left in chain]])
        return search.optima(chain, objective, every=every)

    @cached_property
    def _occupied_places(self) -> list[candidates.Candidates]:
        return candidates.without_empty_stretches(self._marker.samples, self._rule)

    @cached_property
    def _any_places(self) -> list[candidates.Candidates]:
        return candidates.with_empty_stretches(self._marker.samples, self._rule)

    def _cut(self, choice: list[Place]) -> Cut:
        places = tuple(choice)
        if places not in self._cuts:
            below = [(place.earlier, place.later) for place in places]
            self._cuts[places] = cut_after(self._marker, self._rule, below)
        return self._cuts[places]


Chooser: TypeAlias = Given | Fitted
