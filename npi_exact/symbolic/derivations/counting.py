"""Counting orderings: the steps for A(n) and Equations (1) to (3), and a picture of them all."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, TypeAlias, TypeVar

import sympy
from sympy import Expr

from npi_exact.core import equations, future, integers
from npi_exact.core.orderings import count_orderings
from npi_exact.symbolic.derivations.drawing import (
    Colour,
    Dot,
    Figure,
    Label,
    Picture,
    Rectangle,
    Shape,
)
from npi_exact.symbolic.derivations.notation import Choose, Named, Ratio, Series, Terms, Times
from npi_exact.symbolic.derivations.pictures import PAGE_WIDTH, Shading
from npi_exact.symbolic.derivations.sentences import paragraph, prose
from npi_exact.symbolic.derivations.steps import Step, equate
from npi_exact.symbolic.formulas import orderings_with_count, orderings_with_rank

BOUNDS: tuple[equations.Bound, equations.Bound] = ("lower", "upper")
N, M, V, R, K, I, J = sympy.symbols("n m v r k i j", integer=True)  # noqa: E741

ALL_ORDERINGS = Choose(N + M, N)
BEFORE, AFTER = orderings_with_rank(R, N, M, J, Choose).args
WITH_RANK = Times(BEFORE, AFTER)
WITH_COUNT = Times(*orderings_with_count(I, N, M, K, Choose).args)


_MOST_ORDERINGS = 126
_LONGEST_DRAWN = 40
_PITCH, _ROW_HEIGHT, _VERDICT_WIDTH = 2.0, 3.0, 16.5
_HALF_BAND = 1.15
_TEXT_WIDTH = 96
UPPER_ONLY = "upper only"

# An ordering, as the interval of each future result, and its verdict.
_OrderingRow: TypeAlias = tuple[tuple[int, ...], str]
Verdicts: TypeAlias = dict[tuple[int, ...], str]
_Item = TypeVar("_Item")


def assumption(n: int) -> str:
    return prose(
        f"The $n = {n}$ past results cut the line into $n + 1 = {n + 1}$ intervals, numbered from"
        " $I_1$. Hill's assumption $A(n)$ says that the next result falls in each with probability"
        " $1/(n + 1)$, and says nothing of where it falls within one."
    )


def equally_likely(m: int) -> str:
    return prose(
        f"Used for $m = {m}$ future results in turn, the assumption makes all $N$ orderings of past"
        " and future results equally likely: Equation (1)."
    )


def all_orderings(n: int, m: int, reason: str, question: str = "") -> Step:
    """The step that counts all orderings: N = C(n + m, n)."""
    values, total = {N: n, M: m}, count_orderings(n, m)
    chain = equate("N", ALL_ORDERINGS, ALL_ORDERINGS.xreplace(values), int(total))
    return Step(reason, chain, values, question)


def equation_2(letter: str, n: int, m: int, r: int, j: int) -> Step:
    """The step that explains Equation (2), for rank r of the group with this letter."""
    reason = prose(
        f"For ${letter}_(r)$ to fall in $I_j$, it must come after $j - 1$ past and $r - 1$ future"
        " results, and before the other $n + 1 - j$ past and $m - r$ future ones. The first"
        " binomial of Equation (2) counts the orderings of those before it, and the second of"
        " those after it."
    )
    name = Named.of(f"P({letter}_(r) in I_j)", future.order_statistic(r, n=n, m=m, interval=j))
    question = prose(
        f"Count the orderings in which ${letter}_(r)$ falls in $I_j$, for any $r$ and $j$. What is"
        " the probability of that?"
    )
    chain = name, Ratio(WITH_RANK, ALL_ORDERINGS)
    return Step(reason, chain, {N: n, M: m, R: r, J: j}, question)


def equation_3(count: str, n: int, m: int, k: int, i: int) -> Step:
    """The step that explains one term of Equation (3): just i future results in k intervals."""
    reason = prose(
        "Equation (3) counts the orderings with just $i$ future results in $k$ given intervals. Its"
        " first binomial counts the ways to spread these $i$ over the $k$ intervals, and its second"
        " the ways to spread the other $m - i$ over the other $n + 1 - k$."
    )
    at_least_i, more_than_i = (
        future.at_least(least, n=n, m=m, intervals=k) for least in (i, i + 1)
    )
    question = prose(
        "Count the orderings with just $i$ future results in $k$ given intervals, for any $i$ and"
        " $k$. What is the probability of that?"
    )
    chain = Named.of(f"P({count} = i)", at_least_i - more_than_i), Ratio(WITH_COUNT, ALL_ORDERINGS)
    return Step(reason, chain, {N: n, M: m, K: k, I: i}, question)


class SumOverOrderings(NamedTuple):
    """A sum of probabilities: with a `sigma`, and as a series of `counts` over the `total`."""

    sigma: Expr
    counts: Expr
    total: int

    @property
    def terms(self) -> Expr:
        return Ratio(Terms(self.counts), self.total)


def sum_over_intervals(letter: str, n: int, m: int, r: int, intervals: range) -> SumOverOrderings:
    """Equation (2), summed over these intervals."""
    term = WITH_RANK.xreplace({N: n, M: m, R: r})
    return _sum(f"P({letter}_({r}) in I_j)", term, J, intervals, int(count_orderings(n, m)))


def sum_over_counts(count: str, n: int, m: int, k: int, v: int) -> SumOverOrderings:
    """Equation (3): at least v in k intervals."""
    term = WITH_COUNT.xreplace({N: n, M: m, K: k})
    return _sum(f"P({count} = i)", term, I, range(v, m + 1), int(count_orderings(n, m)))


def _sum(name: str, term: Expr, index: Expr, values: range, total: int) -> SumOverOrderings:
    ends = index, values.start, values.stop - 1
    sigma = Series(*ends, Named.of(name, Ratio(term, total)))
    return SumOverOrderings(sigma, Series(*ends, term), total)


def orderings(n: int, m: int) -> list[tuple[int, ...]]:
    """For each ordering, the interval of each future result. Empty, if there are too many."""
    if n + m > _MOST_ORDERINGS or integers.binomial(n + m, m) > _MOST_ORDERINGS:
        # A future result in place p, with r future ones before it, has p - r past ones before it.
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
    m = len(next(iter(verdicts), ()))
    if not verdicts or n + m > _LONGEST_DRAWN:
        return None

    def marked(
        rows: list[_OrderingRow], shading: Shading, caption: str, deciding: int | None
    ) -> Figure:
        width = _PITCH * (n + m + 1) + _VERDICT_WIDTH
        columns = _columns(rows, PAGE_WIDTH // width)
        pictures = (_column(n, column, shading, deciding, width) for column in columns)
        return Figure(tuple(pictures), caption, _as_text(n, rows, shading))

    legend = "Bars are past results, and circles future ones."
    # Shading would show where a threshold lies, which an earlier question asks.
    blank = marked([(intervals, "") for intervals in verdicts], Shading(), legend, None)
    caption = paragraph(legend, caption)
    if deciding:
        caption = paragraph(caption, prose(f"The filled circle is number $r = {deciding}$."))
    return marked(list(verdicts.items()), shading, caption, deciding)._replace(blank=blank)


def _as_text(n: int, rows: Sequence[_OrderingRow], shading: Shading) -> tuple[str, ...]:
    """The orderings as lines of text, in as many columns as fit, after a legend."""
    bracketed = shading.unsure or [j for stretch in shading.sure for j in stretch]
    patterns = [pattern(n, intervals, bracketed) for intervals, _ in rows]
    longest = max(map(len, patterns))
    cells = [f"{p:{longest}}  {verdict:12}" for p, (_, verdict) in zip(patterns, rows, strict=True)]
    height = len(_columns(cells, _TEXT_WIDTH // len(cells[0]))[0])
    legend = "x is a past result and o a future one."
    if bracketed:
        which = "that a threshold cuts" if shading.unsure else "in question"
        legend += f" Brackets mark an interval {which}."
    return legend, *("".join(cells[line::height]).rstrip() for line in range(height))


def _columns(items: Sequence[_Item], most: float) -> list[Sequence[_Item]]:
    """Items in at most so many columns of equal height, of which the last may be shorter."""
    height = -(-len(items) // max(int(most), 1))
    return [items[start : start + height] for start in range(0, len(items), height)]


def _column(
    n: int, rows: Sequence[_OrderingRow], shading: Shading, deciding: int | None, width: float
) -> Picture:
    """One column of the figure: each ordering on a line, with its verdict beside it."""
    marks: list[Shape] = []
    for place, (intervals, verdict) in enumerate(rows):
        x, y = width - _VERDICT_WIDTH + 0.5, _ROW_HEIGHT * (place + 0.5)
        marks += _row(n, intervals, shading, deciding, y)
        colour: Colour = "accent" if verdict == UPPER_ONLY else "ink"
        marks.append(Label(x, y + 0.9, verdict, colour=colour, anchor="start"))
    return Picture(width, _ROW_HEIGHT * len(rows), tuple(marks))


def _row(
    n: int, intervals: Sequence[int], shading: Shading, deciding: int | None, y: float
) -> Iterator[Shape]:
    """The marks of one ordering at the height y: shading, bars for past results, and dots."""
    # The result in place p stands at x = p * _PITCH, and the ends of the line at either side.
    past = [j + sum(interval <= j for interval in intervals) for j in range(1, n + 1)]
    ends = [0, *past, n + len(intervals) + 1]
    top, bottom = y - _HALF_BAND, y + _HALF_BAND
    for j in range(1, n + 2):
        if colour := shading.colour(j):
            yield Rectangle(ends[j - 1] * _PITCH, top, ends[j] * _PITCH, bottom, colour)
    for x in (place * _PITCH for place in past):
        yield Rectangle(x - 0.25, top, x + 0.25, bottom, "ink")
    for rank, interval in enumerate(intervals, 1):
        yield Dot((interval + rank - 1) * _PITCH, y, "accent" if rank == deciding else "paper")
