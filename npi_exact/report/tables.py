"""Each result as a document for people to read."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import singledispatch
from itertools import groupby

from npi_exact.arithmetic.decimals import number_text
from npi_exact.diagnostic.comparison import Comparison, Verdict
from npi_exact.diagnostic.performance import Optimum, Performance
from npi_exact.diagnostic.promise import Promises
from npi_exact.diagnostic.result import Result
from npi_exact.diagnostic.roc import Roc
from npi_exact.diagnostic.totals import Classification, Totals
from npi_exact.diagnostic.verdict_map import VerdictMap
from npi_exact.report import phrases
from npi_exact.report.document import Document, Heading, Paragraph, Table
from npi_exact.report.phrases import Style

_RIGHT = ("m", "Lower", "Upper", "Empirical", "Proportion")


@singledispatch
def describe(result: Result, style: Style) -> Document:
    raise TypeError(f"there is no report for {type(result).__name__}")


@describe.register
def _comparison(result: Comparison, style: Style) -> Document:
    criterion = phrases.criterion_sentence(result)
    opening = [*phrases.setting_sentences(result.setting), criterion]
    document: Document = [
        *map(Paragraph, opening),
        _table([_row(r, r, style) for r in result.results]),
    ]
    if others := [_row(r, other, style) for r in result.results for other in r.others]:
        document += [Paragraph("Other thresholds that reach the same maximum:"), _table(others)]
    return [*document, *map(Paragraph, phrases.verdict_sentences(result.comparisons))]


@describe.register
def _totals(result: Totals, style: Style) -> Document:
    weights = phrases.per_group(result.weights, result.study.groups)
    criterion = (
        f"Total: the correct diagnoses among m future individuals per group, weighted {weights}."
    )
    opening = [*phrases.setting_sentences(result.setting), criterion]
    cuts = []
    for (test, _), found in groupby(result.results, lambda r: (r.test, r.thresholds)):
        same = list(found)
        m = phrases.runs([r.m for r in same])
        cuts.append({"Test": test, "m": m, **_cut_cells(same[0], same[0].n)})
    leads = [
        {
            "Event": f"{lead.tests[0]} {relation} {lead.tests[1]}",
            "m": phrases.sizes(lead.m),
            "Lower": style.for_people(bounds.lower),
            "Upper": style.for_people(bounds.upper),
        }
        for lead in result.comparisons
        for relation, bounds in (("more than", lead.greater), ("at least", lead.at_least))
    ]
    return [*map(Paragraph, opening), _table(cuts), _table(leads)]


@describe.register
def _roc(result: Roc, style: Style) -> Document:
    opening = phrases.study_sentences(result.study)
    if falling := phrases.decreasing_tests(result.study):
        opening.append(f"Decreasing: {phrases.series(falling)}.")
    opening.append(f"{result.measure}: the probability that the groups' next results are in order.")
    rows = [
        {
            "Test": r.test,
            "Lower": style.for_people(r.lower),
            "Empirical": style.for_people(r.empirical),
            "Upper": style.for_people(r.upper),
        }
        for r in result.results
    ]
    return [*map(Paragraph, opening), _table(rows)]


@describe.register
def _promises(result: Promises, style: Style) -> Document:
    question = (
        "Proportion: the largest share of every group's m future individuals that is right with"
        f" a lower probability of at least {number_text(result.probability)}."
    )
    rows = [
        {
            "Test": promise.performance.test,
            "m": "",
            "Proportion": number_text(promise.proportion) if promise.proportion else "none",
        }
        | _row(promise.performance, promise.performance, style)
        for promise in result.results
    ]
    return [*map(Paragraph, [*phrases.setting_sentences(result.setting), question]), _table(rows)]


@describe.register
def _map(result: VerdictMap, style: Style) -> Document:
    groups, (m,) = result.study.groups, result.setting.sizes
    opening = phrases.setting_sentences(result.setting)
    opening.append(
        f"With m = {phrases.sizes(m)}, rows are alpha, the share of {groups[0]} to get right, and"
        f" columns are beta, the share of {groups[1]}. Each also stands for the shares down to the"
        " one before it."
    )
    if result.other_proportions:
        opening.append(f"Fixed: {phrases.per_group(result.other_proportions, groups[2:])}.")
    document: Document = list(map(Paragraph, opening))
    alphas, betas = ([number_text(Fraction(v + 1, size)) for v in range(size)] for size in m[:2])
    for (a, b), cells in phrases.by_pair(result.comparisons).items():
        marks = list(map(_mark, cells))
        rows = [[alpha, *marks[i * m[1] : (i + 1) * m[1]]] for i, alpha in enumerate(alphas)]
        tally = Counter(marks)
        document += [
            Heading(f"{a} against {b}"),
            Table(["alpha", *betas], rows, "r" * (m[1] + 1)),
            Paragraph(f"Cells with {a} better: {tally['A']} strong (A), {tally['a']} weak (a)."),
            Paragraph(f"Cells with {b} better: {tally['B']} strong (B), {tally['b']} weak (b)."),
            Paragraph(f"Cells with no indication: {tally['.']} (.)."),
        ]
    return document


def _mark(verdict: Verdict) -> str:
    if verdict.better is None:
        return "."
    letter = "ab"[verdict.tests.index(verdict.better)]
    return letter.upper() if verdict.indication == "strong" else letter


def _row(result: Performance, choice: Optimum, style: Style) -> dict[str, str]:
    return {
        "Test": result.test,
        "m": phrases.sizes(result.m),
        "Required": phrases.joined(result.required),
        **_cut_cells(choice, result.n),
        "Lower": style.for_people(choice.lower),
        "Upper": style.for_people(choice.upper),
    }


def _cut_cells(cut: Optimum | Classification, n: Sequence[int]) -> dict[str, str]:
    cells = {"Threshold": phrases.values(cut.thresholds), "Gap": phrases.gaps(cut.thresholds)}
    return (cells if cut.thresholds else {}) | {"Correct": phrases.counts(cut.correct, n)}


def _table(rows: Sequence[dict[str, str]]) -> Table:
    align = "".join("r" if name in _RIGHT else "l" for name in rows[0])
    return Table(list(rows[0]), [list(row.values()) for row in rows], align)
