"""HTML, as a page or as a part of one."""

from collections.abc import Sequence
from html import escape

from npi_exact.output.columns import spans
from npi_exact.output.document import Block, Document, Heading, Paragraph, Table
from npi_exact.output.text import printable

_PAGE = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>npi-exact</title>
<style>
body { font-family: system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
table { border-collapse: collapse; border-block: 2px solid; margin: 1.5rem 0; }
caption { text-align: left; padding-bottom: 0.5rem; }
th { border-bottom: 1px solid; }
th:empty { border: none; }
th, td { padding: 0.15rem 0.7rem; font-variant-numeric: tabular-nums; }
</style>
</head>
<body>
%s</body>
</html>
"""


def to_html(document: Document) -> str:
    return _PAGE % fragment(document)


def fragment(document: Document) -> str:
    # The two classes keep MathJax, as in Jupyter, from typesetting a name such as $x$.
    body = "\n".join(map(_block, document))
    return f'<div class="tex2jax_ignore mathjax_ignore">\n{body}\n</div>\n'


def escaped(text: str) -> str:
    return escape(printable(text)).replace("$", "<span>$</span>")


def _row(tag: str, cells: Sequence[str], align: str) -> str:
    sides = ("left" if side == "l" else "right" for side in align)
    parts = (
        f'<{tag} style="text-align: {side}">{escaped(cell)}</{tag}>'
        for cell, side in zip(cells, sides, strict=True)
    )
    return f"<tr>{''.join(parts)}</tr>"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h3>{escaped(text)}</h3>"
        case Paragraph(text):
            return f"<p>{escaped(text)}</p>"
        case Table():
            return _table(block)


def _table(table: Table) -> str:
    name = f' id="{escape(table.label)}"' if table.label else ""
    caption = f"<caption>{escaped(table.caption)}</caption>\n" if table.caption else ""
    head = _row("th", table.header, table.align)
    if table.over:
        cells = (
            f'<th colspan="{len(places)}" style="text-align: center">{escaped(heading)}</th>'
            for heading, places in spans(table.over)
        )
        head = f"<tr>{''.join(cells)}</tr>\n{head}"
    body = "\n".join(_row("td", row, table.align) for row in table.rows)
    inside = f"{caption}<thead>{head}</thead>\n<tbody>\n{body}\n</tbody>"
    return f'<div style="overflow-x: auto"{name}><table>\n{inside}\n</table></div>'
