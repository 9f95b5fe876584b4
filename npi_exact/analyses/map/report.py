"""A map as a document and as flat rows."""

from collections import Counter
from fractions import Fraction
from typing import Any

from npi_exact.analyses.map.mathematics import VerdictMap
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.core.decimals import number_text
from npi_exact.errors import InputError, option
from npi_exact.report.document import Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, sizes_text
from npi_exact.report.tables import Table

# Beyond so many, the proportions would not fit over the columns of a terminal.
_MOST_SHARES = 12


def describe(result: VerdictMap[Any], style: Style) -> Document:
    if style.digits or style.exact:
        name = option("digits" if style.digits else "exact")
        raise InputError(f"{name} has no effect on a map: only JSON and CSV have its probabilities")
    groups, (m,) = result.study.groups, result.plan.m
    alphas, betas = ([number_text(Fraction(v + 1, size)) for v in range(size)] for size in m[:2])
    across = f"beta, the proportion of {groups[1]}"
    if m[1] > _MOST_SHARES:
        betas = [str(v + 1) for v in range(m[1])]
        across = f"the number of {groups[1]}, which is beta times {m[1]}"
    legend = [
        f"With m = {sizes_text(m)}, rows are alpha, the proportion of {groups[0]} to classify"
        f" correctly, and columns are {across}. Each also stands for the proportions down to the"
        " one before it."
    ]
    if result.other_proportions:
        legend.append(f"Fixed: {phrases.per_group(result.other_proportions, groups[2:])}.")
    chance = opening.against_chance(result._chance, result.study)
    document: Document = list(
        map(
            Paragraph,
            [*chance, _answer(result), *methods.uncorrected_weights(result.study), *legend],
        )
    )
    for (a, b), found in result.outcomes.items():
        key = {(a, "strong"): "A", (a, "weak"): "a", (b, "strong"): "B", (b, "weak"): "b"}
        marks = [key[cell.better, cell.indication] if cell.better else "." for cell in found]
        rows = [[alpha, *marks[i * m[1] : (i + 1) * m[1]]] for i, alpha in enumerate(alphas)]
        caption = " ".join([f"Verdicts of {a} against {b}.", *legend])
        tally = Counter(marks)
        document += [
            Heading(f"{a} against {b}"),
            Table(["alpha", *betas], rows, "r" * (m[1] + 1), caption),
            Paragraph(f"Cells with {a} better: {tally['A']} strong (A), {tally['a']} weak (a)."),
            Paragraph(f"Cells with {b} better: {tally['B']} strong (B), {tally['b']} weak (b)."),
            Paragraph(f"Cells with no indication: {tally['.']} (.)."),
        ]
    return shared_columns.with_sizes(document, result.study) + methods.closing(
        methods.plan_sentences(result.plan)
    )


def _answer(result: VerdictMap[Any]) -> str:
    """In how many cells each test is better than every other."""
    tests, wins = result.study.tests, Counter[str | None]()
    for cell in zip(*result.outcomes.values(), strict=True):
        beaten = Counter(found.better for found in cell if found.better)
        wins[next((test for test in beaten if beaten[test] == len(tests) - 1), None)] += 1
    parts = [f"{test or 'no test'} for {count}" for test, count in wins.most_common()]
    return (
        f"Of the {wins.total()} criteria with m = {sizes_text(result.plan.m[0])}, the test that"
        f" ranks first is {phrases.series(parts)}. A map is uncorrected: it allows neither for"
        " choices made on these data nor for chance. The analysis compare gives held-out bounds"
        " and p-values."
    )


def records(result: VerdictMap[Any], style: Style) -> list[Json]:
    indications = flat_rows.indication_columns(result.results, result.comparisons)
    rows = []
    for cell, over in zip(result.results, indications, strict=True):
        shares = (*map(Fraction, cell.required[:2], cell.m), *result.other_proportions)
        rows.append(flat_rows.record(result.plan, cell, shares, style) | over)
    return rows
