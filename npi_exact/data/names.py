"""Matching the names that a user types to those in the data, however they are spelt."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable
from functools import cached_property
from typing import TypeAlias

from npi_exact.errors import InputError, listed, option, short_repr, unknown

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u200e\u200f\u2060\xad"))
# Three zeros may be a thousand.
_ZERO_DECIMALS = re.compile(r"(?<=\d)[.,](0|00|0{4,})$")
_NUMBER = re.compile(r"[+-]?\d+[.,]\d+")

_NUMERIC = "numeric"
ID_NAME = re.compile(
    r"(.*[\W_])?id|id[\W_].*|(patient|person|subject|case|sample|record|row|obs)\W?(id|no|nr|number)?"
    r"|n[or]\.?|number|index|#|unnamed: \d+"
)
# Narrower: not a row's number or a site's ID. For lower case, with nothing between the words.
_PERSON = (
    "patient|pat|pt|person|u?subj(ect)?|participant|individual|proband|volunteer|donor|case|animal"
    "|mouse|rat"
)
_PERSON_ID = re.compile(
    rf"(unique|study|anon)?({_PERSON})(id(entifier)?|n[or]|num(ber)?|code|name|#)?"
    rf"|(id|n[or])({_PERSON})|([psu]|sub)?id|id(n[or]|num(ber)?|code)|identifier|mrn"
    r"|(record|medicalrecord|sample|specimen|study|nhs|child|respondent)(id|n[or]|num(ber)?|#)"
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_ID_WORD = re.compile(rf"(?!acid|[bmqt]id)([a-z]{{0,2}}|{_PERSON})id")
# What different people share, even within one group.
_SHARED = re.compile(
    r"(age|arm|batch|block|cage|cent(er|re)|clinic|cluster|cohort|date|day|family|group|household"
    r"|litter|lot|match(ed)?|pair|plate|rater|reader|run|score|set|site|stratum|visit|ward|year)(id)?"
)
_Predicate: TypeAlias = Callable[[str], bool]


def tidy(name: str) -> str:
    """Without stray spaces and invisible marks, and in one Unicode form."""
    if not name.isascii():
        name = unicodedata.normalize("NFC", name).translate(_INVISIBLE)
    return " ".join(name.split())


def match_key(name: str) -> str:
    """What two spellings of one name have in common.

    >>> match_key(" Carrier ") == match_key("CARRIER"), match_key("1.0")
    (True, '1')
    """
    if name.isascii() and name.isalnum():
        return name.lower()
    folded = tidy(unicodedata.normalize("NFKC", name).casefold())
    return _ZERO_DECIMALS.sub("", folded) if _NUMBER.fullmatch(folded) else folded


def identifies_people(name: str) -> bool:
    """Whether a column's name says that it holds people's IDs.

    >>> [identifies_people(name) for name in ("Patient No.", "USUBJID", "lipid", "site_id")]
    [True, True, False, False]
    """
    key = re.sub("[^\\w#]|_", "", match_key(name))
    # Alone, PT is the prothrombin time.
    return key != "pt" and bool(_PERSON_ID.fullmatch(key))


def suggests_ids(name: str) -> bool:
    """Whether a column's name may be that of people's IDs, so that its values must tell.

    >>> [suggests_ids(name) for name in ("PID_OMRS", "Subjid2", "eid", "uric acid", "SiteID")]
    [True, True, True, False, False]
    """
    has_id = any(_ID_WORD.fullmatch(word.lower()) for word in _WORD.findall(name))
    return identifies_people(name.rstrip("0123456789")) or (has_id and not is_shared(name))


def is_shared(name: str) -> bool:
    """Whether a column's name is that of something that different people have in common."""
    return any(_SHARED.fullmatch(word.lower()) for word in _WORD.findall(name))


class NameIndex:
    """Names, to be looked up in any spelling."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = list(names)
        self.by_key: dict[str, list[int]] = {}
        for i, name in enumerate(self.names):
            self.by_key.setdefault(match_key(name), []).append(i)

    @cached_property
    def most_separators(self) -> int:
        """The most commas and plus signs in one name, which bounds the search in `split`."""
        return max((name.count(",") + name.count("+") for name in self.by_key), default=0)

    def find(self, *spellings: str) -> list[int]:
        """The places of the first of `spellings` that is among the names.

        An exact spelling wins, as AA and Aa may both be there.
        """
        for typed in spellings:
            if alike := self.by_key.get(match_key(typed)):
                return [i for i in alike if tidy(self.names[i]) == tidy(typed)] or list(alike)
        return []

    def holds(self, typed: str) -> bool:
        """Whether a part of a list is one name. There, 1,0 is two and not the number 1."""
        key = match_key(typed)
        is_two = "," in typed and "," not in key
        return bool(key) and key in self.by_key and not is_two


def matches(typed: str, names: Iterable[str]) -> list[int]:
    """Where `typed` is among `names`. Its exact spelling wins, as AA and Aa may both be there."""
    return NameIndex(names).find(typed)


def split(
    text: str, known: NameIndex, kind: str, merging: bool = False, also: _Predicate | None = None
) -> list[list[str]]:
    """The names in a comma-separated list, each item as a list of the names that `+` merges.

    Names may hold commas and plus signs themselves: the longest known name wins. `also` accepts
    an item that is no name.

    >>> split("D-+D0,D+", NameIndex(["D+", "D-", "D0"]), "label", merging=True)
    [['D-', 'D0'], ['D+']]
    """
    ends = [mark.start() for mark in re.finditer("[,+]" if merging else ",", text)] + [len(text)]
    starts = [0, *(end + 1 for end in ends)]
    count = len(ends)

    # The word break problem, on the pieces between commas and plus signs. Forward pass: for each
    # piece that a name may start at, the pieces that may follow that name, longest name first.
    successors: dict[int, list[int]] = {}
    reached = {0}
    for first in filter(reached.__contains__, range(count)):
        last = min(first + known.most_separators, count - 1)
        successors[first] = [
            i + 1 for i in range(last, first - 1, -1) if known.holds(text[starts[first] : ends[i]])
        ]
        if also and also(text[starts[first] : ends[first]]):
            successors[first].append(first + 1)
        reached.update(successors[first])
    if count not in reached:
        name = text[starts[max(reached)] :].split(",")[0].strip()
        raise unknown(kind, name, list(dict.fromkeys(filter(None, map(tidy, known.names)))))

    # Backward pass: keep the longest name after which the rest can still be split.
    chosen = {count: count}
    for first in reversed(successors):
        if finishing := [stop for stop in successors[first] if stop in chosen]:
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
    texts: Iterable[object], known: NameIndex, kind: str, also: _Predicate | None = None
) -> list[str]:
    """The names in several comma-separated lists, as one list."""
    return [name for text in texts for (name,) in split(str(text), known, kind, also=also)]


def assignments(items: Iterable[str], name_of_option: str, example: str) -> dict[str, str]:
    """NAME=VALUE pairs. The last = divides them, so a name may hold one."""
    pairs: dict[str, str] = {}
    for item in items:
        name, _, value = (part.strip() for part in item.rpartition("="))
        if not name:
            raise InputError(
                f"write {option(name_of_option)} as {example}, not as {short_repr(item)}"
            )
        if name in pairs:
            raise InputError(f"{option(name_of_option)} gives {short_repr(name)} twice")
        pairs[name] = value
    return pairs


def is_pattern(typed: str) -> bool:
    """Whether a typed name stands for several: it has a wildcard, or is the word `numeric`."""
    return "*" in typed or "?" in typed or match_key(typed) == _NUMERIC


def _spelt(item: str, known: NameIndex) -> object:
    """What the spellings of one name, or of one pattern, have in common."""
    return tuple(known.find(item)) or match_key(item)


def expand_names(
    typed: Iterable[object],
    known: NameIndex,
    kind: str,
    taken: Collection[str] = (),
    numeric: Callable[[list[str]], list[str]] = list,
) -> list[str]:
    """The names typed, with each pattern replaced by the others that it fits.

    No pattern fits a name that is `taken`. `numeric` picks the names whose results are numbers.

    >>> expand_names(["IL-8,il*"], NameIndex(["CK", "IL-6", "IL-8", "IL-10"]), "test")
    ['IL-8', 'IL-6', 'IL-10']
    """
    items: list[str] = []
    seen: set[object] = set()
    for in_one_list in [split_all([text], known, kind, also=is_pattern) for text in typed]:
        # A test may be in the lists of several combinations, but is read once.
        items += [item for item in in_one_list if _spelt(item, known) not in seen]
        seen.update(_spelt(item, known) for item in in_one_list)
    used = {i for name in (*taken, *items) for i in known.find(name)}
    if not items:
        offer = listed(
            tidy(name) for i, name in enumerate(known.names) if i not in used and tidy(name)
        )
        raise InputError(f"name the tests with {option('tests')}; the file offers {offer}")
    names = []
    for item in items:
        if known.find(item):
            names.append(item)
            continue
        free = {i: tidy(name) for i, name in enumerate(known.names) if i not in used and tidy(name)}
        if match_key(item) == _NUMERIC:
            no_ids = [name for name in free.values() if not ID_NAME.fullmatch(match_key(name))]
            fitting = set(numeric(no_ids))
        else:
            pattern = re.escape(match_key(item)).replace(r"\*", ".*").replace(r"\?", ".")
            fitting = {tidy(name) for name in known.names if re.fullmatch(pattern, match_key(name))}
        if not fitting:
            raise InputError(
                f"no {kind} fits {short_repr(item)}; choose from {listed(free.values())}"
            )
        names += [name for name in free.values() if name in fitting]
        used.update(i for i, name in free.items() if name in fitting)
    if not names and kind != "label":
        raise InputError(f"only {listed(taken)} would fit {option('tests')} {listed(items)}")
    return names
