"""Survival bounds as a document and as flat rows."""

from npi_exact.analyses.reporting import methods, phrases, shared_columns
from npi_exact.analyses.survival.mathematics import Survival, SurvivalBounds
from npi_exact.core.decimals import number_text
from npi_exact.report.document import Document, Paragraph
from npi_exact.report.fields import Json, Style, columns, names_of
from npi_exact.report.tables import NumericCell, Table, column

_MOST_QUOTED = 4


def describe(result: Survival, style: Style) -> Document:
    """The report: each group's bounds at the middle time in words, and a table of all times."""
    rows, groups = result.results, result.study.groups
    times = [row.time for row in rows if row.group == groups[0]]
    middle = [row for row in rows if row.time == times[(len(times) - 1) // 2]]
    opening = (
        Paragraph(
            f"The NPI probability that {_outlive(row, len(groups) > 1)} {number_text(row.time)} has"
            f" {phrases.the_bounds(row, style)}."
        )
        for row in middle[:_MOST_QUOTED]
    )
    is_alike = len({row.required for row in rows}) == 1
    event = f"{_outlive(rows[0], False) if is_alike else 'the required number outlive'} that time"
    required = f"How many of the next {rows[0].m} must outlive the time."
    table = [
        column("Group", (row.group for row in rows), means="The people that the row is about."),
        column(
            "Time",
            (NumericCell(number_text(row.time)) for row in rows),
            means="To outlive it is to have had no event by then.",
        ),
        *(
            []
            if is_alike
            else [column("Required", (NumericCell(row.required) for row in rows), means=required)]
        ),
        column(
            "At risk",
            (NumericCell(row.at_risk) for row in rows),
            means="Those who were still observed after that time.",
        ),
        *shared_columns.lower_and_upper(rows, style, shared_columns.npi_probability(event)),
        column(
            "Kaplan-Meier",
            (
                "" if row.kaplan_meier is None else style.for_people(row.kaplan_meier)
                for row in rows
            ),
            means="The usual estimate, for one person. It is blank beyond a final censoring.",
        ),
    ]
    return [
        *opening,
        Table.of(table, f"The probability that {event}."),
        *methods.closing(result.study, methods.study_sentences(result.study)),
    ]


def _outlive(row: SurvivalBounds, names_group: bool) -> str:
    who = phrases.at_least_of(row.required, row.m)
    where = f" in {phrases.group_name(row.group)}" * names_group
    return f"{who}{where} outlive{'s' * (row.required == 1)}"


def records(result: Survival, style: Style) -> list[Json]:
    ((test, marker),) = result.study.tests.items()
    n = dict(zip(result.study.groups, marker.n, strict=True))
    return [
        {"test": test, "group": row.group, "n": n[row.group]}
        | columns(row, style, *names_of(SurvivalBounds))
        for row in result.results
    ]
