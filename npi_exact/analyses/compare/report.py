"""A comparison as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby
from typing import Any

from npi_exact import limits
from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.compare.resampling import Resampling, VerdictCounts
from npi_exact.analyses.pipeline.performance import Performance
from npi_exact.analyses.pipeline.verdicts import Verdict
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered, table_columns
from npi_exact.report.tables import Column, NumericCell, Table, column, wide
from npi_exact.report.writers import NumberText


def describe(result: Comparison[Any], style: Style) -> Document:
    lists_pairs = result._lists_pairs(limits.TESTS_IN_PAIRS)
    document: Document = [*map(Paragraph, _answer(result, style)), *_tables(result, style)]
    verdicts = result.comparisons if lists_pairs else ()
    if style.layout == "short" and len(result.plan.m) > 1 and result.against is None:
        leaders = {
            test for ranking in result.rankings for test in (*ranking.unbeaten, *ranking.leaders)
        }
        verdicts = tuple(found for found in verdicts if leaders.intersection(found.tests))
    if verdicts:
        document += [Heading("Verdicts"), *map(Paragraph, _verdict_sentences(result, verdicts))]
    if not lists_pairs:
        advice = f"For pairs of tests, give {option('against')} or {option('all_pairs')}."
        document.append(Aside(style.worded(Advice(advice))))
    if result.resampling:
        document += _resampling(result.resampling, result.study.paired, lists_pairs)
    sentences = [*methods.plan_sentences(result.plan), criterion_sentence(result)]
    sentences += methods.inference_sentences(result)
    return shared_columns.with_sizes(document, result.study) + methods.closing(sentences)


def _answer(result: Comparison[Any], style: Style) -> list[str]:
    ranking, rows = opening.largest_m(result)
    row, names = result.performance(ranking.test, ranking.m), opening.names(rows)
    standing = opening.standing(result, ranking, names, opening.for_m(ranking))
    subject = "it" if len(standing) == 1 and ranking.leaders == (row.test,) else names[row.test]
    return [
        *opening.against_chance(result.chance, result.study),
        *opening.over_sweep(result),
        *standing,
        *opening.of_criterion(result, ranking, row, style, subject),
        *opening.combinations(
            result, ranking, rows, partial(opening.combination_figures, style=style)
        ),
    ]


def _tables(result: Comparison[Any], style: Style) -> Document:
    caption = f"NPI lower and upper probabilities of each test. {criterion_sentence(result)}"
    results, count, is_short = result.results, len(result.study.tests), style.layout == "short"
    if result.plan.fitted_on:
        own = [
            *table_columns(results, style, "test", "m"),
            *shared_columns.threshold_columns(results, style, gaps=False),
            *shared_columns.validation_counts(
                result.plan, results, shared_columns.prediction_intervals(results)
            ),
            *table_columns(results, style, "bounds"),
            *shared_columns.intervals(results),
        ]
        caption += " Lower, Upper and the interval are from the validation data alone."
        return [shared_columns.keyed_table(own, caption)]
    names, is_panel = ("test", "m", "required"), count > limits.TESTS_IN_PAIRS
    others = [(row, other) for row in results for other in row.others]
    if is_short and len(result.plan.m) > 1 and count > 1 and not is_panel:
        table = Table.of(table_columns(results, style, *names, "bounds"), caption)
        tied = ", and other thresholds that tie" if others else ""
        advice = f"{option('layout', 'long')} adds each test's thresholds and counts{tied}."
        return [*wide(table), Aside(style.worded(Advice(advice)))]
    own = []
    if is_panel:
        by_key = {(each.test, each.m): each for each in results}
        steps = [[by_key[test, each.m] for test in each.order] for each in result.rankings]
        results = tuple(each for step in steps for each in step)
        own = [column("Rank", (NumericCell(number) for step in steps for number in _ranks(step)))]
    # A ranking must not come in parts, so it has no gaps. JSON has them.
    own += table_columns(results, style, *names)
    own += shared_columns.performance_columns(results, style, gaps=not is_panel)
    return [
        shared_columns.keyed_table(own, caption),
        *([] if is_short or is_panel else shared_columns.gap_asides(results)),
        *shared_columns.other_optima(others, style, names, ["bounds"]),
    ]


def _ranks(ranked: list[Performance]) -> list[int]:
    """Tests with the same bounds share a rank."""
    ranks: list[int] = []
    for _, level in groupby(ranked, lambda performance: performance.bounds):
        ranks += [len(ranks) + 1] * len(list(level))
    return ranks


def records(result: Comparison[Any], style: Style) -> list[Json]:
    indications = flat_rows.indication_columns(result.results, result.stored_comparisons)
    rankings = {ranking.m: ranking for ranking in result.rankings}
    unbeaten = {(test, ranking.m) for ranking in result.rankings for test in ranking.unbeaten}
    verdicts = {(frozenset(found.tests), found.m): found for found in result.stored_comparisons}
    rows, resampled = [], _resampling_columns(result, style)
    for each, over in zip(result.results, indications, strict=True):
        row = flat_rows.record(result.plan, each, result.proportions, style) | over
        row["unbeaten"] = (each.test, each.m) in unbeaten
        if each.interval and len(result.study.tests) > 1:
            for rival in [name.removeprefix("over_") for name in over if name.startswith("over_")]:
                found = verdicts.get((frozenset((each.test, rival)), each.m))
                is_ahead = bool(found and found.better == each.test and found.firm)
                row |= flat_rows.significance_columns(rival, found, is_ahead, style)
            ranking = rankings[each.m]
            is_first = ranking.test == each.test and ranking.order[0] == each.test
            row["firmly_best"] = is_first and bool(ranking.firm and ranking.beats_chance)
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


def _verdict_sentences(result: Comparison[Any], verdicts: Iterable[Verdict]) -> Iterator[str]:
    digits, is_sweep = phrases.p_digits(result), len(result.plan.m) > 1
    for tests, found in phrases.by_pair(verdicts).items():
        for better, worse in (tests, tests[::-1]):
            own = [each for each in found if each.better == better]
            sizes = {
                "strong": [each.m for each in own if each.indication == "strong"],
                "weak": [each.m for each in own if each.indication == "weak"],
                "firm": [each.m for each in own if is_sweep and each.firm],
            }
            parts = [f"{word} for m = {phrases.runs(m)}" for word, m in sizes.items() if m]
            if own and own[0].firm is not None and not sizes["firm"]:
                parts.append("not firm" if is_sweep else phrases.firmness(own[0], digits))
            if parts:
                yield f"{better} better than {worse}: {'; '.join(parts)}."
        if undecided := [each.m for each in found if each.better is None]:
            p = "" if is_sweep else phrases.p_text(found[0].p_value, digits)
            sizes_and_p = f"m = {phrases.runs(undecided)}{p and f' ({p})'}"
            yield f"No indication between {' and '.join(tests)} for {sizes_and_p}."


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
        document += [Paragraph(f"{key}:"), Table.of(_counts(resampling.verdicts), f"{key}.")]
    if resampling.thresholds:
        own = table_columns(resampling.thresholds, Style(), "test", "m", "low", "median", "high")
        key = "The thresholds, of which 95% lie from Low to High"
        document += [Paragraph(f"{key}:"), Table.of(own, f"{key}.")]
    return document


def _counts(rows: Sequence[VerdictCounts]) -> list[Column]:
    numbers = zip(
        *((r.strong[0], r.weak[0], r.none, r.weak[1], r.strong[1]) for r in rows), strict=True
    )
    headings = "A strong", "A weak", "None", "B weak", "B strong"
    return [
        *map(column, "AB", zip(*(row.tests for row in rows), strict=True)),
        *table_columns(rows, Style(), "m"),
        *(column(h, map(NumericCell, own)) for h, own in zip(headings, numbers, strict=True)),
    ]
