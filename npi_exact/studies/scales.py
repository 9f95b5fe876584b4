"""What a user says about a test's results: its grades in order, and its codes for missing."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from npi_exact.arithmetic.parsing import DECIMAL, several
from npi_exact.errors import InputError, listed, option, unknown
from npi_exact.studies.cells import text_of
from npi_exact.studies.spelling import Index, tidy

# Labels for all tests, a mapping from tests to theirs, or text such as "dipstick=negative,trace".
PerTest: TypeAlias = str | float | Iterable[Any] | Mapping[str, Any] | None

_NAMED = re.compile(r"([^,<>=]*\w[^,<>=]*)=")
_BINARY = (
    ("False", "True"),
    ("no", "yes"),
    ("negative", "positive", "neg", "pos"),
)


class Scale(NamedTuple):
    """Each item may be a list with commas. `levels` that are `shared` were given for all tests.

    The results of a frequency table are `counted`, which makes them grades, however they look.
    """

    levels: Sequence[str] = ()
    missing: Sequence[str] = ()
    shared: bool = False
    counted: bool = False

    @property
    def codes(self) -> Index:
        pieces = [piece for item in self.missing for piece in item.split(",")]
        return Index([*pieces, *self.missing])

    @property
    def numeric_codes(self) -> list[float]:
        return [float(code) for code in self.codes.names if DECIMAL.fullmatch(code.strip())]

    @property
    def doubtful_codes(self) -> list[str]:
        """Items such as 8,9, which are two codes unless a cell is spelt so."""
        return [item for item in self.missing if re.fullmatch(r"[+-]?\d+,\d+", item, re.ASCII)]

    def grades(self, known: Index) -> list[str]:
        """The levels. One that holds a comma is known by standing so in the data."""
        grades = []
        for item in self.levels:
            pieces = item.split(",")
            while pieces:
                stops = range(min(len(pieces), known.most_marks + 1), 1, -1)
                stop = next((i for i in stops if known.holds(",".join(pieces[:i]))), 1)
                grades.append(tidy(",".join(pieces[:stop])))
                del pieces[:stop]
        if "" in grades or len(set(grades)) < len(grades):
            raise InputError(f"{option('levels')} must name each grade once, not {listed(grades)}")
        return grades


def scales(tests: Sequence[str], levels: PerTest, missing: PerTest) -> list[Scale]:
    """Each test's scale."""
    if levels is None and missing is None:
        return [Scale()] * len(tests)
    index = Index(tests)
    all_levels, own_levels = _by_test(levels, index, "levels")
    all_missing, own_missing = _by_test(missing, index, "missing")
    return [
        Scale(own or all_levels, [*all_missing, *codes], shared=not own)
        for own, codes in zip(own_levels, own_missing, strict=True)
    ]


def shared_codes(missing: PerTest) -> Index:
    """The codes for a missing value that hold in every column."""
    items = [] if isinstance(missing, Mapping) else _items(missing, "missing")
    return Scale(missing=[item for item in items if "=" not in item]).codes


def _by_test(given: PerTest, tests: Index, name: str) -> tuple[list[str], list[list[str]]]:
    shared: list[str] = []
    own: list[list[str]] = [[] for _ in tests.names]
    if isinstance(given, Mapping):
        pairs = [(str(test), item) for test, items in given.items() for item in _items(items, name)]
    else:
        items = _items(given, name)
        pairs = [pair for item in items if (pair := named(item, tests, "test"))]
        shared = [item for item in items if not named(item, tests, "test")]
    for test, item in pairs:
        if not (found := tests.find(test)):
            raise unknown("test", test, tests.names)
        own[found[0]].append(item)
    return shared, own


def _items(given: object, name: str) -> list[str]:
    if isinstance(given, set | frozenset) and name == "missing":
        given = sorted(given, key=str)
    return [] if given is None else list(map(text_of, several(given, name)))


def named(item: str, names: Index, kind: str) -> tuple[str, str] | None:
    """NAME and VALUE, if the item is NAME=VALUE. Both may hold an equals sign."""
    for sign in reversed(list(re.finditer("=", item))):
        if item[: sign.start()].strip() and names.find(item[: sign.start()]):
            return item[: sign.start()], item[sign.end() :]
    if match := _NAMED.match(item):
        raise unknown(kind, match[1].strip(), list(filter(None, names.names)))
    return None


def binary_ranks(words: Sequence[str]) -> tuple[list[str], list[int]] | None:
    """The two grades and each word's rank, if the words are those of a test with two results.

    >>> binary_ranks(["POS", "neg", "Positive"]), binary_ranks(["yes"]), binary_ranks(["high"])
    ((['neg', 'POS'], [1, 0, 1]), (['no', 'yes'], [1]), None)
    """
    for family in _BINARY:
        rank_of = {word.casefold(): i % 2 for i, word in enumerate(family)}
        if words and all(tidy(word).casefold() in rank_of for word in words):
            ranks = [rank_of[tidy(word).casefold()] for word in words]
            grades = [tidy(words[ranks.index(r)]) if r in ranks else family[r] for r in (0, 1)]
            return grades, ranks
    return None


def is_from_no_to_yes(grades: Sequence[str]) -> bool:
    """False if the grades hold both results of a binary test, but not as their first and last.

    >>> is_from_no_to_yes(["neg", "unclear", "pos"]), is_from_no_to_yes(["no", "yes", "unknown"])
    (True, False)
    """
    words = [grade.casefold() for grade in grades]
    for family in _BINARY:
        lower, higher = ({word.casefold() for word in family[i::2]} for i in (0, 1))
        if lower & set(words) and higher & set(words):
            return words[0] in lower and words[-1] in higher
    return True
