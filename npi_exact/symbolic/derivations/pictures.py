"""A test at its thresholds, and its picture: each group's results and intervals on a line."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby, pairwise
from operator import itemgetter
from typing import NamedTuple, Protocol

from npi_exact.analyses.pipeline.plan import DiagnosisPlan
from npi_exact.analyses.reporting.phrases import series
from npi_exact.core import equations
from npi_exact.core.arithmetic import AnyBounds, ExactArithmetic
from npi_exact.core.criterion import Criterion, Position, Rule
from npi_exact.data.readings import Reading
from npi_exact.data.study import CorrectCounts, Marker
from npi_exact.symbolic.derivations import drawing
from npi_exact.symbolic.derivations.drawing import (
    Colour,
    Dot,
    Figure,
    Label,
    Picture,
    Rectangle,
    Shape,
)
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.thresholds.gaps import Threshold

PAGE_WIDTH = 170.0
LEFT = 7.0
_LONGEST_LABEL = 8
_TOP, _ROW_HEIGHT, _BAND = 8.0, 10.5, 1.5
_MOST_PER_STRETCH = 12
_MOST_POOLED, _MOST_ROWS, _WIDEST_PITCH = 60, 6, 14.0
# A picture a little wider than the page can shrink to fit.
_WIDEST = 1.1 * PAGE_WIDTH
# This width can still be read on a phone.
_COMFORTABLE = 125
_POOLED, _APART = "Only order is shown.", "Only the order along each line is shown."


class Shading(NamedTuple):
    """The intervals, numbered from 1, that surely count, and those that a threshold cuts."""

    sure: tuple[range, ...] = ()
    unsure: tuple[int, ...] = ()

    def colour(self, interval: int) -> Colour | None:
        if interval in self.unsure:
            return "unsure"
        return "sure" if any(interval in stretch for stretch in self.sure) else None


class PictureRow(NamedTuple):
    """One group's line. `places` has the x of each result that is shown, by its rank.

    Ranks 0 and n + 1 are the ends of the line. `values` has the results, if they are known.
    """

    letter: str
    places: dict[int, float]
    values: dict[int, str]


def _pitch(longest_label: int) -> float:
    """The room that each result needs."""
    return max(6.0, drawing.LETTER_WIDTH * longest_label + 1.5)


def _places(n: int, cuts: Sequence[tuple[int, float]], room: float) -> dict[int, float]:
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


def line_figure(
    rows: Sequence[PictureRow], shadings: Sequence[Shading], strokes: Sequence[Shape], caption: str
) -> Figure:
    """The rows with their shaded intervals, under the `strokes` of any thresholds."""
    lines = tuple(map(_as_text, rows, shadings))
    key = paragraph(*(sentence for row in rows for sentence in _long_values(row)))
    blank = Figure((picture(rows, strokes),), key, lines)
    shaded = picture(rows, [*shades(rows, shadings), *strokes])
    return Figure((shaded,), paragraph(caption, key), lines, blank)


def _long_values(row: PictureRow) -> Iterator[str]:
    """Sentences that give the results which the picture has no room to spell out."""
    for value, run in groupby(row.values, row.values.__getitem__):
        if len(value) > _LONGEST_LABEL:
            first, *rest = (f"${row.letter[0].lower()}_{rank}$" for rank in run)
            yield prose(f"{first} to {rest[-1]} are %s." if rest else f"{first} is %s.", value)


def picture(rows: Sequence[PictureRow], beneath: Sequence[Shape] = ()) -> Picture:
    """The picture of some rows, over the marks `beneath`, such as shading and thresholds."""
    width = max(max(row.places.values()) for row in rows)
    lines = (mark for place, row in enumerate(rows) for mark in _line(row, _level(place)))
    labels = (Label(1, _level(i) + 1, row.letter, "", anchor="start") for i, row in enumerate(rows))
    # The thresholds or, if there are none, the shaded intervals.
    boxes = [mark for mark in beneath if isinstance(mark, Rectangle)]
    boxes = [box for box in boxes if box.colour == "accent"] or boxes
    focus = tuple(x for box in boxes for x in (box.left, box.right))
    return Picture(width + 1, _level(len(rows) - 1) + 6, (*beneath, *lines), tuple(labels), focus)


def shades(rows: Sequence[PictureRow], shadings: Sequence[Shading]) -> Iterator[Shape]:
    """A rectangle for each run of intervals that have one colour."""
    for place, (row, shading) in enumerate(zip(rows, shadings, strict=True)):
        y = _level(place)
        segments = ((shading.colour(rank), before, rank) for before, rank in pairwise(row.places))
        for colour, run in groupby(segments, itemgetter(0)):
            xs = [row.places[rank] for _, *ends in run for rank in ends]
            if colour:
                yield Rectangle(xs[0], y - _BAND, xs[-1], y + _BAND, colour)


def _level(place: int) -> float:
    """The y of the row in this place."""
    return _TOP + _ROW_HEIGHT * place


def _line(row: PictureRow, y: float) -> Iterator[Shape]:
    """The marks of one row: its line, a labelled dot for each result, and the intervals' names."""
    *_, end = row.places
    yield drawing.LineSegment((LEFT, y), (row.places[end], y))
    for (before, left), (rank, x) in pairwise(row.places.items()):
        if rank == before + 1:
            yield Label((left + x) / 2, y + 4.4, "I", str(rank), "faint")
        else:
            yield Label((left + x) / 2, y + 4, "...", colour="faint")
        if rank != end:
            yield Dot(x, y)
            if rank in row.values and len(row.values[rank]) <= _LONGEST_LABEL:
                yield Label(x, y - 2.3, row.values[rank])
            else:
                yield Label(x, y - 2.6, row.letter[0].lower(), str(rank))


def _as_text(row: PictureRow, shading: Shading) -> str:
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


class Thresholded(Protocol):
    @property
    def test(self) -> str: ...

    @property
    def m(self) -> tuple[int, ...]: ...

    @property
    def thresholds(self) -> Sequence[Threshold]: ...


@dataclass(frozen=True)
class SingleGroupRule(Rule):
    """The rule for a single group, which is right at or below its threshold."""

    segments: tuple[int, ...] = (0, 0)
    positions = ("first",)


def letters(groups: int) -> list[str]:
    return list("XYZ"[:groups]) if groups <= 3 else [f"G{g + 1}" for g in range(groups)]


@dataclass(frozen=True)
class DiagnosedGroup:
    """One group of a test at its thresholds, in the paper's letters.

    `edges` counts the results before each of the group's thresholds, and `k` has the intervals for
    the lower and for the upper probability.
    """

    name: str
    letter: str
    position: Position
    edges: tuple[int, ...]
    n: int
    s: int
    m: int
    v: int
    k: tuple[int, int]
    bounds: AnyBounds

    @property
    def shading(self) -> Shading:
        """The intervals wholly on the group's correct side, and those that a threshold cuts."""
        cut = tuple(edge + 1 for edge in self.edges)
        before, after = range(1, cut[0]), range(cut[-1] + 1, self.n + 2)
        sure = {
            "first": (before,),
            "middle": (range(cut[0] + 1, cut[-1]),),
            "last": (after,),
            "outside": (before, after),
        }
        return Shading(sure[self.position], cut)


@dataclass(frozen=True)
class Diagnosis:
    """A test at fixed thresholds, with the counts and bounds of its `groups`.

    The `thresholds` run in the direction of the test's keys. Counts alone have none.
    """

    test: str
    data: Marker | CorrectCounts
    names: Sequence[str]
    rule: Rule
    criterion: Criterion
    thresholds: tuple[Reading, ...] = ()

    @classmethod
    def of(cls, plan: DiagnosisPlan, row: Thresholded, required: Sequence[int] = ()) -> "Diagnosis":
        """The diagnosis of an analysis's row. Without `required` counts, all are to be right."""
        data, values = plan.study.tests[row.test], [t.value for t in row.thresholds]
        thresholds = tuple(map(data.oriented, values)) if isinstance(data, Marker) else ()
        criterion = Criterion(row.m, tuple(required or row.m))
        return cls(row.test, data, plan.study.groups, plan.rule, criterion, thresholds)

    @property
    def decreasing(self) -> bool:
        return isinstance(self.data, Marker) and self.data.decreasing

    @cached_property
    def groups(self) -> list[DiagnosedGroup]:
        groups = []
        for g, letter in enumerate(letters(len(self.names))):
            n, m, v = self.data.n[g], self.criterion.m[g], self.criterion.required[g]
            lower, upper = self._intervals.lower[g], self._intervals.upper[g]
            k = equations.Intervals((lower,), (upper,))
            bounds = equations.bounds(k, [n], Criterion((m,), (v,)), ExactArithmetic())
            name, position, s = self.names[g], self.rule.positions[g], self._correct[g]
            edges, clipped = self._edges(g), (max(lower, 0), min(upper, n + 1))
            groups.append(
                DiagnosedGroup(name, letter, position, edges, n, s, m, v, clipped, bounds)
            )
        return groups

    @cached_property
    def bounds(self) -> AnyBounds:
        return equations.bounds(self._intervals, self.data.n, self.criterion, ExactArithmetic())

    @cached_property
    def _intervals(self) -> equations.Intervals:
        return equations.intervals(self.rule, self._correct)

    @cached_property
    def _correct(self) -> list[int]:
        if isinstance(self.data, CorrectCounts):
            return list(self.data.correct)
        counts = []
        for g, (position, n) in enumerate(zip(self.rule.positions, self.data.n, strict=True)):
            # The results before the group's only threshold, or between its two.
            *_, start, stop = 0, *self._edges(g)
            counts.append(stop - start if position in ("first", "middle") else n - stop + start)
        return counts

    def _edges(self, group: int) -> tuple[int, ...]:
        """How many of a group's results lie before each threshold that borders on it."""
        if isinstance(self.data, Marker):
            return tuple(
                self.data.count_up_to(group, threshold)
                for threshold, sides in zip(self.thresholds, self.rule.sides, strict=True)
                if group in sides
            )
        # From counts alone any placing will do, as only the number of intervals matters.
        position, n, s = self.rule.positions[group], self.data.n[group], self.data.correct[group]
        enclosed = s if position in ("first", "middle") else n - s
        if position in ("first", "last"):
            return (enclosed,)
        return (n - enclosed) // 2, (n + enclosed) // 2


class PictureScale(NamedTuple):
    """All groups on one scale, by rank: the distinct `values`, and the x of each gap between."""

    rows: list[PictureRow]
    values: list[Reading]
    gaps: list[float]
    width: float

    def gap_of(self, threshold: Reading) -> int:
        return bisect_right(self.values, threshold)

    def strokes(self, rule: Rule, gaps: Sequence[int]) -> list[Shape]:
        """The marks of thresholds that lie in these gaps."""
        # Thresholds that share a gap stand a little apart.
        xs = [
            self.gaps[gap] + 1.6 * (gaps[:i].count(gap) - gaps[i + 1 :].count(gap))
            for i, gap in enumerate(gaps)
        ]
        return _threshold_marks(rule, xs)


def pooled(marker: Marker) -> PictureScale | None:
    """The scale of a small study. Tied results of a group stand side by side."""
    if sum(marker.n) > _MOST_POOLED or len(marker.n) > _MOST_ROWS:
        return None
    counts = [Counter(map(sample.key_at, range(1, sample.n + 1))) for sample in marker.samples]
    keys = sorted(set().union(*counts))
    texts = {key: _value_text(marker, key) for key in keys}
    # A value takes as many slots as any one group has results there.
    slots = [max(count[key] for count in counts) for key in keys]
    longest = max(len(text) if len(text) <= _LONGEST_LABEL else 0 for text in texts.values())
    step = max(_pitch(longest), min(_COMFORTABLE / (sum(slots) + 1), _WIDEST_PITCH))
    gaps = [LEFT + step * (before + 0.5) for before in accumulate(slots, initial=0)]
    width = gaps[-1] + step / 2
    rows = []
    for letter, count in zip(letters(len(counts)), counts, strict=True):
        results = [
            (gap + step * (tie + 0.5), texts[key])
            for gap, key in zip(gaps, keys, strict=False)
            for tie in range(count[key])
        ]
        xs, values = zip(*results, strict=True)
        places = dict(enumerate([LEFT, *xs, width]))
        rows.append(PictureRow(letter, places, dict(enumerate(values, 1))))
    return PictureScale(rows, list(map(marker.reading, keys)), gaps, width)


def diagnosis_figure(diagnosis: Diagnosis, caption: str, seen: Explanations) -> Figure | None:
    """Each group's line, with the thresholds and the intervals that count."""
    if len(diagnosis.groups) > _MOST_ROWS:
        return None
    scale = pooled(diagnosis.data) if isinstance(diagnosis.data, Marker) else None
    if scale and scale.width <= _WIDEST:
        rows, spacing = scale.rows, _POOLED
        strokes = scale.strokes(diagnosis.rule, list(map(scale.gap_of, diagnosis.thresholds)))
    else:
        segments = len(diagnosis.rule.segments)
        xs = [LEFT + (PAGE_WIDTH - LEFT) * i / segments for i in range(1, segments)]
        rows = [_group_row(diagnosis, group, xs) for group in range(len(diagnosis.groups))]
        strokes, spacing = _threshold_marks(diagnosis.rule, xs), _APART
    shadings = [group.shading for group in diagnosis.groups]
    return line_figure(rows, shadings, strokes, paragraph(caption, seen.once(spacing)))


def _group_row(diagnosis: Diagnosis, index: int, xs: Sequence[float]) -> PictureRow:
    """One group by itself, with the results next to its thresholds and at its ends."""
    group = diagnosis.groups[index]
    thresholds = [x for x, sides in zip(xs, diagnosis.rule.sides, strict=True) if index in sides]
    marker = diagnosis.data if isinstance(diagnosis.data, Marker) else None
    return row(
        group.letter, group.n, list(zip(group.edges, thresholds, strict=True)), marker, index
    )


def row(
    letter: str, n: int, cuts: Sequence[tuple[int, float]], marker: Marker | None, group: int = 0
) -> PictureRow:
    """A line that is not to scale, with the results of a marker's group if there is one."""
    if marker is None:
        return PictureRow(letter, _places(n, cuts, _pitch(len(str(n)) + 1)), {})
    places = _places(n, cuts, _pitch(max(_LONGEST_LABEL, len(str(n)) + 1)))
    key_at = marker.samples[group].key_at
    values = {rank: _value_text(marker, key_at(rank)) for rank in places if 1 <= rank <= n}
    return PictureRow(letter, places, values)


def _value_text(marker: Marker, key: float) -> str:
    return str(marker.oriented(marker.reading(key)))


def _threshold_marks(rule: Rule, xs: Sequence[float]) -> list[Shape]:
    """Each threshold's name, and its stroke across the rows that it concerns."""
    marks: list[Shape] = []
    for number, (x, sides) in enumerate(zip(xs, rule.sides, strict=True), 1):
        ys = list(map(_level, sorted(set(sides))))
        marks.append(Label(x, ys[0] - 5.6, "c", str(number) if len(xs) > 1 else "", "accent"))
        marks += (Rectangle(x - 0.3, y - 4.6, x + 0.3, y + _BAND + 0.4, "accent") for y in ys)
    return marks


def plain_figure(marker: Marker, seen: Explanations) -> Figure | None:
    """Each group's line, with no thresholds."""
    if len(marker.n) > _MOST_ROWS:
        return None
    scale, names = pooled(marker), letters(len(marker.n))
    if scale and scale.width <= _WIDEST:
        rows, caption = scale.rows, _POOLED
    else:
        rows = [row(names[g], n, [], marker, g) for g, n in enumerate(marker.n)]
        caption = _APART
    return line_figure(rows, [Shading() for _ in rows], [], seen.once(caption))


def introduce_letters(names: Sequence[str], seen: Explanations) -> str:
    """Which letter stands for which group, the first time."""
    if not seen.is_new("letters", *names):
        return ""
    template = series([f"${letter}$ (%s)" for letter in letters(len(names))])
    return prose(f"Call the group{'s' if len(names) > 1 else ''} {template}.", *names)


def ascending(marker: Marker) -> Marker:
    """A test's results numbered from the smallest, whatever its direction."""
    if not marker.decreasing:
        return marker
    return replace(marker, keys=tuple(-keys for keys in marker.keys), decreasing=False)
