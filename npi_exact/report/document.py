"""A report before it has a format. All its strings are plain text, which each format escapes."""

from collections.abc import Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from npi_exact.report.tables import Table, by_group, wide

LAYOUTS = ("short", "long", "wide")


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Aside(Paragraph):
    """For whoever runs the program, and not for their readers. LaTeX makes it a comment."""


Block: TypeAlias = Heading | Paragraph | Table
Document: TypeAlias = list[Block]


def laid_out(document: Document, layout: str) -> Document:
    if layout != "wide":
        return document
    return [new for old in document for new in (wide(old) if type(old) is Table else [old])]


def captioned(document: Document, title: str) -> Document:
    """A table without a caption takes its section's heading, or else the `title`.

    A paragraph that a caption repeats is left out.
    """
    blocks: Document = []
    for block in document:
        if isinstance(block, Heading):
            title = block.text
        elif isinstance(block, Table):
            block = block._replace(caption=block.caption or f"{title}.")
        blocks.append(block)
    captions = " ".join({block.caption for block in blocks if isinstance(block, Table)})
    return [b for b in blocks if not (isinstance(b, Paragraph) and b.text.rstrip(":") in captions)]


def labelled(document: Document, groups: Sequence[str], label: str) -> Document:
    """The first table gets the `label`, and the others `label-2` and so on."""
    labels = (label if number == 1 else f"{label}-{number}" for number in count(1))
    return [
        by_group(block, groups)._replace(label=next(labels)) if isinstance(block, Table) else block
        for block in document
    ]
