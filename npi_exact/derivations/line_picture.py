"""The line of each group: its results, its n + 1 intervals, and the thresholds."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from operator import itemgetter
from typing import NamedTuple

from npi_exact.derivations.drawing import (
    LETTER_WIDTH,
    Box,
    Colour,
    Dot,
    Figure,
    Label,
    Line,
    Mark,
    Picture,
)

PAGE_WIDTH = 170.0
LEFT = 7.0
LONGEST_LABEL = 8
_TOP, _ROW_HEIGHT, _BAND = 8.0, 10.5, 1.5
_MOST_PER_STRETCH = 12


class Shading(NamedTuple):
    """The intervals, numbered from 1, that surely count, and those that a threshold cuts."""

    sure: tuple[range, ...] = ()
    unsure: tuple[int, ...] = ()

    def colour(self, interval: int) -> Colour | None:
        if interval in self.unsure:
            return "unsure"
        return "sure" if any(interval in stretch for stretch in self.sure) else None


class Row(NamedTuple):
    """One group's line. `places` has the x of each result that is shown, by its rank.

    Ranks 0 and n + 1 are the ends of the line. `values` has the results, if they are known.
    """

    letter: str
    places: dict[int, float]
    values: dict[int, str]


def pitch(longest_label: int) -> float:
    """The room that each result needs."""
    return max(6.0, LETTER_WIDTH * longest_label + 1.5)


def spread(n: int, cuts: Sequence[tuple[int, float]], room: float) -> dict[int, float]:
    """Places for n results, not to scale. Each cut is a number of results, and the x after them.

    Where a stretch between cuts has too many results, its middle ones are left out.
    """
    places = {0: LEFT}
    for (before, left), (last, right) in pairwise([(0, LEFT), *cuts, (n, PAGE_WIDTH)]):
        ranks: Sequence[int] = range(before + 1, last + 1)
        most = min(max(int((right - left) / room) - 1, 2), _MOST_PER_STRETCH)
        if len(ranks) > most:
            ranks = [*ranks[: most // 2], *ranks[-(most // 2) :]]
        # A cut halves an interval, and the line's ends do not.
        lead, trail = (1 if x in (LEFT, PAGE_WIDTH) else 0.5 for x in (left, right))
        step = (right - left) / max(lead + len(ranks) - 1 + trail, 1)
        places |= {rank: left + step * (lead + place) for place, rank in enumerate(ranks)}
    return places | {n + 1: PAGE_WIDTH}


def figure(
    rows: Sequence[Row], shadings: Sequence[Shading], strokes: Sequence[Mark], caption: str
) -> Figure:
    """The rows with their shaded intervals, under the `strokes` of any thresholds."""
    lines = tuple(map(_as_text, rows, shadings))
    blank = Figure((picture(rows, strokes),), "", lines)
    return Figure((picture(rows, [*shades(rows, shadings), *strokes]),), caption, lines, blank)


def picture(rows: Sequence[Row], beneath: Sequence[Mark] = ()) -> Picture:
    width = max(max(row.places.values()) for row in rows)
    lines = (mark for place, row in enumerate(rows) for mark in _line(row, _level(place)))
    return Picture(width + 1, _level(len(rows) - 1) + 6, (*beneath, *lines))


def shades(rows: Sequence[Row], shadings: Sequence[Shading]) -> Iterator[Mark]:
    for place, (row, shading) in enumerate(zip(rows, shadings, strict=True)):
        y = _level(place)
        stretches = ((shading.colour(rank), before, rank) for before, rank in pairwise(row.places))
        for colour, run in groupby(stretches, itemgetter(0)):
            xs = [row.places[rank] for _, *ends in run for rank in ends]
            if colour:
                yield Box(xs[0], y - _BAND, xs[-1], y + _BAND, colour)


def threshold(x: float, subscript: str, rows: Sequence[int]) -> Iterator[Mark]:
    """A threshold's name, and its stroke across the rows that it concerns."""
    yield Label(x, _level(min(rows)) - 5.6, "c", subscript, "accent")
    for y in map(_level, rows):
        yield Box(x - 0.3, y - 4.6, x + 0.3, y + _BAND + 0.4, "accent")


def _level(place: int) -> float:
    return _TOP + _ROW_HEIGHT * place


def _line(row: Row, y: float) -> Iterator[Mark]:
    *_, end = row.places
    yield Label(1, y + 1, row.letter, "", anchor="start")
    yield Line((LEFT, y), (row.places[end], y))
    for (before, left), (rank, x) in pairwise(row.places.items()):
        if rank == before + 1:
            yield Label((left + x) / 2, y + 4.4, "I", str(rank), "faint")
        else:
            yield Label((left + x) / 2, y + 4, "...", colour="faint")
        if rank != end:
            yield Dot(x, y)
            if rank in row.values and len(row.values[rank]) <= LONGEST_LABEL:
                yield Label(x, y - 2.3, row.values[rank])
            else:
                yield Label(x, y - 2.6, row.letter[0].lower(), str(rank))


def _as_text(row: Row, shading: Shading) -> str:
    """The results in order, with a bar for each threshold."""
    *_, end = row.places
    words = []
    for before, rank in pairwise(row.places):
        words += ["|" for interval in shading.unsure if interval == rank]
        if rank > before + 1:
            words.append("...")
        if rank != end:
            words.append(row.values.get(rank, f"{row.letter[0].lower()}_{rank}"))
    return f"{row.letter}: {'  '.join(words)}"
