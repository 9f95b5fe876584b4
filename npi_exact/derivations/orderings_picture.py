"""All orderings of a few past and future results, and which of them count."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias, TypeVar

from npi_exact.arithmetic.integers import binomial
from npi_exact.derivations.drawing import Box, Colour, Dot, Figure, Label, Mark, Picture
from npi_exact.derivations.line_picture import PAGE_WIDTH, Shading
from npi_exact.derivations.prose import say, together

MOST_ORDERINGS = 126
_LONGEST_DRAWN = 40
_PITCH, _ROW_HEIGHT, _VERDICT_WIDTH = 2.0, 3.0, 16.5
_HALF_BAND = 1.15
_TEXT_WIDTH = 96
UPPER_ONLY = "upper only"

# What is said of each ordering, which is given as the interval of each future result.
Verdicts: TypeAlias = Mapping[tuple[int, ...], str]
_Item = TypeVar("_Item")


class _Row(NamedTuple):
    intervals: tuple[int, ...]
    verdict: str


def orderings(n: int, m: int) -> list[tuple[int, ...]]:
    """For each ordering, the interval of each future result. Empty, if there are too many."""
    if n + m > MOST_ORDERINGS or binomial(n + m, m) > MOST_ORDERINGS:
        return []
    return [
        tuple(place - rank + 1 for rank, place in enumerate(places))
        for places in combinations(range(n + m), m)
    ]


def pattern(n: int, intervals: Sequence[int], bracketed: Sequence[int] = ()) -> str:
    """Past (x) and future (o) results in order.

    >>> pattern(2, [1, 3, 3]), pattern(2, [1, 3, 3], bracketed=[3])
    ('o x x o o', 'o x x [o o]')
    """
    futures = {j: " ".join("o" for _ in range(intervals.count(j))) for j in range(1, n + 2)}
    written = (f"[{text}]" if j in bracketed else text for j, text in futures.items())
    return " ".join(" x ".join(written).split())


def figure(
    n: int, verdicts: Verdicts, shading: Shading, caption: str, deciding: int | None = None
) -> Figure | None:
    """The orderings in columns, each with its verdict. The `deciding` future result is coloured."""
    if not verdicts or n + len(next(iter(verdicts))) > _LONGEST_DRAWN:
        return None

    def marked(rows: list[_Row], caption: str, deciding: int | None) -> Figure:
        width = _PITCH * (n + len(rows[0].intervals) + 1) + _VERDICT_WIDTH
        columns = _columns(rows, PAGE_WIDTH // width)
        pictures = (_column(n, column, shading, deciding, width) for column in columns)
        return Figure(tuple(pictures), caption, _as_text(n, rows, shading))

    caption = together("Bars are past results, and circles future ones.", caption)
    blank = marked([_Row(intervals, "") for intervals in verdicts], caption, None)
    if deciding:
        caption = together(caption, say(f"The filled circle is number $r = {deciding}$."))
    return marked(list(map(_Row._make, verdicts.items())), caption, deciding)._replace(blank=blank)


def _as_text(n: int, rows: Sequence[_Row], shading: Shading) -> tuple[str, ...]:
    bracketed = shading.unsure or [j for stretch in shading.sure for j in stretch]
    patterns = [pattern(n, row.intervals, bracketed) for row in rows]
    longest = max(map(len, patterns))
    cells = [
        f"{text:{longest}}  {row.verdict:12}" for text, row in zip(patterns, rows, strict=True)
    ]
    height = len(_columns(cells, _TEXT_WIDTH // len(cells[0]))[0])
    legend = "x is a past result and o a future one."
    if bracketed:
        which = "that a threshold cuts" if shading.unsure else "in question"
        legend += f" Brackets mark an interval {which}."
    return legend, *("".join(cells[line::height]).rstrip() for line in range(height))


def _columns(items: Sequence[_Item], most: float) -> list[Sequence[_Item]]:
    height = -(-len(items) // max(int(most), 1))
    return [items[start : start + height] for start in range(0, len(items), height)]


def _column(
    n: int, rows: Sequence[_Row], shading: Shading, deciding: int | None, width: float
) -> Picture:
    marks: list[Mark] = []
    for place, (intervals, verdict) in enumerate(rows):
        x, y = width - _VERDICT_WIDTH + 0.5, _ROW_HEIGHT * (place + 0.5)
        marks += _row(n, intervals, shading, deciding, y)
        colour: Colour = "accent" if verdict == UPPER_ONLY else "ink"
        marks.append(Label(x, y + 0.9, verdict, colour=colour, anchor="start"))
    return Picture(width, _ROW_HEIGHT * len(rows), tuple(marks))


def _row(
    n: int, intervals: Sequence[int], shading: Shading, deciding: int | None, y: float
) -> Iterator[Mark]:
    # The result in place p stands at x = p * _PITCH, and the ends of the line at either side.
    past = [j + sum(interval <= j for interval in intervals) for j in range(1, n + 1)]
    ends = [0, *past, n + len(intervals) + 1]
    for j in range(1, n + 2):
        if colour := shading.colour(j):
            yield Box(
                ends[j - 1] * _PITCH, y - _HALF_BAND, ends[j] * _PITCH, y + _HALF_BAND, colour
            )
    for x in (place * _PITCH for place in past):
        yield Box(x - 0.25, y - _HALF_BAND, x + 0.25, y + _HALF_BAND, "ink")
    for rank, interval in enumerate(intervals, 1):
        yield Dot((interval + rank - 1) * _PITCH, y, "accent" if rank == deciding else "paper")
