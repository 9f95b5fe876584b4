"""What checking a table found."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from npi_exact.arithmetic.decimals import fraction_text
from npi_exact.errors import Advice, listed, one_of, option
from npi_exact.output.document import Document, Paragraph, Table
from npi_exact.output.text import to_text
from npi_exact.verify.judging import Fault
from npi_exact.verify.mistakes import NO_NUMBER

FORMATS = ("table", "json")
_LONGEST_DENOMINATOR = 10**9


@dataclass(frozen=True)
class Disagreement(Fault):
    row: int
    quantity: str


class Tally(NamedTuple):
    """One quantity's values: those that `agree`, are `wrong`, or are `blank`, with no number."""

    agree: int
    wrong: int
    blank: int


@dataclass(frozen=True)
class Check:
    """How the values under `columns` fared, `by_quantity`, and each of the `disagreements`.

    A value with no number is a disagreement. `skipped` counts those of quantities not chosen.
    """

    columns: tuple[str, ...]
    by_quantity: Mapping[str, Tally]
    disagreements: tuple[Disagreement, ...]
    skipped: int

    @property
    def passed(self) -> bool:
        return not self.disagreements

    @property
    def checked(self) -> int:
        return sum(map(sum, self.by_quantity.values()))

    @property
    def blank(self) -> int:
        return sum(tally.blank for tally in self.by_quantity.values())

    @property
    def notes(self) -> list[Advice]:
        if not self.blank:
            return []
        advice = f"To check only some quantities, name them with {option('quantities')}"
        if self.blank == self.checked and self.columns == ("value",):
            advice = f"To check the table's own values, give {option('column', 'decimal')}"
        return [Advice(f"A value with no number fails. {advice}.")]

    def to_dict(self) -> dict[str, Any]:
        """The JSON document."""
        return {
            "schema": 1,
            "kind": "check",
            "passed": self.passed,
            "columns": list(self.columns),
            "checked": self.checked,
            "blank": self.blank,
            "skipped": self.skipped,
            "quantities": {name: tally._asdict() for name, tally in self.by_quantity.items()},
            "disagreements": [
                {"row": d.row, "quantity": d.quantity} | vars(d) | {"exact": fraction_text(d.exact)}
                for d in self.disagreements
            ],
        }

    def render(self, format: str = "table") -> str:
        """The report as a `table` or as `json`."""
        if one_of("format", format, FORMATS) == "json":
            return json.dumps(self.to_dict(), indent=1) + "\n"
        return to_text([*self._wrong_values(), *self._summary()])

    def __str__(self) -> str:
        return self.render()

    def _wrong_values(self) -> Document:
        rows = [
            [
                str(d.row),
                d.quantity if d.part == "value" else f"{d.quantity} ({d.part})",
                d.printed,
                d.expected,
                fraction_text(d.exact)
                if d.part == "value" and 1 < d.exact.denominator < _LONGEST_DENOMINATOR
                else "",
                d.likely_mistake or "",
            ]
            for d in self.disagreements
            if d.likely_mistake != NO_NUMBER
        ]
        header = ["Row", "Quantity", "Given", "Exact", "As a fraction", "Likely mistake"]
        return [Table(header, rows, "rlllll")] if rows else []

    def _summary(self) -> Document:
        rows = [[name, *map(str, tally)] for name, tally in self.by_quantity.items()]
        agreeing, columns = self.checked - len(self.disagreements), " and ".join(self.columns)
        document: Document = [
            Table(["Quantity", "Agree", "Wrong", "No number"], rows, "lrrr"),
            Paragraph(f"{agreeing} of {self.checked} values under {columns} agree."),
        ]
        if blank := {d.row: None for d in self.disagreements if d.likely_mistake == NO_NUMBER}:
            document.append(Paragraph(f"Rows with no number: {listed(blank, 10)}"))
        if self.skipped:
            document.append(Paragraph(f"Values of other quantities, not checked: {self.skipped}."))
        return document
