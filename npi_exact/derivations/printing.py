"""A derivation as text, Markdown or a LaTeX document."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.str import StrPrinter

from npi_exact.arithmetic.decimals import for_people
from npi_exact.arithmetic.integers import integer_text, plain
from npi_exact.derivations.steps import Section, Step
from npi_exact.errors import one_of
from npi_exact.output import latex
from npi_exact.output.document import Block, Document, Equation, Heading, Paragraph, Table
from npi_exact.output.markdown import to_markdown
from npi_exact.output.text import to_text

WRITERS: dict[str, Callable[[Document], str]] = {
    "text": to_text,
    "markdown": to_markdown,
    "latex": latex.to_latex_document,
}
_LONGEST_INTEGER = 20
_YES = {True: "yes", False: ""}


def render(opening: list[str], sections: Iterable[Section], format: str) -> str:
    write = WRITERS[one_of("format", format, WRITERS)]
    body = [block for section in sections for block in _section(section)]
    lines = (line for block in body if isinstance(block, Equation) for line in block.plain)
    if any("[" in right for _, _, right in lines):
        opening.append("A long number is shortened, with its number of digits in brackets.")
    return write([Heading("Derivation"), *map(Paragraph, opening), *body])


def _section(section: Section) -> Iterator[Block]:
    yield Heading(section.title)
    for step in section.steps:
        yield Paragraph(step.reason)
        if step.expressions:
            yield Equation(_lines(step, _Plain()), _lines(step, _Latex()))
    if orderings := section.orderings:
        lower, upper = sum(o.lower for o in orderings), sum(o.upper for o in orderings)
        yield Paragraph(
            f"These are all {len(orderings)} orderings of the past (x) and future (o) results."
            f" {lower} count toward the lower probability, and {upper} toward the upper."
        )
        rows = [[o.pattern, _YES[o.lower], _YES[o.upper]] for o in orderings]
        yield Table(["Ordering", "Lower", "Upper"], rows, "lll")


def _lines(step: Step, printer: "_Plain | _Latex") -> list[tuple[str, str, str]]:
    first, *rest = step.expressions
    if not rest:
        relation = printer.relations[first.rel_op]
        return [
            ("", " " * len(relation), printer.valued(first.lhs)),
            ("", relation, printer.valued(first.rhs)),
        ]
    texts = [*map(printer.doprint, rest[:-1]), printer.valued(rest[-1])]
    return [(printer.doprint(first) if i == 0 else "", "=", text) for i, text in enumerate(texts)]


def _shortened(number: int, dots: str, length: str) -> str:
    text = integer_text(number)
    return (
        text if len(text) <= _LONGEST_INTEGER else text[:6] + dots + text[-3:] + length % len(text)
    )


def _decimal(value: Any) -> str:
    return for_people(plain(value)) if value.is_Rational and not value.is_Integer else ""


class _AsWritten:
    """Prints n + 1 - j, where SymPy would print -j + n + 1."""

    def _as_ordered_terms(self, total: Any, order: Any = None) -> list[Any]:
        return sorted(
            total.args, key=lambda t: (t.could_extract_minus_sign(), t.is_Number, t.sort_key())
        )


class _Plain(_AsWritten, StrPrinter):  # type: ignore[misc]
    @property
    def relations(self) -> dict[str, str]:
        return {">": ">", "<=": "<="}

    def _print_Integer(self, value: Any) -> str:
        return _shortened(value.p, "...", "[%d]")

    def _print_Rational(self, value: Any) -> str:
        return "/".join(self._print(sympy.Integer(part)) for part in (value.p, value.q))

    def valued(self, value: Any) -> str:
        decimal = _decimal(value)
        return str(self.doprint(value)) + (f" (about {decimal})" if decimal else "")


class _Latex(_AsWritten, LatexPrinter):  # type: ignore[misc]
    @property
    def relations(self) -> dict[str, str]:
        return {">": ">", "<=": r"\leq"}

    def _print_Rational(self, value: Any) -> str:
        top, bottom = (_shortened(part, r"{\ldots}", "_{[%d]}") for part in (value.p, value.q))
        return top if value.q == 1 else rf"\frac{{{top}}}{{{bottom}}}"

    def valued(self, value: Any) -> str:
        decimal = latex.number(_decimal(value))
        return str(self.doprint(value)) + (rf" \; (\approx {decimal})" if decimal else "")
