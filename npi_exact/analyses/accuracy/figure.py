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
    """Draw four panels: of bands over a sweep, or else of intervals."""
    most = MOST_BANDS if len(result.plan.m) > 1 else MOST_ROWS
    order = result._ranking_for(max(result.plan.m)).order[:most]
    by_name = by_test(result.results)
    panels = [
        [share for test in order for share in by_name[test] if share.quantity == quantity]
        for quantity in GROUP
    ]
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
    for test, of_test in groupby(
        sorted(shares, key=lambda share: share.test), lambda share: share.test
    ):
        yield band_of(test, looks[test], sweep, list(of_test))


def _rows(result: BinaryAccuracy, shares: Sequence[Share]) -> Iterator[IntervalRow]:
    """The tests for the next individual, and then for each further event that was asked for."""
    looks = figures.marker_styles(result.study.tests)

    def row(name: str, share: Share, field: str, observed: Fraction | None = None) -> IntervalRow:
        """One `field` of a share's bounds, with the same field as corrected and as predicted."""
        bounds, held_out, predicted = (
            source and getattr(source, field) for source in (share, share.held_out, share.predicted)
        )
        return IntervalRow(name, looks[share.test], bounds, held_out, observed, predicted=predicted)

    for share in shares:
        name = share.test if share.m == 1 else f"{share.test}, next individual"
        of_next = row(name, share, "next", share.observed)._replace(
            interval=share.interval, predicted=None
        )
        if share.quantity not in PREDICTIVE_VALUES and (
            intervals := share.table.prediction_intervals
        ):
            low, high = intervals[GROUP[share.quantity]]
            of_next = of_next._replace(
                prediction_interval=Bounds(Fraction(low, share.n), Fraction(high, share.n))
            )
        yield of_next
    for share in shares:
        if share.at_prevalence and share.next_at_prevalence:
            name = f"{share.test}, next at prevalence {number_text(share.at_prevalence)}"
            yield row(name, share, "next_at_prevalence", share.observed_at_prevalence)
    for share in shares:
        if share.m > 1:
            yield row(f"{share.test}, at least {share.required} of {share.m}", share, "bounds")


def _prevalence(shares: Sequence[Share]) -> str:
    """The end of a predictive value's title, which holds only at the sample's prevalence."""
    first, *others = {r.prevalence for r in shares}
    if first is None:
        return ""
    return (
        " at each sample's prevalence" if others else f" at sample prevalence {for_people(first)}"
    )
