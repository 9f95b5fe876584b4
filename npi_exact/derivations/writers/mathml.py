"""Formulas and sentences for an HTML page."""

from collections.abc import Iterable
from functools import lru_cache

from latex2mathml.converter import convert

from npi_exact.derivations.printing import Piece
from npi_exact.derivations.prose import as_latex, parts, tied
from npi_exact.output.html import escaped


@lru_cache(1024)
def mathml(latex: str, display: str = "inline") -> str:
    return convert(latex, display=display)


def words(text: str) -> str:
    return "".join(
        mathml(as_latex(part)) if place % 2 else tied(escaped(part), "&nbsp;")
        for place, part in enumerate(parts(text))
    )


def formula(pieces: Iterable[Piece]) -> str:
    """A line breaks between the pieces, and inside one only if no line could hold it."""
    # The empty group gives a leading sign its usual space.
    spans = ("".join(mathml(f"{{}}{x}", "block") for x in piece.short_parts) for piece in pieces)
    return f'<div class="formula"><span>{"</span><span>".join(spans)}</span></div>'
