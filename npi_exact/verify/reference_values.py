"""Exact values for other implementations to be tested against."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import product
from typing import Any, TypeAlias

from npi_exact import limits
from npi_exact.core import integers, parsing
from npi_exact.core.criterion import Proportions, Sweep, comma_list, sweep
from npi_exact.core.decimals import round_ratio
from npi_exact.errors import InputError, listed, option
from npi_exact.progress import tracked
from npi_exact.report.tables import NumberText
from npi_exact.report.writers import to_csv
from npi_exact.verify.quantities import QUANTITIES, QuantityNames, matching, patterns_of, unmatched
from npi_exact.verify.quantities import quantity as q
from npi_exact.verify.quantities.quantity import InputColumn, Inputs, Quantity, ReferenceCase

_ReferenceRow: TypeAlias = dict[str, str]

SCHEMA = 2
_REMOVED_COUNTS = ("held_out_surely", "held_out_possibly")
# For each earlier schema, the quantities that have since been redefined or removed.
SUPERSEDED: dict[int, tuple[str, ...]] = {
    1: (
        *("order_statistic_in_lower", "order_statistic_in_upper"),
        *("held_out_lower", "held_out_upper", *_REMOVED_COUNTS),
    )
}
_MOST_GROUPS = 4
# Programs may read these by position, so other quantities' columns come after them.
_FIRST_COLUMNS = (
    *("schema", "case", "quantity", "k", "v"),
    *(f"{name}_{i}" for name in ("n", "m", "proportion", "required", "correct") for i in (1, 2, 3)),
    *("threshold_1", "threshold_2", "value", "decimal", "complement", "numerator", "denominator"),
    *("data_1", "data_2", "data_3"),
)
_INPUT_COLUMNS = [
    header
    for quantity in QUANTITIES.values()
    for column in quantity.inputs
    for header in column.headers(min(quantity.groups[-1], _MOST_GROUPS))
]
_SHOWN_COLUMNS = [
    *q.numbered("required_i", _MOST_GROUPS),
    *q.numbered("threshold_i", _MOST_GROUPS - 1),
]
COLUMNS = tuple(dict.fromkeys([*_FIRST_COLUMNS, *_SHOWN_COLUMNS, *_INPUT_COLUMNS]))

# A row's work doubles at this length of its numbers.
_DOUBLING_BITS = 1_000
_NUMBERED = re.compile(r"(\w+)_(\d{1,3})")


@dataclass(frozen=True)
class Problem:
    """One row of a table: a quantity, and its inputs."""

    quantity: Quantity
    inputs: Inputs

    @classmethod
    def read(cls, quantity: Quantity, cells: Mapping[str, str]) -> "Problem":
        """A quantity's problem, from a row's cells."""
        groups = _groups(quantity, cells)
        inputs: Inputs = {}
        # An input that another bounds, as n does the correct count, is read after that one.
        for column in sorted(quantity.inputs, key=lambda column: bool(column.at_most)):
            headers = column.headers(groups)
            values = [_read(column, header, cells) for header in headers]
            if column.at_most:
                bounds = parsing.as_list(inputs[column.at_most], "")
                for value, header, most in zip(values, headers, bounds, strict=True):
                    parsing.whole(value, header, most=most)
            inputs[column.keyword] = values if column.per_group else values[0]
        return cls(quantity, inputs)

    @property
    def name(self) -> str:
        return self.quantity.name

    @property
    def is_count(self) -> bool:
        return self.quantity.is_count

    @property
    def cells(self) -> dict[str, str]:
        """The row's inputs as text, with what follows from them, such as the required counts."""
        cells = q.implied_cells(self.inputs)
        for column in self.quantity.inputs:
            cells |= column.cells(self.inputs[column.keyword])
        return cells

    @cached_property
    def optima(self) -> q.Optima | None:
        """The best thresholds, if the quantity is a search."""
        return self.quantity.search(**self.inputs) if self.quantity.search else None

    @cached_property
    def exact(self) -> Fraction:
        return self.optima.chosen_value if self.optima else self.quantity.exact(**self.inputs)

    @property
    def bits(self) -> int:
        """Roughly the length of the numbers in its working, which the time follows."""
        data = self.inputs.get("data", ())
        n = list(map(len, data)) or parsing.as_list(self.inputs.get("n", 1), "n")
        return limits.binomial_bits(max(n), self.largest_m) * len(n)

    @property
    def size(self) -> int:
        """The number of past and future observations."""
        n = list(map(len, self.inputs.get("data", ()))) or self.inputs.get("n", 0)
        return int(sum([*parsing.as_list(n, "n"), *parsing.as_list(self.inputs.get("m", 0), "m")]))

    @property
    def largest_m(self) -> int:
        return int(max(parsing.as_list(self.inputs.get("m", 1), "m")))


@dataclass(frozen=True)
class StoredProblem:
    """A row of a superseded quantity. The fraction that was stored in it is its `exact` value."""

    name: str
    exact: Fraction
    optima = None
    bits = size = 0

    @property
    def cells(self) -> dict[str, str]:
        return {}

    @property
    def is_count(self) -> bool:
        return self.name in _REMOVED_COUNTS

    @classmethod
    def read(cls, name: str, cells: Mapping[str, str]) -> "StoredProblem":
        parts = [
            cells.get(header, "").removesuffix(".0") for header in ("numerator", "denominator")
        ]
        if not re.fullmatch(r"-?\d+/0*[1-9]\d*", "/".join(parts), re.ASCII):
            raise InputError(
                f"{name} is no longer defined as when this table was written, so its row needs the"
                " numerator and the denominator that it had then, with all their digits"
            )
        return cls(name, integers.plain(integers.fast_fraction("/".join(parts))))


def _groups(quantity: Quantity, cells: Mapping[str, str]) -> int:
    """A row's number of groups: the last of which it has any input."""
    stems = {column.header.removesuffix("_i") for column in quantity.inputs if column.per_group}
    matches = (_NUMBERED.fullmatch(header) for header, cell in cells.items() if cell)
    numbers = [int(match[2]) for match in matches if match and match[1] in stems]
    groups = max([quantity.groups.start, *numbers])
    if groups not in quantity.groups:
        most = quantity.groups[-1]
        raise InputError(f"{quantity.name} takes at most {most} groups, not {groups}")
    return groups


def _read(column: InputColumn, header: str, cells: Mapping[str, str]) -> Any:
    if not cells.get(header):
        raise InputError(f"column {header!r} is missing or empty")
    return column.read(cells[header], header)


def reference(
    *,
    quantities: QuantityNames = None,
    n: Sweep | None = None,
    m: Sweep | None = None,
    proportions: Proportions | None = None,
    digits: int = 20,
) -> list[dict[str, str]]:
    """Exact values to test another implementation against.

    The standard table has each quantity's edges, ties, far tails and ceiling traps. Give all of
    `n`, `m` and `proportions` for a grid of your own.

    Parameters
    ----------
    quantities : str or iterable of str, optional
        Names from `QUANTITIES`, in which ``*`` stands for any text. By default the standard table
        has all, and your own grid has Equations (2) and (3), the joint bounds and ``best_*``.
    n, m : int, iterable of int or str, optional
        The grid's numbers of observations and of future individuals, such as ``"1..8"``.
    proportions : number, sequence or str, optional
        The grid's proportions, each used for all groups.
    digits : int, default 20
        The significant digits of the decimals, which are correctly rounded.

    Returns
    -------
    list of dict
        The rows. Every cell is text, and `value` is empty, for your result.

    See Also
    --------
    check : Judge the table once you have filled it in.

    Examples
    --------
    >>> import npi_exact as npi
    >>> rows = npi.verify.reference(quantities="order_statistic", n=4, m=3, proportions=1, digits=5)
    >>> [rows[0][column] for column in ("k", "v", "numerator", "denominator", "decimal")]
    ['1', '1', '3', '7', '0.42857']
    """
    digits = parsing.whole(digits, "digits", 1, limits.NUMBER_DIGITS)
    patterns = patterns_of(quantities)
    chosen = matching(patterns)
    if n is None and m is None and proportions is None:
        rows = [
            row for quantity in chosen for row in _distinct(quantity, quantity.standard_cases())
        ]
    elif n is None or m is None or proportions is None:
        raise InputError("a grid of your own needs all of n, m and proportions")
    else:
        chosen = [quantity for quantity in chosen if quantity.is_basic or quantities is not None]
        rows = _own_grid(chosen, _points(n, m, proportions))
        if absent := unmatched(patterns, {row["quantity"] for _, row in rows}):
            raise InputError(f"these sizes are too large for any row of {listed(absent)}")
    return [row | _answer(problem, digits) for problem, row in tracked(rows)]


def _points(n: Sweep, m: Sweep, proportions: Proportions) -> list[q.GridPoint]:
    """Every combination of the given n, m and proportions, unless there are too many."""
    sizes, futures = sweep(n, "n", limits.REFERENCE_SIZE), sweep(m, "m", limits.REFERENCE_SIZE)
    parsed = list(map(parsing.proportion, comma_list(proportions, "proportions")))
    count = len(sizes) * len(futures) * len(parsed)
    limits.check_limit(count, limits.REFERENCE_POINTS, "a grid has at most {} points")
    return [q.GridPoint(*point) for point in product(sizes, futures, parsed)]


def _own_grid(
    quantities: list[Quantity], points: list[q.GridPoint]
) -> list[tuple[Problem, _ReferenceRow]]:
    """The rows at these points. Too much work is refused before any value is worked out."""
    work, grids = 0, []
    for quantity in quantities:
        cases: list[ReferenceCase] = []
        for point in (point for point in points if point.m <= quantity.largest_m):
            rows = quantity.rows_at(point)
            bits = limits.binomial_bits(point.n, point.m) + point.n * (q.DATA in quantity.inputs)
            work += len(rows) * quantity.cost * (_DOUBLING_BITS + bits) // _DOUBLING_BITS
            if work > limits.REFERENCE_WORK:
                raise InputError(
                    "this grid is too large to write in seconds; take fewer or smaller values of n"
                    f" and m, or choose some quantities with {option('quantities')}"
                )
            cases += (ReferenceCase("grid", inputs) for inputs in rows)
        grids.append((quantity, cases))
    return [row for quantity, cases in grids for row in _distinct(quantity, cases)]


def _distinct(
    quantity: Quantity, cases: Iterable[ReferenceCase]
) -> Iterator[tuple[Problem, _ReferenceRow]]:
    """Each problem once, with its row as far as the inputs go."""
    empty = dict.fromkeys(COLUMNS, "") | {"schema": str(SCHEMA), "quantity": quantity.name}
    seen = set()
    for kind, inputs in cases:
        problem = Problem(quantity, inputs)
        cells = problem.cells
        if (key := tuple(cells.items())) not in seen:
            seen.add(key)
            yield problem, empty | {"case": kind} | cells


def _answer(problem: Problem, digits: int) -> dict[str, str]:
    """A row's result: as a decimal, a fraction and a complement, with a search's optimum."""
    value = problem.exact
    cells = {
        "decimal": _decimal(value, digits),
        "numerator": integers.integer_text(value.numerator),
        "denominator": integers.integer_text(value.denominator),
    }
    if 0 <= value <= 1 and not problem.quantity.is_count:
        cells["complement"] = _decimal(1 - value, digits)
    if optima := problem.optima:
        cells |= q.cells_by_group("correct_i", optima.known[0])
        cells |= q.cells_by_group("threshold_i", optima.thresholds)
    return cells


def _decimal(p: Fraction, digits: int) -> str:
    if p < 0:
        return f"-{_decimal(-p, digits)}"
    return str(p if p.denominator == 1 else round_ratio(p.numerator, p.denominator, digits))


def reference_text(rows: list[dict[str, str]], format: str) -> str:
    """Reference rows as CSV, or as JSON without their empty cells."""
    if format == "csv":
        numbers = ({name: cell and NumberText(cell) for name, cell in row.items()} for row in rows)
        return to_csv(numbers, COLUMNS)
    values = [
        {
            name: cell or None
            for name, cell in row.items()
            if (cell or name == "value") and name != "schema"
        }
        for row in rows
    ]
    return json.dumps({"schema": SCHEMA, "values": values}, indent=1) + "\n"
