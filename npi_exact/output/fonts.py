"""Fonts for the names in a figure that are in other scripts."""

import warnings
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.text import Text

from npi_exact.errors import listed


class MissingFont(UserWarning):
    """No installed font has some of a name's characters."""


def set_fonts(axes: list[Axes]) -> None:
    """Add installed fonts for what a text's own lacks. What none has is shown by its code."""
    missing: dict[str, None] = {}
    for ax in axes:
        for axis in (ax.xaxis, ax.yaxis):
            # Ticks get their texts anew at each drawing, from the formatter.
            names = [tick.get_text() for tick in axis.get_ticklabels()]
            shown = list(map(_shown, names))
            if shown != names:
                axis.set_ticklabels(shown)
                missing |= dict.fromkeys(filter(_is_missing, "".join(names)))
        for text in ax.findobj(Text):
            missing |= dict.fromkeys(filter(_is_missing, text.get_text()))
            if families := {_fallback(character) for character in text.get_text()} - {"", None}:
                text.set_fontfamily([*text.get_fontfamily(), *sorted(map(str, families))])
            text.set_text(_shown(text.get_text()))
    if missing:
        note = f"No installed font has {listed(missing, 5)}, so the figure shows Unicode's codes."
        warnings.warn(note, MissingFont, stacklevel=2)


def _is_missing(character: str) -> bool:
    return _fallback(character) is None


def _shown(text: str) -> str:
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
