"""A report as plain LaTeX for a manuscript: paragraphs, run-in headings and booktabs floats."""

import math
import re
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, groupby, zip_longest
from operator import itemgetter

from npi_exact.report import document as doc
from npi_exact.report import tables
from npi_exact.report.document import Aside, Document, Heading, Paragraph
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
# In characters, with two between columns. So many stay legible on a page, and in half of one.
_PAGE_WIDTH, _COLUMN_WIDTH = 100, 55
_MOST_WAITING_FLOATS = 12
_SMALL = r"\small\setlength{\tabcolsep}{4pt}"
# The page's size is not known here, so a table that is too wide for it shrinks.
_SHRINK = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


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
        return f"${symbol[1]}$" if _IN_BASE_LATEX.match(character) else character
    if character in _IN_T1:
        return rf"{{\fontencoding{{T1}}\selectfont{latex}}}"
    if character.isascii():
        return f"{{{latex}}}" if re.search(r"\\[a-z]+$", latex) else latex
    return character


def with_fallbacks(latex: str) -> str:
    """pdfLaTeX stops at a character that no package declares. These lines print its code point.

    They change nothing for a character that is declared, or in LuaLaTeX and XeLaTeX.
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
    """A float for each part. A table without a caption stays where it is."""
    caption = rf"\caption{{{escape_latex(table.caption)}}}"
    if table.label:
        caption += f"\n\\label{{{table.label}}}"
    for part in _split(table):
        if not table.caption:
            yield "\n".join([r"\begin{center}", _SMALL, _tabular(part), r"\end{center}"])
            continue
        is_wide = sum(width + tables.GAP for width in _widths(part)) - tables.GAP > _COLUMN_WIDTH
        name = "table*" if is_wide else "table"
        lines = [r"\centering", caption, r"\smallskip" + _SMALL, _tabular(part)]
        yield "\n".join([rf"\begin{{{name}}}[!htbp]", *lines, rf"\end{{{name}}}"])
        caption = r"\tablename~\thetable\ (continued)\par"
        # Or else LaTeX stops with "Too many unprocessed floats".
        if next(float_numbers) % _MOST_WAITING_FLOATS == 0:
            yield r"\clearpage"


def _heading(text: str, following: doc.Block | None) -> str:
    """With no text of its own to run into, it would take the manuscript's next paragraph."""
    heading = rf"\paragraph*{{{escape_latex(text)}}}"
    if isinstance(following, Table) and following.label:
        return rf"{heading} See \tablename~\ref{{{following.label}}}."
    return heading if type(following) is Paragraph else heading + r"\mbox{}"


def _lines(text: str, prefix: str = "") -> str:
    """A sentence that lists a panel's tests can be longer than the lines that TeX reads."""
    lines = textwrap.wrap(text, 1000, break_long_words=False, break_on_hyphens=False)
    return "\n".join(prefix + line for line in lines)


def _pieces(document: Document) -> Iterator[str]:
    long_numbers: dict[str, str] = {}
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
                yield from _table(_without_long_numbers(block, long_numbers), float_numbers)
    yield from (_long_number(name, digits) for digits, name in long_numbers.items())


def to_latex(document: Document) -> str:
    body = "\n\n".join(_pieces(document))
    if any(type(block) is Paragraph for block in document):
        # Names and numbers cannot be hyphenated, and would run over the edge of a narrow column.
        body = f"\\begin{{sloppypar}}\n{body}\n\\end{{sloppypar}}"
    return f"% Needs \\usepackage{{booktabs, graphicx}}.\n{with_fallbacks(body)}\n"
