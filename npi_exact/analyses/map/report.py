"""A map as a document and as flat rows."""

from collections import Counter
from fractions import Fraction

from npi_exact.analyses.map.mathematics import VerdictMap
from npi_exact.analyses.pipeline.rows import papers_criterion
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.core.arithmetic import Probability
from npi_exact.core.decimals import number_text
from npi_exact.errors import Advice, InputError, option
from npi_exact.report.document import Aside, Caveat, Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, sizes_text
from npi_exact.report.tables import Definition, NumericCell, Table, column

# Beyond so many, the proportions would not fit over the columns of a terminal.
_MOST_PROPORTIONS = 12


def describe(result: VerdictMap[Probability], style: Style) -> Document:
    """The report: which test wins most cells, and then a grid of letters for each pair shown."""
    if style.digits or style.exact:
        name = option("digits" if style.digits else "exact")
        raise InputError(f"{name} has no effect on a map: only JSON and CSV have its probabilities")
    groups, (m,) = result.study.groups, result.plan.m
    alphas, betas = ([number_text(Fraction(v + 1, size)) for v in range(size)] for size in m[:2])
    across = f"Each is a value of beta, the proportion of {groups[1]} to classify correctly."
    if m[1] > _MOST_PROPORTIONS:
        betas = [str(v + 1) for v in range(m[1])]
        across = f"Each is the number of the next {m[1]} in {groups[1]} to classify correctly."
    down = (
        f"The proportion of the next {m[0]} in {groups[0]} to classify correctly. Each proportion"
        " also stands for those down to the one before it."
    )
    cells = (
        "A or a: the first test is more likely to do both, by a strong or a weak indication. B or"
        " b: the second is. A dot: neither. Strong: one test's lower probability, by nonparametric"
        " predictive inference (NPI), is above the other's upper. Weak: both its bounds are larger."
    )
    wins, pairs = _wins(result), list(result.outcomes)
    fixed = []
    if result.other_proportions:
        fixed.append(
            f"Fixed proportions: {phrases.per_group(result.other_proportions, groups[2:])}."
        )
    if style.layout == "short" and len(result.study.tests) > 2:
        pairs = [_closest_pair(result, max(result.study.tests, key=wins.__getitem__))]
    document: Document = [
        *opening.against_chance(result._chance, result.study),
        Paragraph(_answer(result, wins)),
        *methods.uncorrected_weights(result.study),
        Caveat(
            "A map is not corrected for optimism, and does not allow for chance. The analysis"
            " compare does both."
        ),
    ]
    for a, b in pairs:
        key = {(a, "strong"): "A", (a, "weak"): "a", (b, "strong"): "B", (b, "weak"): "b"}
        marks = [
            key[cell.better, cell.indication] if cell.better else "."
            for cell in result.outcomes[a, b]
        ]
        columns = [column("alpha", map(NumericCell, alphas), means=down)]
        for i, beta in enumerate(betas):
            of_beta = column(beta, map(NumericCell, marks[i :: m[1]]))
            columns.append(of_beta._replace(definition=Definition("Columns", f"{across} {cells}")))
        tally = Counter(marks)
        notes = [
            f"Cells with {a} better: {tally['A']} strong (A), {tally['a']} weak (a).",
            f"Cells with {b} better: {tally['B']} strong (B), {tally['b']} weak (b).",
            f"Cells with no indication: {tally['.']} (.).",
        ]
        caption = f"Verdicts of {a} against {b}, for m = {sizes_text(m)}."
        document += [Heading(f"{a} against {b}"), Table.of(columns, caption, notes + fixed)]
    if len(pairs) < len(result.outcomes):
        note = f"That is the first test and its closest rival. {option('layout', 'long')} has all."
        document.append(Aside(style.worded(Advice(note))))
    return shared_columns.with_sizes(document, result.study) + methods.closing(
        result.study, methods.plan_sentences(result.plan)
    )


def _wins(result: VerdictMap[Probability]) -> Counter[str | None]:
    """In how many cells each test is better than every other. The key None counts the rest."""
    tests, wins = result.study.tests, Counter[str | None]()
    for cell in zip(*result.outcomes.values(), strict=True):
        beaten = Counter(conclusion.better for conclusion in cell if conclusion.better)
        wins[next((test for test in beaten if beaten[test] == len(tests) - 1), None)] += 1
    return wins


def _closest_pair(result: VerdictMap[Probability], first: str) -> tuple[str, str]:
    """The first test and the one that it beats in the fewest cells."""
    return min(
        (pair for pair in result.outcomes if first in pair),
        key=lambda pair: sum(cell.better == first for cell in result.outcomes[pair]),
    )


def _answer(result: VerdictMap[Probability], wins: Counter[str | None]) -> str:
    parts = [f"{test or 'no test'} for {count}" for test, count in wins.most_common()]
    return (
        f"Of the {wins.total()} criteria with m = {sizes_text(result.plan.m[0])}, the test that"
        f" ranks first is {phrases.some(parts)}. A criterion is a proportion of each group to"
        " classify correctly."
    )


def records(result: VerdictMap[Probability], style: Style) -> list[Json]:
    indications = flat_rows.indication_columns(result.results, result.comparisons)
    rows = []
    for cell, over in zip(result.results, indications, strict=True):
        proportions = (
            *map(Fraction, papers_criterion(cell).required[:2], cell.m),
            *result.other_proportions,
        )
        rows.append(flat_rows.record(result.plan, cell, proportions, style) | over)
    return rows
