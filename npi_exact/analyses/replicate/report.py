"""A new study's prospects as a document and as flat rows."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from npi_exact import limits
from npi_exact.analyses.pipeline.rows import by_test
from npi_exact.analyses.replicate.mathematics import CRITERION_SIZE, Replication, Replications
from npi_exact.analyses.reporting import methods, phrases, shared_columns
from npi_exact.analyses.reporting.answer import left_off, shown_tests
from npi_exact.core.decimals import number_text
from npi_exact.report import fields
from npi_exact.report.document import Caveat, Document, Paragraph
from npi_exact.report.fields import Json, Style, sizes_text, to_decimals
from npi_exact.report.tables import Column, NumericCell, Table, column

_MOST_ANSWERS = 8


def question(result: Replications) -> str:
    """What the new study is to show, and by which hypothesis test."""
    level = f"at the level {number_text(result.level)}"
    if result.goals:
        goals = phrases.per_group(result.goals, result.study.groups)
        return f"a proportion correct above {goals}, by one-sided exact binomial tests {level}"
    if result.against is None:
        return f"an AUC above 1/2, by the one-sided exact rank-sum test {level}"
    rival = phrases.named(result._row(result.against, None), result.study)
    return f"more correct diagnoses than {rival}, by McNemar's one-sided exact test {level}"


def tested_sizes(result: Replications, row: Replication) -> tuple[int, ...]:
    """The sizes of the groups that a row's hypothesis test is about. McNemar's is about one."""
    assert row.m is not None
    return row.m if row.group is None else (row.m[result.study.groups.index(row.group)],)


def describe(result: Replications, style: Style) -> Document:
    """The report: each test's prospects in words and in a table, with combinations first."""
    tests = list(dict.fromkeys(row.test for row in result.results))
    shown = shown_tests(
        sorted(tests, key=lambda test: test not in result.study.combinations), style
    )
    by_name = by_test(result.results)
    rows = [row for test in shown for row in by_name[test]]
    caption = f"The probability that a new study shows {question(result)}."
    table = Table.of(
        _columns(result, rows, style), caption, left_off(len(shown), len(tests), style)
    )
    return [
        *_opening(result, rows, style),
        *shared_columns.with_sizes([table], result.study),
        *methods.closing(result.study, _methods(result)),
    ]


def _has_fitted_thresholds(result: Replications) -> bool:
    return any(phrases.has_fitted_thresholds(row, result.plan) for row in result.tests)


def _is_held_out(result: Replications, row: Replication) -> bool:
    return bool(row.held_out or (result.goals and result._row(row.test, None).held_out))


def _opening(
    result: Replications, rows: Sequence[Replication], style: Style
) -> Iterator[Paragraph]:
    """A sentence for each test at its largest m. None is put first, as that would be optimistic."""
    largest = {(row.test, row.group): row for row in sorted(rows, key=lambda row: row.m or ())}
    rows = [row for row in rows if row is largest[row.test, row.group]]
    if len(rows) <= _MOST_ANSWERS:
        yield from (Paragraph(_sentence(result, row, style)) for row in rows)
        yield Paragraph(f"Significant means that it shows {question(result)}.")
    else:
        yield Paragraph(f"The table has each test's prospects of showing {question(result)}.")
    if len({row.test for row in rows}) > 1:
        yield Caveat(
            "Each answer is for a test named in advance. The best of several is optimistic."
        )
    is_fitted = result.study._fitted_combinations or _has_fitted_thresholds(result)
    if is_fitted and not result.bootstrap:
        yield Caveat(
            "Thresholds or weights were fitted to these data, so these figures are optimistic."
        )


def size_for_power(row: Replication, style: Style) -> int:
    """The size that gives the power. The long layout has every figure at the very size found.

    Otherwise a simulated size has two digits, as later ones depend on the seed. Rounding it up is
    safe, since every size to 2m will do.
    """
    assert row.m is not None
    unit = 10 ** max(len(str(row.m[0])) - 2, 0) if row.held_out and style.layout == "short" else 1
    return int(-(-row.m[0] // unit) * unit)


def _sentence(result: Replications, row: Replication, style: Style) -> str:
    """A row in words: the size that a new study needs, or its probability of significance."""
    name = phrases.named(result._row(row.test, None), result.study) if result.tests else row.test
    if row.m is None or row.bounds is None:
        return f"For {name}, {_no_size(result, row, style)}"
    people = f"{sizes_text(row.m)} people per group"
    if row.group is not None:
        (size,) = tested_sizes(result, row)
        people = f"{size} people in {phrases.group_name(row.group)}"
    elif len(set(row.m)) > 1:
        people = f"{phrases.series(list(map(str, row.m)))} people"
    if result.power:
        about = "about " if row.held_out else ""
        return (
            f"For {name}, a new study needs {about}{size_for_power(row, style):,} people per group,"
            f" to be significant with a lower probability of at least {number_text(result.power)}"
            f"{' once corrected for optimism' if row.held_out else ''}."
        )
    start = f"For {name}, a new study of {people} is significant with a probability"
    if row.simulated:
        return f"{start} whose simulated bounds are {' and '.join(map(_simulated, row.bounds))}."
    bounds = phrases.the_bounds(row.bounds, style)
    if row.held_out:
        return f"{start} of {phrases.about(row.held_out)}, corrected for optimism."
    return f"{start} that has {bounds}."


def _simulated(probability: Fraction) -> NumericCell:
    """A simulated probability. It is never shown as 0 or 1, which no sample can establish."""
    return to_decimals(min(max(float(probability), 0.001), 0.999))


def _no_size(result: Replications, row: Replication, style: Style) -> str:
    """Why no size was found: it is too large, or the limit is below the power."""
    assert row.limit is not None and result.power is not None
    kind = ", corrected for optimism," if _is_held_out(result, row) else ""
    tends = f"as m grows, the lower probability{kind} tends to {_limit(result, row, style)}"
    if row.limit > result.power:
        return f"a new study needs over {limits.STUDY_SIZE:,} people per group: {tends}."
    return (
        f"this pilot study cannot assure the power {number_text(result.power)} at any size:"
        f" {tends}. A larger pilot or a lower goal may."
    )


def _limit(result: Replications, row: Replication, style: Style) -> str:
    assert row.limit is not None
    return to_decimals(row.limit) if _is_held_out(result, row) else style.for_people(row.limit)


def _columns(result: Replications, rows: Sequence[Replication], style: Style) -> list[Column]:
    """The table's columns, which depend on the hypothesis test and on whether m was sought."""
    columns = [shared_columns.test_names(rows)]
    if result.tests:
        classified = [result._row(row.test, None) for row in rows]
        columns = shared_columns.tests_and_thresholds(classified, result.plan)
        columns += shared_columns.observed_counts(classified, result.plan)
    if result.against:
        groups = (row.group or "" for row in rows)
        columns.append(column("Group", groups, means="The group in which the tests are compared."))
    columns.append(_sizes(result, rows, style))
    is_short, corrected = style.layout == "short", [row.held_out for row in rows]
    if rows[0].simulated:
        means = (
            "Simulated bounds, by nonparametric predictive inference (NPI), on the probability that"
            " the new study is significant."
        )
        ends = zip(*(map(_simulated, row.bounds or ()) for row in rows), strict=True)
        headings = "Simulated: lower", "Simulated: upper"
        columns.append(_critical_values(result, rows))
        columns += [
            column(*heading_and_cells, means=means)
            for heading_and_cells in zip(headings, ends, strict=True)
        ]
    # A size that is rounded up would have other figures than these, so it is shown without.
    elif not (is_short and result.power and any(corrected)):
        columns += [] if result.against else [_critical_values(result, rows)]
        means = shared_columns.npi_probability("the new study is significant")
        means += " Not corrected for optimism." if any(corrected) else ""
        columns += shared_columns.lower_and_upper([row.bounds for row in rows], style, means)
    if not is_short:
        columns += shared_columns.corrected_bounds(corrected)
    elif any(corrected) and not result.power:
        cells = (phrases.midpoint(bounds) if bounds else "" for bounds in corrected)
        means = "That probability, corrected for optimism by a simulation."
        columns.append(column("Corrected", cells, "corrected", means=means))
    if result.power:
        means = "What the lower probability tends to as m grows. No size can assure more power."
        if any(_is_held_out(result, row) for row in rows):
            means += " With two decimals it is corrected for optimism."
        columns.append(column("Limit", (_limit(result, row, style) for row in rows), means=means))
    return columns


def _sizes(result: Replications, rows: Sequence[Replication], style: Style) -> Column:
    if not result.power:
        cells = (sizes_text(tested_sizes(result, row)) for row in rows)
        return column("m", cells, "m", means="The new study's number of people in each group.")
    means = (
        "The fewest people per group such that, at every size from m to 2m, the lower probability"
        " of a significant result by nonparametric predictive inference (NPI) is at least"
        f" {number_text(result.power)}."
    )
    sizes = (NumericCell(size_for_power(row, style) if row.m else "none") for row in rows)
    return column("m", sizes, "m", means=means)


def _critical_values(result: Replications, rows: Sequence[Replication]) -> Column:
    means = "The fewest pairs in order that are significant in the new study, as for untied data."
    if rows[0].simulated:
        means += " Above about 150 per group it is approximate."
    if result.goals:
        means = "The fewest correct in each group that are significant. Every group must reach it."
    return column("Critical", map(_critical, rows), means=means)


def _critical(row: Replication) -> NumericCell:
    values = row.critical if isinstance(row.critical, tuple) else [row.critical]
    return NumericCell(phrases.joined("none" if x is None else x for x in values) if row.m else "")


def _methods(result: Replications) -> Iterator[str]:
    """The sentences on the data, and on any sampling of orderings or correction for optimism."""
    if not result.tests:
        yield from methods.study_sentences(result.study)
        yield "AUC: the area under the ROC curve, which is the share of pairs that are in order."
        if sample := result.bootstrap:
            yield (
                f"Simulated from {sample.resamples:,} orderings with the seed {sample.seed}. Each"
                f" bound has a standard error of at most {0.5 / sample.resamples**0.5:.2g}."
            )
        return
    yield from methods.plan_sentences(result.plan, with_rule=False)
    is_fitted = _has_fitted_thresholds(result)
    if result.goals and result.plan.method.needs_criterion and is_fitted:
        yield f"The thresholds' criterion: the goals, among min(n, {CRITERION_SIZE}) per group."
    for sentence in methods.simulation_sentence(result):
        yield f"{sentence} They repeat each choice, to correct for optimism."


def records(result: Replications, style: Style) -> list[Json]:
    """A flat row for each test and m, and under McNemar's test for each group."""
    flat, ends = [], dict.fromkeys(("lower", "upper"))
    for row in result.results:
        none = [None] * len(row.n)
        cells = {
            "test": row.test,
            **fields.numbered(group=result.study.groups, n=row.n, m=row.m or none),
        }
        if result.goals:
            cells |= fields.numbered(critical=row.critical or none)  # type: ignore[arg-type]
        else:
            cells |= fields.columns(row, style, "group" if result.against else "critical")
        cells |= fields.columns(row, style, "thresholds", "correct") if result.tests else {}
        by_prefix = {"": row.bounds} | ({"held_out_": row.held_out} if result.tests else {})
        for prefix, bounds in by_prefix.items():
            cells |= {
                prefix + end: bounds and style.for_parsers(getattr(bounds, end)) for end in ends
            }
        if result.goals and row.limit is not None:
            name = "held_out_limit" if _is_held_out(result, row) else "limit"
            cells |= {"limit": None, "held_out_limit": None, name: style.for_parsers(row.limit)}
        flat.append(cells | ({"simulated": True} if row.simulated else {}))
    return flat
