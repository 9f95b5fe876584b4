"""Markdown, with GitHub's tables."""

import re
from collections.abc import Iterable

from npi_exact.output.document import Block, Document, Heading, Paragraph, Table
from npi_exact.output.text import printable

# Inline markup anywhere, and what starts a list at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#@^]|^[-+](?=\s|-)|:(?=//)|(?<=www)\.")
_NUMBERED = re.compile(r"^(\d+)([.)]\s)")


def to_markdown(document: Document) -> str:
    return "\n\n".join(map(_block, document)) + "\n"


def escape(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {escape(text)}"
        case Paragraph(text):
            return escape(text)
        case Table(header, rows, align, caption, _, over):
            if over:  # Markdown has one line of headings.
                header = [f"{a}: {b}" if a else b for a, b in zip(over, header, strict=True)]
            lines = [_row(map(escape, row)) for row in (header, *rows)]
            lines.insert(1, _row(":--" if side == "l" else "--:" for side in align))
            return "\n".join([f"Table: {escape(caption)}", "", *lines] if caption else lines)
