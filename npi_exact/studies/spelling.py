"""Spellings that mean the same name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cached_property

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad"))
# Three zeros may be a thousand.
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,](0|00|0{4,})$")
_NUMBER = re.compile(r"[+-]?\d+[.,]\d+")


def tidy(name: str) -> str:
    """Without stray spaces and invisible marks, and in one Unicode form."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_INVISIBLE)
    return " ".join(name.split())


def fold(name: str) -> str:
    """What two spellings of one name have in common.

    >>> fold(" Carrier ") == fold("CARRIER"), fold("1.0")
    (True, '1')
    """
    if name.isascii() and name.isalnum():
        return name.lower()
    folded = tidy(unicodedata.normalize("NFKC", name).casefold())
    return _ZERO_DECIMALS.sub("", folded) if _NUMBER.fullmatch(folded) else folded


class Index:
    """Names, to be looked up in any spelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.by_fold: dict[str, list[int]] = {}
        for i, name in enumerate(self.names):
            self.by_fold.setdefault(fold(name), []).append(i)

    @cached_property
    def most_marks(self) -> int:
        """The most commas and plus signs in one name, which bounds the search in a list."""
        return max((name.count(",") + name.count("+") for name in self.by_fold), default=0)

    def find(self, *spellings: str) -> list[int]:
        """The places of the first of `spellings` that is among the names.

        An exact spelling wins, as AA and Aa may both be there.
        """
        for typed in spellings:
            if alike := self.by_fold.get(fold(typed)):
                return [i for i in alike if tidy(self.names[i]) == tidy(typed)] or list(alike)
        return []

    def holds(self, typed: str) -> bool:
        """Whether a part of a list is one name. There, 1,0 is two and not the number 1."""
        key = fold(typed)
        is_two = "," in typed and "," not in key
        return bool(key) and key in self.by_fold and not is_two
