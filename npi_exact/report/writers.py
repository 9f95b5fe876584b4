"""The writer of each format, with those of Markdown, HTML, CSV and data frames."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from html import escape
from itertools import islice, repeat
from typing import Any

from npi_exact.errors import one_of
from npi_exact.report import document as doc
from npi_exact.report.document import Block, Document, Heading, Math, Paragraph, typeset
from npi_exact.report.fields import Json
from npi_exact.report.latex import aligned, to_latex
from npi_exact.report.tables import GAP, Column, NumberText, Table, spans, split_columns
from npi_exact.report.text import WIDTH, display_width, printable, to_text

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s</title>
<style>
%s%s</style>
</head>
<body>
%s</body>
</html>
"""
# A shadow marks each edge that hides more. A cover that moves with the content hides it at the end.
# Paper cannot scroll, so there the type shrinks until the widest line's letters fit, though a
# table's never below 8 pt.
_SCROLLING = """.npi-scrolls {
  background:
    linear-gradient(to right, white 60%, transparent) left / 3em 100% no-repeat local,
    linear-gradient(to left, white 60%, transparent) right / 3em 100% no-repeat local,
    linear-gradient(to right, #444 2px, #0005 2px, transparent) left / 1.4em 96% no-repeat,
    linear-gradient(to left, #444 2px, #0005 2px, transparent) right / 1.4em 96% no-repeat;
}
.npi-scrolls::-webkit-scrollbar { height: 8px; background: #ddd; }
.npi-scrolls::-webkit-scrollbar-thumb { background: #666; }
.npi-scrolls caption { position: sticky; left: 0; max-width: calc(100vw - 3rem); }
.npi-scrolls tr > :first-child:not([colspan]) {
  position: sticky;
  left: 0;
  background: white;
  box-shadow: inset -1px 0 #999;
}
.npi-scrolls .npi-wraps { white-space: normal; overflow-wrap: anywhere; min-width: 5.5em; }
.npi-scrolls + dl { font-size: 0.9em; overflow-wrap: anywhere; }
.npi-scrolls + dl :is(dt, dd) { display: inline; margin: 0; }
.npi-scrolls + dl dt { font-weight: bold; }
.npi-scrolls + dl div { margin: 0.2em 0; break-inside: avoid; }
@media print {
  .npi-scrolls { container-type: inline-size; overflow: visible !important; background: none; }
  .npi-scrolls > * { font-size: min(1em, 145cqw / var(--letters, 1)) !important; }
  .npi-scrolls > table { font-size: clamp(8pt, 145cqw / var(--letters), 1em) !important; }
  .npi-scrolls :is(th, td) { padding-inline: 0.5em; }
  .npi-scrolls tr { break-inside: avoid; }
  .npi-scrolls caption { position: static; font-size: 1rem; break-after: avoid; }
  .npi-scrolls tr > :first-child:not([colspan]) { position: static; box-shadow: none; }
}
"""
_REPORT_STYLE = """\
body { font-family: system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; }
h1, h3, p, caption { overflow-wrap: anywhere; }
.npi-scrolls { margin: 1.5rem 0; }
table { border-collapse: collapse; border-block: 2px solid; }
caption { text-align: left; padding-bottom: 0.5rem; }
th { border-bottom: 1px solid; }
th:empty { border: none; }
th, td { padding: 0.15rem min(0.7rem, 1.2vw); font-variant-numeric: tabular-nums; }
td { white-space: nowrap; }
"""

# In letters: a table that fits a printed page, and a word or a cell that is too long to stay whole.
_PRINTED_WIDTH, _LONGEST_WORD, _LONGEST_CELL = 105, 14, 24

# Inline markup anywhere, and what starts a list at the start of a line.
_MARKUP = re.compile(r"[\\`*_\[\]<>|$&~#@^]|^[-+](?=\s|-)|:(?=//)|(?<=www)\.")
_NUMBERED = re.compile(r"^(\d+)([.)]\s)")


def to_html(document: Document, title: str = "NPI report") -> str:
    body = f"<h1>{escape_html(title)}</h1>\n{html_fragment(document)}"
    return html_page(title, _REPORT_STYLE, body)


def html_page(title: str, style: str, body: str) -> str:
    return _PAGE % (escape(printable(title)), _SCROLLING, style, body)


def scrolling(html: str, attributes: str = "", letters: int = 1) -> str:
    """A box that scrolls sideways, and shows it, if content so many `letters` wide does not fit."""
    style = f"overflow-x: auto; --letters: {letters}"
    return f'<div class="npi-scrolls" style="{style}"{attributes}>{html}</div>'


def html_fragment(document: Document) -> str:
    """A document as HTML for another page, such as a notebook's."""
    # The two classes keep MathJax, as in Jupyter, from typesetting a name such as $x$.
    body = "\n".join(map(_html_block, document))
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>\n'


def escape_html(text: str) -> str:
    """Text as HTML. Each dollar sign gets its own element, so that none starts mathematics."""
    return escape(printable(text)).replace("$", "<span>$</span>")


@lru_cache(1024)
def _mathml(latex: str, display: str = "inline") -> str:
    from latex2mathml.converter import convert

    return convert(latex, display=display)


def breakable_html(html: str) -> str:
    """HTML in which a line may break after the slash of a long fraction."""
    return re.sub(r"(?<=\d/)(?=\d{3})", "<wbr>", html)


def html_prose(text: str) -> str:
    return typeset(
        text,
        lambda x: breakable_html(doc.non_breaking(escape_html(x), "&nbsp;")),
        lambda x: _mathml(x.latex),
    )


def _html_formula(pieces: Iterable[Math]) -> str:
    """A formula in MathML. It breaks between its pieces, and inside one only if it must."""
    # The empty group gives a leading sign its usual space.
    parts = [[_mathml(f"{{}}{x}", "block") for x in p.short_parts or [p.latex]] for p in pieces]
    spans = "</span><span>".join(map("".join, parts))
    letters = max(len(re.sub(r"<.*?>|#x\w+;", "", x)) for part in parts for x in part)
    return scrolling(f'<div class="formula"><span>{spans}</span></div>', letters=letters)


def html_blocks(document: Document) -> str:
    """A document's blocks as HTML, for a page that has its own outer element and style."""
    texts = (html_fragment([b]) if isinstance(b, Table) else _html_block(b) for b in document)
    return "\n".join(filter(None, texts))


def _html_cell(tag: str, text: str, side: str, wraps: bool, span: str = "") -> str:
    wrapping = ' class="npi-wraps"' if wraps else ""
    return f'<{tag}{span}{wrapping} style="text-align: {side}">{escape_html(text)}</{tag}>'


def _has_long_word(text: str) -> bool:
    return any(display_width(word) > _LONGEST_WORD for word in text.split())


def _wraps(column: Column) -> bool:
    """Whether a column has long names or long fractions, which would push all else out of sight."""
    longest = max(map(display_width, column.cells))
    return longest > (_LONGEST_WORD if column.role in ("test", "pair") else _LONGEST_CELL)


def _letters(column: Column) -> int:
    """A column's width, once its heading and any long cells have wrapped."""
    words = (min(display_width(word), _LONGEST_WORD) for word in column.heading.split())
    return max(
        _LONGEST_WORD if _wraps(column) else max(map(display_width, column.cells)), *words, 1
    )


def _html_block(block: Block) -> str:
    """One block of a document in HTML, with all text escaped."""
    match block:
        case Heading(text):
            return f"<h3>{escape_html(text)}</h3>"
        case Paragraph(text):
            return f"<p>{escape_html(text)}</p>"
        case Table():
            return _html_table(block)
        case doc.Title(text, level):
            return f"<h{level + 1}>{html_prose(text)}</h{level + 1}>"
        case doc.Passage(text, formula):
            return f"<p>{html_prose(text)}</p>" + (_html_formula(formula) if formula else "")
        case doc.ProofParagraph(text, lines, reason):
            return html_blocks([doc.Passage(text, lines), doc.Passage(reason)])
        case doc.Illustration():
            return block.html()
        case doc.Solutions(blocks):
            return f"<details><summary>Solutions</summary>\n{html_blocks(blocks)}\n</details>"


def _html_table(table: Table) -> str:
    """The table, in parts if it is too wide to print, and then its definitions and notes."""
    columns, parts = table.columns, []
    for places in split_columns(table, list(map(_letters, columns)), _PRINTED_WIDTH):
        parts.append(_html_part(table.with_columns([columns[place] for place in places])))
        table = table._replace(caption="", label="")
    entries = "\n".join(
        f"<div><dt>{escape_html(term)}:</dt> <dd>{escape_html(text)}</dd></div>"
        for term, text in table.glossary
    )
    notes = (f"<p>{escape_html(note)}</p>" for note in table.notes)
    return "\n".join([*parts, *([f"<dl>\n{entries}\n</dl>"] if entries else []), *notes])


def _html_part(table: Table) -> str:
    """A table that fits a page, in a box that scrolls if the screen is narrower."""
    name = f' id="{escape(table.label)}"' if table.label else ""
    caption = f"<caption>{escape_html(table.caption)}</caption>\n" if table.caption else ""
    sides = ["left" if side == "l" else "right" for side in table.align]
    headings = map(_html_cell, repeat("th"), table.header, sides, map(_has_long_word, table.header))
    head = f"<tr>{''.join(headings)}</tr>"
    if table.over:
        spanning = (
            _html_cell("th", heading, "center", _has_long_word(heading), f' colspan="{len(at)}"')
            for heading, at in spans(table.over)
        )
        head = f"<tr>{''.join(spanning)}</tr>\n{head}"
    columns = table.columns
    wraps = list(map(_wraps, columns))
    body = "\n".join(
        f"<tr>{''.join(map(_html_cell, repeat('td'), row, sides, wraps))}</tr>"
        for row in table.rows
    )
    inside = f"{caption}<thead>{head}</thead>\n<tbody>\n{body}\n</tbody>"
    letters = sum(_letters(column) + GAP for column in columns)
    return scrolling(f"<table>\n{inside}\n</table>", name, letters)


def to_markdown(document: Document) -> str:
    return "\n\n".join(filter(None, map(_markdown_block, document))) + "\n"


def escape_markdown(text: str) -> str:
    return _NUMBERED.sub(r"\1\\\2", _MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def _markdown_words(words: str) -> str:
    """Words escaped for Markdown, with the spaces next to mathematics kept."""
    return re.sub(r"\S.*\S|\S", lambda x: escape_markdown(x[0]), words, flags=re.DOTALL)


def _proof_words(words: str) -> str:
    """A proof's words for Markdown. They hold no names, so only formulas' signs are escaped."""
    return re.sub("[*_$<>]", r"\\\g<0>", doc.with_signs(words))


def _markdown_formula(formula: Sequence[Math]) -> str:
    """A chain of equalities as displayed mathematics: on one line, or aligned if it is long."""
    first, *rest = (piece.latex for piece in formula)
    if len(" ".join(piece.plain for piece in formula)) <= WIDTH or not rest:
        return f"$$\n{' '.join([first, *rest])}\n$$"
    lines = " \\\\\n".join(f"&{piece}" for piece in rest)
    return f"$$\n\\begin{{aligned}}\n{first} {lines}\n\\end{{aligned}}\n$$"


def _markdown_row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(cells)} |"


def _markdown_block(block: Block) -> str:
    """One block of a document in Markdown."""
    match block:
        case Heading(text):
            return f"## {escape_markdown(text)}"
        case Paragraph(text):
            return escape_markdown(text)
        case Table(header, rows, align, caption, _, over):
            if over:  # Markdown has one line of headings.
                header = [f"{a}: {b}" if a else b for a, b in zip(over, header, strict=True)]
            lines = [_markdown_row(map(escape_markdown, row)) for row in (header, *rows)]
            lines.insert(1, _markdown_row(":--" if side == "l" else "--:" for side in align))
            above = f"Table: {escape_markdown(caption)}\n\n" if caption else ""
            glossary = "\n".join(
                f"- **{escape_markdown(term)}**: {escape_markdown(text)}"
                for term, text in block.glossary
            )
            below = filter(None, [glossary, *map(escape_markdown, block.notes)])
            return "\n\n".join([above + "\n".join(lines), *below])
        case doc.Title(text, level):
            return f"{'#' * level} {escape_markdown(text)}"
        case doc.Passage(text, formula):
            text = typeset(text, _markdown_words)
            return f"{text}\n\n{_markdown_formula(formula)}" if formula else text
        case doc.ProofParagraph(text, displayed, reason):
            display = f"\n\n$$\\begin{{aligned}}\n{aligned(displayed)}\n\\end{{aligned}}$$\n\n"
            text, reason = typeset(text, _proof_words), typeset(reason, _proof_words)
            return f"{text}{display if displayed else ''}{reason}".strip()
        case doc.Illustration(lines=drawn):
            return to_text([block]).removesuffix("\n") if drawn else ""  # Indented, as code is.
        case doc.Solutions(blocks):
            return "---\n\n" + to_markdown([doc.Title("Solutions"), *blocks]).removesuffix("\n")


WRITERS: dict[str, Callable[[Document], str]] = {
    "table": to_text,
    "markdown": to_markdown,
    "latex": to_latex,
    "html": to_html,
}
FORMATS = ("table", "json", "csv", "markdown", "latex", "html")


def to_json_text(document: Json) -> str:
    """A JSON document as text, just as `json.dumps` writes it.

    That function holds every token at once, at many times the text's size, so they are joined here
    in batches.
    """
    tokens = json.JSONEncoder(indent=1, check_circular=False).iterencode(document)
    return "".join([*iter(lambda: "".join(islice(tokens, 10_000)), ""), "\n"])


def header_of(rows: Iterable[Json]) -> list[str]:
    """The columns of the fullest row. Another may lack some, which are then empty."""
    fullest = max(rows, key=len)
    return list(fullest)


def to_csv(rows: Iterable[Json], header: Sequence[str]) -> str:
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(header)
    writer.writerows([_escape_formula(row.get(name)) for name in header] for row in rows)
    return text.getvalue()


def _escape_formula(cell: object) -> object:
    """A cell for CSV. An apostrophe keeps a spreadsheet from running a name as a formula."""
    if not isinstance(cell, str) or isinstance(cell, NumberText):
        return cell
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def to_frame(rows: Sequence[Json], exact_rows: Sequence[Json] | None, library: str) -> Any:
    """Flat rows as a data frame of pandas or Polars, with probabilities as floats.

    If there are `exact_rows`, each probability's fraction stands in a column `*_exact`.
    """
    import narwhals

    one_of("data frame library", library, ("pandas", "polars"))
    columns = {name: [_plain(row.get(name)) for row in rows] for name in header_of(rows)}
    if exact_rows:
        for name in [name for name in columns if float in map(type, columns[name])]:
            fractions = [row.get(name) for row in exact_rows]
            if float not in map(type, fractions):
                columns[f"{name}_exact"] = fractions
    return narwhals.from_dict(columns, backend=library).to_native()  # type: ignore[arg-type]


def _plain(cell: object) -> object:
    return str(cell) if isinstance(cell, str) else cell
