"""One HTML page that needs no network: its formulas are MathML, and its pictures SVG."""

import math
from dataclasses import replace
from fractions import Fraction
from itertools import combinations_with_replacement
from pathlib import Path

from npi_exact.core.arithmetic import AnyBounds
from npi_exact.core.decimals import fraction_text
from npi_exact.data import readings, study
from npi_exact.report import writers
from npi_exact.report.document import Document
from npi_exact.report.writers import breakable_html, escape_html, html_prose, scrolling
from npi_exact.symbolic.derivations import pictures
from npi_exact.symbolic.derivations.drawing import Figure, svg_marks, to_svg
from npi_exact.symbolic.derivations.notation import decimal
from npi_exact.symbolic.derivations.pictures import Diagnosis, PictureScale, pooled
from npi_exact.symbolic.derivations.sentences import prose

_FOLDER = Path(__file__).parent
_MOST_POSITIONS, _LARGEST_M = 500, 1000
_HEADER = ("", "Right", "Lower", "Upper")
_PAGE_STYLE = """html { font: clamp(16px, 1.45vw, 30px) / 1.45 system-ui, sans-serif; }
body { max-width: 52em; margin: 1em auto; padding: 0 0.7em; }
body .npi-derivation svg { background: none; }
"""


def _pictures(svg: str) -> str:
    return scrolling(f'<div class="pictures">{svg}</div>')


def explorer(diagnosis: Diagnosis) -> str:
    """A picture with movable thresholds, worked out for every position. Empty for a large study."""
    marker, count = diagnosis.data, len(diagnosis.thresholds)
    if not isinstance(marker, study.Marker) or not (scale := pooled(marker)):
        return ""
    # The ways to put the thresholds, in order, into the gaps between the distinct results.
    positions = math.comb(len(scale.values) + count, count)
    if positions > _MOST_POSITIONS or max(diagnosis.criterion.m) > _LARGEST_M:
        return ""
    start = tuple(map(scale.gap_of, diagnosis.thresholds))
    layers, tables = [], []
    for gaps in combinations_with_replacement(range(len(scale.gaps)), count):
        thresholds = tuple([readings.LOWEST, *scale.values][gap] for gap in gaps)
        moved = replace(diagnosis, thresholds=thresholds)
        shades = pictures.shades(scale.rows, [group.shading for group in moved.groups])
        marks = svg_marks([*shades, *scale.strokes(diagnosis.rule, gaps)])
        shown = ' class="shown"' if gaps == start else ""
        state = f'data-at="{",".join(map(str, gaps))}"{shown}'
        layers.append(f"<g {state}>{marks}</g>")
        tables.append(f"<div {state}>{_position_text(marker, scale, gaps)}{_table(moved)}</div>")
    picture = to_svg(pictures.picture(scale.rows), "The results and thresholds", "".join(layers))
    sliders = "".join(
        f'<label>{html_prose(prose(f"${name}$"))}<input type="range" max="{len(scale.values)}"'
        f' value="{gap}" autocomplete="off" aria-label="Threshold {name}"></label>'
        for name, gap in zip(_names(count), start, strict=True)
    )
    return (
        f'<form class="explorer" data-gaps="{",".join(f"{x:.1f}" for x in scale.gaps)}">'
        f"<p><b>Move the threshold of {escape_html(diagnosis.test)}</b> in the picture, or with the"
        f' slider and the arrow keys. <input type="reset" value="Put it back"></p>'
        f"{_pictures(picture)}{sliders}"
        f'<div aria-live="polite">{"".join(tables)}</div></form>'
    )


def _names(count: int) -> list[str]:
    return ["c"] if count == 1 else [f"c_{number + 1}" for number in range(count)]


def _position_text(marker: study.Marker, scale: PictureScale, gaps: tuple[int, ...]) -> str:
    ends = ["the start", *map(marker.oriented, scale.values), "the end"]
    sentences = (
        html_prose(prose(f"${name}$ lies between %s and %s.", ends[gap], ends[gap + 1]))
        for name, gap in zip(_names(len(gaps)), gaps, strict=True)
    )
    return f"<p>{' '.join(sentences)}</p>"


def _table(diagnosis: Diagnosis) -> str:
    """A table of each group's count and bounds at one position of the thresholds."""
    rows = [_row(group.letter, f"{group.s}/{group.n}", group.bounds) for group in diagnosis.groups]
    if len(rows) > 1:
        rows.append(_row("All", "", diagnosis.bounds))
    header = "".join(f"<th>{name}</th>" for name in _HEADER)
    body = "".join(rows)
    return scrolling(f"<table><thead><tr>{header}</tr></thead><tbody>{body}</tbody></table>")


def _in_decimals(p: Fraction) -> str:
    text, is_exact = decimal(p)
    return f" <small>{'=' if is_exact else '&asymp;'}&nbsp;{text}</small>"


def _row(name: str, right: str, bounds: AnyBounds) -> str:
    ends = (
        breakable_html(fraction_text(p)) + (_in_decimals(p) if 0 < p < 1 else "")
        for p in (bounds.lower, bounds.upper)
    )
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in (name, right, *ends))}</tr>"


def figure(figure: Figure) -> str:
    caption = figure.caption
    drawn = "".join(
        to_svg(picture, caption or "; ".join(figure.lines)) for picture in figure.pictures
    )
    below = f"<figcaption>{html_prose(caption)}</figcaption>" if caption else ""
    return f"<figure>{_pictures(drawn)}{below}</figure>"


def whole(handout: Document, title: str) -> str:
    """A handout as a complete HTML page."""
    return writers.html_page(title, _PAGE_STYLE, fragment(handout))


def fragment(handout: Document) -> str:
    """The page's body with its style and script, as a notebook needs it."""
    style, script = ((_FOLDER / name).read_text("utf-8") for name in ("page.css", "explorer.js"))
    body = writers.html_blocks(handout)
    # The last two classes keep MathJax, as in Jupyter, from typesetting a name such as $x$.
    return (
        f'<div class="npi-derivation tex2jax_ignore mathjax_ignore">\n<style>\n{style}</style>\n'
        f"{body}\n<script>\n{script}</script>\n</div>\n"
    )
