"""Which of two tests is more likely to meet a criterion."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, combinations
from typing import Annotated, TypeVar, get_args

from npi_exact.assessment.performance import Performance
from npi_exact.diagnosis.arithmetic import greater
from npi_exact.diagnosis.equations import Indication, indication
from npi_exact.output.fields import TEXT, FutureSizes, Pair, PerGroup, choice
from npi_exact.output.forms import optional

_Row = TypeVar("_Row")


@dataclass(frozen=True)
class Verdict:
    """Which of two tests is `better`, if either, and how strongly."""

    tests: Pair
    m: FutureSizes
    required: PerGroup
    indication: Annotated[Indication, choice(*get_args(Indication))]
    better: Annotated[str | None, optional(TEXT)]


def verdicts(performances: Sequence[Performance]) -> list[Verdict]:
    """One verdict for each pair of tests under the same criterion."""
    found = []
    for a, b in combinations(performances, 2):
        winner, loser = (a, b) if greater(a.lower, b.lower) else (b, a)
        strength = indication(winner.bounds, loser.bounds)
        better = None if strength == "none" else winner.test
        found.append(Verdict((a.test, b.test), a.m, a.required, strength, better))
    return found


def column_by_column(table: Iterable[Sequence[_Row]]) -> tuple[_Row, ...]:
    """Rows are worked out step by step of a sweep, and reported test by test or pair by pair."""
    return tuple(chain.from_iterable(zip(*table, strict=True)))


def zero_notes(results: Sequence[Performance]) -> list[str]:
    """Say why a lower probability is 0. That does not depend on the criterion."""
    notes = []
    for result in {result.test: result for result in results}.values():
        if not result.lower:
            cause = "No thresholds give" if result.method == "lower" else "These counts do not give"
            notes.append(
                f"{cause} {result.test} a positive lower probability. That takes a correct"
                " observation in each group, and two in a group between thresholds."
            )
    return notes
