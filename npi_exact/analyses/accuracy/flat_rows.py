"""Sensitivity, specificity and predictive values as the rows of a CSV file or a data frame."""

from collections import defaultdict
from dataclasses import replace

from npi_exact.analyses.accuracy.comparisons import QuantityLead
from npi_exact.analyses.accuracy.mathematics import BinaryAccuracy
from npi_exact.analyses.accuracy.shares import Prediction
from npi_exact.analyses.accuracy.tables import GROUP
from npi_exact.output.forms import Json, columns, numbered
from npi_exact.output.style import Style


def records(result: BinaryAccuracy, style: Style) -> list[Json]:
    tables = {(t.test, q, t.m[group]): t for t in result.tables for q, group in GROUP.items()}
    leads = _lead_columns(result, style)
    rows = []
    for r in result.results:
        row = columns(r, style, "test", "quantity") | numbered(group=result.study.groups)
        row |= columns(tables[r.test, r.quantity, r.m], style, "method", "thresholds")
        row |= columns(r, style, "successes", "n", "observed", "prevalence", "m", "required")
        row |= _prediction_columns(r, style)
        if r.next_at_prevalence:
            row["at_prevalence"] = columns(result, style, "prevalence")["prevalence"]
            row |= columns(r, style, "observed_at_prevalence")
        if r.held_out:
            row |= {f"held_out_{k}": x for k, x in _prediction_columns(r.held_out, style).items()}
        rows.append(row | leads[r.test, r.quantity, r.m])
    blank = dict.fromkeys(name for row in rows for name in row)
    return [blank | row for row in rows]


def _prediction_columns(found: Prediction, style: Style) -> Json:
    elsewhere = ["next_at_prevalence"] if found.next_at_prevalence else []
    return columns(found, style, "bounds", "next", *elsewhere)


def _lead_columns(result: BinaryAccuracy, style: Style) -> dict[tuple[str, str, int], Json]:
    """Each row's leads over every other test, as `over_CK_greater_lower` and so on."""
    rows: dict[tuple[str, str, int], Json] = defaultdict(dict)
    for found in result.comparisons:
        for lead in (found,) if result.lead else (found, _reversed(found)):
            first, second = lead.tests
            row, values = (
                rows[first, lead.quantity, lead.m],
                columns(lead, style, "greater", "at_least"),
            )
            row |= {"lead": result.lead, "paired": lead.paired}
            row |= {f"over_{second}_{name}": value for name, value in values.items()}
    return rows


def _reversed(lead: QuantityLead) -> QuantityLead:
    """With no margin, B does better than A just when A does not do at least as well."""
    greater, at_least = lead.at_least.complement(), lead.greater.complement()
    return replace(lead, tests=lead.tests[::-1], greater=greater, at_least=at_least)
