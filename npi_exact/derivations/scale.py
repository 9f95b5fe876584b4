"""Where a test's results and thresholds stand in its picture."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import NamedTuple

from npi_exact.assessment.phrases import series
from npi_exact.derivations import line_picture
from npi_exact.derivations.diagnosis import Diagnosis, letters
from npi_exact.derivations.drawing import Figure, Mark
from npi_exact.derivations.line_picture import (
    LEFT,
    LONGEST_LABEL,
    PAGE_WIDTH,
    Row,
    Shading,
    pitch,
    spread,
)
from npi_exact.derivations.prose import Told, say, together
from npi_exact.diagnosis.rule import Rule
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import Reading

_MOST_POOLED, _MOST_ROWS, _WIDEST_PITCH = 60, 6, 14.0
# A picture a little wider than the page can shrink to fit.
_WIDEST = 1.1 * PAGE_WIDTH
# This width can still be read on a phone.
_COMFORTABLE = 125
_POOLED, _APART = "Only order is shown.", "Only the order along each line is shown."


class Scale(NamedTuple):
    """All groups on one scale, by rank: the distinct `values`, and the x of each gap between."""

    rows: list[Row]
    values: list[Reading]
    gaps: list[float]
    width: float

    def gap_of(self, threshold: Reading) -> int:
        return bisect_right(self.values, threshold)

    def strokes(self, rule: Rule, gaps: Sequence[int]) -> list[Mark]:
        # Thresholds that share a gap stand a little apart.
        xs = [
            self.gaps[gap] + 1.6 * (gaps[:i].count(gap) - gaps[i + 1 :].count(gap))
            for i, gap in enumerate(gaps)
        ]
        return list(_strokes(rule, xs))


def pooled(marker: Marker) -> Scale | None:
    """The scale of a small study. Tied results of a group stand side by side."""
    if sum(marker.n) > _MOST_POOLED or len(marker.n) > _MOST_ROWS:
        return None
    counts = [Counter(map(sample.key_at, range(1, sample.n + 1))) for sample in marker.samples]
    keys = sorted(set().union(*counts))
    texts = {key: _written(marker, key) for key in keys}
    slots = [max(count[key] for count in counts) for key in keys]
    longest = max(len(text) if len(text) <= LONGEST_LABEL else 0 for text in texts.values())
    step = max(pitch(longest), min(_COMFORTABLE / (sum(slots) + 1), _WIDEST_PITCH))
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
        rows.append(Row(letter, dict(enumerate([LEFT, *xs, width])), dict(enumerate(values, 1))))
    return Scale(rows, list(map(marker.reading, keys)), gaps, width)


def figure(diagnosis: Diagnosis, caption: str, told: Told) -> Figure | None:
    """Each group's line, with the thresholds and the intervals that count."""
    if len(diagnosis.groups) > _MOST_ROWS:
        return None
    scale = pooled(diagnosis.data) if isinstance(diagnosis.data, Marker) else None
    if scale and scale.width <= _WIDEST:
        rows, spacing = scale.rows, _POOLED
        strokes = scale.strokes(diagnosis.rule, list(map(scale.gap_of, diagnosis.thresholds)))
    else:
        stretches = len(diagnosis.rule.stretches)
        xs = [LEFT + (PAGE_WIDTH - LEFT) * i / stretches for i in range(1, stretches)]
        rows = [_spread(diagnosis, group, xs) for group in range(len(diagnosis.groups))]
        strokes, spacing = list(_strokes(diagnosis.rule, xs)), _APART
    shadings = [group.shading for group in diagnosis.groups]
    return line_picture.figure(rows, shadings, strokes, together(caption, told.once(spacing)))


def _spread(diagnosis: Diagnosis, index: int, xs: Sequence[float]) -> Row:
    """One group by itself, with the results next to its thresholds and at its ends."""
    group = diagnosis.groups[index]
    own = [x for x, sides in zip(xs, diagnosis.rule.sides, strict=True) if index in sides]
    marker = diagnosis.data if isinstance(diagnosis.data, Marker) else None
    return row(group.letter, group.n, list(zip(group.edges, own, strict=True)), marker, index)


def row(
    letter: str, n: int, cuts: Sequence[tuple[int, float]], marker: Marker | None, group: int = 0
) -> Row:
    """A line that is not to scale, with the results of a marker's group if there is one."""
    if marker is None:
        return Row(letter, spread(n, cuts, pitch(len(str(n)) + 1)), {})
    places = spread(n, cuts, pitch(max(LONGEST_LABEL, len(str(n)) + 1)))
    key_at = marker.samples[group].key_at
    return Row(letter, places, {i: _written(marker, key_at(i)) for i in places if 1 <= i <= n})


def _written(marker: Marker, key: float) -> str:
    return str(marker.oriented(marker.reading(key)))


def _strokes(rule: Rule, xs: Sequence[float]) -> Iterator[Mark]:
    for number, (x, sides) in enumerate(zip(xs, rule.sides, strict=True), 1):
        subscript = str(number) if len(xs) > 1 else ""
        yield from line_picture.threshold(x, subscript, sorted(set(sides)))


def plain_figure(marker: Marker, told: Told) -> Figure | None:
    """Each group's line, with no thresholds."""
    if len(marker.n) > _MOST_ROWS:
        return None
    scale, names = pooled(marker), letters(len(marker.n))
    if scale and scale.width <= _WIDEST:
        rows, caption = scale.rows, _POOLED
    else:
        rows = [row(names[g], n, [], marker, g) for g, n in enumerate(marker.n)]
        caption = _APART
    return line_picture.figure(rows, [Shading() for _ in rows], [], told.once(caption))


def introduced(names: Sequence[str], told: Told) -> str:
    """Which letter stands for which group, the first time."""
    if not told.is_new("letters", *names):
        return ""
    template = series([f"${letter}$ (%s)" for letter in letters(len(names))])
    return say(f"Call the group{'s' if len(names) > 1 else ''} {template}.", *names)


def rising(marker: Marker) -> Marker:
    """The same results, numbered from the smallest whatever the test's direction."""
    if not marker.decreasing:
        return marker
    return replace(marker, keys=tuple(-keys for keys in marker.keys), decreasing=False)
