"""LaTeX, as a part of a manuscript. Captioned tables float, with the sentences as their notes.

The page's size is not known here, so `floats.tex` has TeX itself make each one fit.
"""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from npi_exact.report import document as doc
from npi_exact.report.document import Aside, Document, Heading, Paragraph, ProbabilityCell, Table
from npi_exact.report.text import printable

# In place of pylatexenc's: these would join what follows, or need a package.
_OWN_ESCAPES = (
    {character: f"{{{character}}}" for character in "[]*`"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"\N{PRIME}": "$'$", "\N{MODIFIER LETTER PRIME}": "$'$", "\N{MINUS SIGN}": "$-$"}
    | {"\N{INCREMENT}": r"$\Delta$", "\N{DIVISION SLASH}": "/", "\N{FRACTION SLASH}": "/"}
    | {"\N{LESS-THAN OR SLANTED EQUAL TO}": r"$\leq$"}
    | {"\N{GREATER-THAN OR SLANTED EQUAL TO}": r"$\geq$"}
)
# TeX has no Greek letter where a Latin one looks the same.
_OWN_ESCAPES |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # noqa: RUF001
# LaTeX's default font encoding lacks these.
_IN_T1 = "«»„ÐðÞþĄąĐđĘęĮįŊŋŲų"
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}

_ROWS_PER_PAGE = 30
_LONGEST_CELL = 25
# In characters, with two between columns. So many fit LaTeX's narrowest page in its script size.
_ROOM = 100
# Where graphicx is loaded, a table that is too wide shrinks to fit.
_IN_PLACE = r"""\begin{center}\small\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%%
%s}
\end{center}"""
_LETTERS_PER_LINE, _LINES_PER_FLOAT, _LINES_PER_PAGE = 60, 47, 40
_MOST_WAITING_FLOATS = 12


def escape_latex(text: str) -> str:
    """Letters that LaTeX reads as they are stay, so that any engine sets them in its own fonts.

    >>> print(escape_latex("10⁹/L, Stage Ⅱ, 5%"))
    10\\textsuperscript{9}/L, Stage II, 5\\%
    """
    escaped = "".join(map(_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub("-(?=-)", "-{}", escaped)


@cache
def _character(character: str) -> str:
    if character in _OWN_ESCAPES:
        return _OWN_ESCAPES[character]
    if unicodedata.category(character) == "Zs" and character != "\N{NO-BREAK SPACE}":
        return " "
    # Unicode says what a superscript, a Roman numeral or a ligature is made of.
    tag, _, _ = unicodedata.decomposition(character).partition(" ")
    plain = unicodedata.normalize("NFKC", character)
    if tag.startswith("<") and not plain.startswith(" "):
        inner = escape_latex(plain)
        return f"{_SCRIPTS[tag]}{{{inner}}}" if tag in _SCRIPTS else inner
    from pylatexenc.latexencode import get_builtin_uni2latex_dict

    latex: str = get_builtin_uni2latex_dict().get(ord(character), character)
    if symbol := re.fullmatch(r"\\ensuremath\{(.*)\}", latex):
        return f"${symbol[1]}$"
    if character in _IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont{latex}}}"
    if character.isascii():
        return f"{{{latex}}}" if re.search(r"\\[a-z]+$", latex) else latex
    return character


def latex_number(text: str) -> str:
    """A printed number, with its exponent as a power of ten."""
    return re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text)


def _without_long_numbers(table: Table, names: dict[str, str]) -> Table:
    """No cell can hold thousands of digits, so such a number gets one of the `names`."""

    def cell(text: str) -> str:
        if isinstance(text, ProbabilityCell) and len(text) > _LONGEST_CELL:
            return ProbabilityCell(names.setdefault(text, f"p_{{{len(names) + 1}}}"))
        return text

    return table._replace(rows=[list(map(cell, row)) for row in table.rows])


def _long_number(name: str, text: str) -> str:
    """Its digits are free to break."""
    digits = "\\hspace{0pt}%\n".join(re.findall(".{1,10}", text))
    return f"{{\\raggedright ${name}$ = {digits}\\par}}"


def _split(table: Table) -> Iterator[Table]:
    """The table in parts that each fit a page."""
    columns = table.columns
    widths = [max(map(len, (column.heading, *column.cells))) for column in columns]
    for places in doc.split_columns(table, doc.widened(widths, table.over, len), _ROOM):
        narrow = table.with_columns([columns[place] for place in places])
        yield from (narrow._replace(rows=rows) for rows in _pages(narrow))


def _pages(table: Table) -> list[Sequence[Sequence[str]]]:
    """Even pages, which break between two tests if they can."""
    size = math.ceil(len(table.rows) / math.ceil(len(table.rows) / _ROWS_PER_PAGE))
    blocks = [list(rows) for _, rows in groupby(table.rows, itemgetter(0))]
    if max(map(len, blocks)) > _ROWS_PER_PAGE:
        return [table.rows[i : i + size] for i in range(0, len(table.rows), size)]
    pages: list[list[Sequence[str]]] = [[]]
    for block in blocks:
        if len(pages[-1]) >= size or len(pages[-1]) + len(block) > _ROWS_PER_PAGE:
            pages.append([])
        pages[-1] += block
    return [*pages]


def _tabular(table: Table) -> str:
    lines = [rf"\begin{{tabular}}{{{table.align}}}", r"\toprule"]
    if table.over:
        spans = doc.spans(table.over)
        cells = (rf"\multicolumn{{{len(at)}}}{{c}}{{{escape_latex(text)}}}" for text, at in spans)
        rules = (rf"\cmidrule(lr){{{at[0] + 1}-{at[-1] + 1}}}" for text, at in spans if text)
        lines += [" & ".join(cells) + r" \\", " ".join(rules)]
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join([*lines, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"])


def _cell(text: str) -> str:
    if isinstance(text, ProbabilityCell) and text:
        return f"${latex_number(text)}$"
    return "$m$" if text == "m" else escape_latex(text)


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
        table = _tabular(self.part) if self.part else ""
        arguments = (self.label, escape_latex(self.caption), table, "\n".join(self.notes))
        return r"\npitable" + "%\n".join(f"{{{argument}}}" for argument in arguments)


def to_latex(document: Document) -> str:
    long_numbers: dict[str, str] = {}
    document = [
        _without_long_numbers(block, long_numbers) if isinstance(block, Table) else block
        for block in document
    ]
    if any(isinstance(block, Table) and block.caption for block in document):
        macros = Path(__file__).with_name("floats.tex").read_text("ascii")
        asides = (f"% {printable(block.text)}" for block in document if isinstance(block, Aside))
        pieces = [macros, *_paged(_floats(document)), *asides]
    else:
        pieces = list(map(_in_place, document))
    pieces += (_long_number(name, digits) for digits, name in long_numbers.items())
    return "% Needs \\usepackage{booktabs, graphicx}.\n" + "\n".join(pieces) + "\n\\par\n"


def _in_place(block: doc.Block) -> str:
    match block:
        case Heading(text):
            return f"\\subsection*{{{escape_latex(text)}}}"
        case Paragraph(text):
            return f"\\noindent {escape_latex(text)}\\par"
        case Table():
            return "\n".join(_IN_PLACE % _tabular(part) for part in _split(block))


def _floats(document: Document) -> list[_Float]:
    """Sentences go under the first table of their section, or else under the last one so far."""
    floats: list[_Float] = []
    waiting: list[str] = []
    for section in _sections(document):
        start = len(floats)
        for table in (block for block in section if isinstance(block, Table)):
            first, *rest = _split(table)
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
            yield rf"\par\emph{{{escape_latex(block.text)}.}}"
        elif type(block) is Paragraph:
            if block.text.startswith("Note: "):
                yield r"\par"
            # In chunks, as a sentence that lists a panel's tests may take pages.
            chunks = textwrap.wrap(printable(block.text), 600, break_on_hyphens=False)
            yield from (escape_latex(text).replace(" = ", "~=~") for text in chunks)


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
    """The floats, with a page break where one is full, and flushed before too many wait."""
    lines = 0
    for count, part in enumerate(floats, 1):
        if lines and lines + part.lines > _LINES_PER_PAGE:
            yield r"\npibreak"
            lines = 0
        lines += part.lines
        yield str(part)
        if count % _MOST_WAITING_FLOATS == 0:
            yield r"\npiflush"
