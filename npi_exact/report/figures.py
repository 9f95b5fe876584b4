"""What all figures share: fonts, colours, panels, labels and legends.

A name, shape, dash or lightness carries every distinction, never colour alone.
"""

import math
import textwrap
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from matplotlib.typing import ColorType, LineStyleType

from npi_exact import limits
from npi_exact.errors import InputError, listed
from npi_exact.report.text import printable

# From Okabe and Ito's palette for the colour-blind. The first two differ in lightness too.
_COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "black", "#D55E00", "#56B4E9")
_SHAPES = "os^DvP<>"
# Seven colours and four dashes tell 28 tests apart. Dots are kept for reference lines.
_DASHES: tuple[LineStyleType, ...] = ("-", (0, (5, 1.5)), "-.", (0, (2.5, 2.5)))
# Of small type, and of a panel as it is before the layout widens it.
_LETTERS_PER_INCH = 16

Entries = list[tuple[Artist, str]]


class MissingFont(UserWarning):
    """No installed font has some of a name's characters."""


def _set_fonts(axes: list[Axes]) -> None:
    """Add installed fonts for what a text's own lacks. What none has is shown by its code."""
    missing: dict[str, None] = {}
    for ax in axes:
        for axis in (ax.xaxis, ax.yaxis):
            # Ticks get their texts anew at each drawing, from the formatter.
            names = [tick.get_text() for tick in axis.get_ticklabels()]
            shown = list(map(_escape_missing, names))
            if shown != names:
                axis.set_ticklabels(shown)
                missing |= dict.fromkeys(filter(_is_missing, "".join(names)))
        for text in ax.findobj(Text):
            missing |= dict.fromkeys(filter(_is_missing, text.get_text()))
            if families := {_fallback(character) for character in text.get_text()} - {"", None}:
                text.set_fontfamily([*text.get_fontfamily(), *sorted(map(str, families))])
            text.set_text(_escape_missing(text.get_text()))
    if missing:
        note = f"No installed font has {listed(missing, 5)}, so the figure shows Unicode's codes."
        warnings.warn(note, MissingFont, stacklevel=2)


def _is_missing(character: str) -> bool:
    return _fallback(character) is None


def _escape_missing(text: str) -> str:
    r"""A text with its code, such as \u4e2d, for each character that no installed font has."""
    return "".join(ascii(c)[1:-1] if _is_missing(c) else c for c in text)


def _fallback(character: str) -> str | None:
    """The family to add for a character: empty if the usual font has it, and None if none does."""
    if character.isascii() or _has(font_manager.findfont(font_manager.FontProperties()), character):
        return ""
    return _family_with(character)


@cache
def _family_with(character: str) -> str | None:
    return next((font.name for font in _installed() if _has(font.fname, character)), None)


@cache
def _installed() -> list[font_manager.FontEntry]:
    """Upright fonts of normal weight, with those most like the usual one first."""
    manager = font_manager.fontManager
    # Matplotlib's list is from its first run, and so lacks a font that was installed for a figure.
    for path in set(font_manager.findSystemFonts()) - {font.fname for font in manager.ttflist}:
        with suppress(OSError, RuntimeError):  # Not every font is one that it can draw.
            manager.addfont(path)
    fonts = (
        font
        for font in manager.ttflist
        if (font.weight, font.style) == (400, "normal") and Path(font.fname).exists()
        # That one has a box for every character.
        if not font.name.startswith("Last Resort")
    )
    return sorted(fonts, key=lambda font: ("Sans" not in font.name, "Mono" in font.name, font.name))


def _has(path: str, character: str) -> bool:
    return bool(font_manager.get_font(path).get_char_index(ord(character)))


class MarkerStyle(NamedTuple):
    colour: str
    shape: str
    dashes: LineStyleType = "-"

    def tint(self, strength: float = 0.3) -> tuple[float, float, float]:
        """The colour, mixed with white. At a `strength` of 1 it is the colour itself."""
        red, green, blue = (1 - strength * (1 - part) for part in to_rgb(self.colour))
        return red, green, blue


def marker_styles(names: Iterable[str]) -> dict[str, MarkerStyle]:
    """A style for each name, by its place, so that a test looks the same in every figure."""
    looks = map(MarkerStyle, cycle(_COLOURS), cycle(_SHAPES), cycle(_DASHES))
    return dict(zip(names, looks, strict=False))


def verdict_mark(better: MarkerStyle | None, indication: str) -> dict[str, Any]:
    """The better test's shape, filled if strongly so and hollow if weakly. Otherwise a dot."""
    if better is None:
        return {"marker": ".", "mfc": "0.4", "mec": "none"}
    face = better.colour if indication == "strong" else "white"
    return {"marker": better.shape, "mfc": face, "mec": "black", "mew": 0.6}


def verdict_colours(first: MarkerStyle, second: MarkerStyle) -> list[ColorType]:
    """The five colours of verdicts, from the first test strongly better to the second."""
    return [first.tint(0.8), first.tint(0.4), "white", second.tint(0.25), second.tint(0.7)]


def make_axes(
    count: int, given: Any, size: tuple[float, float] = (4.8, 3.7), columns: int = 0
) -> list[Axes]:
    """The user's axes, or those of a new figure."""
    if given is not None:
        axes = list(np.ravel(given))
        if len(axes) < count:
            raise InputError(
                f"this figure has {count} panels, and needs as many axes, not {len(axes)}"
            )
        return axes[:count]
    limits.check_limit(count, limits.PANELS, "a figure has at most {} panels", "take fewer tests")
    from matplotlib import pyplot

    columns = columns or (count if count <= 3 else math.ceil(math.sqrt(count)))
    rows = math.ceil(count / columns)
    figure = pyplot.figure(figsize=(size[0] * columns, size[1] * rows), layout="constrained")
    return [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def finish_figure(axes: list[Axes]) -> Any:
    """Give a figure's texts their fonts, and return its one panel or an array of them."""
    _set_fonts(axes)
    return axes[0] if len(axes) == 1 else np.array(axes)


def filled(text: str, letters: int) -> str:
    """A text wrapped into lines of at most so many letters."""
    return textwrap.fill(printable(text), letters, break_on_hyphens=False)


def shortened(name: str, letters: int) -> str:
    """A name cut to so many letters in its middle, as long names tend to differ at their ends."""
    name, half = printable(name), letters // 2
    return name if len(name) <= letters else f"{name[:half]}…{name[1 - half :]}"


def inches_across(ax: Axes) -> float:
    return float(ax.bbox.width / ax.figure.dpi)


def label(ax: Axes, title: str, x: str, y: str, subtitle: str = "") -> None:
    """Give a panel its title, subtitle and axis labels. Names are never taken as mathematics."""
    letters = 8 + int(_LETTERS_PER_INCH * inches_across(ax))
    lines = textwrap.wrap(printable(subtitle), letters)
    pad = 6 + 10.5 * len(lines)  # In points, to leave room for the subtitle.
    ax.set_title(filled(title, letters), parse_math=False, fontsize="medium", pad=pad)
    if lines:
        place: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points"}
        note = ax.annotate("\n".join(lines), (0.5, 1), (0, 3), ha="center", va="bottom", **place)
        note.set(size="small", parse_math=False)
    ax.set_xlabel(printable(x), parse_math=False)
    ax.set_ylabel(printable(y), parse_math=False)
    ax.spines[["top", "right"]].set_visible(False)


def legend(
    ax: Axes, entries: Sequence[tuple[Artist, str]], columns: int = 3, drop: float = 32
) -> None:
    """A legend `drop` points under the panel, where it hides nothing."""
    # The names are set afterwards, as Matplotlib would drop one that starts with an underscore.
    box = ax.legend(
        [handle for handle, _ in entries],
        ["name"] * len(entries),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        bbox_transform=ax.transAxes + ScaledTranslation(0, -drop / 72, ax.figure.dpi_scale_trans),
        ncols=columns,
        frameon=False,
        fontsize="small",
        columnspacing=1.2,
        handlelength=1.5,
        handletextpad=0.5,
    )
    for text, (_, name) in zip(box.get_texts(), entries, strict=True):
        text.set(text=filled(name, 60), parse_math=False)


def columns_for(ax: Axes, entries: Entries) -> int:
    """The most columns of a legend that fit under the panel."""
    room = 1.2 * _LETTERS_PER_INCH * inches_across(ax)
    for rows in range(1, len(entries)):
        columns = [entries[i : i + rows] for i in range(0, len(entries), rows)]
        if sum(max(len(name) for _, name in column) + 6 for column in columns) <= room:
            return len(columns)
    return 1
