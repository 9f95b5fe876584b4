"""LaTeX, as a part of a manuscript. Captioned tables float, with the sentences as their notes.

The page's size is not known here, so `floats.tex` has TeX itself make each one fit.
"""

import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from npi_exact.output.document import Aside, Block, Document, Heading, Paragraph, Table
from npi_exact.output.latex_tables import long_number, number, parts, tabular, without_long_numbers
from npi_exact.output.latex_text import escape
from npi_exact.output.text import printable

__all__ = ["escape", "number", "to_latex"]

# Where graphicx is loaded, a table that is too wide shrinks to fit.
_IN_PLACE = r"""\begin{center}\small\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{center}"""
_LETTERS_PER_LINE, _LINES_PER_FLOAT, _LINES_PER_PAGE = 60, 47, 40
_MOST_WAITING_FLOATS = 12


@dataclass
class _Float:
    """A table, or a part that continues one, with the notes under it."""

    label: str = ""
    caption: str = ""
    part: Table | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def lines(self) -> int:
        """About how many it takes in a narrow column."""
        rows = len(self.part.rows) + 4 if self.part else 1
        return rows + sum(map(len, (self.caption, *self.notes))) // _LETTERS_PER_LINE

    def __str__(self) -> str:
        table = tabular(self.part) if self.part else ""
        arguments = (self.label, escape(self.caption), table, "\n".join(self.notes))
        return r"\npitable" + "%\n".join(f"{{{argument}}}" for argument in arguments)


def to_latex(document: Document) -> str:
    long_numbers: dict[str, str] = {}
    document = [
        without_long_numbers(block, long_numbers) if isinstance(block, Table) else block
        for block in document
    ]
    if any(isinstance(block, Table) and block.caption for block in document):
        macros = Path(__file__).with_name("floats.tex").read_text("ascii")
        asides = (f"% {printable(block.text)}" for block in document if isinstance(block, Aside))
        pieces = [macros, *_paged(_floats(document)), *asides]
    else:
        pieces = list(map(_in_place, document))
    pieces += (long_number(name, digits) for digits, name in long_numbers.items())
    return "% Needs \\usepackage{booktabs, graphicx}.\n" + "\n".join(pieces) + "\n\\par\n"


def _in_place(block: Block) -> str:
    match block:
        case Heading(text):
            return f"\\subsection*{{{escape(text)}}}"
        case Paragraph(text):
            return f"\\noindent {escape(text)}\\par"
        case Table():
            return "\n".join(_IN_PLACE % tabular(part) for part in parts(block))


def _floats(document: Document) -> list[_Float]:
    """Sentences go under the first table of their section, or else under the last one so far."""
    floats: list[_Float] = []
    waiting: list[str] = []
    for section in _sections(document):
        start = len(floats)
        for table in (block for block in section if isinstance(block, Table)):
            first, *rest = parts(table)
            floats.append(_Float(table.label, table.caption, first))
            floats += (_Float(part=part) for part in rest)
        waiting += _notes(section, is_captioned=len(floats) > start)
        if floats:
            _annotate(floats, min(start, len(floats) - 1), waiting)
            waiting = []
    return floats


def _sections(document: Document) -> list[Document]:
    sections: list[Document] = [[]]
    for block in document:
        if isinstance(block, Heading):
            sections.append([])
        sections[-1].append(block)
    return sections


def _notes(section: Document, is_captioned: bool) -> Iterator[str]:
    for block in section:
        if isinstance(block, Heading) and not is_captioned:
            yield rf"\par\emph{{{escape(block.text)}.}}"
        elif type(block) is Paragraph:
            if block.text.startswith("Note: "):
                yield r"\par"
            # In lengths, as a sentence that lists a panel's tests may take pages.
            lengths = textwrap.wrap(printable(block.text), 600, break_on_hyphens=False)
            yield from (escape(text).replace(" = ", "~=~") for text in lengths)


def _annotate(floats: list[_Float], place: int, notes: Sequence[str]) -> None:
    """Notes that would not fit a page with their table go on after it."""
    for index, note in enumerate(notes):
        # A section's notes start together or not at all.
        ahead = note if index or not floats[place].part else " ".join(notes)
        if floats[place].lines + len(ahead) // _LETTERS_PER_LINE > _LINES_PER_FLOAT:
            place += 1
            if place == len(floats) or floats[place].label:
                floats.insert(place, _Float())
        floats[place].notes.append(note)


def _paged(floats: Sequence[_Float]) -> Iterator[str]:
    lines = 0
    for count, part in enumerate(floats, 1):
        if lines and lines + part.lines > _LINES_PER_PAGE:
            yield r"\npibreak"
            lines = 0
        lines += part.lines
        yield str(part)
        if count % _MOST_WAITING_FLOATS == 0:
            yield r"\npiflush"
