"""LaTeX, as a part of a manuscript. A captioned table floats, with its sentences as its notes."""

from collections.abc import Iterator, Sequence
from importlib.resources import files
from typing import NamedTuple

from npi_exact.output import latex_tables
from npi_exact.output.document import Aside, Document, Equation, Heading, Paragraph, Table
from npi_exact.output.latex_tables import number, tabular
from npi_exact.output.latex_text import escape
from npi_exact.output.text import printable

__all__ = ["escape", "number", "to_latex"]

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath, booktabs}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
"""
# Where graphicx is loaded, a table that is too wide shrinks to fit.
_IN_PLACE = r"""\begin{center}\small\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{center}"""
_LONGEST_NOTES = 900
_LETTERS_PER_LINE, _LINES_PER_PAGE = 55, 40
_MOST_WAITING_FLOATS = 12


class _Piece(NamedTuple):
    """Some LaTeX, and about how many lines it takes in a narrow column."""

    latex: str
    lines: int = 0


def to_latex(document: Document) -> str:
    opening = "% Needs \\usepackage{booktabs, graphicx}.\n"
    if any(isinstance(block, Table) and block.caption for block in document):
        opening += files(__package__).joinpath("floats.tex").read_text("ascii") + "\n"
    return opening + _body(document) + "\\par\n"


def to_latex_document(document: Document) -> str:
    return _PREAMBLE + _body(document) + "\\end{document}\n"


def aligned(lines: Sequence[tuple[str, str, str]]) -> str:
    return " \\\\\n".join(f"{left} &{relation} {right}" for left, relation, right in lines)


def _body(document: Document) -> str:
    long_numbers: dict[str, str] = {}
    pieces = [piece for section in _sections(document) for piece in _pieces(section, long_numbers)]
    pieces += (
        _Piece(latex_tables.long_number(name, digits), _lines(digits))
        for digits, name in long_numbers.items()
    )
    return "\n\n".join(_paged(pieces)) + "\n"


def _sections(document: Document) -> list[Document]:
    sections: list[Document] = [[]]
    for block in document:
        if isinstance(block, Heading):
            sections.append([])
        sections[-1].append(block)
    return sections


def _pieces(section: Document, long_numbers: dict[str, str]) -> Iterator[_Piece]:
    """If a table floats, the heading is in its caption, and the paragraphs go under it."""
    floats = any(isinstance(block, Table) and block.caption for block in section)
    notes = " ".join(block.text for block in section if type(block) is Paragraph)
    has_notes = floats and len(notes) <= _LONGEST_NOTES
    notes = notes if has_notes else ""
    for block in section:
        match block:
            case Heading(text) if not floats:
                yield _Piece(rf"\medskip\noindent\textbf{{{escape(text)}}}\par\nopagebreak", 2)
            case Aside(text):
                yield _Piece(f"% {printable(text)}")
            case Paragraph(text) if not has_notes:
                yield _Piece(rf"{{\raggedright\hangindent=1em {escape(text)}\par}}", _lines(text))
            case Equation(_, latex):
                yield _Piece(f"\\begin{{align*}}\n{aligned(latex)}\n\\end{{align*}}")
            case Table():
                yield from _table(latex_tables.without_long_numbers(block, long_numbers), notes)
                notes = ""


def _table(table: Table, notes: str) -> Iterator[_Piece]:
    label, caption = table.label or "tab:npi", table.caption
    for part in latex_tables.parts(table):
        if table.caption:
            arguments = "%\n".join(
                f"{{{text}}}" for text in (label, escape(caption), tabular(part), escape(notes))
            )
            yield _Piece(rf"\npitable{arguments}", len(part.rows) + 4 + _lines(caption + notes))
            label = caption = notes = ""
        else:
            yield _Piece(_IN_PLACE % tabular(part))


def _lines(text: str) -> int:
    return len(text) // _LETTERS_PER_LINE + 1


def _paged(pieces: Sequence[_Piece]) -> Iterator[str]:
    """With breaks for the case that the user puts more than a page into a float."""
    lines = floats = 0
    for piece in pieces:
        if floats and lines + piece.lines > _LINES_PER_PAGE and piece.lines:
            yield r"\npibreak"
            lines = 0
        yield piece.latex
        lines += piece.lines
        if piece.latex.startswith(r"\npitable"):
            floats += 1
            if floats % _MOST_WAITING_FLOATS == 0:
                yield r"\npiflush"
