"""Where an analysis's question can be written as an event, both give the same bounds."""

import math
import operator
from collections.abc import Sequence
from functools import reduce
from itertools import pairwise
from typing import Any

from hypothesis import strategies as st

from npi_exact.analyses.compare.mathematics import compare
from npi_exact.analyses.roc.mathematics import roc
from npi_exact.analyses.totals.mathematics import totals
from npi_exact.events import Count, Future, bounds
from npi_exact.hill.bounds import Bounds
from npi_exact.laws.claims import futures, untied
from npi_exact.laws.implementation import Implementation, same
from npi_exact.laws.law import law
from npi_exact.laws.strategies import Data, Shares, cases, results, shares


@st.composite
def _trials(draw: st.DrawFn, tests: str) -> dict[str, Any]:
    """Results full of ties, and distinct thresholds that equal none of them."""
    groups = draw(st.integers(2, 3))
    cuts = st.sets(st.integers(-1, 5), min_size=groups - 1, max_size=groups - 1)
    return {
        "data": {test: draw(results(groups)) for test in tests},
        "at": {test: [cut + 0.5 for cut in sorted(draw(cuts))] for test in tests},
        "m": [draw(st.integers(1, 5)) for _ in range(groups)],
        "shares": [draw(shares) for _ in range(groups)],
    }


def _correct(test: str, data: Data, at: Sequence[float], m: Sequence[int]) -> list[Count]:
    """How many of each group's future results fall in its own stretch of the scale."""
    stretches = pairwise([-math.inf, *at, math.inf])
    return [
        Future(f"{test}{g}", data[g], m[g]).count(above=low, up_to=high)
        for g, (low, high) in enumerate(stretches)
    ]


@law(_trials("A"), cost=2)
def the_criterion_is_an_event(
    _: Implementation, data: dict[str, Data], at: dict[str, Any], m: list[int], shares: Shares
) -> None:
    """A test's bounds are those on each group having enough correct diagnoses."""
    (result,) = compare(data, m_per_group=m, proportions=shares, at=at).results
    counts = _correct("A", data["A"], at["A"], m)
    event = reduce(operator.and_, map(operator.ge, counts, map(operator.mul, shares, m)))
    same(result.bounds, bounds(event), f"the pair for {event}")


@law(_trials("AB"), cost=3)
def a_lead_is_an_event(
    _: Implementation, data: dict[str, Data], at: dict[str, Any], m: list[int], shares: Shares
) -> None:
    """For independent tests, the bounds on one total beating another are those of that event."""
    weights = [share.numerator for share in shares]
    (lead,) = totals(data, m_per_group=m, weights=weights, at=at, independent=True).comparisons
    weighted = (map(operator.mul, weights, _correct(t, data[t], at[t], m)) for t in "AB")
    a, b = (reduce(operator.add, terms) for terms in weighted)
    same((lead.greater, lead.at_least), (bounds(a > b), bounds(a >= b)), "the lead")


@law(cases(data=(results(2) | results(3)).map(untied)), cost=2)
def being_in_order_is_an_event(_: Implementation, data: Data) -> None:
    """On untied data, X < Y has the AUC bounds, and X < Y < Z has the outer volumes."""
    (result,) = roc({"test": data}).results
    values = [sample.order(1) for sample in futures(data, [1] * len(data))]
    event = reduce(operator.and_, (a < b for a, b in pairwise(values)))
    volumes = result.volumes
    outer = Bounds(volumes.outer_lower, volumes.outer_upper) if volumes else result.bounds
    same(outer, bounds(event), f"the pair for {event}")
