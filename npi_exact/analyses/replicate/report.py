"""A new study's prospects as a document and as flat rows."""

from collections.abc import Iterator

from npi_exact import limits
from npi_exact.analyses.replicate.mathematics import CRITERION_SIZE, Replication, Replications
from npi_exact.analyses.reporting import methods, phrases, shared_columns
from npi_exact.core.decimals import number_text
from npi_exact.report import fields
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.fields import Json, Style, sizes_text, table_columns, to_decimals
from npi_exact.report.tables import Column, NumericCell, column, starred

_MOST_ANSWERS = 8


def question(result: Replications) -> str:
    """What the new study is to show, and by which hypothesis test."""
    level = f"at the level {number_text(result.level)}"
    if result.goals:
        goals = phrases.per_group(result.goals, result.study.groups)
        return f"a proportion correct above {goals}, by one-sided exact binomial tests {level}"
    if result.against is None:
        return f"an AUC above 1/2, by the one-sided exact rank-sum test {level}"
    rival = phrases.named(result._row(result.against, None))
    return f"more correct diagnoses than {rival}, by McNemar's one-sided exact test {level}"


def tested_sizes(result: Replications, row: Replication) -> tuple[int, ...]:
    """McNemar's test is of one group."""
    assert row.m is not None
    return row.m if row.group is None else (row.m[result.study.groups.index(row.group)],)


def describe(result: Replications, style: Style) -> Document:
    caption = f"The probability that a new study shows {question(result)}."
    return [
        *map(Paragraph, _answer(result, style)),
        shared_columns.keyed_table(_columns(result, style), caption),
        *methods.closing(_methods(result)),
    ]


def _is_held_out(result: Replications, row: Replication) -> bool:
    return bool(row.held_out or (result.goals and result._row(row.test, None).held_out))


def _answer(result: Replications, style: Style) -> Iterator[str]:
    """For the largest m. No test is put first, as that choice would be optimistic."""
    largest = {(r.test, r.group): r for r in sorted(result.results, key=lambda row: row.m or ())}
    rows = [row for row in result.results if row is largest[row.test, row.group]]
    if len(rows) <= _MOST_ANSWERS:
        yield from (_sentence(result, row, style) for row in rows)
        yield f"Significant means that it shows {question(result)}."
    else:
        yield f"The table has each test's prospects of showing {question(result)}."
    if len({row.test for row in rows}) > 1:
        yield "Each answer is for a test named in advance. The best of several is optimistic."
    is_fitted = result.study._fitted_combinations or any(map(phrases.is_fitted, result.tests))
    if is_fitted and not result.bootstrap:
        yield "Thresholds or weights were fitted to these data, so these figures are optimistic."


def _sentence(result: Replications, row: Replication, style: Style) -> str:
    name = phrases.named(result._row(row.test, None)) if result.tests else row.test
    if row.m is None or row.bounds is None:
        return f"For {name}, {_no_size(result, row, style)}"
    people = f"{sizes_text(row.m)} people per group"
    if row.group is not None:
        (size,) = tested_sizes(result, row)
        people = f"{size} people in {phrases.group_name(row.group)}"
    elif len(set(row.m)) > 1:
        people = f"{phrases.series(list(map(str, row.m)))} people"
    if result.power:
        kind = "a lower"
        if row.held_out:
            # Later digits depend on the seed. Rounding up is safe, as every size to 2m will do.
            unit = 10 ** max(len(str(row.m[0])) - 2, 0)
            people, kind = (
                f"about {-(-row.m[0] // unit) * unit:,} people per group",
                "a held-out lower",
            )
        return (
            f"For {name}, a new study needs {people}, to be significant with {kind}"
            f" probability of at least {number_text(result.power)}."
        )
    start = f"For {name}, a new study of {people} is significant with a probability"
    bounds = phrases.the_bounds(row.bounds, style)
    if row.held_out:
        return f"{start} of {phrases.about(row.held_out)}; uncorrected, it has {bounds}."
    return f"{start} that has {bounds}."


def _no_size(result: Replications, row: Replication, style: Style) -> str:
    assert row.limit is not None and result.power is not None
    kind = "held-out lower" if _is_held_out(result, row) else "lower"
    tends = f"as m grows, the {kind} probability tends to {_limit(result, row, style)}"
    if row.limit > result.power:
        return f"a new study needs over {limits.STUDY_SIZE:,} people per group: {tends}."
    return (
        f"this pilot study cannot assure the power {number_text(result.power)} at any size:"
        f" {tends}. A larger pilot or a lower goal may."
    )


def _limit(result: Replications, row: Replication, style: Style) -> str:
    assert row.limit is not None
    return to_decimals(row.limit) if _is_held_out(result, row) else style.for_people(row.limit)


def _columns(result: Replications, style: Style) -> list[Column]:
    rows = result.results
    own = table_columns(rows, style, "test")
    own += table_columns(rows, style, "group") if result.against else []
    sizes = (sizes_text(tested_sizes(result, r)) if r.m else NumericCell("none") for r in rows)
    own += [column("m", sizes, "m")]
    if not result.against:
        own.append(column("Critical", map(_critical, rows)))
    if result.tests:
        own += [
            *shared_columns.threshold_columns(rows, style, gaps=False),
            shared_columns.correct_counts(rows),
        ]
    for end in ("lower", "upper"):
        cells = (style.for_people(getattr(r.bounds, end)) if r.bounds else "" for r in rows)
        own.append(column(end.title(), cells))
    own += shared_columns.held_out_bounds([row.held_out for row in rows])
    if result.power:
        heading = starred if any(_is_held_out(result, row) for row in rows) else column
        own.append(heading("Limit", (_limit(result, row, style) for row in rows)))
    return own


def _critical(row: Replication) -> NumericCell:
    values = row.critical if isinstance(row.critical, tuple) else [row.critical]
    return NumericCell(phrases.joined("none" if x is None else x for x in values) if row.m else "")


def _methods(result: Replications) -> Iterator[str]:
    if not result.tests:
        yield from methods.study_sentences(result.study)
        yield "Critical: the fewest pairs in order that are significant, as for untied data."
        return
    yield from methods.plan_sentences(result.plan)
    if result.goals:
        yield "Critical: the fewest correct in each group that are significant. All must be."
    if (
        result.goals
        and result.plan.method.needs_criterion
        and any(map(phrases.is_fitted, result.tests))
    ):
        yield f"The thresholds' criterion: the goals, among min(n, {CRITERION_SIZE}) per group."
    if result.power:
        yield "m: the smallest such that every size from m to 2m has that lower probability."
    if bootstrap := result.bootstrap:
        values = "values (*) and their m" if result.power else "values (*)"
        yield (
            f"Simulation: {bootstrap.resamples:,} bootstrap resamples, seed {bootstrap.seed}."
            f" Held-out {values} are corrected for optimism."
        )


def records(result: Replications, style: Style) -> list[Json]:
    found, ends = [], dict.fromkeys(("lower", "upper"))
    for row in result.results:
        none = [None] * len(row.n)
        own = {
            "test": row.test,
            **fields.numbered(group=result.study.groups, n=row.n, m=row.m or none),
        }
        if result.goals:
            own |= fields.numbered(critical=row.critical or none)  # type: ignore[arg-type]
        else:
            own |= fields.columns(row, style, "group" if result.against else "critical")
        own |= fields.columns(row, style, "thresholds", "correct") if result.tests else {}
        for prefix, bounds in (("", row.bounds), ("held_out_", row.held_out))[
            : 1 + bool(result.tests)
        ]:
            own |= {
                prefix + end: bounds and style.for_parsers(getattr(bounds, end)) for end in ends
            }
        if result.goals and row.limit is not None:
            name = "held_out_limit" if _is_held_out(result, row) else "limit"
            own |= {"limit": None, "held_out_limit": None, name: style.for_parsers(row.limit)}
        found.append(own)
    return found
