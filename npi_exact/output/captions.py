"""A report's tables as a manuscript wants them: captioned, labelled, with a column per group."""

from collections.abc import Sequence
from itertools import count

from npi_exact.output.columns import per_group, wide
from npi_exact.output.document import Document, Heading, Paragraph, Table


def laid_out(document: Document, layout: str) -> Document:
    if layout == "long":
        return document
    return [new for block in document for new in (wide(block) if type(block) is Table else [block])]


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
        per_group(block, groups)._replace(label=next(labels)) if isinstance(block, Table) else block
        for block in document
    ]
