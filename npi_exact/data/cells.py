"""A column's cells in the type that their source gave them. Only text is ever parsed."""

import math
import re
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.integers import LARGEST_EXACT_INTEGER, fast_fraction
from npi_exact.core.parsing import shortest_decimal
from npi_exact.data import names, study
from npi_exact.data.readings import MISSING, Reading, ResultFormat, Value, plain_symbols
from npi_exact.errors import InputError, short_repr

Indices: TypeAlias = NDArray[np.integer[Any]]

Mask: TypeAlias = NDArray[np.bool_]

# Up to this many distinct numbers, a binary search codes them faster than sorting does.
_FEW = 64
# In any spelling, but not a date such as 1.2.2020.
NUMERAL = re.compile(
    r"(?!\d\d?\.\d\d?\.)[<>]?=?\s*(1:)?[-+\N{MINUS SIGN}]?[.,]?\d[\d\s.,]*([eE][-+]?\d+)?%?"
)


@dataclass(frozen=True, eq=False)
class Values:
    """A column of exact results, held as floats wherever that loses nothing.

    `floats` has the float nearest to each result, or NaN where it is missing.

    A float stands for its shortest decimal. Where that is not the result, `exact` has it: as a
    fraction, an integer, the text of a decimal, or a limit of detection, whose float is infinite.
    The floats of a graded test are ranks among its `grades`.

    `missing` has the spellings that were taken as missing, and is empty if nothing is.
    """

    floats: study.Keys
    exact: NDArray[np.object_] | None = None
    grades: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    notation: ResultFormat = field(default_factory=ResultFormat)

    def __len__(self) -> int:
        return len(self.floats)

    def __getitem__(self, index: int) -> Any:
        """A result as a fraction or a limit of detection."""
        held = None if self.exact is None else self.exact[index]
        return exact_value(self.floats[index] if held is None else held)

    def take(self, indices: Indices) -> "Values":
        exact = None if self.exact is None else self.exact.take(indices)
        return replace(self, floats=self.floats.take(indices), exact=exact)

    def as_float64(self) -> "Values":
        """Converted to float64 through decimal text, so that a float32 gains no digits."""
        if self.floats.dtype == float:
            return self
        distinct, places = np.unique(self.floats, return_inverse=True)
        texts = distinct.astype(str)
        exact = _objects(texts)[places] if self.floats.itemsize > 8 else self.exact
        return replace(self, floats=texts.astype(float)[places], exact=exact)

    def put(self, indices: Indices, others: "Values") -> "Values":
        """A copy that has `others` at `indices`."""
        has_numbers = not np.isnan(others.floats).all()
        base, others = (self.as_float64(), others.as_float64()) if has_numbers else (self, others)
        floats, exact = base.floats.copy(), base.exact
        floats[indices] = others.floats
        if exact is not None or others.exact is not None:
            exact = np.empty(len(floats), object) if exact is None else exact.copy()
            exact[indices] = others.exact
        return replace(self, floats=floats, exact=exact)

    @classmethod
    def of(cls, results: Sequence[Value | None]) -> "Values":
        """Values from parsed results. An exact value is kept only where its float would lose it."""
        if set(map(type, results)) <= {float, type(None)}:
            return cls(np.array(results, float))
        floats = np.array([_nearest(result) for result in results], float)
        exact = [
            None if isinstance(result, float) or _is_shortest(number, result) else result
            for result, number in zip(results, floats.tolist(), strict=True)
        ]
        return cls(floats, _objects(exact) if any(held is not None for held in exact) else None)

    @classmethod
    def joined(cls, parts: Sequence["Values"]) -> "Values":
        """Several columns of values as one, one after another."""
        parts = [part.as_float64() for part in parts]
        floats = np.concatenate([part.floats for part in parts])
        exact = [np.empty(len(p), object) if p.exact is None else p.exact for p in parts]
        return replace(parts[0], floats=floats, exact=np.concatenate(exact))


def exact_value(held: Any) -> Any:
    """A limit of detection as it is, and anything else as a fraction."""
    if isinstance(held, Reading):
        return held
    if isinstance(held, float | np.floating):
        held = shortest_decimal(held)
    return fast_fraction(Fraction(held) if isinstance(held, str) else held)


def _objects(items: Any) -> NDArray[np.object_]:
    return np.fromiter(items, object, len(items))


def _nearest(result: Value | None) -> float:
    """A result's nearest float: NaN if it is missing, and infinite only for a limit."""
    if result is None:
        return math.nan
    if isinstance(result, Reading):
        return result.side * math.inf
    try:
        return float(result)
    except OverflowError:
        return sys.float_info.max if result > 0 else -sys.float_info.max


def _is_shortest(number: float, result: Fraction | Reading | None) -> bool:
    """Whether a float's shortest decimal is exactly this result."""
    return math.isfinite(number) and exact_value(number) == result


class UserMissing(str):
    """A code that the file itself declares to be a missing value (SPSS's user-missing)."""


class Uncalculated(str):
    """A formula that has no stored value."""

    PROBLEM = (
        "is a formula that was never calculated: do a hard recalculation (Ctrl+Shift+F9 in"
        " LibreOffice, Ctrl+Alt+F9 in Excel), and save the file"
    )


class Percentage(str):
    """A stored number that is shown as a percentage. Unlike typed text, its mark is a point."""

    @classmethod
    def of(cls, share: float) -> Self:
        return cls(f"{100 * share:.15g}%")


class ValueLabel(NamedTuple):
    """A code with its value label, as statistics packages store them.

    The code does not name the cell if it may be taken for a label.
    """

    code: str
    label: str
    is_named_by_code: bool = True

    def __str__(self) -> str:
        return self.label


def text_of(cell: object) -> str:
    """A cell as text. None and NaN are empty."""
    if type(cell) is str:
        return cell
    if cell is None or (isinstance(cell, float | np.floating) and cell != cell):
        return ""
    try:
        return str(cell)
    except ValueError:  # str refuses integers of over 4,300 digits
        return "a number with thousands of digits"


def label_of(cell: object) -> str:
    return names.tidy(text_of(cell))


def spellings_of(cell: object) -> list[str]:
    """The ways in which a user may name a cell."""
    if isinstance(cell, ValueLabel) and cell.is_named_by_code:
        return [cell.label, cell.code]
    return [text_of(cell)]


class Cells(ABC):
    """A column's raw cells: an `Array`, a `Factorized` column, or text that Polars holds."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def __getitem__(self, index: int) -> object: ...

    @abstractmethod
    def take(self, indices: Indices) -> "Cells": ...

    @abstractmethod
    def factorized(self) -> "Factorized":
        """These cells as codes into a list that holds each distinct one once."""

    def numbers(self, excluded: Collection[float]) -> Values:
        """The cells that are plainly numbers, unless `excluded`. NaN stands for the others."""
        return Values(np.full(len(self), np.nan))

    def search(self, pattern: str) -> Indices:
        """Where the text holds `pattern`, in any letter case."""
        search = re.compile(pattern, re.IGNORECASE).search
        return np.flatnonzero(self.factorized().where(lambda cell: bool(search(text_of(cell)))))


@dataclass(frozen=True, eq=False)
class Factorized(Cells):
    """Integer `codes` into the `distinct` cells, as in R's factors. `order` is that declared."""

    codes: Indices
    distinct: Sequence[object]
    order: Sequence[object] = ()

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, index: int) -> object:
        return self.distinct[int(self.codes[index])]

    def take(self, indices: Indices) -> "Factorized":
        return replace(self, codes=self.codes.take(indices)).drop_unused()

    def factorized(self) -> "Factorized":
        return self

    def spellings(self) -> names.NameIndex:
        return names.NameIndex(text for cell in self.distinct for text in spellings_of(cell))

    def drop_unused(self) -> "Factorized":
        """Without the `distinct` cells that do not occur."""
        occurs = np.bincount(self.codes, minlength=len(self.distinct)) > 0
        if occurs.all():
            return self
        distinct = [self.distinct[i] for i in np.flatnonzero(occurs).tolist()]
        return Factorized((occurs.cumsum() - 1).take(self.codes), distinct, self.order)

    def per_row(self, per_distinct: Iterable[object], dtype: Any) -> NDArray[Any]:
        """Expand one value per distinct cell to one per row."""
        return np.fromiter(per_distinct, dtype, len(self.distinct)).take(self.codes)

    def where(self, holds: Callable[[object], bool]) -> Mask:
        """For each row, whether its cell `holds`. Each distinct cell is asked once."""
        return self.per_row(map(holds, self.distinct), bool)


@dataclass(frozen=True, eq=False)
class Array(Cells):
    """Numbers or booleans of one NumPy type, or else Python objects."""

    array: NDArray[Any]

    @classmethod
    def of(cls, cells: Collection[object]) -> "Array":
        return cls(_objects(cells))

    def __len__(self) -> int:
        return len(self.array)

    def __getitem__(self, index: int) -> object:
        return self.array[index]

    def take(self, indices: Indices) -> "Array":
        return Array(self.array.take(indices))

    def factorized(self) -> Factorized:
        if self.array.dtype == object:
            return _coded_objects(self.array.tolist())
        # The first cells show whether there are likely to be few distinct ones.
        distinct = np.unique(self.array[: _FEW**2])
        if len(distinct) <= _FEW:
            distinct = np.unique(self.array)
            return Factorized(distinct.searchsorted(self.array), list(distinct))
        distinct, codes = np.unique(self.array, return_inverse=True)
        return Factorized(codes, list(distinct))

    def numbers(self, excluded: Collection[float]) -> Values:
        array = self.array
        if array.dtype == object:
            if set(map(type, array)) <= {str, type(None)}:
                return super().numbers(excluded)
            plain = np.fromiter(map(_is_double, array), bool, len(array))
            array = np.where(plain, array, np.nan).astype(float)
        elif array.dtype.kind == "b":
            return super().numbers(excluded)
        floats = array if array.dtype.kind == "f" else array.astype(float)
        unusual = np.isinf(floats)
        with np.errstate(over="ignore"):
            for number in excluded:
                unusual |= floats == number
        if unusual.any():
            floats = np.where(unusual, np.nan, floats)
        if array.dtype.kind != "f" and (long := abs(floats) >= LARGEST_EXACT_INTEGER).any():
            return Values(floats, np.where(long, array.astype(object), None))  # type: ignore[call-overload]
        return Values(floats)

    def search(self, pattern: str) -> Indices:
        return super().search(pattern) if self.array.dtype == object else np.arange(0)


def _is_double(cell: Any) -> bool:
    return isinstance(cell, float) or (type(cell) is int and abs(cell) < LARGEST_EXACT_INTEGER)


def _coded_objects(cells: list[Any]) -> Factorized:
    """Factorize Python objects, telling apart those that are equal but of different types."""
    keys = cells
    if not set(map(type, cells)) <= {str, type(None)}:
        # True equals 1 and a float equals a long fraction, but they are not the same result.
        keys = [cell if type(cell) is str else (type(cell), _hashable(cell)) for cell in cells]
    distinct = dict(zip(keys, cells, strict=True))
    places = {key: i for i, key in enumerate(distinct)}
    codes = np.fromiter(map(places.__getitem__, keys), np.intp, len(keys))
    return Factorized(codes, list(distinct.values()))


def _hashable(cell: object) -> object:
    try:
        hash(cell)
    except TypeError:
        return id(cell)
    return cell


@dataclass(frozen=True, eq=False)
class FileColumn:
    """Cells with their column's name and row numbers, so that an error can point to one."""

    name: str
    rows: Indices
    cells: Cells

    def place(self, row: int) -> str:
        return f"row {row}, column {short_repr(self.name) if self.name else 'with no name'}"

    def error(self, index: int, problem: str) -> InputError:
        text = text_of(self.cells[index]).strip()
        return InputError(f"{self.place(int(self.rows[index]))}: {short_repr(text)} {problem}")

    def refuse(self, is_wrong: Callable[[object], bool], problem: str) -> None:
        """Raise the error of the first cell that is wrong, if any is."""
        labels = self.labels
        if any(map(is_wrong, labels.distinct)):
            raise self.error(int(labels.where(is_wrong).argmax()), problem)

    def take(self, indices: Indices) -> Self:
        """The cells at rising `indices`."""
        if len(indices) == len(self.rows):
            return self
        return replace(self, rows=self.rows.take(indices), cells=self.cells.take(indices))

    def factorized(self) -> Self:
        """The column with each distinct cell held once, so that `labels` costs nothing."""
        return replace(self, cells=self.cells.factorized())

    @property
    def labels(self) -> Factorized:
        return self.cells.factorized()


def holds_numbers(column: FileColumn) -> bool:
    """Whether at least half of a sample of a column's results are numbers.

    A stray word is then an error, and does not make the test drop out unnoticed.
    """
    cells = column.take(np.arange(len(column.rows))[:: len(column.rows) // 2000 + 1]).labels
    texts = [plain_symbols(text_of(cell)) for cell in cells.distinct]
    present = cells.per_row((text.casefold() not in MISSING for text in texts), bool)
    is_number = (
        isinstance(cell, Uncalculated)
        or (not isinstance(cell, ValueLabel) and NUMERAL.fullmatch(text) is not None)
        for cell, text in zip(cells.distinct, texts, strict=True)
    )
    return bool(2 * cells.per_row(is_number, bool).sum() >= max(present.sum(), 1))
