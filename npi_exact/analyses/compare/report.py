"""A comparison as a document and as flat rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from npi_exact import limits
from npi_exact.analyses.compare.mathematics import Comparison
from npi_exact.analyses.compare.resampling import Resampling, Spread, VerdictCounts
from npi_exact.analyses.pipeline.performance import HeldOut, Performance
from npi_exact.analyses.pipeline.verdicts import Verdict
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.reporting.answer import INDICATIONS, Answer, criterion_table
from npi_exact.core.arithmetic import Probability
from npi_exact.errors import Advice, option
from npi_exact.report.document import Aside, Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, numbered, sizes_text
from npi_exact.report.tables import Column, NumberText, NumericCell, Table, column, wide
from npi_exact.thresholds.gaps import positive_result


def describe(result: Comparison[Probability], style: Style) -> Document:
    """The report: the answer in words, the tables that the layout asks for, and the methods."""
    answer, plan = Answer(result, style, result.against), result.plan
    is_short, is_sweep = style.layout == "short", len(plan.m) > 1
    is_panel = len(result.study.tests) > limits.TESTS_IN_PAIRS
    tables: Document = []
    if not is_sweep or is_panel or (is_short and plan.fitted_on):
        tables.append(criterion_table(answer))
    if not is_short:
        details = shared_columns.performance_details(result.results, plan, style)
        tables += [Heading("Each test in full")] if tables else []
        tables.append(Table.of(details, _caption(result)))
        tables += shared_columns.tied_thresholds(result.results, plan, style)
    elif is_sweep and not is_panel:
        tables += _sweep(result, style)
    tables += _verdicts(result, style)
    if result.resampling:
        tables += _resampling(result, result.resampling, style)
    sentences = methods.plan_sentences(plan, with_rule=is_short and is_sweep and not is_panel)
    if is_sweep or result.empirical or result.criterion_name or not is_short:
        sentences.append(criterion_sentence(result))
    if is_short and any(row.others for row in answer.rows):
        advice = f"Other thresholds reach the same maximum: {option('layout', 'long')} lists them."
        sentences.append(style.worded(Advice(advice)))
    sentences += methods.inference_sentences(result, "the delta method")
    return [
        *_opening(answer),
        *shared_columns.with_sizes(tables, result.study),
        *methods.closing(result.study, sentences),
    ]


def _opening(answer: Answer[Performance[Probability], HeldOut[Probability]]) -> Iterator[Paragraph]:
    result, ranking, study = answer.result, answer.ranking, answer.result.study
    name = opening.names(list(answer.by_test.values()), study)
    figures = partial(opening.combination_by_criterion, study=study, style=answer.style)
    yield from opening.combinations(answer, figures)
    yield from opening.against_chance(result.chance, study)
    yield from opening.over_sweep(result)
    standing = list(opening.standing(result, ranking, name, f"for m = {sizes_text(ranking.m)}"))
    yield from standing
    is_named = len(standing) == 1 and ranking.leaders == (ranking.test,)
    yield from opening.of_criterion(answer, "it" if is_named else name(ranking.test))


def _caption(result: Comparison[Probability]) -> str:
    return f"NPI lower and upper probabilities of each test. {criterion_sentence(result)}"


def _sweep(result: Comparison[Probability], style: Style) -> Document:
    """A row for each m: of the tests' bounds side by side, or of all about one test."""
    rows, plan = result.results, result.plan
    test, *thresholds = shared_columns.tests_and_thresholds(rows, plan)
    columns = [test, shared_columns.future_sizes(rows), *shared_columns.required_counts(rows)]
    bounds = shared_columns.criterion_bounds(rows, plan, style, phrases.meets_for_any_m(rows[0]))
    if len(result.study.tests) > 1:
        advice = f"{option('layout', 'long')} adds each test's thresholds and counts."
        table = Table.of([*columns, *bounds], _caption(result))
        return [*wide(table), Aside(style.worded(Advice(advice)))]
    columns += [*thresholds, *shared_columns.observed_counts(rows, plan), *bounds]
    columns += shared_columns.criterion_intervals(rows, result.study)
    return [Table.of(columns, _caption(result))]


def _verdicts(result: Comparison[Probability], style: Style) -> Document:
    """The pairs in sentences. Unasked, the short layout has them only for a sweep's leaders."""
    is_short, is_sweep = style.layout == "short", len(result.plan.m) > 1
    if is_short and not (is_sweep or result.all_pairs):
        return []
    if not result._lists_pairs(limits.TESTS_IN_PAIRS):
        advice = f"For pairs of tests, give {option('against')} or {option('all_pairs')}."
        return [Aside(style.worded(Advice(advice)))]
    verdicts = result.comparisons
    if is_short and result.against is None and not result.all_pairs:
        leaders = {
            test for ranking in result.rankings for test in (*ranking.unbeaten, *ranking.leaders)
        }
        verdicts = tuple(verdict for verdict in verdicts if leaders.intersection(verdict.tests))
    if not verdicts:
        return []
    meaning = INDICATIONS + (
        " Significant: the two-sided p is at most 0.05." * bool(result._inference)
    )
    return [Heading("Verdicts"), *map(Paragraph, (*_verdict_sentences(result, verdicts), meaning))]


def records(result: Comparison[Probability], style: Style) -> list[Json]:
    """A flat row for each test and m, with its indications over the other tests."""
    indications = flat_rows.indication_columns(result.results, result.stored_comparisons)
    rankings = {ranking.m: ranking for ranking in result.rankings}
    unbeaten = {(test, ranking.m) for ranking in result.rankings for test in ranking.unbeaten}
    verdicts = {
        (frozenset(verdict.tests), verdict.m): verdict for verdict in result.stored_comparisons
    }
    rows, resampled = [], _resampling_columns(result, style)
    for performance, indication_over in zip(result.results, indications, strict=True):
        row = (
            flat_rows.record(result.plan, performance, result.proportions or (), style)
            | indication_over
        )
        row["unbeaten"] = (performance.test, performance.m) in unbeaten
        if performance.interval and len(result.study.tests) > 1:
            for rival in [
                name.removeprefix("over_") for name in indication_over if name.startswith("over_")
            ]:
                verdict = verdicts.get((frozenset((performance.test, rival)), performance.m))
                is_ahead = bool(verdict and verdict.better == performance.test and verdict.firm)
                row |= flat_rows.significance_columns(rival, verdict, is_ahead, style)
            ranking = rankings[performance.m]
            is_first = ranking.test == performance.test and ranking.order[0] == performance.test
            row["firmly_best"] = is_first and bool(ranking.firm and ranking.beats_chance)
        rows.append(row | resampled[performance.test, performance.m])
    blank = dict.fromkeys(name for row in rows for name in row) if result.resampling else {}
    return [blank | row for row in rows]


def _resampling_columns(result: Comparison[Probability], style: Style) -> dict[object, Json]:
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


def criterion_sentence(result: Comparison[Probability]) -> str:
    if result.proportions is None:
        return f"The criterion is the function {result.criterion_name}."
    proportions = phrases.per_group(result.proportions, result.study.groups)
    sentence = (
        "Criterion: the proportion correctly classified among m future individuals is at least"
        f" {proportions}."
    )
    if result.empirical:
        sentence += " These are the observed proportions: in each group, the smallest of any test."
    return sentence


def _verdict_sentences(
    result: Comparison[Probability], verdicts: Iterable[Verdict]
) -> Iterator[str]:
    """For each pair, the values of m for which either test is better, or neither."""
    digits, is_sweep = phrases.p_digits(result), len(result.plan.m) > 1
    for tests, of_pair in phrases.by_pair(verdicts).items():
        for better, worse in (tests, tests[::-1]):
            wins = [verdict for verdict in of_pair if verdict.better == better]
            sizes = {
                "strong": [verdict.m for verdict in wins if verdict.indication == "strong"],
                "weak": [verdict.m for verdict in wins if verdict.indication == "weak"],
                "significant": [verdict.m for verdict in wins if is_sweep and verdict.firm],
            }
            parts = [f"{word} for m = {phrases.runs(m)}" for word, m in sizes.items() if m]
            if wins and wins[0].firm is not None and not sizes["significant"]:
                parts.append(
                    "not significant" if is_sweep else phrases.significance(wins[0], digits)
                )
            if parts:
                yield f"{better} better than {worse}: {'; '.join(parts)}."
        if undecided := [verdict.m for verdict in of_pair if verdict.better is None]:
            p = "" if is_sweep else phrases.p_text(of_pair[0].p_value, digits)
            sizes_and_p = f"m = {phrases.runs(undecided)}{p and f' ({p})'}"
            yield f"No indication between {' and '.join(tests)} for {sizes_and_p}."


def _resampling(result: Comparison[Probability], resampling: Resampling, style: Style) -> Document:
    """The section on how the verdicts and the thresholds vary over the resamples."""
    document: Document = [
        Heading("Resampling"),
        Paragraph(
            f"This is a simulation, with seed {resampling.seed}. Each of {resampling.resamples:,}"
            " resamples draws every group's people with replacement, and fits the thresholds anew."
        ),
    ]
    if resampling.verdicts and not result.study.paired:
        document.append(Paragraph("The study is not paired, so each test has draws of its own."))
    if resampling.verdicts and result._lists_pairs(limits.TESTS_IN_PAIRS):
        caption = f"How often each verdict came up in {resampling.resamples:,} bootstrap resamples."
        document.append(Table.of(_verdict_counts(resampling.verdicts), caption))
    rows = Answer(result, style).rows
    # A binary test has only one threshold, so it has no spread to show.
    shown = {
        row.test
        for row in rows
        if not positive_result(result.study.marker(row.test), row.thresholds)
    }
    if spreads := [spread for spread in resampling.thresholds if spread.test in shown]:
        caption = f"The thresholds in {resampling.resamples:,} bootstrap resamples."
        document.append(Table.of(_spreads(spreads), caption))
    return document


def _verdict_counts(rows: Sequence[VerdictCounts]) -> list[Column]:
    numbers = ((row.strong[0], row.weak[0], row.none, row.weak[1], row.strong[1]) for row in rows)
    headings = "A strong", "A weak", "None", "B weak", "B strong"
    means = f"The resamples with that indication for test A, for neither, or for B. {INDICATIONS}"
    return [
        column("A", (row.tests[0] for row in rows), means="The two tests."),
        column("B", (row.tests[1] for row in rows), means="The two tests."),
        shared_columns.m_column(sizes_text(row.m) for row in rows),
        *(
            column(heading, map(NumericCell, counts), means=means)
            for heading, counts in zip(headings, zip(*numbers, strict=True), strict=True)
        ),
    ]


def _spreads(rows: Sequence[Spread]) -> list[Column]:
    means = "The 2.5%, 50% and 97.5% quantiles of the threshold over the resamples."
    return [
        shared_columns.test_names(rows),
        shared_columns.m_column(sizes_text(row.m) for row in rows),
        *(
            column(end.title(), (phrases.joined(getattr(row, end)) for row in rows), means=means)
            for end in ("low", "median", "high")
        ),
    ]
