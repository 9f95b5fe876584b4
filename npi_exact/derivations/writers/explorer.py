"""Thresholds that the reader can move. Every position is worked out here, not in the page."""

import math
from dataclasses import replace
from itertools import combinations_with_replacement

from npi_exact.arithmetic.decimals import for_people, fraction_text
from npi_exact.derivations import line_picture
from npi_exact.derivations.diagnosis import Diagnosis
from npi_exact.derivations.drawing import svg_marks, to_svg
from npi_exact.derivations.prose import say
from npi_exact.derivations.scale import Scale, pooled
from npi_exact.derivations.writers.mathml import words
from npi_exact.diagnosis.arithmetic import AnyBounds
from npi_exact.output.html import escaped
from npi_exact.studies.marker import Marker
from npi_exact.studies.readings import LOWEST

MOST_POSITIONS, LARGEST_M = 500, 1000
_HEADER = ("", "Right", "Lower", "Upper")


def explorer(diagnosis: Diagnosis) -> str:
    """The HTML for a small study, and otherwise nothing."""
    marker, count = diagnosis.data, len(diagnosis.thresholds)
    if not isinstance(marker, Marker) or not (scale := pooled(marker)):
        return ""
    if (
        math.comb(len(scale.values) + count, count) > MOST_POSITIONS
        or max(diagnosis.criterion.m) > LARGEST_M
    ):
        return ""
    start = tuple(map(scale.gap_of, diagnosis.thresholds))
    layers, tables = [], []
    for gaps in combinations_with_replacement(range(len(scale.gaps)), count):
        thresholds = tuple([LOWEST, *scale.values][gap] for gap in gaps)
        moved = replace(diagnosis, thresholds=thresholds)
        shades = line_picture.shades(scale.rows, [group.shading for group in moved.groups])
        marks = svg_marks([*shades, *scale.strokes(diagnosis.rule, gaps)])
        state = f'data-at="{",".join(map(str, gaps))}"' + (
            ' class="shown"' if gaps == start else ""
        )
        layers.append(f"<g {state}>{marks}</g>")
        tables.append(f"<div {state}>{_place(marker, scale, gaps)}{_table(moved)}</div>")
    picture = to_svg(
        line_picture.picture(scale.rows), "The results and thresholds", "".join(layers)
    )
    sliders = "".join(
        f'<label>{words(say(f"${name}$"))}<input type="range" max="{len(scale.values)}"'
        f' value="{gap}" autocomplete="off" aria-label="Threshold {name}"></label>'
        for name, gap in zip(_names(count), start, strict=True)
    )
    return (
        f'<form class="explorer" data-gaps="{",".join(f"{x:.1f}" for x in scale.gaps)}">'
        f"<p><b>Move the threshold of {escaped(diagnosis.test)}</b> in the picture, or with the"
        f' slider and the arrow keys. <input type="reset" value="Put it back"></p>'
        f'<div class="pictures">{picture}</div>{sliders}'
        f'<div aria-live="polite">{"".join(tables)}</div></form>'
    )


def _names(count: int) -> list[str]:
    return ["c"] if count == 1 else [f"c_{number + 1}" for number in range(count)]


def _place(marker: Marker, scale: Scale, gaps: tuple[int, ...]) -> str:
    ends = ["the start", *map(marker.oriented, scale.values), "the end"]
    sentences = (
        words(say(f"${name}$ lies between %s and %s.", ends[gap], ends[gap + 1]))
        for name, gap in zip(_names(len(gaps)), gaps, strict=True)
    )
    return f"<p>{' '.join(sentences)}</p>"


def _table(diagnosis: Diagnosis) -> str:
    rows = [_row(group.letter, f"{group.s}/{group.n}", group.bounds) for group in diagnosis.groups]
    if len(rows) > 1:
        rows.append(_row("All", "", diagnosis.bounds))
    header = "".join(f"<th>{name}</th>" for name in _HEADER)
    return f"<table><thead><tr>{header}</tr></thead><tbody>{''.join(rows)}</tbody></table>"


def _row(name: str, right: str, bounds: AnyBounds) -> str:
    ends = (
        fraction_text(p) + (f" <small>&asymp;&nbsp;{for_people(p)}</small>" if 0 < p < 1 else "")
        for p in (bounds.lower, bounds.upper)
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in (name, right, *ends))}</tr>"
