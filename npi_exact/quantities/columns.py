"""The inputs of quantities, and how they stand in a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import Any

from npi_exact import limits
from npi_exact.arithmetic.decimals import number_text
from npi_exact.arithmetic.parsing import exact, proportion, required, whole


@dataclass(frozen=True)
class Column:
    """An input: a function's `keyword`, and a table's `header`.

    A header such as `n_i` stands for n_1, n_2, ..., and its keyword takes a list by group.
    `read(cell, header)` gives a cell's value, which may not exceed the input named `at_most`.
    """

    keyword: str
    header: str
    meaning: str
    read: Callable[[str, str], Any]
    at_most: str | None = None

    @property
    def per_group(self) -> bool:
        return self.header.endswith("_i")

    def of_one_sample(self, meaning: str) -> "Column":
        """The same input as a single number, which stands in group 1's column."""
        return replace(self, header=self.headers(1)[0], meaning=meaning)

    def headers(self, groups: int) -> list[str]:
        return numbered(self.header, groups) if self.per_group else [self.header]

    def cells(self, value: Any) -> dict[str, str]:
        if self.per_group:
            return cells_by_group(self.header, value)
        return {self.header: cell_text(value)}


def numbered(header: str, count: int) -> list[str]:
    return [f"{header.removesuffix('_i')}_{i}" for i in range(1, count + 1)]


def cells_by_group(header: str, values: Sequence[Any]) -> dict[str, str]:
    return dict(zip(numbered(header, len(values)), map(cell_text, values), strict=True))


def cell_text(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(cell_text, value))
    return number_text(value) if isinstance(value, Fraction) else str(value)


def implied_cells(inputs: Mapping[str, Any]) -> dict[str, str]:
    """What follows from a row's inputs, and is shown to save the reader from working it out."""
    cells: dict[str, str] = {}
    if "data" in inputs:
        cells |= cells_by_group("n_i", list(map(len, inputs["data"])))
    if "proportions" in inputs:
        counts = list(map(required, inputs["proportions"], inputs["m"]))
        cells |= cells_by_group("required_i", counts)
    return cells


def number(cell: str, header: str) -> Fraction:
    return exact(cell.replace(",", "."), header)


def share(cell: str, header: str) -> Fraction:
    return proportion(cell.replace(",", "."), header)


def whole_numbers(cell: str, header: str) -> list[int]:
    return [whole(word, header, least=0) for word in cell.split()]


def results(cell: str, header: str) -> list[int | Fraction]:
    return [int(w) if w.isdecimal() and len(w) < 19 else exact(w, header) for w in cell.split()]


count = partial(whole, least=0)
switch = partial(whole, least=0, most=1)
_future_size = partial(whole, least=1, most=limits.FUTURE_SIZE)

ONE_N = Column("n", "n_1", "the number of observations", count)
ONE_M = Column("m", "m_1", "the number of future observations", _future_size)
N = Column("n", "n_i", "the number observed in group i", partial(whole, least=1))
M = Column("m", "m_i", "the number of future individuals in group i", _future_size)
CORRECT = Column("correct", "correct_i", "how many of n_i the test got right", count, at_most="n")
RIVAL_N = Column("rival_n", "rival_n_i", "n_i of the rival test", N.read)
RIVAL_CORRECT = Column(
    "rival_correct", "rival_correct_i", "correct_i of the rival test", count, at_most="rival_n"
)
PROPORTIONS = Column("proportions", "proportion_i", "the share of m_i that must be right", share)
DATA = Column("data", "data_i", "group i's results, separated by spaces", results)
GROUP = Column("group", "group", "the number of the group asked about", partial(whole, least=1))
K = Column("k", "k", "an interval, counted from 1, or a number of intervals", whole)
V = Column("v", "v", "a rank, counted from the smallest, or a least count", whole)
ONLY_FIRST = Column(
    "only_first", "only_first_i", "how many of n_i the test got right, and its rival not", count
)
ONLY_SECOND = Column(
    "only_second", "only_second_i", "how many of n_i the rival got right, and the test not", count
)
ONE_CORRECT = CORRECT.of_one_sample("the number of successes among n_1")
