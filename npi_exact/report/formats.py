"""From a result to the text of a report."""

import json
from collections.abc import Callable

from npi_exact import limits
from npi_exact.arithmetic.parsing import whole
from npi_exact.diagnostic.comparison import Analysis
from npi_exact.diagnostic.result import Result
from npi_exact.errors import InputError, one_of
from npi_exact.report import html
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.json_form import to_dict
from npi_exact.report.latex import to_latex
from npi_exact.report.markdown import to_markdown
from npi_exact.report.phrases import Style
from npi_exact.report.records import to_csv
from npi_exact.report.tables import describe
from npi_exact.report.text import to_text

WRITERS: dict[str, Callable[[Document], str]] = {
    "table": to_text,
    "markdown": to_markdown,
    "latex": to_latex,
    "html": html.to_html,
}
FORMATS = ("table", "json", "csv", "markdown", "latex", "html")


def make_style(digits: int | str | None, exact: bool, arithmetic: str) -> Style:
    if exact and arithmetic == "float":
        raise InputError("the float path has no exact fractions to show")
    most = limits.FLOAT_DIGITS if arithmetic == "float" else limits.NUMBER_DIGITS
    return Style(None if digits is None else whole(digits, "digits", 1, most), exact)


def render(
    result: Result, format: str, *, digits: int | None, exact: bool, notes: bool = True
) -> str:
    arithmetic = result.setting.arithmetic if isinstance(result, Analysis) else "exact"
    style = make_style(digits, exact, arithmetic)
    if one_of("format", format, FORMATS) == "json":
        return json.dumps(to_dict(result, style.digits or 15), indent=1) + "\n"
    if format == "csv":
        return to_csv(result, style)
    return WRITERS[format](_document(result, style, notes))


def notebook_html(result: Result) -> str:
    return html.fragment(_document(result, Style(), notes=True))


def _document(result: Result, style: Style, notes: bool) -> Document:
    return [
        *describe(result, style),
        *(Paragraph(f"Note: {note}") for note in result.notes if notes),
    ]
