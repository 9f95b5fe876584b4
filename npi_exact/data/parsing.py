"""From a test's cells to its values: numbers, grades, limits of detection and missing values."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import combinations, compress, pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from npi_exact.core.parsing import DECIMAL, as_list
from npi_exact.data import cells, readings
from npi_exact.data.cells import text_of
from npi_exact.data.names import NameIndex, match_key, tidy
from npi_exact.data.readings import MISSING, UNITS, Codes, ResultFormat, Value, plain_symbols
from npi_exact.errors import InputError, listed, option, unknown

# Labels for all tests, a mapping from tests to theirs, or text such as "dipstick=negative,trace".
PerTest: TypeAlias = str | float | Iterable[Any] | Mapping[str, Any] | None

_ASSIGNMENT = re.compile(r"([^,<>=]*\w[^,<>=]*)=")
# 8,9 is two codes, unless a cell is spelt so.
_ONE_CODE_OR_TWO = re.compile(r"[+-]?\d+,\d+", re.ASCII)
_TextCell: TypeAlias = str | cells.ValueLabel
# Words whose order leaves no doubt.
_SCALES = (
    "none|absent|normal|minimal|mild|moderate|severe|very severe",
    "none|very low|low|medium|intermediate|moderate|high|very high",
    "none|neg|negative|trace|+|1+|++|2+|+++|3+|++++|4+",
    "neg|negative|borderline|equivocal|pos|positive",
)
_BAND = re.compile(
    r"(?:(?P<below><=?|≤|under|below|less than|up to)|(?P<above>>=?|≥|over|above|more than))? ?"
    r"(?P<low>[-+]?\d+([.,]\d\d?)?)%?( ?(-|\N{EN DASH}|to) ?<?(?P<high>[-+]?\d+([.,]\d\d?)?))?"
    r"\+? ?(?P<unit>[^\W\d][\w/]*|%)??( ?\+| ?(or|and) (more|over|above|older))?"
)
# A hyphen after a letter is no sign.
_SIGNED_NUMBER = re.compile(r"((?:(?<!\w)[-+])?[0-9]{1,9})")
# As in "2. doubtful" or "2 = doubtful". In "2 weeks" the word may be a unit, which changes the
# order.
_NUMBERED = re.compile(r"\(?(?P<number>[-+]?[0-9]{1,9}) ?[-.):=\N{EN DASH} ] ?(?P<words>[^\W\d].*)")
_UNIT = re.compile(
    r"(sec(ond)?|min(ute)?|h(ou)?r?|d(ay)?|w(ee)?k|mo(nth)?|y(ea)?r?|[kcmμunp]?[glm])s?\b"
    r"|(once|times?|per|an?)\b"
)
_NO_RESULT = re.compile(
    r"invalid|unknown|refused|don.t know|not (applicable|asked|done|measured|tested)", re.IGNORECASE
)

REMEDY = (
    f"name a non-detect, or another result beyond all measured ones, in {option('below')} or"
    f" {option('above')}; order grades with {option('levels')}; or name codes for no result in"
    f" {option('missing')}"
)
_AMBIGUOUS_MISSING = f"may be a result, or stand for none: {REMEDY}"
AMBIGUOUS_MARK = f"may have a thousands mark: remove those, or give {option('decimal')}"
_MAYBE_GRADES = {"?", "null"}
_FEW_GRADES = 10

# A decimal of up to so many digits is the shortest one of its nearest float.
DOUBLE_DIGITS = 15
THOUSANDS = re.compile(r"\D*[1-9]\d{0,2}[.,]\d{3}[\s%]*")
_SPACED_THOUSANDS = re.compile("(?<=[0-9])[\xa0\u202f'\u2019](?=[0-9]{3}(?![0-9]))")
_GROUPED = {
    ",": re.compile(r"\D*[1-9]\d{0,2}(,\d{3})+(\.\d+)?[\s%]*"),
    ".": re.compile(r"\D*[1-9]\d{0,2}(\.\d{3})+(,\d+)?[\s%]*"),
}
_MARKS = {".": "point", ",": "comma"}
_OTHER = {".": ",", ",": "."}


class Coding(NamedTuple):
    """How a test is coded: its `levels`, and the `notation` of its other results.

    A level may be a list with commas. `levels` that are `shared` were given for all tests.
    The results of a frequency table are `counted`, which makes them grades, however they look.
    """

    levels: Sequence[str] = ()
    notation: ResultFormat = ResultFormat()
    shared: bool = False
    counted: bool = False

    def grades(self, known: NameIndex) -> list[str]:
        """The levels, split at commas.

        One that holds a comma is known by standing so in the data.
        """
        grades = []
        for item in self.levels:
            pieces = item.split(",")
            while pieces:
                # Take the most pieces that together are a known name, or else one.
                stops = range(min(len(pieces), known.most_separators + 1), 1, -1)
                stop = next((i for i in stops if known.holds(",".join(pieces[:i]))), 1)
                grades.append(tidy(",".join(pieces[:stop])))
                del pieces[:stop]
        if "" in grades or len(set(grades)) < len(grades):
            raise InputError(f"{option('levels')} must name each grade once, not {listed(grades)}")
        return grades


def codings(tests: Sequence[str], levels: PerTest, **codes: PerTest) -> list[Coding]:
    """Each test's `Coding`. The `codes` are those for results `missing`, `below` and `above`."""
    index = NameIndex(tests)
    all_levels, levels_by_test = _by_test(levels, index, "levels")
    given = {name: _by_test(items, index, name) for name, items in codes.items()}

    def notation(test: int) -> ResultFormat:
        codes = {
            name: Codes([*shared, *by_test[test]]) for name, (shared, by_test) in given.items()
        }
        for one, other in combinations(codes, 2):
            if both := [code for code in codes[one].names if code and codes[other].has(code)]:
                options = f"{option(one)} and {option(other)}"
                raise InputError(f"{listed(both)} cannot be in both {options}")
        return ResultFormat(**codes, unit=None)

    return [
        Coding(test_levels or all_levels, notation(i), not test_levels)
        for i, test_levels in enumerate(levels_by_test)
    ]


def shared_codes(missing: PerTest) -> Codes:
    """The codes for a missing value that hold in every column."""
    items = [] if isinstance(missing, Mapping) else _items(missing, "missing")
    return Codes(item for item in items if "=" not in item)


def _by_test(given: PerTest, tests: NameIndex, name: str) -> tuple[list[str], list[list[str]]]:
    """An option's items that are for all tests, and those that are for each test alone."""
    shared: list[str] = []
    by_test: list[list[str]] = [[] for _ in tests.names]
    if isinstance(given, Mapping):
        pairs = [(str(test), item) for test, items in given.items() for item in _items(items, name)]
    else:
        items = _items(given, name)
        pairs = [pair for item in items if (pair := split_assignment(item, tests, "test"))]
        shared = [item for item in items if not split_assignment(item, tests, "test")]
    for test, item in pairs:
        if not (places := tests.find(test)):
            raise unknown("test", test, tests.names)
        by_test[places[0]].append(item)
    return shared, by_test


def _items(given: object, name: str) -> list[str]:
    """An option's items as text. A set is sorted, except for levels, which need an order."""
    if isinstance(given, set | frozenset) and name != "levels":
        given = sorted(given, key=str)
    return [] if given is None else list(map(text_of, as_list(given, name)))


def split_assignment(item: str, names: NameIndex, kind: str) -> tuple[str, str] | None:
    """NAME and VALUE, if the item is NAME=VALUE. Both may hold an equals sign."""
    for sign in reversed(list(re.finditer("=", item))):
        if item[: sign.start()].strip() and names.find(item[: sign.start()]):
            return item[: sign.start()], item[sign.end() :]
    if match := _ASSIGNMENT.match(item):
        raise unknown(kind, match[1].strip(), list(filter(None, names.names)))
    return None


def _binary_ranks(words: Sequence[str]) -> tuple[list[str], list[int]] | None:
    """The two grades and each word's rank, if the words are those of a test with two results.

    >>> _binary_ranks(["POS", "neg", "Positive"]), _binary_ranks(["yes"]), _binary_ranks(["high"])
    ((['neg', 'POS'], [1, 0, 1]), (['no', 'yes'], [1]), None)
    """
    for family in readings.BINARY_WORDS:
        rank_of = {word.casefold(): i % 2 for i, word in enumerate(family)}
        if words and all(tidy(word).casefold() in rank_of for word in words):
            ranks = [rank_of[tidy(word).casefold()] for word in words]
            grades = [tidy(words[ranks.index(r)]) if r in ranks else family[r] for r in (0, 1)]
            return grades, ranks
    return None


def _rises(labels: Sequence[str]) -> bool | None:
    """Whether labels rise by their own words or numbers, or None if those do not tell.

    >>> _rises(["Low", "High"]), _rises(["grade 10", "grade 2"]), _rises(["low", "invalid"])
    (True, False, None)
    """
    words = [match_key(label).replace("\N{MINUS SIGN}", "-") for label in labels]
    # Bands such as "<5", "5-10" and "over 10".
    bands = [band for band in map(_BAND.fullmatch, words) if band]
    if len(bands) == len(words) and len({band["unit"] for band in bands} - {None}) <= 1:
        return all(a != b and a[1] <= b[0] for a, b in pairwise(map(_ends, bands)))
    # The same words around a number, as in "grade 2" and "grade 10".
    parts = list(map(_SIGNED_NUMBER.split, words))
    if len({tuple(part[::2]) for part in parts}) == 1 and len(parts[0]) > 1:
        return all(int(a[1]) < int(b[1]) for a, b in pairwise(parts))
    # Numbered words, as in "1. normal" and "2. doubtful".
    numbered = [x for x in map(_NUMBERED.fullmatch, words) if x and not _UNIT.match(x["words"])]
    if len(numbered) == len(words):
        numbers_rise = all(int(a["number"]) < int(b["number"]) for a, b in pairwise(numbered))
        return numbers_rise and _may_rise([label["words"] for label in numbered])
    for scale in (scale.split("|") for scale in _SCALES):
        if set(words) <= set(scale):
            return all(a < b for a, b in pairwise(map(scale.index, words)))
    return None


def _may_rise(words: Sequence[str]) -> bool:
    """Whether nothing speaks against this order, as with "yes" before "no", or "unknown" last."""
    binary = _binary_ranks(words)
    falls = binary[1] != sorted(binary[1]) if binary else _rises(words) is False
    return not falls and _looks_chosen(words)


def _ends(band: re.Match[str]) -> tuple[float, float]:
    """The lower and the upper end of a band such as "5-10" or "over 10"."""
    ends = band["low"], band["high"] or band["low"]
    low, high = sorted(float(end.replace(",", ".")) for end in ends)
    return -np.inf if band["below"] else low, np.inf if band["above"] else high


def _are_numbers(labels: Sequence[str]) -> bool:
    """Whether labels are numbers, perhaps with words, but with no grade such as 3+ or 5-10."""
    numerals = [cells.NUMERAL.fullmatch(plain_symbols(x)) for x in labels if re.search(r"\d", x)]
    return 2 * len(numerals) >= len(labels) and all(numerals)


def _looks_chosen(labels: Sequence[str]) -> bool:
    """Whether an ordered factor's order seems to be one that a person chose.

    Software makes up orders too: pandas.read_stata orders any labels by code, and Stata's encode
    and R's factor sort them as text. A code for no result often comes last.

    Stata's encode and R's factor sort labels as text, and a code for no result often comes last.
    """
    if labels in (sorted(labels), sorted(labels, key=str.casefold)):
        rises = _rises(labels)
        if rises is False or (_are_numbers(labels) and not all(map(str.isdigit, labels))):
            return False
    # After negative and positive may come strongly positive, but not inconclusive.
    are_positive = (match_key(labels[1]) in match_key(label) for label in labels[2:])
    if _binary_ranks(labels[:2]) and not all(are_positive):
        return False
    return not any(map(_NO_RESULT.fullmatch, labels))


class ParsedColumn:
    """A test's cells, sorted into numbers, grades, missing values, and `unparsed` text.

    Plain numbers are taken as an array. The `remainder` is factorized, so that each distinct cell
    is examined once.
    """

    def __init__(self, column: cells.FileColumn, coding: Coding) -> None:
        self.column = column
        self._notation = coding.notation
        self._counted = coding.counted
        self._levels = NameIndex(())
        if coding.levels:
            levels = coding.grades(column.labels.spellings())
            if not coding.shared or self._takes(NameIndex(levels)):
                self._levels = NameIndex(levels)
        self.has_levels = bool(self._levels.names)
        # Take the plain numbers, other than codes, as an array. With levels, no cell is a number.
        ambiguous = list(filter(_ONE_CODE_OR_TWO.fullmatch, self._notation.codes))
        if self.has_levels:
            self._numbers = cells.Values(np.full(len(column.rows), np.nan))
        else:
            doubtful = [float(code.replace(",", ".")) for code in ambiguous]
            self._numbers = column.cells.numbers([*self._notation.numbers, *doubtful])
        self._indices = np.flatnonzero(np.isnan(self._numbers.floats))
        self.has_numbers = len(self._indices) < len(column.rows)
        self.remainder = column.take(self._indices).factorized()
        self._cells = self.remainder.labels.distinct
        if ambiguous:
            remedy = f"write it with a point, or give each code its own {option('missing')}"
            problem = f"may be one code or two: {remedy}"
            self.remainder.refuse(lambda cell: text_of(cell).strip() in ambiguous, problem)
        # Of the distinct cells that remain, set aside the missing ones, and then either the grades
        # or the words for results beyond a limit. What is left is `measured`.
        self._missing = np.fromiter(map(self._is_missing, self._cells), bool)
        self.unparsed = list(compress(self._cells, ~self._missing))
        self._words = {id(cell): word for cell in self.unparsed if (word := self._word(cell))}
        self.grades, self._ranks = self._find_grades()
        if self.grades:
            self.unparsed, self._words = [], {}
        self.measured = [cell for cell in self.unparsed if id(cell) not in self._words]
        self.texts = [str(cell) for cell in self.measured if isinstance(cell, _TextCell)]
        self._notation = self._notation._replace(unit=self._find_unit())

    def values(self, parse: Callable[[object], Value | None]) -> cells.Values:
        """The results, with `parse` for what is `unparsed`. Its errors say what is wrong."""
        values = replace(self._numbers, grades=tuple(self.grades), notation=self._notation)
        if not self._cells:
            return values
        read = iter(self._ranks if self.grades else self._parsed(parse))
        distinct = cells.Values.of(
            [None if is_missing else next(read) for is_missing in self._missing]
        )
        values = values.put(self._indices, distinct.take(self.remainder.labels.codes))
        missing_cells = list(compress(self._cells, np.isnan(distinct.floats)))
        self._check_ambiguous_missing(missing_cells, values)
        spellings = dict.fromkeys(cells.label_of(cell) for cell in missing_cells)
        return replace(values, missing=tuple(spellings))

    def _takes(self, levels: NameIndex) -> bool:
        """Whether levels that were given for all tests apply to this one.

        They pass over a test that has none of them, or that has two results of its own.
        """
        distinct = self.column.labels.distinct
        results = (cell for cell in distinct if not self._is_declared_missing(cell))
        words = [word for word in map(match_key, map(text_of, results)) if word not in MISSING]
        is_binary = _binary_ranks(words) and not all(map(levels.find, words))
        return not is_binary and any(levels.find(*cells.spellings_of(cell)) for cell in distinct)

    def _word(self, cell: object) -> readings.Reading | None:
        """The reading of a cell such as "undetectable", which is beyond all measured results."""
        may_be_word = isinstance(cell, _TextCell) and not str(cell)[-1:].isdigit()
        if may_be_word or self._notation.below.names or self._notation.above.names:
            return self._notation.word(*cells.spellings_of(cell))
        return None

    def _is_declared_missing(self, cell: object) -> bool:
        """Whether the user or the file has declared the cell to be missing."""
        codes = self._notation.missing
        return isinstance(cell, cells.UserMissing) or codes.has(*cells.spellings_of(cell))

    def _is_missing(self, cell: object) -> bool:
        """Whether a cell is no result. A named level or word is a result, however it is spelt."""
        if type(cell) is str and cell[-1:].isdigit() and not self._notation.missing.names:
            return False  # As most are.
        if self.has_levels and self._levels.find(*cells.spellings_of(cell)):
            return False
        if self._word(cell):
            return False
        if self._is_declared_missing(cell) or readings.is_missing(cell):
            return True
        word = tidy(str(cell)).casefold() if isinstance(cell, _TextCell) else None
        may_be_grade = word in readings.MAYBE_RESULTS and self.remainder.labels.order
        return word in MISSING and not may_be_grade

    def _find_grades(self) -> tuple[Sequence[str], Sequence[float]]:
        """The grades, if the test has any, and the rank of each cell that is not missing."""
        if self.has_levels:
            return self._ranked(self._levels)
        given = [codes for codes in (self._notation.below, self._notation.above) if codes.names]
        has_words = any(
            codes.has(*cells.spellings_of(cell)) for codes in given for cell in self.unparsed
        )
        if self.has_numbers or has_words or not self.unparsed:
            return (), ()
        # Without levels, the order must come from the file, or from the words themselves.
        order = [cell for cell in self.remainder.labels.order if not self._is_missing(cell)]
        is_text = {isinstance(cell, _TextCell) for cell in (*order, *self.unparsed)}
        if len(is_text) > 1:  # Labels among numbers, which pandas.read_stata orders too.
            return (), ()
        labels = list(map(cells.label_of, order))
        if order and not isinstance(order[0], cells.ValueLabel):
            if is_text == {False} or _looks_chosen(labels):
                return self._ranked(NameIndex(labels))
        # A code is not a rank: 1 for yes with 2 for no is common.
        elif binary := _binary_ranks(list(map(text_of, self.unparsed))):
            return binary[0], list(map(float, binary[1]))
        elif order and not _are_numbers(labels) and _rises(labels):
            return self._ranked(NameIndex(labels))
        if order and not _are_numbers(labels):
            problem = (
                f"is one of {listed(labels)}, whose order is in doubt: list the grades from the"
                f" lowest in {option('levels')}, and any that is no result in {option('missing')}"
            )
            self.remainder.refuse(lambda cell: not self._is_missing(cell), problem)
        return (), ()

    def _find_unit(self) -> str | None:
        """Titres or percentages, if any result is one. Then all must be."""
        marks = plain_symbols("".join(self.texts))
        if not any(mark in marks for mark in ":/%"):
            return None
        texts = list(map(plain_symbols, self.texts))
        for (unit, pattern), mark in zip(UNITS.items(), ":%", strict=True):
            if any(mark in text and pattern.fullmatch(text) for text in texts):
                self._check_unit(unit)
                return unit
        slashed = {text for text in texts if "/" in text}
        if len(slashed) > 1 and all(map(UNITS["titres"].fullmatch, slashed)):
            problem = (
                "may be a titre or a fraction, whose orders are opposite: write titres as 1:40, or"
                f" list the results from the lowest in {option('levels')}"
            )
            self.remainder.refuse(lambda c: plain_symbols(text_of(c)) in slashed, problem)
        return None

    def _check_unit(self, unit: str) -> None:
        """Refuse a result that lacks the unit that the others have."""
        has_unit = UNITS[unit].fullmatch
        wrong = {id(cell) for cell in self.measured if not has_unit(plain_symbols(text_of(cell)))}
        bare = np.ones(len(self.column.rows), bool)
        bare[self._indices] = self.remainder.labels.where(lambda cell: id(cell) in wrong)
        if bare.any():
            problem = f"stands among {unit}: write all results alike; or {REMEDY}"
            raise self.column.error(int(bare.argmax()), problem)

    def _ranked(self, levels: NameIndex) -> tuple[Sequence[str], Sequence[float]]:
        """These levels as the grades, and each cell's rank. A cell that is no level is refused."""
        cell_ranks = {id(cell): levels.find(*cells.spellings_of(cell)) for cell in self.unparsed}
        problem = (
            f"is not among the {option('levels')} {listed(levels.names)}: add it, give each test"
            f" its own, or name it in {option('missing')}"
        )
        self.remainder.refuse(lambda cell: len(cell_ranks.get(id(cell), [0])) != 1, problem)
        return levels.names, [float(rank) for (rank,) in cell_ranks.values()]

    def _parsed(self, parse: Callable[[object], Value | None]) -> list[Value | None]:
        """The value of each distinct cell that is `unparsed`. An error names its first row."""
        if self.remainder.labels.order and len(self.texts) < len(self.measured):
            problem = f"is a label among codes that have none: list all in {option('levels')}"
            self.remainder.refuse(self._is_renumbered, problem)
        results: list[Value | None] = []
        without_unit = self._notation.without_unit
        for cell in self.unparsed:
            # A labelled code stands for its label.
            written = cell.label if isinstance(cell, cells.ValueLabel) else cell
            if isinstance(cell, cells.Percentage):
                written = float(cell[:-1])
            try:
                results.append(self._words.get(id(cell)) or parse(without_unit(written)))
            except InputError as error:
                problem = error.advice.template
                self.remainder.refuse(lambda other, cell=cell: other is cell, problem)  # type: ignore[misc]
        # 9,999.00 shows as a code only once it is parsed.
        if codes := self._notation.missing.numbers:
            return [None if isinstance(x, float) and x in codes else x for x in results]
        return results

    def _is_renumbered(self, cell: object) -> bool:
        """Whether a cell's label is a number other than its code, so that either may be meant."""
        if not isinstance(cell, cells.ValueLabel) or self._is_missing(cell):
            return False
        return bool(DECIMAL.fullmatch(cell.label.strip())) and match_key(cell.label) != cell.code

    def _check_ambiguous_missing(self, missing_cells: list[object], values: cells.Values) -> None:
        """Refuse a cell that was taken as missing, but may well be a result.

        `none` may be a result in any test, a dash among a few grades, and `?` if the file lists it
        as a category.
        """
        undeclared = (cell for cell in missing_cells if not self._is_declared_missing(cell))
        words = {id(cell): match_key(text_of(cell)) for cell in undeclared}
        doubtful = readings.MAYBE_RESULTS & set(words.values())
        is_graded = self.grades or self._counted
        if doubtful & readings.DASHES and not (is_graded or _looks_graded(values)):
            doubtful -= readings.DASHES
        if not self.has_levels:
            declared = map(text_of, self.remainder.labels.order)
            doubtful |= _MAYBE_GRADES.intersection(map(match_key, declared))
        if doubtful:
            self.remainder.refuse(lambda cell: words.get(id(cell)) in doubtful, _AMBIGUOUS_MISSING)

    def notes(self, test: str) -> list[str]:
        notes = []
        if self._notation.unit:
            first = self.texts[0].strip()
            read = self._notation.without_unit(first)
            notes.append(f"Results of {test} are {self._notation.unit}: {first} is read as {read}.")
        has_words = self._notation.below.names or self._notation.above.names
        if has_words and not self._words:
            notes.append(f"No result of {test} is one of the words for results below or above all.")
        return notes


def _looks_graded(values: cells.Values) -> bool:
    """Whether numbers seem to be grades: small and whole, doubling as titres do, or very few."""
    distinct = np.unique(values.floats[~np.isnan(values.floats)])
    are_small = bool(np.isin(distinct, np.arange(_FEW_GRADES + 1)).all())
    doubles = len(distinct) > 3 and bool((distinct[1:] / 2 == distinct[:-1]).all())
    return are_small or doubles or len(distinct) <= min(_FEW_GRADES, len(values) // 2)


def classify_cells(
    columns: Sequence[cells.FileColumn], codings: Sequence[Coding]
) -> list[ParsedColumn]:
    """Sort each column's cells by kind. Levels given for all tests must suit at least one."""
    parsed = list(map(ParsedColumn, columns, codings))
    sharing = [
        test
        for test, coding in zip(parsed, codings, strict=True)
        if coding.levels and coding.shared
    ]
    if sharing and not any(test.has_levels for test in sharing):
        # Given them as its own, the first such test refuses them and names its cell.
        separate = [coding._replace(shared=False) for coding in codings]
        return list(map(ParsedColumn, columns, separate))
    return parsed


def parse_columns(
    columns: Sequence[ParsedColumn], separator: str | None, decimal: str | None
) -> list[cells.Values]:
    """Each column's values. A cell whose mark may mean two things is an error."""
    marks = [_DecimalMarks(column, separator, decimal) for column in columns]
    values = [
        of_column.column.values(partial(_parse_cell, thousands=of_column.thousands))
        for of_column in marks
    ]
    in_any_column = {mark for of_column in marks for mark in of_column.certain}

    for of_column in marks:
        # Among stored numbers a text is an exception, and other columns' text does not explain it.
        evidence = of_column.certain or (set() if of_column.has_stored_numbers else in_any_column)
        of_column.check({decimal} if decimal else evidence, decimal, separator)
    return values


class _DecimalMarks:
    """What a column's text shows of its decimal mark. A cell stored as a number has none."""

    def __init__(self, column: ParsedColumn, separator: str | None, decimal: str | None) -> None:
        self.column = column
        is_stored = isinstance(column.column.cells, cells.Array)
        self.has_stored_numbers = column.has_numbers and is_stored
        typed = column.texts
        if cells.Percentage in map(type, column.measured):
            self.has_stored_numbers = True
            typed = [cell for cell in column.measured if type(cell) is str]
        marked = {mark: [text for text in typed if mark in text] for mark in _MARKS}
        self.thousands = _thousands_mark(marked, separator, decimal)
        if self.thousands:
            grouped = _GROUPED[self.thousands].fullmatch
            marked[self.thousands] = [text for text in marked[self.thousands] if not grouped(text)]
        self.marked = {mark: numbers for mark, numbers in marked.items() if numbers}
        # 1,234 may be a thousand and more, but 1,5 and 0,234 are sure to have a decimal comma.
        sure = {
            mark
            for mark, numbers in self.marked.items()
            if not all(map(THOUSANDS.fullmatch, numbers))
        }
        self.certain = {_OTHER[self.thousands]} if self.thousands else sure

    def check(self, evidence: set[str], decimal: str | None, separator: str | None) -> None:
        """Refuse a number with the wrong decimal mark, or whose mark may separate thousands.

        `evidence` has the marks that some cell, or the user, has shown to be decimal.
        """
        if not self.marked:
            return
        likeliest = max(self.marked, key=lambda mark: (mark in evidence, len(self.marked[mark])))
        mark = _OTHER[self.thousands] if self.thousands else decimal or likeliest
        if _OTHER[mark] in self.marked:
            problem = f"has a {_MARKS[_OTHER[mark]]}, but the column's decimal mark is a"
            self._refuse(_OTHER[mark], f"{problem} {_MARKS[mark]}")
        if (evidence or self._default_mark(mark, separator)) != {mark}:
            self._refuse(mark, AMBIGUOUS_MARK)

    def _default_mark(self, mark: str, separator: str | None) -> set[str]:
        """The decimal mark where no cell shows it. If all have the mark, their order is safe."""
        unmarked = len(self.column.measured) - len(self.marked[mark])
        all_marked = not unmarked and not self.has_stored_numbers
        if separator in (",", " ") or (all_marked and separator != ";"):
            return {"."}
        return {mark} if all_marked else set()

    def _refuse(self, mark: str, problem: str) -> None:
        wrong = set(self.marked[mark])
        remainder = self.column.remainder
        remainder.refuse(lambda cell: isinstance(cell, _TextCell) and str(cell) in wrong, problem)


def _thousands_mark(
    marked: dict[str, list[str]], separator: str | None, decimal: str | None
) -> str | None:
    """The mark that some cell shows to separate thousands, as 1,200.25 and 1,200,300 do."""
    for mark, grouped in _GROUPED.items():
        # Among decimal points, 1.200.300 is more likely a slip.
        repeats = mark == "," or separator == ";"
        telling = (t for t in marked[mark] if _OTHER[mark] in t or (repeats and t.count(mark) > 1))
        if mark != decimal and any(map(grouped.fullmatch, telling)):
            return mark
    return None


def _parse_cell(cell: object, thousands: str | None) -> Value | None:
    """A cell's text as a number or a limit of detection, once its `thousands` mark is known."""
    if type(cell) is Fraction:
        return cell
    text = plain_symbols(text_of(cell)).replace("\N{MINUS SIGN}", "-")
    if thousands and isinstance(cell, str) and _GROUPED[thousands].fullmatch(text):
        text = text.replace(thousands, "")
    text = text.replace(",", ".")
    if "'" in text or not text.isascii():
        text = _SPACED_THOUSANDS.sub("", text)
    if match := DECIMAL.fullmatch(text):
        # A float stands for its shortest decimal, which in these two cases is the text's number.
        number = float(text)
        if (len(text) <= DOUBLE_DIGITS and not match["exponent"]) or repr(number) == text:
            return number
    elif isinstance(cell, cells.Uncalculated):
        raise InputError(cells.Uncalculated.PROBLEM)
    elif not (text[:1] in "<>" and DECIMAL.fullmatch(text[1:].removeprefix("=").lstrip())):
        raise InputError(f"is not a number, a limit such as <0.2, or a missing value; {REMEDY}")
    try:
        return readings.parse_value(text, "it")
    except InputError as error:
        raise InputError(f"is out of range: {str(error).partition(':')[0]}") from None
