"""LaTeX: a fragment for a manuscript, with run-in headings and booktabs floats, or an article."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import count, groupby, zip_longest
from operator import itemgetter

from npi_exact.report import document as doc
from npi_exact.report import tables
from npi_exact.report.document import Aside, Document, Heading, Math, Paragraph, typeset
from npi_exact.report.tables import ProbabilityCell, Table
from npi_exact.report.text import printable

# In place of pylatexenc's: these would join what follows, or need a package.
_OWN_ESCAPES = (
    {character: f"{{{character}}}" for character in "[]*`"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"\N{PRIME}": "$'$", "\N{MODIFIER LETTER PRIME}": "$'$", "\N{MINUS SIGN}": "$-$"}
    | {"\N{INCREMENT}": r"$\Delta$", "\N{DIVISION SLASH}": "/", "\N{FRACTION SLASH}": "/"}
    | dict.fromkeys("⩽≦", r"$\leq$")
    | dict.fromkeys("⩾≧", r"$\geq$")
)
# TeX has no Greek letter where a Latin one looks the same.
_OWN_ESCAPES |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))  # noqa: RUF001
# LaTeX's default font encoding lacks these.
_IN_T1 = "«»„ÐðÞþĄąĐđĘęĮįŊŋŲųǪǫ˛‚‹›"  # noqa: RUF001
# The mathematical symbols that need no package.
_IN_BASE_LATEX = re.compile(
    "[±Γ-ώ‖℘↔-↙↦↩↪↼↽⇀⇁⇌⇐-⇕∀∂∃∇-∍∏∐∑∓∗-∞∠∣∥∧-∫∮∶∷∺∼≀≁≃-≅≇-≉≍≐≔≕≠-≢≤≥≪≫≭≺-≽⊂-⊇⊎⊑-⊙⊢-⊥"  # noqa: RUF001
    "⋀-⋆⋈⋢⋣⋮⋯⋱⌈-⌋⌢⌣△▹▽◃○♢⟨⟩⟵-⟺⟼⨿⪯⪰〈〉]"
)
_SCRIPTS = {"<super>": r"\textsuperscript", "<sub>": r"\textsubscript"}

_ROWS_PER_PAGE = 30
_LONGEST_CELL = 25
# A float holds so many lines of notes, each of so many characters. A row takes a line and a
# quarter.
_NOTE_LINES, _NOTE_WIDTH = 42, 70
# In characters, with two between columns. So many stay legible on a page, and in half of one.
_PAGE_WIDTH, _COLUMN_WIDTH = 100, 55
_MOST_WAITING_FLOATS = 12
_SMALL = r"\small\setlength{\tabcolsep}{4pt}"
# The page's size is not known here, so a table that is too wide for it shrinks.
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"
_WIDEST_FRACTION = 90
_PREAMBLE = r"""\documentclass[a4paper]{article}
\usepackage[hmargin=19mm, top=13mm, bottom=15mm, footskip=7mm]{geometry}
\usepackage[nosumlimits]{amsmath}
\usepackage{amssymb, booktabs, graphicx, longtable, tikz}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.45ex plus 0.3ex}
\setlength{\emergencystretch}{3em}
\relpenalty=10000 \binoppenalty=9000 \raggedbottom
\newcommand{\heading}[1]{\par\addvspace{1.5ex}\pagebreak[2]%
  {\raggedright\bfseries #1\par}\nopagebreak}
% A reason and its formula: on one line if they fit, and otherwise apart.
\newcommand{\step}[2]{\sbox0{#1\quad$\displaystyle #2$}{\lineskiplimit=2pt\lineskip=3pt
  \ifdim\wd0<\linewidth\leavevmode\usebox0\par
  \else#1\par\nopagebreak\raggedright\hangindent=2em\quad$\displaystyle #2$\par\fi}}
\tikzset{npi/.style={x=1mm, y=-1mm, font=\scriptsize, inner sep=0pt, line width=0.2mm, baseline=0}}
"""


def escape_latex(text: str) -> str:
    r"""Text as LaTeX that prints it.

    Letters that LaTeX reads as they are stay, so that any engine sets them in its own fonts.

    >>> print(escape_latex("10⁹/L, Stage Ⅱ, 5%"))
    10\textsuperscript{9}/L, Stage II, 5\%
    """
    escaped = "".join(map(_character, unicodedata.normalize("NFC", printable(text))))
    return re.sub("-(?=-)", "-{}", escaped)


@cache
def _character(character: str) -> str:
    """One character as LaTeX that needs no package."""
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
        return f"${symbol[1]}$" if _IN_BASE_LATEX.match(character) else character
    if character in _IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont{latex}}}"
    if character.isascii():
        return f"{{{latex}}}" if re.search(r"\\[a-z]+$", latex) else latex
    return character


def with_fallbacks(latex: str) -> str:
    """LaTeX with lines before it that print the code point of any undeclared character.

    pdfLaTeX would stop at one. They change nothing for a character that a package declares, or in
    LuaLaTeX and XeLaTeX.
    """
    typeset = re.sub("(?m)^%.*", "", latex)
    lines = (
        rf"\expandafter\providecommand\csname u8:\detokenize{{{c}}}\endcsname{{[U+{ord(c):04X}]}}%"
        for c in sorted(set(typeset))
        if c > "ÿ"
    )
    return "\n".join([*lines, latex])


def latex_number(text: str) -> str:
    """A printed number, with its exponent as a power of ten."""
    return re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text)


def _without_long_numbers(table: Table, names: dict[str, str]) -> Table:
    """The table with a name such as p_1 in place of each very long number.

    No cell can hold thousands of digits. The numbers are added to `names`, for the notes.
    """

    def cell(text: str) -> str:
        if isinstance(text, ProbabilityCell) and len(text) > _LONGEST_CELL:
            return ProbabilityCell(names.setdefault(text, f"p_{{{len(names) + 1}}}"))
        return text

    return table._replace(rows=[list(map(cell, row)) for row in table.rows])


def _long_number(name: str, text: str) -> Iterator[tuple[str, int]]:
    """Notes that write a number out, each with its length. The digits are free to break."""
    size = _NOTE_LINES * _NOTE_WIDTH
    for start in range(0, len(text), size):
        part = text[start : start + size]
        digits = "\\hspace{0pt}%\n".join(re.findall(".{1,10}", part))
        yield f"${name}$ {'(continued):' if start else '='} {digits}", len(part)


def _notes(table: Table, long_numbers: Mapping[str, str], rows_above: int) -> list[list[str]]:
    """The notes of a table's last float, and then those of each float that continues it."""
    notes = [
        (_lines(rf"\textit{{{escape_latex(term)}}}: {escape_latex(text)}"), len(text))
        for term, text in table.glossary
    ]
    notes += [(_lines(escape_latex(note)), len(note)) for note in table.notes]
    notes += [part for digits, name in long_numbers.items() for part in _long_number(name, digits)]
    floats: list[list[str]] = [[]]
    room = _NOTE_LINES - 6 - 1.25 * rows_above  # The caption and the headings take about six.
    for note, length in notes:
        if (lines := math.ceil(length / _NOTE_WIDTH)) > room:
            floats.append([])
            room = _NOTE_LINES
        floats[-1].append(note)
        room -= lines
    return floats


def _as_footnotes(notes: Sequence[str]) -> str:
    body = "\\par\n".join(notes)
    return f"\\par\\smallskip{{\\footnotesize\\raggedright\n{body}\\par}}" if notes else ""


def _widths(table: Table) -> list[int]:
    widths = [max(map(len, (column.heading, *column.cells))) for column in table.columns]
    return tables.widened(widths, table.over, len)


def _split(table: Table) -> Iterator[Table]:
    """The table in parts that each fit a page."""
    columns = table.columns
    for places in tables.split_columns(table, _widths(table), _PAGE_WIDTH):
        narrow = table.with_columns([columns[place] for place in places])
        yield from (narrow._replace(rows=rows) for rows in _pages(narrow))


def _pages(table: Table) -> list[Sequence[Sequence[str]]]:
    """A table's rows on pages of even length, which break between two tests if they can."""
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
    """A table's body with booktabs rules, in a box that shrinks if it is too wide."""
    lines = [_SHRINK, rf"\begin{{tabular}}{{{table.align}}}", r"\toprule"]
    if table.over:
        spans = tables.spans(table.over)
        cells = (rf"\multicolumn{{{len(at)}}}{{c}}{{{escape_latex(text)}}}" for text, at in spans)
        rules = (rf"\cmidrule(lr){{{at[0] + 1}-{at[-1] + 1}}}" for text, at in spans if text)
        lines += [" & ".join(cells) + r" \\", " ".join(rules)]
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join([*lines, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}}"])


def _cell(text: str) -> str:
    if isinstance(text, ProbabilityCell) and text:
        return f"${latex_number(text)}$"
    return "$m$" if text == "m" else escape_latex(text)


def _table(table: Table, float_numbers: Iterator[int]) -> Iterator[str]:
    """A float for each part, with the notes last. A table without a caption stays where it is."""
    long_numbers: dict[str, str] = {}
    parts = list(_split(_without_long_numbers(table, long_numbers)))
    last_notes, *further_notes = _notes(table, long_numbers, len(parts[-1].rows))
    if not table.caption:
        yield from (
            "\n".join([r"\begin{center}", _SMALL, _tabular(part), r"\end{center}"])
            for part in parts
        )
        yield from map(_as_footnotes, filter(None, [last_notes, *further_notes]))
        return
    widest = max(sum(width + tables.GAP for width in _widths(part)) - tables.GAP for part in parts)
    name = "table*" if widest > _COLUMN_WIDTH else "table"
    bodies = [f"\\smallskip{_SMALL}\n{_tabular(part)}" for part in parts]
    bodies[-1] += _as_footnotes(last_notes)
    caption = rf"\caption{{{escape_latex(table.caption)}}}"
    if table.label:
        caption += f"\n\\label{{{table.label}}}"
    for body in (*bodies, *map(_as_footnotes, further_notes)):
        yield "\n".join(
            [rf"\begin{{{name}}}[!htbp]", r"\centering", caption, body, rf"\end{{{name}}}"]
        )
        caption = r"\tablename~\thetable\ (continued)\par"
        # Or else LaTeX stops with "Too many unprocessed floats".
        if next(float_numbers) % _MOST_WAITING_FLOATS == 0:
            yield r"\clearpage"


def _heading(text: str, following: doc.Block | None) -> str:
    """A run-in heading. It gets some text, or it would take the manuscript's next paragraph."""
    heading = rf"\paragraph*{{{escape_latex(text)}}}"
    if isinstance(following, Table) and following.label:
        return rf"{heading} See \tablename~\ref{{{following.label}}}."
    return heading if type(following) is Paragraph else heading + r"\mbox{}"


def _lines(text: str, prefix: str = "") -> str:
    """A text in lines of 1,000 characters, as a list of a panel's tests can be too long for TeX."""
    lines = textwrap.wrap(text, 1000, break_long_words=False, break_on_hyphens=False)
    return "\n".join(prefix + line for line in lines)


def latex_prose(text: str) -> str:
    return typeset(text, lambda words: doc.non_breaking(escape_latex(words), "~"))


def _breakable(piece: Math) -> str:
    """A piece of a formula. A fraction cannot break, so one that is too wide is set in a row."""
    is_wide = max(map(len, piece.plain.split(" / "))) > _WIDEST_FRACTION
    return " ".join(piece.short_parts) if is_wide else piece.latex


def _proof_words(words: str) -> str:
    return escape_latex(doc.with_signs(words))


def aligned(lines: Sequence[Math]) -> str:
    return " \\\\\n".join(f"& {line.latex}" for line in lines)


def _pieces(document: Document) -> Iterator[str]:
    """The LaTeX of each block of a document."""
    float_numbers = count(1)
    for block, following in zip_longest(document, document[1:]):
        match block:
            case Heading(text):
                yield _heading(text, following)
            case Aside(text):
                yield _lines(printable(text), "% ")
            case Paragraph(text):
                yield _lines(escape_latex(text).replace(" = ", "~=~"))
            case Table():
                yield from _table(block, float_numbers)
            case doc.Title(text, 1):
                yield rf"{{\Large\bfseries {latex_prose(text)}\par}}"
            case doc.Title(text):
                yield rf"\heading{{{escape_latex(text)}}}"
            case doc.Passage(text, formula):
                chain = " \\allowbreak\n  ".join(map(_breakable, formula))
                yield f"\\step{{{latex_prose(text)}}}{{{chain}}}" if formula else latex_prose(text)
            case doc.ProofParagraph(text, lines, reason):
                display = f"\n\\begin{{align*}}\n{aligned(lines)}\n\\end{{align*}}\n"
                text, reason = typeset(text, _proof_words), typeset(reason, _proof_words)
                yield f"{text}{display if lines else ''}{reason}".strip()
            case doc.Illustration():
                yield block.latex()
            case doc.Solutions(blocks):
                yield from (r"\clearpage", _article_body([doc.Title("Solutions"), *blocks]))


def _body(document: Document) -> str:
    return "\n\n".join(_pieces(document))


def to_latex(document: Document) -> str:
    """A document as a fragment to put in a manuscript. Its first line names the packages needed."""
    body = _body(document)
    if any(type(block) is Paragraph for block in document):
        # Names and numbers cannot be hyphenated, and would run over the edge of a narrow column.
        body = f"\\begin{{sloppypar}}\n{body}\n\\end{{sloppypar}}"
    is_proof = any(isinstance(block, doc.ProofParagraph) for block in document)
    if is_proof:
        # Formulas leave too few places to break a justified line.
        settings = r"\allowdisplaybreaks\setlength{\parskip}{1ex}"
        body = f"\\begin{{flushleft}}{settings}\n{body}\n\\end{{flushleft}}"
    packages = "amsmath" if is_proof else "booktabs, graphicx"
    return f"% Needs \\usepackage{{{packages}}}.\n{with_fallbacks(body)}\n"


def to_latex_article(document: Document, colours: Mapping[str, str]) -> str:
    """A whole document. Its preamble defines what a handout's blocks and pictures use."""
    defined = "".join(f"\\definecolor{{{name}}}{{HTML}}{{{c}}}\n" for name, c in colours.items())
    body = with_fallbacks(_article_body(document))
    return f"{_PREAMBLE}{defined}\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _article_body(document: Document) -> str:
    """The body of an article. Each table is a fragment of its own, with its long numbers."""
    texts = (to_latex([b]) if isinstance(b, Table) else _body([b]) for b in document)
    return "\n\n".join(filter(None, texts))
