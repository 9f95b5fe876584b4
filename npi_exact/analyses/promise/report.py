"""Promises as a document and as flat rows."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from npi_exact import limits
from npi_exact.analyses.pipeline.performance import HeldOut, Performance
from npi_exact.analyses.promise.mathematics import Promise, Promises
from npi_exact.analyses.reporting import flat_rows, methods, opening, phrases, shared_columns
from npi_exact.analyses.reporting.answer import Answer, criterion_table
from npi_exact.core.arithmetic import Probability
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Heading, Paragraph
from npi_exact.report.fields import Json, Style, columns, sizes_text
from npi_exact.report.tables import Column, NumericCell, Table, column, wide

_Answer = Answer[Performance[Probability], HeldOut[Probability]]


def describe(result: Promises[Probability], style: Style) -> Document:
    """The report: the promise to make, each test at that proportion, and each test's own."""
    answer, plan = Answer(result, style), result.plan
    by_key = {
        (promise.performance.test, promise.performance.m): promise for promise in result.results
    }
    largest = _proportions(result, [by_key[row.test, row.m] for row in answer.rows])
    tables: Document = [criterion_table(answer, [largest])]
    caption = "The largest proportion that each test can promise."
    if style.layout != "short":
        rows = [promise.performance for promise in result.results]
        test, m, *details = shared_columns.performance_details(rows, plan, style)
        columns = [test, m, _proportions(result, result.results), *details]
        tables += [Heading("Each test at its own proportion"), Table.of(columns, caption)]
    elif len(plan.m) > 1:
        shown = answer.rows[: limits.TESTS_IN_PAIRS]
        promises = [by_key[row.test, m] for row in shown for m in plan.m]
        rows = [promise.performance for promise in promises]
        columns = [shared_columns.test_names(rows), shared_columns.future_sizes(rows)]
        tables += wide(Table.of([*columns, _proportions(result, promises)], caption))
    sentences = methods.plan_sentences(plan, with_rule=False)
    sentences += methods.inference_sentences(result, "the delta method")
    return [
        *_opening(result, answer),
        *shared_columns.with_sizes(tables, result.study),
        *methods.closing(result.study, sentences),
    ]


def _proportions(result: Promises[Probability], promises: Sequence[Promise[Probability]]) -> Column:
    cells = (
        number_text(promise.proportion) if promise.proportion else "none" for promise in promises
    )
    means = (
        "The largest that it correctly classifies in every group with a lower probability of at"
        f" least {number_text(result.probability)}, not corrected for optimism."
    )
    return column("Proportion", map(NumericCell, cells), means=means)


def _opening(result: Promises[Probability], answer: _Answer) -> Iterator[Paragraph]:
    """The promise to make for the largest m, after that for the smallest."""
    study, rankings = result.study, {ranking.m: ranking for ranking in result.rankings}
    largest = rankings[max(rankings)]

    def of_combination(row: Performance[Probability]) -> Iterator[Paragraph]:
        (promise,) = (
            combined for combined in largest.combined if combined.performance.test == row.test
        )
        subject = f"the combination {phrases.named(promise.performance, study)}"
        yield _promise(result, subject, promise.proportion, row.m, bool(row.held_out))

    yield from opening.combinations(answer, of_combination)
    yield from opening.against_chance(result.chance, study)
    for m in dict.fromkeys((min(rankings), max(rankings))):
        ranking = rankings[m]
        name = opening.names(ranking.performances, study)
        is_named = ranking.proportion or len(study.tests) == 1
        subject = (
            name(ranking.test) if is_named else f"the {'single ' * bool(study.combinations)}tests"
        )
        yield _promise(result, subject, ranking.proportion, m, bool(ranking.held_out))
    if largest.proportion:
        yield from opening.standing(result, largest, name, "at that proportion")
        yield from opening.of_criterion(answer, largest.test)


def _promise(
    result: Promises[Probability],
    subject: str,
    proportion: Fraction | None,
    m: tuple[int, ...],
    is_corrected: bool,
) -> Paragraph:
    what = f"the proportion {number_text(proportion)}" if proportion else "no proportion"
    return Paragraph(
        f"For m = {sizes_text(m)}, {subject} can promise {what} correct in every group, with a"
        f" lower probability of at least {number_text(result.probability)}"
        f"{' once corrected for optimism' if is_corrected else ''}."
    )


def records(result: Promises[Probability], style: Style) -> list[Json]:
    return [
        flat_rows.record(result.plan, promise.performance, (), style)
        | columns(promise, style, "proportion")
        for promise in result.results
    ]
