"""Many tests in order, without going through their pairs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated

from npi_exact.assessment.performance import Performance
from npi_exact.assessment.unbeaten import best_first, unbeaten
from npi_exact.output import fields
from npi_exact.output.forms import each, optional

_NAMES = each(fields.TEXT)


@dataclass(frozen=True)
class Ranking:
    """The tests for one m: in `order` of their lower probability, and those that are `unbeaten`.

    No other test has a weak or a strong indication over an unbeaten one.
    """

    m: fields.FutureSizes
    order: Annotated[tuple[str, ...], _NAMES]
    unbeaten: Annotated[tuple[str, ...], _NAMES]
    performances: tuple[Performance, ...] = field(repr=False)

    @cached_property
    def unbeaten_held_out(self) -> Annotated[tuple[str, ...] | None, optional(_NAMES)]:
        """The same on the held-out bounds, if there are any."""
        if not any(result.held_out for result in self.performances):
            return None
        return unbeaten({r.test: (r.held_out or r).bounds for r in self.performances})


def rank(results: Sequence[Performance]) -> Ranking:
    by_test = {result.test: result for result in results}
    bounds = {result.test: result.bounds for result in results}
    order = best_first(bounds)
    return Ranking(results[0].m, order, unbeaten(bounds), tuple(by_test[test] for test in order))
