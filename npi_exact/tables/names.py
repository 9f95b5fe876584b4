"""Matching the names that a user types to those in a file."""

import re
from collections.abc import Callable, Iterable
from typing import TypeAlias

from npi_exact.errors import InputError, option, shown, unknown
from npi_exact.studies.spelling import Index, fold, tidy

__all__ = ["assignments", "fold", "matches", "split", "split_all", "tidy"]

_Test: TypeAlias = Callable[[str], bool]


def matches(typed: str, names: Iterable[str]) -> list[int]:
    """Where `typed` is among `names`. Its exact spelling wins, as AA and Aa may both be there."""
    return Index(names).find(typed)


def split(
    text: str, known: Index, kind: str, merging: bool = False, also: _Test | None = None
) -> list[list[str]]:
    """The names in a comma-separated list, each item as a list of the names that `+` merges.

    Names may hold commas and plus signs themselves: the longest known name wins. `also` accepts
    an item that is no name.

    >>> split("D-+D0,D+", Index(["D+", "D-", "D0"]), "label", merging=True)
    [['D-', 'D0'], ['D+']]
    """
    ends = [mark.start() for mark in re.finditer("[,+]" if merging else ",", text)] + [len(text)]
    starts = [0, *(end + 1 for end in ends)]
    count = len(ends)

    # For each piece that a name may start at, the pieces that may follow that name.
    onward: dict[int, list[int]] = {}
    reached = {0}
    for first in filter(reached.__contains__, range(count)):
        last = min(first + known.most_marks, count - 1)
        onward[first] = [
            i + 1 for i in range(last, first - 1, -1) if known.holds(text[starts[first] : ends[i]])
        ]
        if also and also(text[starts[first] : ends[first]]):
            onward[first].append(first + 1)
        reached.update(onward[first])
    if count not in reached:
        name = text[starts[max(reached)] :].split(",")[0].strip()
        raise unknown(kind, name, list(dict.fromkeys(filter(None, map(tidy, known.names)))))

    chosen = {count: count}
    for first in reversed(onward):
        if finishing := [stop for stop in onward[first] if stop in chosen]:
            chosen[first] = finishing[0]
    items: list[list[str]] = []
    first = 0
    while first < count:
        if first == 0 or text[starts[first] - 1] == ",":
            items.append([])
        items[-1].append(tidy(text[starts[first] : ends[chosen[first] - 1]]))
        first = chosen[first]
    return items


def split_all(
    texts: Iterable[object], known: Index, kind: str, also: _Test | None = None
) -> list[str]:
    return [name for text in texts for (name,) in split(str(text), known, kind, also=also)]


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
