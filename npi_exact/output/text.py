"""Plain text for a terminal."""

import textwrap
import unicodedata
from itertools import pairwise

from npi_exact.output.document import Block, Document, Equation, Heading, Paragraph, Table

_WIDTH = 110


def printable(text: str) -> str:
    """Spell out the characters that would move the cursor, recolour or reorder a line."""
    if text.isprintable():
        return text
    return "".join(
        c
        if c.isprintable() or c in "\u200c\u200d" or unicodedata.category(c) == "Zs"
        else ascii(c)[1:-1]
        for c in text
    )


def to_text(document: Document) -> str:
    parts = [_block(document[0])]
    for before, block in pairwise(document):
        is_close = isinstance(before, Paragraph) and isinstance(block, Paragraph)
        parts += ["\n" if is_close else "\n\n", _block(block)]
    return "".join(parts) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"{printable(text)}\n{'-' * _width(printable(text))}"
        case Paragraph(text):
            return _fill(printable(text), "", "  ")
        case Equation(plain, _):
            indent = max(len(left) for left, _, _ in plain)
            return "\n".join(
                _fill(right, f"    {left:>{indent}} {relation} ", " " * (indent + 7))
                for left, relation, right in plain
            )
        case Table(header, rows, align):
            cells = [list(map(printable, row)) for row in (header, *rows)]
            widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
            cells.insert(1, ["-" * width for width in widths])
            return "\n".join("  ".join(map(_pad, row, widths, align)).rstrip() for row in cells)


def _fill(text: str, first: str, rest: str) -> str:
    return textwrap.fill(
        text,
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth

    return wcswidth(text)


def _pad(text: str, width: int, side: str) -> str:
    space = " " * (width - _width(text))
    return text + space if side == "l" else space + text
