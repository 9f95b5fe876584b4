"""Promises as a document and as flat rows."""

from npi_exact.analyses.promise.mathematics import Promises
from npi_exact.arithmetic.decimals import number_text
from npi_exact.assessment import phrases
from npi_exact.assessment.performance_rows import record, table_row
from npi_exact.output.document import Document, Paragraph, Table
from npi_exact.output.forms import Json, cells, columns
from npi_exact.output.style import Style


def describe(result: Promises, style: Style) -> Document:
    question = (
        "Proportion: the largest share of every group's m future individuals that is right with"
        f" a lower probability of at least {number_text(result.probability)}."
    )
    rows = [
        cells(promise.performance, style, "test", "m")
        | cells(promise, style, "proportion")
        | table_row(promise.performance, style)
        for promise in result.results
    ]
    return [*map(Paragraph, [*phrases.plan_sentences(result.plan), question]), Table.of(rows)]


def records(result: Promises, style: Style) -> list[Json]:
    return [
        record(result.plan, promise.performance, (), style) | columns(promise, style, "proportion")
        for promise in result.results
    ]
