"""Exact values for other implementations to be tested against."""

import json
from collections.abc import Iterable
from fractions import Fraction

from npi_exact import limits
from npi_exact.arithmetic.decimals import round_ratio
from npi_exact.arithmetic.integers import integer_text
from npi_exact.arithmetic.parsing import proportion, whole
from npi_exact.diagnosis.criterion import Proportions, Sweep, comma_list, sweep
from npi_exact.errors import InputError
from npi_exact.output.records import Number, to_csv
from npi_exact.progress import tracked
from npi_exact.verify.grids import standard_grid, user_grid
from npi_exact.verify.problems import Problem

SCHEMA = 1
COLUMNS = (
    *("schema", "case", "quantity", "k", "v"),
    *(f"{name}_{i}" for name in ("n", "m", "proportion", "required", "correct") for i in (1, 2, 3)),
    *("threshold_1", "threshold_2", "value", "decimal", "complement", "numerator", "denominator"),
    *("data_1", "data_2", "data_3"),
)


def reference(
    *,
    n: Sweep | None = None,
    m: Sweep | None = None,
    proportions: Proportions | None = None,
    digits: int = 20,
) -> list[dict[str, str]]:
    """The standard table or, given `n`, `m` and `proportions`, one on that grid. Cells are text.

    >>> row = reference(n=4, m=3, proportions=0.5, digits=5)[0]
    >>> [row[column] for column in ("quantity", "k", "v", "numerator", "denominator", "decimal")]
    ['order_statistic', '1', '1', '3', '7', '0.42857']
    """
    digits = whole(digits, "digits", 1, limits.NUMBER_DIGITS)
    problems: Iterable[tuple[str, Problem]] = standard_grid()
    if (n, m, proportions) != (None, None, None):
        if n is None or m is None or proportions is None:
            raise InputError("a grid of your own needs all of n, m and proportions")
        sizes, futures = sweep(n, "n", limits.REFERENCE_SIZE), sweep(m, "m", limits.REFERENCE_SIZE)
        shares = list(map(proportion, comma_list(proportions, "proportions")))
        points = len(sizes) * len(futures) * len(shares)
        limits.admit(points, limits.REFERENCE_POINTS, "a grid has at most {} points")
        problems = (("grid", problem) for problem in user_grid(sizes, futures, shares))
    return [_row(case, problem, digits) for case, problem in tracked(list(problems))]


def _row(case: str, problem: Problem, digits: int) -> dict[str, str]:
    row = dict.fromkeys(COLUMNS, "") | {"schema": str(SCHEMA), "case": case}
    row |= {"quantity": problem.quantity, **problem.cells}
    if problem.quantity.startswith("best"):
        row |= {f"correct_{i}": str(s) for i, s in enumerate(problem.search.correct, 1)}
        row |= {f"threshold_{i}": str(t.value) for i, t in enumerate(problem.search.thresholds, 1)}
    return row | {
        "decimal": _decimal(problem.exact, digits),
        "complement": _decimal(1 - problem.exact, digits),
        "numerator": integer_text(problem.exact.numerator),
        "denominator": integer_text(problem.exact.denominator),
    }


def _decimal(p: Fraction, digits: int) -> str:
    return str(p if p.denominator == 1 else round_ratio(p.numerator, p.denominator, digits))


def reference_text(rows: list[dict[str, str]], format: str) -> str:
    if format == "csv":
        return to_csv(({name: Number(cell) for name, cell in row.items()} for row in rows), COLUMNS)
    values = [
        {
            name: cell or None
            for name, cell in row.items()
            if (cell or name == "value") and name != "schema"
        }
        for row in rows
    ]
    return json.dumps({"schema": SCHEMA, "values": values}, indent=1) + "\n"
