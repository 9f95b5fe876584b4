"""Verdicts as rows of marks along the bottom of a panel, each in the look of the better test."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from matplotlib.axes import Axes
from matplotlib.patches import Patch, Rectangle

from npi_exact.analyses.compare.ranking import Ranking
from npi_exact.assessment.interval_figures import key, points
from npi_exact.assessment.performance import Performance
from npi_exact.assessment.verdicts import Outcome, verdict
from npi_exact.output.panels import Entries, Look, shortened

_NEITHER = Look("0.4", ".")
_SHADE: dict[str, Any] = {"facecolor": "#FFF3A6", "edgecolor": "0.6", "linewidth": 0.4}
_ROW_POINTS = 10


class Mark(NamedTuple):
    place: int
    outcome: Outcome | None
    differs_held_out: bool


# Each row's marks, by the words and names that label it.
Rows: TypeAlias = Mapping[tuple[str, ...], Sequence[Mark]]


def pair_mark(place: int, a: Performance, b: Performance) -> Mark:
    found = verdict(a, b)
    outcome = Outcome(found.indication, found.better)
    return Mark(place, outcome, found.held_out not in (None, outcome))


def best_mark(place: int, ranking: Ranking) -> Mark:
    """A test is best if it beats every other, and strongly so if it beats each strongly."""
    outcome, strength_differs = Outcome("none", None), False
    if len(ranking.unbeaten) == 1:
        best, *rest = ranking.performances
        verdicts = [verdict(best, other) for other in rest]
        is_strong = all(found.indication == "strong" for found in verdicts)
        stays_strong = all((found.held_out or found).indication == "strong" for found in verdicts)
        outcome = Outcome("strong" if is_strong else "weak", best.test)
        strength_differs = is_strong != stays_strong
    held_out = ranking.unbeaten_held_out or ranking.unbeaten
    return Mark(place, outcome, strength_differs or set(held_out) != set(ranking.unbeaten))


def draw(ax: Axes, rows: Rows, looks: Mapping[str, Look], step: int) -> Entries:
    """A strong mark is filled, and one that differs held out is shaded."""
    if not rows:
        return []
    height = min(_ROW_POINTS / (72 * ax.bbox.height / ax.figure.dpi), 0.45 / len(rows))
    bottom, top = ax.get_ylim()
    ax.set_yticks([tick for tick in ax.get_yticks() if max(bottom, 0) <= tick <= min(top, 1)])
    share = height * (len(rows) + 0.5)
    ax.set_ylim(top - (top - bottom) / (1 - share), top)
    ax.plot([0, 1], [share, share], color="0.8", linewidth=0.6, transform=ax.transAxes)
    strip, size = ax.get_xaxis_transform(), min(max(0.75 * points(ax, step), 0.5), 5)
    width = step * min(1, 14 / points(ax, step))
    for row, (words, marks) in enumerate(rows.items()):
        y = height * (len(rows) - row - 0.3)
        name = " ".join(shortened(word, 14) for word in words)
        text = ax.text(1.005, y, name, va="center", transform=ax.transAxes)
        text.set(size="x-small", parse_math=False)
        places = defaultdict(list)
        for mark in marks:
            if mark.outcome:
                places[mark.outcome].append(mark.place)
            if mark.differs_held_out:
                corner = mark.place - width / 2, y - height / 2
                ax.add_artist(Rectangle(corner, width, height, transform=strip, **_SHADE))
        for outcome, x in places.items():
            look = _NEITHER if outcome.better is None else looks[outcome.better]
            (line,) = ax.plot(x, [y] * len(x), look.shape, color=look.colour, transform=strip)
            line.set(ms=size, mew=size / 6)
            line.set(fillstyle="none" if outcome.indication == "weak" else "full")
    return _keys([mark for marks in rows.values() for mark in marks])


def _keys(marks: Sequence[Mark]) -> Entries:
    any_test = Look("0.2", "p")
    keys = {
        "strong": (key(any_test), "filled: strongly better"),
        "weak": (key(any_test, is_filled=False), "hollow: weakly better"),
        "none": (key(_NEITHER), "no indication"),
    }
    shown = {mark.outcome.indication for mark in marks if mark.outcome}
    entries: Entries = [entry for strength, entry in keys.items() if strength in shown]
    if any(mark.differs_held_out for mark in marks):
        entries.append((Patch(**_SHADE), "held-out verdict differs"))
    return entries
