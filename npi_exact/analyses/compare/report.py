"""A comparison as a document and as flat rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Any

from npi_exact import limits
from npi_exact.analyses import phrases
from npi_exact.analyses.compare.resampling import Resampling, VerdictCounts
from npi_exact.analyses.performance import Performance, Verdict, verdict
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, NumericCell, Paragraph, Table, wide
from npi_exact.report.fields import Json, Style, cells, columns, numbered, sizes_text
from npi_exact.report.writers import NumberText

if TYPE_CHECKING:
    from npi_exact.analyses.compare.mathematics import Comparison, Ranking


# The answer gives the bounds of at most so many tests that lead.
_MOST_QUOTED = 3


def describe(result: Comparison[Any], style: Style) -> Document:
    lists_pairs = result.lists_pairs(limits.TESTS_IN_PAIRS)
    document: Document = [*map(Paragraph, _answer(result, style)), *_tables(result, style)]
    verdicts = result.comparisons if lists_pairs else ()
    if style.layout == "short" and len(result.plan.m) > 1 and result.against is None:
        leaders = {test for ranking in result.rankings for test in ranking.unbeaten}
        verdicts = tuple(found for found in verdicts if leaders.intersection(found.tests))
    if verdicts:
        document += [Heading("Verdicts"), *map(Paragraph, _verdict_sentences(verdicts))]
    if not lists_pairs:
        advice = f"For pairs of tests, give {option('against')} or {option('all_pairs')}."
        document.append(Aside(style.worded(Advice(advice))))
    if result.resampling:
        document += _resampling(result.resampling, result.study.paired, lists_pairs)
    methods = [*phrases.plan_sentences(result.plan), criterion_sentence(result)]
    return phrases.with_sizes(document, result.study) + phrases.closing(
        methods, result.bootstrap, len(result.study.tests) > 1
    )


def _answer(result: Comparison[Any], style: Style) -> list[str]:
    """Which test is best for which m, whether that is firm, and what to expect of it."""
    rankings = sorted(result.rankings, key=lambda ranking: ranking.m)
    by_leaders: dict[tuple[str, ...], list[Ranking]] = defaultdict(list)
    for ranking in rankings:
        by_leaders[tuple(sorted(ranking.unbeaten))].append(ranking)
    expected = [_expectation(result, ranking, style) for ranking in _quoted(rankings)]
    if len(result.study.tests) == 1:
        return expected
    sentences = [
        f"{tests[0]} is the best test for m = {m}."
        if len(tests) == 1
        else f"{phrases.some(list(tests))} share the lead for m = {m}."
        for tests, own in by_leaders.items()
        for m in [phrases.runs([ranking.m for ranking in own])]
    ]
    firm = [ranking.m for ranking in rankings if ranking.firm]
    if all(len(tests) > 1 for tests in by_leaders):
        sentences.append("No test is better than every other.")
    elif rankings[0].firm is None or (len(by_leaders) == 1 and len(firm) in (0, len(rankings))):
        best, *others = rankings[-1].performances
        rivals = [other.test for other in others if not verdict(best, other).firm]
        sentences.append(phrases.firmness(rankings[0].firm, rivals if len(others) > 1 else []))
    elif not firm:
        sentences.append("No lead is firm: chance could explain each.")
    else:
        rest = "; for the other m, chance could explain it" if len(firm) < len(rankings) else ""
        sentences.append(f"The lead is firm for m = {phrases.runs(firm)}{rest}.")
    return [" ".join(sentences), *expected]


def _quoted(rankings: list[Ranking]) -> list[Ranking]:
    """The last m at which each of the best tests leads. Of a single one, the first m too."""
    alone = [ranking for ranking in rankings if len(ranking.unbeaten) == 1]
    last = {ranking.order[0]: ranking.m for ranking in alone or rankings}
    chosen = [*last.values()][:_MOST_QUOTED] if len(last) > 1 else [rankings[0].m, *last.values()]
    return [ranking for ranking in rankings if ranking.m in chosen]


def _expectation(result: Comparison[Any], ranking: Ranking, style: Style) -> str:
    best = ranking.performances[0]
    basis = phrases.basis(result.plan, bool(ranking.held_out), [best])
    if ranking.held_out and ranking.held_out.correct != (best.held_out or best).correct:
        basis += ", allowing for its choice as the best"
    return (
        f"The probability that {phrases.enough_correct(best, result.study.groups)} is"
        f" {phrases.between(ranking.held_out or best, style)} ({basis})."
    )


def _tables(result: Comparison[Any], style: Style) -> Document:
    caption = f"NPI lower and upper probabilities of each test. {criterion_sentence(result)}"
    results, count, is_short = result.results, len(result.study.tests), style.layout == "short"
    others = [phrases.table_row(r, style, other) for r in results for other in r.others]
    if result.plan.fitted_on:
        rows = [_validation_row(result.plan.fitted_on, each, style) for each in results]
        return [Table.of(rows, f"{caption} The bounds are from the validation data alone.")]
    if is_short and len(result.plan.m) > 1 and 1 < count <= limits.TESTS_IN_PAIRS:
        rows = [cells(each, style, "test", "m", "required", "bounds") for each in results]
        tied = ", and other thresholds that tie" if others else ""
        advice = f"{option('layout', 'long')} adds each test's thresholds and counts{tied}."
        return [*wide(Table.of(rows, caption)), Aside(style.worded(Advice(advice)))]
    if count <= limits.TESTS_IN_PAIRS:
        rows = phrases.table_rows(results, style)
    else:
        ranked = [each for ranking in result.rankings for each in ranking.performances]
        ranks = [number for ranking in result.rankings for number in _ranks(ranking)]
        rows = [
            {"Rank": NumericCell(number)} | row
            for number, row in zip(ranks, phrases.table_rows(ranked, style), strict=True)
        ]
        for row in rows:
            row.pop("Gap", None)  # A ranking must not come in parts. JSON has the gaps.
    gaps = [] if is_short or count > limits.TESTS_IN_PAIRS else phrases.gap_asides(results)
    return [Table.of(rows, phrases.with_key(caption, rows)), *gaps, *phrases.other_optima(others)]


def _validation_row(fitted_on: Any, result: Performance, style: Style) -> dict[str, str]:
    row = cells(result, style, "test", "m", "required", "thresholds")
    del row["Gap"]
    fitted = fitted_on._row(result.test, result.m if result.m in fitted_on.plan.m else None)
    row["Correct, fitting"] = phrases.counts(fitted.correct, fitted.n)
    row["Correct, validation"] = phrases.counts(result.correct, result.n)
    return row | cells(result, style, "bounds")


def _ranks(ranking: Ranking) -> list[int]:
    """Tests with the same bounds share a rank."""
    ranks: list[int] = []
    for _, level in groupby(ranking.performances, lambda performance: performance.bounds):
        ranks += [len(ranks) + 1] * len(list(level))
    return ranks


def records(result: Comparison[Any], style: Style) -> list[Json]:
    indications = phrases.indication_columns(result.results, result.stored_comparisons)
    rankings = {ranking.m: ranking for ranking in result.rankings}
    unbeaten = {(test, ranking.m) for ranking in result.rankings for test in ranking.unbeaten}
    firm = {
        (found.better, found.m, *set(found.tests) - {found.better})
        for found in result.stored_comparisons
        if found.firm
    }
    rows, resampled = [], _resampling_columns(result, style)
    for each, over in zip(result.results, indications, strict=True):
        row = phrases.record(result.plan, each, result.proportions, style) | over
        row["unbeaten"] = (each.test, each.m) in unbeaten
        if result.bootstrap and len(result.study.tests) > 1:
            rivals = (name.removeprefix("over_") for name in over if name.startswith("over_"))
            row |= {f"firm_over_{rival}": (each.test, each.m, rival) in firm for rival in rivals}
            row["firmly_best"] = rankings[each.m].order[0] == each.test and rankings[each.m].firm
        rows.append(row | resampled[each.test, each.m])
    blank = dict.fromkeys(name for row in rows for name in row) if result.resampling else {}
    return [blank | row for row in rows]


def _resampling_columns(result: Comparison[Any], style: Style) -> dict[object, Json]:
    """For each test and m, its thresholds' spread and its wins, as `resamples_weak_over_CK`."""
    if not (resampling := result.resampling):
        return defaultdict(dict)
    rows: dict[object, Json] = defaultdict(lambda: columns(resampling, style, "resamples", "seed"))
    for spread in resampling.thresholds:
        for end in ("low", "median", "high"):
            values = (x.label or NumberText(x) for x in getattr(spread, end))
            rows[spread.test, spread.m] |= numbered(**{f"threshold_{end}": values})
    for counts in resampling.verdicts:
        for side, (test, rival) in enumerate((counts.tests, counts.tests[::-1])):
            rows[test, counts.m][f"resamples_strong_over_{rival}"] = counts.strong[side]
            rows[test, counts.m][f"resamples_weak_over_{rival}"] = counts.weak[side]
    return rows


def criterion_sentence(result: Comparison[Any]) -> str:
    shares = phrases.per_group(result.proportions, result.study.groups)
    sentence = (
        "Criterion: the proportion correctly classified among m future individuals is at least"
        f" {shares}."
    )
    if result.empirical:
        sentence += " These are the observed proportions: in each group, the smallest of any test."
    return sentence


def _verdict_sentences(verdicts: Iterable[Verdict]) -> Iterator[str]:
    for tests, found in phrases.by_pair(verdicts).items():
        for better, worse in (tests, tests[::-1]):
            own = [each for each in found if each.better == better]
            sizes = {
                "strong": [each.m for each in own if each.indication == "strong"],
                "weak": [each.m for each in own if each.indication == "weak"],
                "firm": [each.m for each in own if each.firm],
            }
            parts = [f"{word} for m = {phrases.runs(m)}" for word, m in sizes.items() if m]
            if own and own[0].firm is not None and not sizes["firm"]:
                parts.append("not firm")
            if parts:
                yield f"{better} better than {worse}: {'; '.join(parts)}."
        if undecided := [each.m for each in found if each.better is None]:
            yield f"No indication between {' and '.join(tests)} for m = {phrases.runs(undecided)}."


def _resampling(resampling: Resampling, paired: bool, lists_pairs: bool) -> Document:
    document: Document = [
        Heading("Resampling"),
        Paragraph(
            f"This is a simulation, with seed {resampling.seed}. Each of {resampling.resamples:,}"
            " resamples draws every group's people with replacement, and fits the thresholds anew."
        ),
    ]
    if resampling.verdicts and not paired:
        document.append(Paragraph("The study is not paired, so each test has draws of its own."))
    if resampling.verdicts and lists_pairs:
        key = "The resamples with each verdict on the NPI bounds, for test A or for test B"
        document += [
            Paragraph(f"{key}:"),
            Table.of(list(map(_counts, resampling.verdicts)), f"{key}."),
        ]
    if resampling.thresholds:
        rows = [
            cells(spread, Style(), "test", "m", "low", "median", "high")
            for spread in resampling.thresholds
        ]
        key = "The thresholds, of which 95% lie from Low to High"
        document += [Paragraph(f"{key}:"), Table.of(rows, f"{key}.")]
    return document


def _counts(counts: VerdictCounts) -> dict[str, str]:
    (a, b), (strong_a, strong_b), (weak_a, weak_b) = counts.tests, counts.strong, counts.weak
    numbers = {
        "A strong": strong_a,
        "A weak": weak_a,
        "None": counts.none,
        "B weak": weak_b,
        "B strong": strong_b,
    }
    return {"A": a, "B": b, "m": sizes_text(counts.m)} | {
        heading: NumericCell(number) for heading, number in numbers.items()
    }
