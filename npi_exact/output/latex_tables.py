"""A table as LaTeX tabulars, each small enough for a page."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from npi_exact.output.columns import side_by_side, spans, widened
from npi_exact.output.document import Numeral, Table
from npi_exact.output.latex_text import escape

_ROWS_PER_PAGE = 30
_LONGEST_CELL = 25
# In characters, with two between columns. So many fit LaTeX's narrowest page in its script size.
_ROOM = 100


def number(text: str) -> str:
    return re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text)


def without_long_numbers(table: Table, names: dict[str, str]) -> Table:
    """No cell can hold thousands of digits, so such a number gets one of the `names`."""

    def cell(text: str) -> str:
        if isinstance(text, Numeral) and len(text) > _LONGEST_CELL:
            return Numeral(names.setdefault(text, f"p_{{{len(names) + 1}}}"))
        return text

    return table._replace(rows=[list(map(cell, row)) for row in table.rows])


def long_number(name: str, text: str) -> str:
    """Its digits are free to break."""
    digits = "\\hspace{0pt}%\n".join(re.findall(".{1,10}", text))
    return f"{{\\raggedright ${name}$ = {digits}\\par}}"


def parts(table: Table) -> Iterator[Table]:
    columns = table.columns
    widths = [max(map(len, (column.heading, *column.cells))) for column in columns]
    for places in side_by_side(table, widened(widths, table.over, len), _ROOM):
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


def tabular(table: Table) -> str:
    lines = [rf"\begin{{tabular}}{{{table.align}}}", r"\toprule"]
    if table.over:
        spanning = spans(table.over)
        cells = (rf"\multicolumn{{{len(at)}}}{{c}}{{{escape(text)}}}" for text, at in spanning)
        rules = (rf"\cmidrule(lr){{{at.start + 1}-{at.stop}}}" for text, at in spanning if text)
        lines += [" & ".join(cells) + r" \\", " ".join(rules)]
    header, *rows = (" & ".join(map(_cell, row)) + r" \\" for row in (table.header, *table.rows))
    return "\n".join([*lines, header, r"\midrule", *rows, r"\bottomrule", r"\end{tabular}"])


def _cell(text: str) -> str:
    if isinstance(text, Numeral) and text:
        return f"${number(text)}$"
    return "$m$" if text == "m" else escape(text)
