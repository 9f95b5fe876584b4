"""Markdown, with GitHub's mathematics. Pictures are in their text form."""

import re
from collections.abc import Sequence

from npi_exact.derivations.drawing import Figure
from npi_exact.derivations.printing import Piece
from npi_exact.derivations.prose import as_latex, parts
from npi_exact.derivations.writers.blocks import Block, Handout, Passage
from npi_exact.derivations.writers.text import figure_lines
from npi_exact.output.document import Heading, Table
from npi_exact.output.markdown import escape, to_markdown
from npi_exact.output.text import WIDTH


def write(handout: Handout) -> str:
    blocks = [f"# {escape(handout.title)}", *map(_block, handout.body)]
    if handout.solutions:
        blocks += ["---", "# Solutions", *map(_block, handout.solutions)]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return f"## {escape(text)}"
        case Passage(words, formula):
            return f"{_words(words)}\n\n{_formula(formula)}" if formula else _words(words)
        case Figure(lines=drawn):
            return "\n".join(line for text in drawn for line in figure_lines(text, "    "))
        case Table():
            return to_markdown([block]).rstrip("\n")
    return ""


def _words(text: str) -> str:
    """The spaces next to mathematics stay, though `escape` would strip them."""
    return "".join(
        f"${as_latex(part)}$"
        if place % 2
        else re.sub(r"\S.*\S|\S", lambda x: escape(x[0]), part, flags=re.DOTALL)
        for place, part in enumerate(parts(text))
    )


def _formula(formula: Sequence[Piece]) -> str:
    first, *rest = (piece.latex for piece in formula)
    if len(" ".join(piece.plain for piece in formula)) <= WIDTH or not rest:
        return f"$$\n{' '.join([first, *rest])}\n$$"
    lines = " \\\\\n".join(f"&{piece}" for piece in rest)
    return f"$$\n\\begin{{aligned}}\n{first} {lines}\n\\end{{aligned}}\n$$"
