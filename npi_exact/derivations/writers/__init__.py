"""A derivation as a handout, in each format."""

from collections.abc import Callable

from npi_exact.derivations.writers import html, latex, markdown, text
from npi_exact.derivations.writers.blocks import Handout

WRITERS: dict[str, Callable[[Handout], str]] = {
    "text": text.write,
    "markdown": markdown.write,
    "latex": latex.write,
    "html": html.write,
}
