"""From a test's cells to its values: numbers pass through, and each other cell is judged once."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from npi_exact.arithmetic.parsing import DECIMAL
from npi_exact.errors import InputError, listed, option
from npi_exact.studies.cells import Absent, Coded, Labelled, spellings_of, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.readings import DASHES, MAYBE_RESULTS, MISSING, Value, is_missing
from npi_exact.studies.scales import Scale, binary_ranks, is_from_no_to_yes
from npi_exact.studies.spelling import Index, fold, tidy
from npi_exact.studies.values import Values

REMEDY = f"order grades with {option('levels')}, or name codes for no result in {option('missing')}"
_DOUBTFUL = f"may be a result, or stand for none: {REMEDY}"
_MAYBE_GRADES = {"?", "null"}
_FEW_GRADES = 10


class Sifted:
    """A test's cells, sorted into numbers, grades, missing values, and those still `unread`."""

    def __init__(self, column: Column, scale: Scale) -> None:
        self.column = column
        self._codes, self._numeric_codes = scale.codes, scale.numeric_codes
        self._counted = scale.counted
        self._levels = Index(())
        if scale.levels:
            self._choose_levels(column.labels, scale)
        if self._levels.names:
            self._numbers = Values(np.full(len(column.rows), np.nan))
        else:
            doubtful = [float(code.replace(",", ".")) for code in scale.doubtful_codes]
            self._numbers = column.cells.numbers([*self._numeric_codes, *doubtful])
        self._indices = np.flatnonzero(np.isnan(self._numbers.floats))
        self.rest = column.take(self._indices).coded()
        self._cells = self.rest.labels.distinct
        self._check_codes(scale.doubtful_codes)
        self._absent = list(map(self._is_absent, self._cells))
        self.unread = [c for c, absent in zip(self._cells, self._absent, strict=True) if not absent]
        self.grades, self._ranks = self._graded()
        if self.grades:
            self.unread = []

    def values(self, parse: Callable[[object], Value | None]) -> Values:
        """The results, with `parse` for what is `unread`. Its errors say what is wrong."""
        if not self._cells:
            return self._numbers
        read = iter(self._ranks if self.grades else self._parsed(parse))
        distinct = Values.of([None if absent else next(read) for absent in self._absent])
        values = self._numbers.put(self._indices, distinct.take(self.rest.labels.codes))
        lacking = [self._cells[i] for i in np.flatnonzero(np.isnan(distinct.floats)).tolist()]
        self._check_doubtful(lacking, values)
        spellings = dict.fromkeys(tidy(text_of(cell)) for cell in lacking)
        return replace(values, grades=tuple(self.grades), missing=tuple(spellings))

    def _choose_levels(self, cells: Coded, scale: Scale) -> None:
        """Levels given for all tests pass over a test that has none of them."""
        known = Index(text for cell in cells.distinct for text in spellings_of(cell))
        levels = scale.grades(known)
        if not scale.shared or any(map(known.find, levels)):
            self._levels = Index(levels)

    @property
    def has_numbers(self) -> bool:
        return len(self._indices) < len(self.column.rows)

    @property
    def has_levels(self) -> bool:
        return bool(self._levels.names)

    def _check_codes(self, doubtful: list[str]) -> None:
        if doubtful:
            remedy = f"write it with a point, or give each code its own {option('missing')}"
            problem = f"may be one code or two: {remedy}"
            self.rest.refuse(lambda cell: text_of(cell).strip() in doubtful, problem)

    def _is_code(self, cell: object) -> bool:
        """Whether the user or the file has declared the cell to be missing."""
        if isinstance(cell, Absent):
            return True
        if not self._codes.names:
            return False
        spellings = spellings_of(cell)
        number = spellings[-1].strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
        if DECIMAL.fullmatch(number) and float(number) in self._numeric_codes:
            return True
        return bool(self._codes.find(*spellings))

    def _is_absent(self, cell: object) -> bool:
        if type(cell) is str and cell[-1:].isdigit() and not self._codes.names:
            return False  # As most are.
        if self.has_levels and self._levels.find(*spellings_of(cell)):
            return False
        if self._is_code(cell) or is_missing(cell):
            return True
        word = tidy(str(cell)).casefold() if isinstance(cell, str | Labelled) else None
        return word in MISSING and not (word in MAYBE_RESULTS and self.rest.labels.order)

    def _graded(self) -> tuple[Sequence[str], Sequence[float]]:
        """The grades, if the test has any, and the rank of each cell that is not missing."""
        if self.has_levels:
            return self._ranked(self._levels)
        apart = {cell for cell in self.unread if isinstance(cell, Labelled) and cell.stands_apart}
        if apart:
            self.rest.refuse(lambda cell: isinstance(cell, Labelled) and cell in apart, _DOUBTFUL)
        if self.has_numbers:
            return (), ()
        order = self.rest.labels.order
        declared = Index(tidy(text_of(cell)) for cell in order if not self._is_absent(cell))
        if order and not isinstance(order[0], Labelled):
            return self._ranked(declared)
        # Value labels are in the order of their codes, but 1 for yes with 2 for no is common.
        if binary := binary_ranks(list(map(text_of, self.unread))):
            return binary[0], list(map(float, binary[1]))
        if order and all(isinstance(cell, Labelled) for cell in self.unread):
            if not is_from_no_to_yes(declared.names):
                problem = f"is one of {listed(declared.names)}, which may be in no order: {REMEDY}"
                self.rest.refuse(lambda cell: not self._is_absent(cell), problem)
            return self._ranked(declared)
        return (), ()

    def _ranked(self, levels: Index) -> tuple[Sequence[str], Sequence[float]]:
        found = {id(cell): levels.find(*spellings_of(cell)) for cell in self.unread}
        problem = (
            f"is not among the {option('levels')} {listed(levels.names)}: add it, give each test"
            f" its own, or name it in {option('missing')}"
        )
        self.rest.refuse(lambda cell: len(found.get(id(cell), [0])) != 1, problem)
        return levels.names, [float(rank) for (rank,) in found.values()]

    def _parsed(self, parse: Callable[[object], Value | None]) -> list[Value | None]:
        results = []
        for cell in self.unread:
            try:
                results.append(parse(cell.code if isinstance(cell, Labelled) else cell))
            except InputError as error:
                problem = error.advice.template
                self.rest.refuse(lambda other, cell=cell: other is cell, problem)  # type: ignore[misc]
        if codes := self._numeric_codes:  # 9,999.00 shows as a code only once it is parsed.
            return [None if isinstance(x, float) and x in codes else x for x in results]
        return results

    def _check_doubtful(self, lacking: list[object], values: Values) -> None:
        """`none` may be a result in any test, a dash among a few grades, and `?` if declared."""
        words = {id(cell): fold(text_of(cell)) for cell in lacking if not self._is_code(cell)}
        doubtful = MAYBE_RESULTS & set(words.values())
        if doubtful & DASHES and not (self.grades or self._counted or _looks_graded(values)):
            doubtful -= DASHES
        if not self.has_levels:
            doubtful |= _MAYBE_GRADES & {fold(text_of(cell)) for cell in self.rest.labels.order}
        if doubtful:
            self.rest.refuse(lambda cell: words.get(id(cell)) in doubtful, _DOUBTFUL)

    def notes(self, test: str) -> list[str]:
        labelled = [cell for cell in self.unread if isinstance(cell, Labelled)]
        if not labelled:
            return []
        examples = listed((f"{cell.code} = {cell.label}" for cell in labelled), 5)
        return [f"The labels of {test} ({examples}) make no whole scale, so its codes are used."]


def _looks_graded(values: Values) -> bool:
    """A few results that are small whole numbers, that double as titres do, or that repeat."""
    distinct = np.unique(values.floats[~np.isnan(values.floats)])
    are_small = bool(np.isin(distinct, np.arange(_FEW_GRADES + 1)).all())
    doubles = len(distinct) > 3 and bool((distinct[1:] / 2 == distinct[:-1]).all())
    return are_small or doubles or len(distinct) <= min(_FEW_GRADES, len(values) // 2)


def sift(columns: Sequence[Column], scales: Sequence[Scale]) -> list[Sifted]:
    sifted = list(map(Sifted, columns, scales))
    unused = [scale.levels for scale in scales if scale.levels and scale.shared]
    if unused and not any(
        test.has_levels for test, scale in zip(sifted, scales, strict=True) if scale.shared
    ):
        # As their own, the first such test refuses them and names its cell.
        return [
            Sifted(column, scale._replace(shared=False))
            for column, scale in zip(columns, scales, strict=True)
        ]
    return sifted
