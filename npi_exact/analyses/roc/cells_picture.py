"""The cells of two groups' intervals, shaded up to the lower and the upper ROC curve."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from npi_exact.derivations.drawing import Box, Colour, Figure, Label, Line, Mark, Picture
from npi_exact.derivations.prose import Told

_SIDE, _LEFT, _TOP = 40.0, 5.0, 1.0
_MOST_COLUMNS, _MOST_RULED = 300, 20


def figure(lower: Sequence[int], upper: Sequence[int], rows: int, told: Told) -> Figure | None:
    """A column for each interval of X, with so many of the `rows` surely and possibly in order."""
    if len(lower) > _MOST_COLUMNS:
        return None
    right, bottom = _LEFT + _SIDE, _TOP + _SIDE
    frame: list[Mark] = [
        Label(_LEFT + _SIDE / 2, bottom + 4, "X", ""),
        Label(2, _TOP + _SIDE / 2, "Y", ""),
    ]
    frame += [Line((_LEFT + at, _TOP), (_LEFT + at, bottom), "faint") for at in _rules(len(lower))]
    frame += [Line((_LEFT, _TOP + at), (right, _TOP + at), "faint") for at in _rules(rows)]
    shades = (*_columns(upper, rows, "unsure"), *_columns(lower, rows, "sure"))
    caption = told.once(
        "Columns are the intervals of $X$ and rows those of $Y$, each with its highest at the lower"
        " left. Blue cells are surely in order, and yellow ones may be. The blue area lies under"
        " the lower ROC curve, and both together under the upper."
    )
    return Figure((Picture(right + 1, bottom + 5, (*shades, *frame)),), caption, ())


def _rules(cells: int) -> list[float]:
    steps = cells if cells <= _MOST_RULED else 1
    return [_SIDE * step / steps for step in range(steps + 1)]


def _columns(heights: Sequence[int], rows: int, colour: Colour) -> Iterator[Box]:
    left = _LEFT
    for height, run in groupby(heights):
        right = left + _SIDE * len(list(run)) / len(heights)
        yield Box(left, _TOP + _SIDE * (1 - height / rows), right, _TOP + _SIDE, colour)
        left = right
