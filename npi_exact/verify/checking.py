"""Reading someone else's table of numbers, checking it, and reporting the result."""

import difflib
import json
import os
import re
import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, Literal, NamedTuple

from npi_exact import limits
from npi_exact.core.decimals import fraction_text
from npi_exact.core.parsing import Number
from npi_exact.data.formats.sources import read_text, text_rows
from npi_exact.data.names import match_key
from npi_exact.data.readings import MISSING
from npi_exact.errors import Advice, InputError, listed, one_of, option, short_repr
from npi_exact.frozen import freeze
from npi_exact.progress import tracked
from npi_exact.report.document import Document, Heading, Paragraph
from npi_exact.report.tables import Table
from npi_exact.report.text import to_text
from npi_exact.verify import judging
from npi_exact.verify.judging import NO_NUMBER, Agreement, Answer, Fault, Printed
from npi_exact.verify.quantities import QUANTITIES, QuantityNames, patterns_of, unmatched
from npi_exact.verify.quantities.quantity import numbered
from npi_exact.verify.reference_values import COLUMNS, SCHEMA, SUPERSEDED, Problem, StoredProblem

FORMATS = ("table", "json")
_BOUNDS = ("lower", "upper")
_OPTIONAL_COLUMNS = (*_BOUNDS, "value", "n_3", "m_3", "correct_3", "proportion_3")
_LONGEST_DENOMINATOR = 10**9
# These keep the report within 50 lines.
_MOST_CAUSES, _MOST_QUANTITIES, _LONGEST_CELL, _LONGEST_INPUTS = 2, 15, 60, 600


@dataclass(frozen=True)
class Disagreement(Fault):
    """A value that is wrong or missing.

    Attributes
    ----------
    row : int
        The row's number, as a spreadsheet shows it. In JSON the first is 1.
    quantity : str
        The name of what the row asks for.
    part : {"value", "correct", "thresholds"}
        What is wrong: the value, or a search's counts or thresholds.
    printed, expected : str
        What the table has there, and what is right.
    exact : Fraction
        The row's exact value.
    likely_mistake : str or None
        The one of the table's `causes` that gives the printed number, or ``"no number"``.

    Examples
    --------
    >>> import io
    >>> import npi_exact as npi
    >>> table = io.StringIO("quantity,n_1,m_1,k,v,value\\nat_least,4,3,2,1,3/7")
    >>> (wrong,) = npi.verify.check(table).disagreements
    >>> wrong.row, wrong.exact, wrong.likely_mistake
    (2, Fraction(5, 7), 'an off-by-one interval')
    """

    row: int
    quantity: str


class QuantityTally(NamedTuple):
    """How one quantity's values fared.

    Attributes
    ----------
    agree, wrong, blank : int
        The numbers of values that are right, are wrong, and have no number.

    Examples
    --------
    >>> import io
    >>> import npi_exact as npi
    >>> table = io.StringIO("quantity,n_1,m_1,k,v,value\\nat_least,4,3,2,1,5/7")
    >>> npi.verify.check(table).by_quantity["at_least"]
    QuantityTally(agree=1, wrong=0, blank=0)
    """

    agree: int
    wrong: int
    blank: int


@dataclass(frozen=True)
class Check:
    """The result of `check`. Print it for the report.

    Attributes
    ----------
    passed : bool
        Whether every value that was checked agrees.
    disagreements : tuple of Disagreement
        The values that are wrong or have no number.
    causes : mapping of str to int
        The mistakes that explain most of the wrong values that they could affect, and how many.
    smallest : Disagreement or None
        The wrong value with the smallest problem.
    smallest_inputs : mapping of str to str
        Its inputs, by column.
    by_quantity : mapping of str to QuantityTally
        The counts for each quantity.
    columns : tuple of str
        The columns whose values were judged.
    checked, blank, skipped : int
        How many values were checked, had no number, and were of quantities not chosen.
    superseded : tuple of str
        The quantities of an older table that have since been redefined or removed. Their rows are
        judged by the fractions stored in them.
    notes : list of Advice
        What to do about values with no number, if there are any.

    Examples
    --------
    >>> import io
    >>> import npi_exact as npi
    >>> result = npi.verify.check(io.StringIO("quantity,n_1,m_1,k,v,value\\nat_least,4,3,2,1,"))
    >>> result.passed, result.checked, result.blank
    (False, 1, 1)
    """

    columns: tuple[str, ...]
    by_quantity: Mapping[str, QuantityTally]
    disagreements: tuple[Disagreement, ...]
    skipped: int
    causes: Mapping[str, int]
    smallest: Disagreement | None
    smallest_inputs: Mapping[str, str]
    superseded: tuple[str, ...] = ()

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
        """The JSON document.

        Returns
        -------
        dict
            What ``render("json")`` writes.
        """
        return {
            "schema": 1,
            "kind": "check",
            "passed": self.passed,
            "columns": list(self.columns),
            "checked": self.checked,
            "blank": self.blank,
            "skipped": self.skipped,
            "superseded": list(self.superseded),
            "causes": dict(self.causes),
            "quantities": {name: tally._asdict() for name, tally in self.by_quantity.items()},
            "disagreements": [
                {"row": fault.row, "quantity": fault.quantity}
                | vars(fault)
                | {"exact": fraction_text(fault.exact)}
                for fault in self.disagreements
            ],
        }

    def render(self, format: Literal["table", "json"] = "table") -> str:
        """The report.

        Parameters
        ----------
        format : {"table", "json"}, default "table"
            Text for people, or JSON for a program.

        Returns
        -------
        str
            The text that the `check` command prints.
        """
        if one_of("format", format, FORMATS) == "json":
            return json.dumps(self.to_dict(), indent=1) + "\n"
        return to_text([*self._verdict(), *self._smallest_case(), *self._summary()])

    def __str__(self) -> str:
        return self.render()

    def _verdict(self) -> Document:
        """The report's opening: how many values agree, and the likely causes of the rest."""
        failed, columns = len(self.disagreements), " and ".join(self.columns)
        verdict, wrong = "Passed" if self.passed else "Failed", failed - self.blank
        lines = [
            f"{verdict}: {self.checked - failed} of {self.checked} values under {columns} agree."
        ]
        lines += [
            f"Likely cause of {count} of the {wrong} wrong: {name}."
            for name, count in islice(self.causes.items(), _MOST_CAUSES)
        ]
        if wrong and not self.causes:
            lines.append(f"No usual mistake explains most of the {wrong} wrong.")
        return list(map(Paragraph, lines))

    def _smallest_case(self) -> Document:
        if not (fault := self.smallest):
            return []
        is_short = fault.part == "value" and 1 < fault.exact.denominator < _LONGEST_DENOMINATOR
        cells = (f"{name} = {_short(cell)}" for name, cell in self.smallest_inputs.items())
        inputs = textwrap.shorten(", ".join(cells), _LONGEST_INPUTS)
        lines = [
            f"Row {fault.row}, {fault.quantity}: {inputs}",
            f"Given {fault.part}: {_short(fault.printed)}"
            + (f" ({fault.likely_mistake})" if fault.likely_mistake else ""),
            f"Exact {fault.part}: {_short(fault.expected)}"
            + (f" ({fraction_text(fault.exact)})" if is_short else ""),
        ]
        return [Heading("Smallest failing case"), *map(Paragraph, lines)]

    def _summary(self) -> Document:
        """The table of quantities, the worst first, and the rows that failed."""
        tallies = sorted(
            self.by_quantity.items(), key=lambda item: (-item[1].wrong, -item[1].blank)
        )
        rows = [[name, *map(str, tally)] for name, tally in tallies[:_MOST_QUANTITIES]]
        if rest := [tally for _, tally in tallies[_MOST_QUANTITIES:]]:
            rows.append(
                [f"{len(rest)} more", *(str(sum(column)) for column in zip(*rest, strict=True))]
            )
        document: Document = [Table(["Quantity", "Agree", "Wrong", "No number"], rows, "lrrr")]
        wrong = {
            fault.row: None for fault in self.disagreements if fault.likely_mistake != NO_NUMBER
        }
        if len(wrong) > 1:
            document.append(Paragraph(f"Wrong rows (JSON has them all): {listed(wrong, 10)}"))
        if blank := {
            fault.row: None for fault in self.disagreements if fault.likely_mistake == NO_NUMBER
        }:
            document.append(Paragraph(f"Rows with no number: {listed(blank, 10)}"))
        if self.skipped:
            document.append(Paragraph(f"Values of other quantities, not checked: {self.skipped}."))
        if self.superseded:
            names = ", ".join(self.superseded)
            document.append(
                Paragraph(
                    f"Since redefined or removed, and so judged by the stored fractions: {names}."
                )
            )
        return document


def _short(cell: str) -> str:
    return cell if len(cell) <= _LONGEST_CELL else f"{cell[:_LONGEST_CELL]}..."


class _FilledRow(NamedTuple):
    """One row of a table, with its `number` as a spreadsheet shows it.

    Its `cells` are under headers that are folded to one spelling.
    """

    number: int
    cells: dict[str, str]


def _read_rows(
    source: Any, column: str, sheet: str | int | None, encoding: str
) -> list[_FilledRow]:
    """The cells of the columns that a table of values may have, and of `column`."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() == ".json":
        rows = _json_rows(read_text(source, encoding))
    else:
        choose = partial(_known_columns, column)
        typed = text_rows(source, _is_header, choose, sheet=sheet, encoding=encoding)
        headers = [match_key(name) for _, cells in typed[:1] for name in cells]
        rows = [
            _FilledRow(number, dict(zip(headers, map(_tidy, cells.values()), strict=True)))
            for number, cells in typed
        ]
    if not rows:
        raise InputError("the table has no rows")
    return rows


def _tidy(cell: str) -> str:
    """A cell's text, with a whole number such as `3,0` written as `3.0`.

    A column with empty cells is often saved as decimals, its whole numbers too.
    """
    return re.sub(r"^(\d+),0$", r"\1.0", cell.strip()) if "," in cell else cell.strip()


def _is_header(row: list[str]) -> bool:
    names = set(map(match_key, row))
    return "quantity" in names or {"n_1", "m_1"} <= names


def _unnumbered(header: str) -> str:
    return re.sub(r"_\d+$", "_i", header)


def _known_columns(column: str, header: list[str]) -> list[str]:
    """The columns of a header that a check uses. A table of another kind is refused."""
    if not _is_header(header):
        raise InputError(
            "the table needs the columns n_1, n_2, correct_1, correct_2, m_1, m_2, proportion_1,"
            f" proportion_2, lower and upper, or those of a reference table;"
            f" it has {listed(header)}"
        )
    known = set(map(_unnumbered, (*COLUMNS, *_BOUNDS, "inside", column)))
    names = [name for name in header if _unnumbered(match_key(name)) in known]
    _check_spelling([name for name in header if name not in names], set(map(match_key, names)))
    return names


def _check_spelling(unused: list[str], used: set[str]) -> None:
    """Refuse an unused column whose name is close to that of an absent one.

    Other columns are ignored, so a misspelt one would pass unchecked.
    """
    absent = [name for name in _OPTIONAL_COLUMNS if name not in used]
    for name in unused:
        for meant in difflib.get_close_matches(match_key(name), absent, 1, cutoff=0.8):
            if re.sub(r"\D", "", name) == re.sub(r"\D", "", meant):
                raise InputError(
                    f"unknown column {short_repr(name)}; did you mean {short_repr(meant)}?"
                )


def _json_rows(text: str) -> list[_FilledRow]:
    """The rows of a reference table in JSON, each with the table's schema as a cell."""
    try:
        # Numbers stay as typed, since their digits tell their precision.
        document = json.loads(text, parse_float=str, parse_int=str, parse_constant=str)
        return [
            _FilledRow(number, _texts({"schema": document["schema"], "value": None, **row}))
            for number, row in enumerate(document["values"], 1)
        ]
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"this is not a reference table in JSON: {error!r}") from None


def _texts(cells: Mapping[str, object]) -> dict[str, str]:
    return {name: "" if cell is None else str(cell).strip() for name, cell in cells.items()}


class _Entry(NamedTuple):
    row: _FilledRow
    problem: Problem | StoredProblem
    value: Printed


def check(
    source: Any,
    *,
    quantities: QuantityNames = None,
    tolerance: Number | None = None,
    absolute_tolerance: Number | None = None,
    column: str | None = None,
    sheet: str | int | None = None,
    encoding: str = "utf-8",
) -> Check:
    """Check a table of bounds, or a reference table with its `value` column filled in.

    Parameters
    ----------
    source : path, file or data frame
        As for `read`, or a JSON file.
    quantities : str or iterable of str, optional
        Names from `QUANTITIES`, to check only those; ``*`` stands for any text. Every value of a
        quantity that is checked needs a number.
    tolerance : number, optional
        The relative error allowed. Without either tolerance, a decimal must be the exact value
        rounded to the digits shown.
    absolute_tolerance : number, optional
        The absolute error allowed. With both, either is enough.
    column : str, optional
        A reference table's column to check in place of `value`, such as `decimal`.
    sheet : str or int, optional
        A workbook's sheet, as for `read`.
    encoding : str, default "utf-8"
        The encoding of a text file.

    Returns
    -------
    Check
        The counts, the likely causes, and each wrong value.

    See Also
    --------
    reference : Write a table to fill in.

    Examples
    --------
    >>> import io
    >>> import npi_exact as npi
    >>> table = "quantity,n_1,m_1,k,v,value\\nat_least,4,3,2,1,0.714"
    >>> npi.verify.check(io.StringIO(table)).passed
    True
    >>> npi.verify.check(io.StringIO(table), tolerance=1e-9).passed
    False
    """
    tolerances = (tolerance, absolute_tolerance)
    allowed = (
        None if given is None else judging.parse_tolerance(given, "a tolerance")
        for given in tolerances
    )
    agreement = Agreement(*allowed)
    patterns = patterns_of(quantities, former=chain(*SUPERSEDED.values()))
    rows = _read_rows(source, match_key(column or "value"), sheet, encoding)
    columns = _value_columns(rows, column)
    entries = list(_entries(rows, columns, patterns))
    if absent := unmatched(patterns, {entry.problem.name for entry in entries}):
        raise InputError(f"the table has no value of {listed(absent)}")
    bits = sum(entry.problem.bits for entry in entries)
    rule = "a table's exact values have at most {} bits"
    limits.check_limit(bits, limits.EXACT_BITS_IN_ALL, rule)

    values = judging.with_shared_precision(entry.value for entry in entries)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    disagreements: list[Disagreement] = []
    # The suspected mistakes and the problems of the wrong values, by place among the disagreements.
    suspects, wrong = {}, {}
    for (row, problem, _), value in zip(tracked(entries), values, strict=True):
        name, outcome = problem.name, "agree"
        with _row_context(row):
            fault = judging.fault_in(_answer(row, problem, value), problem, agreement)
        if fault:
            outcome = "blank" if value.value is None else "wrong"
            if outcome == "wrong":
                wrong[len(disagreements)] = problem
            if not fault.likely_mistake:
                suspects[len(disagreements)] = judging.suspects(problem, value, agreement)
            disagreements.append(Disagreement(row=row.number, quantity=name, **vars(fault)))
        outcomes[name][outcome] += 1
    # A mistake is named only if it explains most of the values that it could affect.
    causes = judging.causes(list(suspects.values()))
    for i, failure in suspects.items():
        cause = next((name for name in causes if name in failure.explaining), None)
        disagreements[i] = replace(disagreements[i], likely_mistake=cause)
    least = min(wrong, key=lambda i: wrong[i].size, default=None)
    tallies = {
        name: QuantityTally(counts["agree"], counts["wrong"], counts["blank"])
        for name, counts in outcomes.items()
    }
    skipped = len(rows) * len(columns) - len(entries)
    stored = (entry.problem.name for entry in entries if isinstance(entry.problem, StoredProblem))
    return Check(
        columns,
        freeze(tallies),
        tuple(disagreements),
        skipped,
        freeze(causes),
        None if least is None else disagreements[least],
        freeze({} if least is None else wrong[least].cells),
        tuple(dict.fromkeys(stored)),
    )


def _value_columns(rows: list[_FilledRow], column: str | None) -> tuple[str, ...]:
    """The columns to check: one of a reference table, or else `lower` and `upper`."""
    names = rows[0].cells
    if "quantity" in names:
        return (one_of("column", match_key(column or "value"), names),)
    if column is not None:
        raise InputError(f"the column {short_repr(column)} needs a column 'quantity' beside it")
    if columns := tuple(name for name in _BOUNDS if name in names):
        return columns
    raise InputError("the table needs a column named 'lower' or 'upper'")


def _entries(
    rows: list[_FilledRow], columns: tuple[str, ...], patterns: list[str]
) -> Iterator[_Entry]:
    """Each value to check, with its row and its problem.

    All rows are read before any is worked out, so that bad input is refused at once.
    """
    for row in rows:
        given = {name: cell for name, cell in row.cells.items() if cell.casefold() not in MISSING}
        with _row_context(row):
            _check_meaning(given)
            superseded = SUPERSEDED.get(_schema(given), ())
            for column in columns:
                name = row.cells.get("quantity", column)
                if name not in superseded:
                    one_of("quantity", name, QUANTITIES)
                if any(fnmatchcase(name, pattern) for pattern in patterns):
                    text = row.cells.get(column, "")
                    value = judging.parse_printed(text, doubles=column != "decimal")
                    if name in superseded:
                        yield _Entry(row, StoredProblem.read(name, given), value)
                    else:
                        yield _Entry(row, Problem.read(QUANTITIES[name], given), value)


def _schema(cells: dict[str, str]) -> int:
    """A row's schema. A table without one is taken to be of today's."""
    typed = match_key(cells.get("schema", str(SCHEMA)))
    if typed not in map(str, range(1, SCHEMA + 1)):
        raise InputError(
            f"this release reads tables up to schema {SCHEMA}, not {short_repr(cells['schema'])}"
        )
    return int(typed)


def _check_meaning(cells: dict[str, str]) -> None:
    """Refuse a table of bounds with an `inside` column, as its formulas would be others."""
    if "inside" in cells:
        raise InputError(
            "lower and upper are for ordered groups; a group inside an interval has the"
            " quantities inside_lower and inside_upper"
        )


def _answer(row: _FilledRow, problem: Problem | StoredProblem, value: Printed) -> Answer:
    """A row's answer: its value and, for a search, its correct counts and thresholds."""
    if not problem.optima:
        return Answer(value)
    counts = numbered("correct_i", len(problem.optima.data))
    thresholds = numbered("threshold_i", len(problem.optima.thresholds))
    return Answer(
        value, *([row.cells.get(header, "") for header in part] for part in (counts, thresholds))
    )


@contextmanager
def _row_context(row: _FilledRow) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"row {row.number}: {error.advice.template}") from None
