"""Which of two tests is more likely to meet a criterion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain
from typing import Annotated, TypeVar, get_args

from npi_exact import limits
from npi_exact.assessment.performance import Performance
from npi_exact.diagnosis.arithmetic import AnyBounds, greater
from npi_exact.diagnosis.equations import Indication, indication
from npi_exact.output.fields import TEXT, FutureSizes, Pair, PerGroup, choice
from npi_exact.output.forms import optional, record

_Row = TypeVar("_Row")
_Indication = Annotated[Indication, choice(*get_args(Indication))]
_Better = Annotated[str | None, optional(TEXT)]


@dataclass(frozen=True, slots=True)
class Outcome:
    """A verdict's conclusion alone."""

    indication: _Indication
    better: _Better


@dataclass(frozen=True)
class Verdict:
    """Which of two tests is `better`, if either, and how strongly."""

    tests: Pair
    m: FutureSizes
    required: PerGroup
    indication: _Indication
    better: _Better
    performances: tuple[Performance, Performance] = field(repr=False, compare=False)

    @cached_property
    def held_out(self) -> Annotated[Outcome | None, optional(record(Outcome))]:
        """The verdict on the held-out bounds. A test whose thresholds were given keeps its own."""
        a, b = self.performances
        if a.held_out is b.held_out is None:
            return None
        return outcome(self.tests, (a.held_out or a).bounds, (b.held_out or b).bounds)


def outcome(tests: tuple[str, str], a: AnyBounds, b: AnyBounds) -> Outcome:
    first, second = tests
    leader, winner, loser = (first, a, b) if greater(a.lower, b.lower) else (second, b, a)
    strength = indication(winner, loser)
    return Outcome(strength, None if strength == "none" else leader)


def verdict(a: Performance, b: Performance) -> Verdict:
    """The verdict on two tests under the same criterion."""
    found = outcome((a.test, b.test), a.bounds, b.bounds)
    return Verdict((a.test, b.test), a.m, a.required, found.indication, found.better, (a, b))


def column_by_column(table: Iterable[Sequence[_Row]]) -> tuple[_Row, ...]:
    """Rows are worked out step by step of a sweep, and reported test by test or pair by pair."""
    return tuple(chain.from_iterable(zip(*table, strict=True)))


def performance_notes(results: Sequence[Performance]) -> list[str]:
    """Say if optima are cut off, and why a lower probability is 0, for any criterion alike."""
    notes = [
        f"{test} has many equal optima. Only {limits.OTHER_OPTIMA} others are listed."
        for test in dict.fromkeys(r.test for r in results if len(r.others) == limits.OTHER_OPTIMA)
    ]
    for result in {result.test: result for result in results}.values():
        if not result.lower:
            cause = "No thresholds give" if result.method == "lower" else "These counts do not give"
            notes.append(
                f"{cause} {result.test} a positive lower probability. That takes a correct"
                " observation in each group, and two in a group between thresholds."
            )
    return notes
