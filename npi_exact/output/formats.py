"""The writer of each format."""

from collections.abc import Callable

from npi_exact.output.document import Document
from npi_exact.output.html import to_html
from npi_exact.output.latex import to_latex
from npi_exact.output.markdown import to_markdown
from npi_exact.output.text import to_text

WRITERS: dict[str, Callable[[Document], str]] = {
    "table": to_text,
    "markdown": to_markdown,
    "latex": to_latex,
    "html": to_html,
}
FORMATS = ("table", "json", "csv", "markdown", "latex", "html")
