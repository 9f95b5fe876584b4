"""A comparison as a document and as flat rows."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from npi_exact import limits
from npi_exact.analyses import phrases
from npi_exact.analyses.bootstrap import Resampling, VerdictCounts
from npi_exact.analyses.performance import Conclusion, Verdict
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, NumericCell, Paragraph, Table
from npi_exact.report.fields import Json, Style, cells, sizes_text

if TYPE_CHECKING:
    from npi_exact.analyses.compare.mathematics import Comparison, Ranking


def describe_resampling(resampling: Resampling, paired: bool, lists_pairs: bool) -> Document:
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
        key = "The resamples with each verdict on the paper's bounds, for test A or for test B"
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


_OTHERS = "Other thresholds that reach the same maximum"


def describe(result: Comparison, style: Style) -> Document:
    opening = [*phrases.plan_sentences(result.plan), criterion_sentence(result)]
    document: Document = [*map(Paragraph, opening), *_performances(result, style)]
    if others := [phrases.table_row(r, style, other) for r in result.results for other in r.others]:
        document += [Paragraph(f"{_OTHERS}:"), Table.of(others, f"{_OTHERS}.", across="")]
    advice = []
    if lists_pairs := result.lists_pairs(limits.TESTS_IN_PAIRS):
        document += _section("Verdicts", verdict_sentences(result.comparisons))
        differing = held_out_sentences(result.comparisons)
        document += _section("Where the held-out verdict differs", differing)
    else:
        advice.append(f"For pairs of tests, give {option('against')} or {option('all_pairs')}.")
    if len(result.study.tests) > 2:
        document += _section("Best test", unbeaten_sentences(result.rankings))
    if len(result.study.markers) > 1 and not result.resampling:
        advice.append(
            f"Chance alone often gives a verdict: {option('resample')} shows if these survive."
        )
    document += (Aside(style.worded(Advice(sentence))) for sentence in advice)
    if result.resampling:
        document += describe_resampling(result.resampling, result.study.paired, lists_pairs)
    return document


def _section(heading: str, sentences: Sequence[str]) -> Document:
    return [Heading(heading), *map(Paragraph, sentences)] if sentences else []


def _performances(result: Comparison, style: Style) -> Document:
    caption = f"NPI lower and upper probabilities of each test. {criterion_sentence(result)}"
    if len(result.study.tests) <= limits.TESTS_IN_PAIRS:
        return [
            Table.of(phrases.table_rows(result.results, style), caption),
            *phrases.under_table(result.results),
        ]
    ranked = [performance for ranking in result.rankings for performance in ranking.performances]
    ranks = [number for ranking in result.rankings for number in _ranks(ranking)]
    rows = [
        {"Rank": NumericCell(number)} | row
        for number, row in zip(ranks, phrases.table_rows(ranked, style), strict=True)
    ]
    for row in rows:
        row.pop("Gap", None)  # A ranking must not come in parts. JSON has the gaps.
    return [Table.of(rows, caption), *phrases.under_table(ranked, gaps=False)]


def _ranks(ranking: Ranking) -> list[int]:
    """Tests with the same bounds share a rank."""
    ranks: list[int] = []
    for _, level in groupby(ranking.performances, lambda performance: performance.bounds):
        ranks += [len(ranks) + 1] * len(list(level))
    return ranks


def records(result: Comparison, style: Style) -> list[Json]:
    indications = phrases.indication_columns(result.results, result.stored_comparisons)
    unbeaten = {(test, ranking.m) for ranking in result.rankings for test in ranking.unbeaten}
    return [
        phrases.record(result.plan, row, result.proportions, style)
        | over
        | {"unbeaten": (row.test, row.m) in unbeaten}
        for row, over in zip(result.results, indications, strict=True)
    ]


def unbeaten_sentences(rankings: Sequence[Ranking]) -> list[str]:
    """Which tests no other beats, and where that differs on the held-out bounds."""
    sentences = [f"Beaten by no other test: {_by_m((r.m, r.unbeaten) for r in rankings)}."]
    differing = [
        (r.m, r.unbeaten_held_out)
        for r in rankings
        if r.unbeaten_held_out and set(r.unbeaten_held_out) != set(r.unbeaten)
    ]
    if differing:
        sentences.append(f"Held out, that differs: {_by_m(differing)}.")
    return sentences


def _by_m(unbeaten: Iterable[tuple[tuple[int, ...], tuple[str, ...]]]) -> str:
    sizes: dict[str, list[tuple[int, ...]]] = defaultdict(list)
    for m, tests in unbeaten:
        for test in tests:
            sizes[test].append(m)
    tests_by_runs: dict[str, list[str]] = defaultdict(list)
    for test, own in sizes.items():
        tests_by_runs[phrases.runs(own)].append(test)
    return "; ".join(f"{phrases.series(own)} for m = {m}" for m, own in tests_by_runs.items())


def criterion_sentence(result: Comparison) -> str:
    shares = phrases.per_group(result.proportions, result.study.groups)
    sentence = f"Criterion: the share right among m future individuals is at least {shares}."
    if result.empirical:
        sentence += " These are the observed shares: in each group, the smallest of any test."
    return sentence


def verdict_sentences(verdicts: Iterable[Verdict]) -> list[str]:
    sentences = []
    for tests, found in phrases.by_pair(verdicts).items():
        outcomes = [(v.m, Conclusion(v.indication, v.better)) for v in found]
        sentences += _sentences(tests, outcomes, "No indication")
    return sentences


def held_out_sentences(verdicts: Iterable[Verdict]) -> list[str]:
    """The verdicts on the held-out bounds, where they are not those on the paper's."""
    sentences = []
    for tests, found in phrases.by_pair(verdicts).items():
        outcomes = [
            (v.m, v.held_out)
            for v in found
            if v.held_out and v.held_out != Conclusion(v.indication, v.better)
        ]
        sentences += _sentences(tests, outcomes, "no indication")
    return [f"Held out, {sentence}" for sentence in sentences]


def _sentences(
    tests: tuple[str, str], outcomes: list[tuple[tuple[int, ...], Conclusion]], neither: str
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
            f"{neither} between {' and '.join(tests)} for m = {phrases.runs(undecided)}."
        )
    return sentences
