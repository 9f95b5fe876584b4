"""Areas and volumes as a document and as flat rows."""

from npi_exact.analyses.roc.mathematics import Roc
from npi_exact.assessment import phrases
from npi_exact.assessment.study_phrases import study_sentences
from npi_exact.output.document import Document, Paragraph, Table
from npi_exact.output.forms import Json, cells, columns, numbered
from npi_exact.output.style import Style


def describe(result: Roc, style: Style) -> Document:
    opening = study_sentences(result.study)
    if falling := result.study.decreasing:
        opening.append(f"Decreasing: {phrases.series(falling)}.")
    opening.append(f"{result.measure}: the probability that the groups' next results are in order.")
    rows = [
        dict.fromkeys(("Test", "Lower", "Empirical", "Upper"), "")
        | cells(r, style, "test", "bounds", "empirical")
        for r in result.results
    ]
    return [*map(Paragraph, opening), Table.of(rows)]


def records(result: Roc, style: Style) -> list[Json]:
    return [
        {"test": r.test, "measure": result.measure}
        | numbered(group=result.study.groups, n=r.n)
        | dict.fromkeys(("lower", "empirical", "upper"))
        | columns(r, style, "bounds", "empirical")
        for r in result.results
    ]
