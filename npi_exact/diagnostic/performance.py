"""One test against one criterion: its thresholds, counts and bounds."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from operator import add

from npi_exact.diagnostic import candidates, search, tangent
from npi_exact.diagnostic.candidates import Place
from npi_exact.diagnostic.criterion import Criterion
from npi_exact.diagnostic.marker import Marker
from npi_exact.diagnostic.objective import Objective
from npi_exact.diagnostic.paths import AnyBounds, Exact, Probability, greater
from npi_exact.diagnostic.rule import Bound, Rule
from npi_exact.diagnostic.study import Tally
from npi_exact.diagnostic.thresholds import Cut, Threshold, cut_after, cut_at
from npi_exact.hill.bounds import Bounds
from npi_exact.hill.orderings import Tail

METHODS = ("lower", "upper", "youden")


@dataclass(frozen=True)
class Optimum:
    """A choice of thresholds, how many of each group it gets right, and its joint bounds."""

    thresholds: tuple[Threshold, ...]
    correct: tuple[int, ...]
    bounds: AnyBounds

    @property
    def lower(self) -> Probability:
        return self.bounds.lower

    @property
    def upper(self) -> Probability:
        return self.bounds.upper


@dataclass(frozen=True)
class Performance(Optimum):
    """How one test meets the criterion: `required` of `m` future individuals right, per group.

    `method` says where the thresholds come from: `lower`, `upper`, `youden`, `given` or `counts`.
    `others` holds the other thresholds that reach the same maximum.
    """

    test: str
    n: tuple[int, ...]
    m: tuple[int, ...]
    required: tuple[int, ...]
    method: str
    others: tuple[Optimum, ...]
    rule: Rule = field(repr=False)
    arithmetic: type[Exact] = field(repr=False)

    @property
    def intervals(self) -> list[tuple[int, int]]:
        """For each group, the k of Equation (3) for its lower and for its upper probability."""
        shifts = self.rule.shifts
        groups = zip(self.correct, self.n, shifts["lower"], shifts["upper"], strict=True)
        return [(max(s + lower, 0), min(s + upper, n + 1)) for s, n, lower, upper in groups]

    def _repr_latex_(self) -> str | None:
        return self.bounds._repr_latex_() if isinstance(self.bounds, Bounds) else None

    @cached_property
    def group_bounds(self) -> tuple[AnyBounds, ...]:
        """Each group's own bounds: Equations (6) to (9) and (15) to (20)."""
        groups = zip(self.n, self.m, self.required, self.intervals, strict=True)
        path = self.arithmetic()
        return tuple(
            path.bounds([n], Criterion((m,), (v,)), [lower], [upper])
            for n, m, v, (lower, upper) in groups
        )


class Assessor:
    """Assesses one test against one criterion after another, and keeps what they can share."""

    def __init__(
        self, test: str, data: Marker | Tally, rule: Rule, path: Exact, method: str, given: object
    ) -> None:
        self.test, self.n, self.method = test, data.n, method
        self._rule, self._path = rule, path
        self._cuts: dict[tuple[Place, ...], Cut] = {}
        self._last_best: list[Place] | None = None
        # The thresholds, if they do not depend on the criterion.
        self.fixed: Cut | None = None
        if isinstance(data, Tally):
            self.method, self.fixed = "counts", Cut((), data.correct)
            return
        self._marker = data
        if given is not None:
            self.method, self.fixed = "given", cut_at(test, data, rule, given)
        elif method == "youden":
            objective = Objective.youden(rule, self.n)
            self.fixed = self._cut(next(search.optima(self._any_places, objective, every=False)))

    def __call__(self, criterion: Criterion) -> Performance:
        cuts = [self.fixed] if self.fixed else self._best_cuts(criterion)
        optima = [Optimum(*cut, self._bounds(cut, criterion)) for cut in cuts]
        best = optima[0]
        for rival in optima[1:]:
            # One bound is the maximum, equal in all of them, so the other decides.
            if greater(rival.lower, best.lower) or greater(rival.upper, best.upper):
                best = rival
        return Performance(
            best.thresholds,
            best.correct,
            best.bounds,
            self.test,
            self.n,
            *criterion,
            self.method,
            tuple(optimum for optimum in optima if optimum is not best),
            self._rule,
            type(self._path),
        )

    def _bounds(self, cut: Cut, criterion: Criterion) -> AnyBounds:
        lower, upper = (list(map(add, cut.correct, shift)) for shift in self._rule.shifts.values())
        return self._path.bounds(self.n, criterion, lower, upper)

    def _best_cuts(self, criterion: Criterion) -> list[Cut]:
        bound: Bound = "upper" if self.method == "upper" else "lower"
        choices = list(self._search(criterion, bound, every=True))
        if not choices:
            # Every lower probability is 0, so the upper decides among all thresholds.
            return [self._cut(next(self._search(criterion, "upper", every=False)))]
        self._last_best = choices[0]
        if len(choices) == 1:
            return [self._cut(choices[0])]
        by_gaps = {tuple(place[1:] for place in choice): choice for choice in reversed(choices)}
        return [self._cut(choice) for _, choice in sorted(by_gaps.items())]

    def _search(self, criterion: Criterion, bound: Bound, every: bool) -> Iterator[list[Place]]:
        weights = self._path.weights(self.n, criterion)
        objective = Objective(self._rule, self.n, weights, self._rule.shifts[bound])
        chain = self._occupied_places if bound == "lower" else self._any_places
        if isinstance(weights[0], Tail):
            chain = tangent.narrow(chain, objective, self._last_best)
            if all(len(left.keys) == 1 for left in chain):
                return iter([[left.place(0) for left in chain]])
        return search.optima(chain, objective, every=every)

    @cached_property
    def _occupied_places(self) -> list[candidates.Candidates]:
        return candidates.without_empty_stretches(self._marker, self._rule)

    @cached_property
    def _any_places(self) -> list[candidates.Candidates]:
        return candidates.with_empty_stretches(self._marker, self._rule)

    def _cut(self, choice: list[Place]) -> Cut:
        places = tuple(choice)
        if places not in self._cuts:
            below = [(place.earlier, place.later) for place in places]
            self._cuts[places] = cut_after(self._marker, self._rule, below)
        return self._cuts[places]
