"""A report, a handout or a proof before it has a format. Each format escapes its plain text."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count
from typing import NamedTuple, TypeAlias

from npi_exact.report.tables import Definition, Table, by_group, wide

LAYOUTS = ("short", "long", "wide")


class Math(NamedTuple):
    """Mathematics as plain text and as LaTeX. `short_parts` cuts the LaTeX up for a narrow page."""

    plain: str
    latex: str
    short_parts: Sequence[str] = ()


class Prose(str):
    """Plain text that knows which of its `parts` are mathematics. Any other string is all words."""

    parts: tuple[str | Math, ...]

    @classmethod
    def of(cls, parts: Iterable[str | Math]) -> "Prose":
        parts = tuple(parts)
        text = cls("".join(part.plain if isinstance(part, Math) else part for part in parts))
        text.parts = parts
        return text


def parts_of(text: str) -> tuple[str | Math, ...]:
    return text.parts if isinstance(text, Prose) else (text,)


def typeset(
    text: str, words: Callable[[str], str], math: Callable[[Math], str] = lambda x: f"${x.latex}$"
) -> str:
    """Convert the words of a text by one function, and its mathematics by another."""
    return "".join(math(x) if isinstance(x, Math) else words(x) for x in parts_of(text))


def non_breaking(words: str, space: str) -> str:
    """Put a format's non-breaking `space` into `Equation (2)` and `(n = 10)`."""
    return words.replace("Equation (", f"Equation{space}(").replace("(n = ", f"(n{space}={space}")


def with_signs(words: str) -> str:
    return words.replace("<=", "≤").replace(">=", "≥")


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str


class Aside(Paragraph):
    """For whoever runs the program, and not for their readers. LaTeX makes it a comment."""


class Caveat(Paragraph):
    """A warning, without which a table could mislead. LaTeX makes it a note of the first table."""


class Title(NamedTuple):
    """A handout's title or, at level 2, a section's. A `Heading` fits into someone's manuscript."""

    text: str
    level: int = 1


class Passage(NamedTuple):
    """A handout's paragraph, and the formula that it leads to. Lines break between its pieces."""

    text: str
    formula: Sequence[Math] = ()


class ProofParagraph(NamedTuple):
    """A statement, which may end in displayed `lines`, and the `reason` for it."""

    text: str
    lines: Sequence[Math] = ()
    reason: str = ""


class Illustration(NamedTuple):
    """Drawn only when a format needs it. Formats without pictures show the `lines`."""

    html: Callable[[], str]
    latex: Callable[[], str] = str
    lines: Sequence[str] = ()


class Solutions(NamedTuple):
    """An exercise's solutions, which stand apart: on a new page, or folded away."""

    blocks: "Document"


Block: TypeAlias = (
    Heading | Paragraph | Table | Title | Passage | ProofParagraph | Illustration | Solutions
)
Document: TypeAlias = list[Block]


def laid_out(document: Document, layout: str) -> Document:
    """The document in a layout. Only the wide one changes it, by rearranging its tables."""
    if layout != "wide":
        return document
    return [new for old in document for new in (wide(old) if type(old) is Table else [old])]


def captioned(document: Document, title: str) -> Document:
    """The document with a caption on every table: its own, its section's heading, or the `title`.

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
    return [
        block
        for block in blocks
        if not (isinstance(block, Paragraph) and block.text.rstrip(":") in captions)
    ]


def defined_once(document: Document) -> Document:
    """The document with each term defined only under the first table that has it."""
    known: set[Definition | None] = set()
    blocks: Document = []
    for block in document:
        if isinstance(block, Table):
            new = [None if definition in known else definition for definition in block.definitions]
            known.update(new)
            block = block._replace(definitions=new)
        blocks.append(block)
    return blocks


def only_tables(document: Document) -> Document:
    """The document's tables, for someone's manuscript, which has its own sentences.

    Our caveats become notes of the first table, and our other sentences asides.
    """
    caveats = [block.text for block in document if isinstance(block, Caveat)]
    blocks: Document = []
    for block in document:
        if isinstance(block, Table):
            blocks.append(block._replace(notes=[*block.notes, *caveats]))
            caveats = []
        elif isinstance(block, Heading | Paragraph) and not isinstance(block, Caveat):
            blocks.append(Aside(block.text))
    return blocks


def labelled(document: Document, groups: Sequence[str], label: str) -> Document:
    """The document with a column for each group, and the labels `label`, `label-2` and so on."""
    labels = (label if number == 1 else f"{label}-{number}" for number in count(1))
    return [
        by_group(block, groups)._replace(label=next(labels)) if isinstance(block, Table) else block
        for block in document
    ]
