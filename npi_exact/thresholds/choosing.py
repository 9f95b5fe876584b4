"""Where a test's thresholds come from: the user, or a method."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from npi_exact.diagnosis.arithmetic import Arithmetic
from npi_exact.diagnosis.criterion import Criterion
from npi_exact.diagnosis.rule import Rule
from npi_exact.errors import InputError, option
from npi_exact.studies.marker import Marker
from npi_exact.studies.sample import Sample
from npi_exact.thresholds.fitting import Fitter
from npi_exact.thresholds.gaps import Cut, cut_after
from npi_exact.thresholds.methods import Counts, Method, Pairwise
from npi_exact.thresholds.optima import Choice, gaps_of
from npi_exact.thresholds.pairwise import PairwiseFitter


class HeldOutCounts(NamedTuple):
    """How many per group are `surely` and `possibly` right at thresholds fitted without them."""

    surely: Counts
    possibly: Counts


@dataclass(frozen=True)
class Given:
    """Thresholds or counts that the user gave. `method` says which."""

    test: str
    n: Counts
    method: str
    cut: Cut
    needs_criterion = False

    def expect(self, criteria: Sequence[Criterion]) -> None:
        pass

    def cuts(self, criterion: Criterion | None) -> list[Cut]:
        return [self.cut]

    def maximised(self, criterion: Criterion | None) -> tuple[Fraction, ...]:
        return ()


class Fitted:
    """Thresholds that a method chooses on the test's own data."""

    def __init__(
        self, test: str, marker: Marker, rule: Rule, method: Method, arithmetic: Arithmetic
    ) -> None:
        self.test, self.n, self.method = test, marker.n, method.name
        self.needs_criterion = method.needs_criterion
        self._marker, self._rule = marker, rule
        self._fitter = fitter_for(marker.samples, rule, method, arithmetic)
        self._best: dict[Criterion | None, list[Choice]] = {}
        self._cuts: dict[Choice, Cut] = {}
        self._held_out: dict[Criterion | None, HeldOutCounts] = {}

    def expect(self, criteria: Sequence[Criterion]) -> None:
        """A sweep that is known in advance can often be fitted at once."""
        if isinstance(self._fitter, Fitter):
            self._best.update(self._fitter.best_at_a_glance(criteria))  # type: ignore[arg-type]

    def cuts(self, criterion: Criterion | None) -> list[Cut]:
        """The best thresholds, and then others that reach the same maximum."""
        choices = self._choices(self._as_needed(criterion))
        for choice in choices:
            if choice not in self._cuts:
                self._cuts[choice] = cut_after(self._marker, self._rule, gaps_of(choice))
        return [self._cuts[choice] for choice in choices]

    def maximised(self, criterion: Criterion | None) -> tuple[Fraction, ...]:
        """The value that each search maximised, unless that is one of the bounds."""
        return self._fitter.maximised(criterion, self._choices(self._as_needed(criterion))[0])

    def held_out(self, criterion: Criterion | None) -> HeldOutCounts:
        criterion = self._as_needed(criterion)
        if criterion not in self._held_out:
            groups = self._fitter.held_out(criterion, self._choices(criterion)[0])
            self._held_out[criterion] = HeldOutCounts(
                surely=tuple(sum(map(len, ranks.surely)) for ranks in groups),
                possibly=tuple(sum(map(len, ranks.possibly)) for ranks in groups),
            )
        return self._held_out[criterion]

    def _as_needed(self, criterion: Criterion | None) -> Criterion | None:
        if self.needs_criterion and criterion is None:
            raise InputError(f"thresholds by {self.method!r} need {option('proportions')}")
        return criterion if self.needs_criterion else None

    def _choices(self, criterion: Criterion | None) -> list[Choice]:
        if criterion not in self._best:
            self._best[criterion] = self._fitter.best(criterion)
        return self._best[criterion]


def fitter_for(
    samples: Sequence[Sample], rule: Rule, method: Method, arithmetic: Arithmetic
) -> Fitter | PairwiseFitter:
    if isinstance(method, Pairwise):
        return PairwiseFitter(samples, arithmetic)
    return Fitter(samples, rule, method, arithmetic)


Chooser: TypeAlias = Given | Fitted
