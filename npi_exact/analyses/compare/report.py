"""A comparison as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Iterable

from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.assessment import phrases
from npi_exact.assessment.performance_rows import (
    held_out_sentences,
    indication_columns,
    record,
    table_row,
    table_rows,
)
from npi_exact.assessment.verdicts import Outcome, Verdict
from npi_exact.output.document import Document, Paragraph, Table
from npi_exact.output.forms import Json
from npi_exact.output.style import Style


def describe(result: Comparison, style: Style) -> Document:
    opening = [*phrases.plan_sentences(result.plan), criterion_sentence(result)]
    document: Document = [
        *map(Paragraph, opening),
        Table.of(table_rows(result.results, style)),
        *map(Paragraph, held_out_sentences(result.results)),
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
    for tests, found in phrases.by_pair(verdicts).items():
        sentences += _sentences(tests, [(v.m, Outcome(v.indication, v.better)) for v in found])
        differing = [
            (v.m, v.held_out)
            for v in found
            if v.held_out and v.held_out != Outcome(v.indication, v.better)
        ]
        if differing:
            sentences.append(f"Held out, that differs. {' '.join(_sentences(tests, differing))}")
    return sentences


def _sentences(
    tests: tuple[str, str], outcomes: list[tuple[tuple[int, ...], Outcome]]
) -> list[str]:
    sizes: dict[tuple[str | None, str], list[tuple[int, ...]]] = defaultdict(list)
    for m, outcome in outcomes:
        sizes[outcome.better, outcome.indication].append(m)
    sentences = []
    for better, worse in (tests, tests[::-1]):
        parts = [
            f"{strength} for m = {phrases.runs(found)}"
            for strength in ("strong", "weak")
            if (found := sizes[better, strength])
        ]
        if parts:
            sentences.append(f"{better} better than {worse}: {'; '.join(parts)}.")
    if undecided := sizes[None, "none"]:
        sentences.append(
            f"No indication between {' and '.join(tests)} for m = {phrases.runs(undecided)}."
        )
    return sentences
