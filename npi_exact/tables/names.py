"""Matching the names that a user types to those in a file."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cache

from npi_exact.errors import InputError, option, shown, unknown

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad"))
# Three zeros may be a thousand.
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,](0|00|0{4,})$")
_NUMBER = re.compile(r"[+-]?\d+[.,]\d+")


def tidy(name: str) -> str:
    """Without stray spaces and invisible marks, and in one Unicode form."""
    return " ".join(unicodedata.normalize("NFC", name).translate(_INVISIBLE).split())


def fold(name: str) -> str:
    """What two spellings of one name have in common.

    >>> fold(" Carrier ") == fold("CARRIER"), fold("1.0")
    (True, '1')
    """
    folded = tidy(unicodedata.normalize("NFKC", name).casefold())
    return _ZERO_DECIMALS.sub("", folded) if _NUMBER.fullmatch(folded) else folded


def matches(typed: str, names: Iterable[str]) -> list[int]:
    """Where `typed` is among `names`. Its exact spelling wins, as AA and Aa may both be there."""
    key = fold(typed)
    alike = {i: name for i, name in enumerate(names) if fold(name) == key}
    return [i for i, name in alike.items() if tidy(name) == tidy(typed)] or list(alike)


def split(text: str, known: Collection[str], kind: str, merging: bool = False) -> list[list[str]]:
    """The names in a comma-separated list, each item as a list of the names that `+` merges.

    Names may hold commas and plus signs themselves: the longest known name wins.

    >>> split("D-+D0,D+", ["D+", "D-", "D0"], "label", merging=True)
    [['D-', 'D0'], ['D+']]
    """
    keys = {fold(name) for name in known} - {""}
    marks = ",+" if merging else ","
    ends = [i for i, character in enumerate(text) if character in marks] + [len(text)]
    stuck = 0

    @cache
    def parse(start: int) -> list[list[str]] | None:
        nonlocal stuck
        stuck = max(stuck, start)
        for end in reversed(ends):
            name = tidy(text[start:end])
            if end <= start or fold(name) not in keys:
                continue
            if "," in name and fold(name) != name.casefold() and _NUMBER.fullmatch(name):
                continue  # Typed in a list, 1,0 is two labels.
            if end == len(text):
                return [[name]]
            if (rest := parse(end + 1)) is not None:
                return [[name, *rest[0]], *rest[1:]] if text[end] == "+" else [[name], *rest]
        return None

    items = parse(0)
    if items is None:
        name = text[stuck:].split(",")[0].strip()
        raise unknown(kind, name, list(dict.fromkeys(filter(None, map(tidy, known)))))
    return items


def split_all(texts: Iterable[object], known: Collection[str], kind: str) -> list[str]:
    return [name for text in texts for (name,) in split(str(text), known, kind)]


def assignments(items: Iterable[str], name_of_option: str, example: str) -> dict[str, str]:
    """NAME=VALUE pairs. The last = divides them, so a name may hold one."""
    pairs: dict[str, str] = {}
    for item in items:
        name, _, value = (part.strip() for part in item.rpartition("="))
        if not name:
            raise InputError(f"write {option(name_of_option)} as {example}, not as {shown(item)}")
        if name in pairs:
            raise InputError(f"{option(name_of_option)} gives {shown(name)} twice")
        pairs[name] = value
    return pairs
