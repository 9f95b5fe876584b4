"""A picture is a few kinds of marks, drawn as TikZ or as SVG. Lengths are in mm, and y is down."""

from collections.abc import Iterable
from html import escape as escape_xml
from typing import Literal, NamedTuple, TypeAlias

from npi_exact.report.latex import escape_latex
from npi_exact.report.text import printable

Colour: TypeAlias = Literal["ink", "paper", "faint", "sure", "unsure", "accent"]
Anchor: TypeAlias = Literal["start", "middle"]

# The two shades differ in lightness too, for grey print and colour-blind readers.
COLOURS = {
    "ink": "1A1A1A",
    "paper": "FFFFFF",
    "faint": "666666",
    "sure": "7FB8E0",
    "unsure": "FFE29A",
    "accent": "B8400A",
}
LETTER_WIDTH = 1.6
_RADIUS = 0.8


class Rectangle(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float
    colour: Colour


class LineSegment(NamedTuple):
    start: tuple[float, float]
    end: tuple[float, float]
    colour: Colour = "ink"


class Dot(NamedTuple):
    x: float
    y: float
    fill: Colour = "ink"


class Label(NamedTuple):
    """Text or, if it has a `subscript` (which may be empty), the name of a variable."""

    x: float
    y: float
    text: str
    subscript: str | None = None
    colour: Colour = "ink"
    anchor: Anchor = "middle"


Shape: TypeAlias = Rectangle | LineSegment | Dot | Label


class Picture(NamedTuple):
    """Later marks cover earlier ones.

    Where it scrolls, it opens on the x of its `focus`, and its `row_labels` stay in view.
    """

    width: float
    height: float
    marks: tuple[Shape, ...]
    row_labels: tuple[Label, ...] = ()
    focus: tuple[float, ...] = ()


class Figure(NamedTuple):
    """Pictures side by side. Formats without pictures show the `lines` in their place.

    An exercise shows the `blank` figure, which has no answers in it.
    """

    pictures: tuple[Picture, ...]
    caption: str
    lines: tuple[str, ...]
    blank: "Figure | None" = None


def to_tikz(picture: Picture) -> str:
    frame = rf"\useasboundingbox (0,0) rectangle ({picture.width:.1f},{picture.height:.1f});"
    marks = map(_tikz, (*picture.marks, *picture.row_labels))
    return "\n".join([r"\begin{tikzpicture}[npi]", frame, *marks, r"\end{tikzpicture}"])


def _tikz(mark: Shape) -> str:
    match mark:
        case Rectangle(left, top, right, bottom, colour):
            return rf"\fill[{colour}] ({left:.1f},{top:.1f}) rectangle ({right:.1f},{bottom:.1f});"
        case LineSegment((x, y), (to_x, to_y), colour):
            return rf"\draw[{colour}] ({x:.1f},{y:.1f}) -- ({to_x:.1f},{to_y:.1f});"
        case Dot(x, y, fill):
            return rf"\draw[ink, fill={fill}] ({x:.1f},{y:.1f}) circle ({_RADIUS});"
        case Label(x, y, text, subscript, colour, anchor):
            shown = escape_latex(text) if subscript is None else f"${text}_{{{subscript}}}$"
            side = "base west" if anchor == "start" else "base"
            return rf"\node[{colour}, anchor={side}] at ({x:.1f},{y:.1f}) {{{shown}}};"


def to_svg(picture: Picture, description: str, layers: str = "") -> str:
    """A picture as SVG, with a `description` for screen readers.

    `layers` is more SVG, to lie under the marks.
    """
    width, height = f"{picture.width:.1f}", f"{picture.height:.1f}"
    patches = (Rectangle(0, y - 3.5, 6, y + 1.5, "paper") for _, y, *_ in picture.row_labels)
    labels = f'<g class="row-labels">{svg_marks([*patches, *picture.row_labels])}</g>'
    marks = f"{layers}{svg_marks(picture.marks)}{labels}"
    focus = ",".join(f"{x:.1f}" for x in picture.focus)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="img"'
        f' aria-label="{escape_xml(description)}" style="--width: {width}"'
        f' data-focus="{focus}" stroke-width="0.25">{marks}</svg>'
    )


def svg_marks(marks: Iterable[Shape]) -> str:
    return "".join(map(_svg, marks))


def _svg(mark: Shape) -> str:
    match mark:
        case Rectangle(left, top, right, bottom, colour):
            size = f'width="{right - left:.1f}" height="{bottom - top:.1f}"'
            return f'<rect x="{left:.1f}" y="{top:.1f}" {size} fill="#{COLOURS[colour]}"/>'
        case LineSegment((x, y), (to_x, to_y), colour):
            path = f"M{x:.1f} {y:.1f}L{to_x:.1f} {to_y:.1f}"
            return f'<path d="{path}" stroke="#{COLOURS[colour]}"/>'
        case Dot(x, y, fill):
            paint = f'fill="#{COLOURS[fill]}" stroke="#{COLOURS["ink"]}"'
            return f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{_RADIUS}" {paint}/>'
        case Label(x, y, text, subscript, colour, anchor):
            shown = escape_xml(printable(text))
            if subscript is not None:
                shown = f'<tspan font-style="italic">{shown}</tspan>'
                shown += f'<tspan dy="0.6" font-size="2.3">{subscript}</tspan>'
            paint = f'text-anchor="{anchor}" fill="#{COLOURS[colour]}"'
            return f'<text x="{x:.1f}" y="{y:.1f}" {paint}>{shown}</text>'
