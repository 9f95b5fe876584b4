"""A panel for each of the four quantities, with every test's bounds."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import groupby
from typing import Any

from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy
from npi_exact.analyses.accuracy.tables import GROUP, PREDICTIVE_VALUES, TITLES, Share
from npi_exact.analyses.pipeline.rows import by_test
from npi_exact.analyses.reporting.interval_figures import (
    MOST_BANDS,
    MOST_ROWS,
    PROBABILITY,
    Band,
    IntervalRow,
    band_of,
    bands,
    intervals,
)
from npi_exact.core.bounds import Bounds
from npi_exact.core.decimals import for_people, number_text
from npi_exact.report import figures


def draw(result: BinaryAccuracy, given: Any) -> Any:
    most = MOST_BANDS if len(result.plan.m) > 1 else MOST_ROWS
    order = result._ranking_for(max(result.plan.m)).order[:most]
    by_name = by_test(result.results)
    panels = [[r for test in order for r in by_name[test] if r.quantity == q] for q in GROUP]
    if len(result.plan.m) > 1:
        axes = bands([list(_bands(result, shares)) for shares in panels], given)
        names = "m", PROBABILITY
        events = [f"at least {number_text(result.proportions[i])} of m" for i in GROUP.values()]
    else:
        axes = intervals([list(_rows(result, shares)) for shares in panels], given, columns=2)
        names = "proportion, or probability", ""
        events = [
            "NPI bounds for the next individual" if shares[0].m == 1 else "" for shares in panels
        ]
    leading = f"the leading {most} of {len(by_name):,} tests" if len(by_name) > most else ""
    for ax, panel, event in zip(axes, panels, events, strict=True):
        title = TITLES[panel[0].quantity] + _prevalence(panel)
        figures.label(ax, title, *names, "; ".join(filter(None, [event, leading])))
    return figures.finish_figure(axes)


def _bands(result: BinaryAccuracy, shares: Sequence[Share]) -> Iterator[Band]:
    looks, sweep = figures.marker_styles(result.study.tests), [m[0] for m in result.plan.m]
    for test, of_test in groupby(sorted(shares, key=lambda r: r.test), lambda r: r.test):
        yield band_of(test, looks[test], sweep, list(of_test))


def _rows(result: BinaryAccuracy, shares: Sequence[Share]) -> Iterator[IntervalRow]:
    """The tests for the next individual, and then for each further event that was asked for."""
    looks = figures.marker_styles(result.study.tests)

    def row(name: str, r: Share, field: str, observed: Fraction | None = None) -> IntervalRow:
        bounds, held_out, predicted = (
            x and getattr(x, field) for x in (r, r.held_out, r.predicted)
        )
        return IntervalRow(name, looks[r.test], bounds, held_out, observed, predicted=predicted)

    for r in shares:
        name = r.test if r.m == 1 else f"{r.test}, next individual"
        of_next = row(name, r, "next", r.observed)._replace(interval=r.interval, predicted=None)
        if r.quantity not in PREDICTIVE_VALUES and (intervals := r.table.prediction_intervals):
            low, high = intervals[GROUP[r.quantity]]
            of_next = of_next._replace(
                prediction_interval=Bounds(Fraction(low, r.n), Fraction(high, r.n))
            )
        yield of_next
    for r in shares:
        if r.at_prevalence and r.next_at_prevalence:
            name = f"{r.test}, next at prevalence {number_text(r.at_prevalence)}"
            yield row(name, r, "next_at_prevalence", r.observed_at_prevalence)
    for r in shares:
        if r.m > 1:
            yield row(f"{r.test}, at least {r.required} of {r.m}", r, "bounds")


def _prevalence(shares: Sequence[Share]) -> str:
    first, *others = {r.prevalence for r in shares}
    if first is None:
        return ""
    return (
        " at each sample's prevalence" if others else f" at sample prevalence {for_people(first)}"
    )
