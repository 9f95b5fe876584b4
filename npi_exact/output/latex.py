"""LaTeX, as a part of a manuscript or as a document."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

from npi_exact.output.document import Block, Document, Equation, Heading, Numeral, Paragraph, Table
from npi_exact.output.text import printable

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath, booktabs}
\allowdisplaybreaks
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\begin{document}
"""
# Where graphicx is loaded, a table that is too wide shrinks to fit.
_TABLE_START = r"""\begin{center}\small\providecommand{\resizebox}[3]{#3}
\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"""
_ROWS_PER_PAGE = 40
_LONGEST_CELL = 25

# In place of pylatexenc's: these would join what follows, or need a package.
_OWN_ESCAPES = (
    {character: f"{{{character}}}" for character in "[]*`"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\texttt{\char34}"}
    | {"\N{SUPERSCRIPT PLUS SIGN}": "$^+$", "\N{SUPERSCRIPT MINUS}": "$^-$"}
    | {chr(ord("\N{SUBSCRIPT ZERO}") + digit): f"$_{digit}$" for digit in range(10)}
)


def to_latex(document: Document) -> str:
    return "% Needs \\usepackage{booktabs, graphicx}.\n" + _body(document) + "\\par\n"


def to_latex_document(document: Document) -> str:
    return _PREAMBLE + _body(document) + "\\end{document}\n"


def aligned(lines: Sequence[tuple[str, str, str]]) -> str:
    return " \\\\\n".join(f"{left} &{relation} {right}" for left, relation, right in lines)


def _body(document: Document) -> str:
    return "\n\n".join(map(_block, document)) + "\n"


@cache
def _encoder() -> Any:
    """Letters that LaTeX reads as they are stay, so that any engine sets them in its own fonts."""
    from pylatexenc import latexencode

    known = latexencode.get_builtin_uni2latex_dict()
    escapes = {
        code: re.sub(r"^\\ensuremath\{(.*)\}$", r"$\1$", latex)
        for code, latex in known.items()
        if chr(code).isascii() or latex.startswith(r"\ensuremath")
    }
    escapes |= {ord(character): latex for character, latex in _OWN_ESCAPES.items()}
    rule = latexencode.UnicodeToLatexConversionRule(latexencode.RULE_DICT, escapes)
    return latexencode.UnicodeToLatexEncoder(conversion_rules=[rule], unknown_char_warning=False)


def escape(text: str) -> str:
    escaped = _encoder().unicode_to_latex(printable(text))
    return re.sub("-(?=-)", "-{}", escaped)


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"\\subsection*{{{escape(text)}}}"
        case Paragraph(text):
            return f"\\noindent {escape(text)}"
        case Equation(_, latex):
            return f"\\begin{{align*}}\n{aligned(latex)}\n\\end{{align*}}"
        case Table():
            return _table(block)


def _table(table: Table) -> str:
    long_numbers: list[str] = []

    def cell(text: str) -> str:
        if not isinstance(text, Numeral):
            return escape(text)
        if len(text) <= _LONGEST_CELL:
            return f"${number(text)}$"
        # No cell can hold thousands of digits, so they go under the table, free to break.
        name = f"$p_{{{len(long_numbers) + 1}}}$"
        digits = "\\hspace{0pt}%\n".join(re.findall(".{1,10}", text))
        long_numbers.append(f"{{\\raggedright {name} = {digits}\\par}}")
        return name

    header, *rows = (" & ".join(map(cell, row)) + r" \\" for row in (table.header, *table.rows))
    pages = -(-len(rows) // _ROWS_PER_PAGE)
    size = -(-len(rows) // pages)
    start = [_TABLE_START, rf"\begin{{tabular}}{{{table.align}}}", r"\toprule", header]
    end = [r"\bottomrule", r"\end{tabular}}", r"\end{center}"]
    parts = ([*start, r"\midrule", *rows[i : i + size], *end] for i in range(0, len(rows), size))
    return "\n".join([*(line for part in parts for line in part), *long_numbers])


def number(text: str) -> str:
    return re.sub(r"e(-?\d+)", r" \\times 10^{\1}", text)
