"""A comparison as a document and as flat rows."""

from collections.abc import Iterable

from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.assessment import phrases
from npi_exact.assessment.performance_rows import indication_columns, record, table_row
from npi_exact.assessment.verdicts import Verdict
from npi_exact.output.document import Document, Paragraph, Table
from npi_exact.output.forms import Json
from npi_exact.output.style import Style


def describe(result: Comparison, style: Style) -> Document:
    opening = [*phrases.plan_sentences(result.plan), criterion_sentence(result)]
    document: Document = [
        *map(Paragraph, opening),
        Table.of([table_row(r, style) for r in result.results]),
    ]
    if others := [table_row(r, style, other) for r in result.results for other in r.others]:
        document += [Paragraph("Other thresholds that reach the same maximum:"), Table.of(others)]
    return [*document, *map(Paragraph, verdict_sentences(result.comparisons))]


def records(result: Comparison, style: Style) -> list[Json]:
    indications = indication_columns(result.results, result.comparisons)
    return [
        record(result.plan, performance, result.proportions, style) | over
        for performance, over in zip(result.results, indications, strict=True)
    ]


def criterion_sentence(result: Comparison) -> str:
    shares = phrases.per_group(result.proportions, result.study.groups)
    sentence = f"Criterion: the share right among m future individuals is at least {shares}."
    if result.empirical:
        sentence += " These are the observed shares: in each group, the smallest of any test."
    return sentence


def verdict_sentences(verdicts: Iterable[Verdict]) -> list[str]:
    sentences = []
    for (a, b), found in phrases.by_pair(verdicts).items():
        for better, worse in ((a, b), (b, a)):
            parts = [
                f"{strength} for m = {phrases.runs(m)}"
                for strength in ("strong", "weak")
                if (m := [v.m for v in found if (v.better, v.indication) == (better, strength)])
            ]
            if parts:
                sentences.append(f"{better} better than {worse}: {'; '.join(parts)}.")
        if m := [verdict.m for verdict in found if verdict.better is None]:
            sentences.append(f"No indication between {a} and {b} for m = {phrases.runs(m)}.")
    return sentences
