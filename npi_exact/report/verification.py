"""What `verify`, `check` and `reference` print."""

import json

from npi_exact.arithmetic.decimals import for_people, fraction_text
from npi_exact.report.document import Document, Paragraph, Table
from npi_exact.report.records import csv_text
from npi_exact.report.text import to_text
from npi_exact.verify.checking import Check
from npi_exact.verify.reference_values import COLUMNS, SCHEMA
from npi_exact.verify.runner import Verification

_LONGEST_DENOMINATOR = 10**15


def verification_text(verification: Verification) -> str:
    rows = [
        [
            outcome.law.name,
            str(outcome.cases),
            "BROKEN" if outcome.reason else "holds",
            outcome.law.statement,
        ]
        for outcome in verification.outcomes
    ]
    document: Document = [Table(["Law", "Cases", "Result", "Statement"], rows, "lrll")]
    for name, outcome in verification.broken.items():
        case = ", ".join(
            f"{key} = {value}" for key, value in (outcome.counterexample or {}).items()
        )
        document.append(Paragraph(f"{name} fails for {case}: {outcome.reason}."))
    holding = len(rows) - len(verification.broken)
    return to_text([*document, Paragraph(f"{holding} of {len(rows)} laws hold.")])


def check_text(check: Check) -> str:
    rows = [
        [
            str(d.row),
            d.quantity,
            d.printed,
            for_people(d.exact, 17),
            fraction_text(d.exact) if d.exact.denominator < _LONGEST_DENOMINATOR else "",
            d.likely_mistake or "",
        ]
        for d in check.disagreements
    ]
    header = ["Row", "Quantity", "Given", "Exact", "As a fraction", "Likely mistake"]
    agreeing, columns = check.checked - len(rows), " and ".join(check.columns)
    summary = f"{agreeing} of {check.checked} values under {columns} agree."
    summary += f" Left blank, and not checked: {check.blank}." * bool(check.blank)
    return to_text([*[Table(header, rows, "rlllll")] * bool(rows), Paragraph(summary)])


def reference_text(rows: list[dict[str, str]], format: str) -> str:
    if format == "csv":
        return csv_text(rows, COLUMNS)
    values = [
        {
            name: cell or None
            for name, cell in row.items()
            if (cell or name == "value") and name != "schema"
        }
        for row in rows
    ]
    return json.dumps({"schema": SCHEMA, "values": values}, indent=1) + "\n"
