"""A map as a document and as flat rows."""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from typing import TYPE_CHECKING

from npi_exact.analyses import phrases
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Heading, Paragraph, Table
from npi_exact.report.fields import Json, Style, sizes_text

if TYPE_CHECKING:
    from npi_exact.analyses.map.mathematics import VerdictMap

# Beyond so many, the shares would not fit over the columns of a terminal.
_MOST_SHARES = 12


def describe(result: VerdictMap, style: Style) -> Document:
    groups, (m,) = result.study.groups, result.plan.m
    alphas, betas = ([number_text(Fraction(v + 1, size)) for v in range(size)] for size in m[:2])
    across = f"beta, the share of {groups[1]}"
    if m[1] > _MOST_SHARES:
        betas = [str(v + 1) for v in range(m[1])]
        across = f"the number of {groups[1]}, which is beta times {m[1]}"
    legend = [
        f"With m = {sizes_text(m)}, rows are alpha, the share of {groups[0]} to get right, and"
        f" columns are {across}. Each also stands for the shares down to the one before it."
    ]
    if result.other_proportions:
        legend.append(f"Fixed: {phrases.per_group(result.other_proportions, groups[2:])}.")
    document: Document = list(map(Paragraph, [*phrases.plan_sentences(result.plan), *legend]))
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
    return document


def records(result: VerdictMap, style: Style) -> list[Json]:
    indications = phrases.indication_columns(result.results, result.comparisons)
    rows = []
    for cell, over in zip(result.results, indications, strict=True):
        shares = (*map(Fraction, cell.required[:2], cell.m), *result.other_proportions)
        rows.append(phrases.record(result.plan, cell, shares, style) | over)
    return rows
