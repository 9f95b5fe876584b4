"""The four quantities side by side or, for a sweep, each test's bounds over m."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from numpy.typing import NDArray

from npi_exact.analyses.accuracy.tables import GROUP, TITLES, Prediction, Quantity, Share
from npi_exact.analyses.interval_figures import bars, m_axis
from npi_exact.core.decimals import for_people, number_text
from npi_exact.report import figures, text

if TYPE_CHECKING:
    from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy

_TOGETHER: tuple[tuple[Quantity, Quantity], ...] = (("sensitivity", "specificity"), ("ppv", "npv"))
_LOOKS = {
    "next": (figures.DARK, 7),
    "bounds": (figures.LIGHT, 3.5),
    "next_at_prevalence": ("black", 1.2),
}


def draw(result: BinaryAccuracy, given: Any) -> Any:
    if len(result.plan.m) > 1:
        return _sweep(result, figures.make_axes(2 * len(result.study.tests), given))
    axes = figures.make_axes(len(GROUP), given)
    for ax, quantity in zip(axes, GROUP, strict=True):
        _quantity(result, ax, [r for r in result.results if r.quantity == quantity])
    figures.share_scale(axes)
    return figures.finish_figure(axes)


def _quantity(result: BinaryAccuracy, ax: Axes, shares: Sequence[Share]) -> None:
    """Each test has a bar for each event, and beside it a dotted line for the held-out bounds."""
    first, places = shares[0], np.arange(len(shares))
    events = {"next": "the next individual"}
    if first.m > 1:
        events["bounds"] = f"at least {first.required} of {first.m}"
    if result.prevalence and first.next_at_prevalence:
        events["next_at_prevalence"] = f"the next, at prevalence {number_text(result.prevalence)}"
    shifts = (np.arange(len(events)) - (len(events) - 1) / 2) / 4
    entries: dict[str, Artist] = {}
    for (field, name), shift in zip(events.items(), shifts, strict=True):
        colour, width = _LOOKS[field]
        x, (lower, upper) = places + shift, _ends(shares, field)
        entries[name] = ax.vlines(x, lower, upper, color=colour, linewidth=width)
        # Caps keep a bar in sight when its ends all but meet.
        ax.plot([*x, *x], [*lower, *upper], "_", color=colour, markersize=width + 4)
    if any(r.held_out for r in shares):
        for field, shift in zip(events, shifts, strict=True):
            x, (lower, upper) = places + shift + 0.09, _ends([r.held_out for r in shares], field)
            entries["held out"] = ax.vlines(x, lower, upper, color="grey", linestyle=":")
            ax.plot([*x, *x], [*lower, *upper], "_", color="grey", markersize=4)
    observed = [np.nan if r.observed is None else float(r.observed) for r in shares]
    (entries["observed"],) = ax.plot(places + shifts[0], observed, "ow", markeredgecolor="black")
    ax.set_xticks(places, [text.printable(r.test) for r in shares], parse_math=False)
    ax.set_xlim(-0.5, len(shares) - 0.5)
    ax.ticklabel_format(axis="y", useOffset=False)
    figures.label(
        ax, TITLES[first.quantity] + _prevalence(shares), "test", "lower to upper probability"
    )
    figures.legend(ax, [(artist, name) for name, artist in entries.items()], columns=2)


def _ends(predictions: Sequence[Prediction | None], field: str) -> NDArray[np.float64]:
    """The lower and the upper probabilities, with NaN where there is nothing to draw."""
    found = (getattr(prediction, field, None) for prediction in predictions)
    return np.array([(b.lower, b.upper) if b else (np.nan, np.nan) for b in found], dtype=float).T


def _prevalence(shares: Sequence[Share]) -> str:
    first, *others = {r.prevalence for r in shares}
    if first is None:
        return ""
    return (
        " at each sample's prevalence" if others else f" at sample prevalence {for_people(first)}"
    )


def _sweep(result: BinaryAccuracy, axes: list[Axes]) -> Any:
    for ax, (quantities, test) in zip(axes, product(_TOGETHER, result.study.tests), strict=True):
        shares = [r for r in result.results if r.test == test and r.quantity in quantities]
        series = {
            f"{TITLES[q]}: at least {number_text(result.proportions[GROUP[q]])}": [
                r.bounds for r in shares if r.quantity == q
            ]
            for q in quantities
        }
        figures.legend(ax, bars(ax, m_axis(ax, result.plan.m), series), columns=2)
        fitted = " (fitted threshold)" if test in result.fitted else ""
        figures.label(ax, test + fitted + _prevalence(shares), "m", "lower to upper probability")
    figures.share_scale(axes)
    return figures.finish_figure(axes)
