"""A map, worked through: one cell in full, another in brief, and then the verdicts of all."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import combinations
from typing import Any

from npi_exact.analyses.map.mathematics import VerdictMap, verdict_map
from npi_exact.analyses.pipeline.rows import papers_criterion, values_text
from npi_exact.analyses.pipeline.verdicts import Verdict
from npi_exact.analyses.reporting import methods, phrases
from npi_exact.core.decimals import number_text
from npi_exact.data.study import Study
from npi_exact.report.tables import Table
from npi_exact.symbolic.analyses import compare
from npi_exact.symbolic.derivations import criterion_steps
from npi_exact.symbolic.derivations.derivation import Derivation, derivation_of
from npi_exact.symbolic.derivations.pictures import Diagnosis
from npi_exact.symbolic.derivations.sentences import Explanations, paragraph, prose
from npi_exact.symbolic.derivations.steps import Section, Step, prefixed

_WIDEST_TABLE = 20


def derive(study: Study, *, other_proportions: Any = None, **options: Any) -> Derivation:
    """Derive a map from its middle cell, which is worked through as a comparison."""
    result = verdict_map(study, other_proportions=other_proportions, **options)
    ((m_x, m_y, *_),) = result.plan.m
    v, w = m_x // 2 + 1, m_y // 2 + 1
    proportions = Fraction(v, m_x), Fraction(w, m_y), *result.other_proportions
    cell = compare.derive(study, proportions=proportions, held_out=False, **options)
    idea = prose(
        "Let $alpha$ and $beta$ be the proportions of the first two groups that must be correctly"
        f" classified, among the next {m_x} and {m_y} individuals. They matter"
        f" only through the required counts, which are whole. So there are ${m_x} * {m_y}$"
        " different criteria, the cells of the map. We work out one cell in full:"
        f" $alpha = {number_text(proportions[0])}$ and $beta = {number_text(proportions[1])}$."
    )
    opening = [*methods.plan_sentences(result.plan), idea]
    if any(row.method in ("lower", "upper") for row in result.results):
        opening.append("Thresholds that maximise a probability are chosen afresh for each cell.")
    if result.other_proportions:
        opening.append(f"Fixed: {phrases.per_group(result.other_proportions, study.groups[2:])}.")
    corners = [corner for corner in ((1, m_y), (m_x, 1)) if corner != (v, w)]
    another = [Section("Another cell", tuple(_another(result, *corners[0])))] if corners else []
    maps = [
        Section(f"{a} against {b}: every cell", tuple(_all_cells(a, b, verdicts, m_x, m_y)))
        for (a, b), verdicts in phrases.by_pair(result.comparisons).items()
    ]
    title = "Which test is better, for every criterion?"
    return derivation_of(result, title, opening, [*cell.sections, *another, *maps])


def _another(result: VerdictMap[Fraction], v: int, w: int) -> Iterator[Step]:
    """The cell with the required counts v and w, in brief: each test's bounds, and the verdicts."""
    rows = [row for row in result.results if papers_criterion(row).required[:2] == (v, w)]
    seen = Explanations()
    alpha, beta = (number_text(Fraction(*pair)) for pair in zip((v, w), rows[0].m, strict=False))
    for row in rows:
        cell = seen.once(f"Now take $alpha = {alpha}$ and $beta = {beta}$.")
        test = f"Take {row.test}, with the same counts."
        if row.thresholds:
            test = f"For this cell, {row.test} is cut at {values_text(row.thresholds)}."
        lower, upper = criterion_steps.in_brief(
            Diagnosis.of(result.plan, row, papers_criterion(row).required), seen
        )
        yield from (prefixed(paragraph(cell, test), lower), upper)
    for a, b in combinations(rows, 2):
        first, *rest = criterion_steps.verdict({a.test: a.bounds, b.test: b.bounds}, len(a.m))
        yield from (prefixed(f"Compare {a.test} with {b.test}.", first), *rest)


def _all_cells(a: str, b: str, verdicts: Sequence[Verdict], m_x: int, m_y: int) -> Iterator[Step]:
    """The step that counts a pair's verdicts over all cells, and shows them if they fit."""
    marks = {(a, "strong"): "A", (a, "weak"): "a", (b, "strong"): "B", (b, "weak"): "b"}
    cells = [marks.get((verdict.better or "", verdict.indication), ".") for verdict in verdicts]
    step = Step(
        f"The same steps for every cell find {a} better strongly (A) in {cells.count('A')} and"
        f" weakly (a) in {cells.count('a')}, and {b} better strongly (B) in {cells.count('B')} and"
        f" weakly (b) in {cells.count('b')}. The other {cells.count('.')} have no indication.",
    )
    if max(m_x, m_y) <= _WIDEST_TABLE:
        rows = [[str(v + 1), *cells[v * m_y : (v + 1) * m_y]] for v in range(m_x)]
        table = Table(["", *map(str, range(1, m_y + 1))], rows, "r" * (m_y + 1))
        legend = "Rows are the first group's required count, and columns the second's."
        step = replace(step, reason=f"{step.reason} {legend}", table=table)
    yield step
