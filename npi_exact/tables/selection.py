"""Choosing tests by name, by pattern, or for holding numbers."""

import re
from collections.abc import Callable, Collection, Iterable

import numpy as np

from npi_exact.errors import InputError, listed, option, shown
from npi_exact.studies.cells import Labelled, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.readings import MISSING
from npi_exact.studies.spelling import Index, fold, tidy
from npi_exact.tables.names import split_all
from npi_exact.tables.sheet import Uncalculated

_NUMERIC = "numeric"
ID_NAME = re.compile(
    r"(.*[\W_])?id|id[\W_].*|(patient|person|subject|case|sample|record|row|obs)\W?(id|no|nr|number)?"
    r"|n[or]\.?|number|index|#|unnamed: \d+"
)
# In any spelling, but not a date such as 1.2.2020.
_NUMERAL = re.compile(
    r"(?!\d\d?\.\d\d?\.)[<>]?\s*[-+\N{MINUS SIGN}]?[.,]?\d[\d\s.,]*([eE][-+]?\d+)?"
)


def _is_pattern(typed: str) -> bool:
    return "*" in typed or "?" in typed or fold(typed) == _NUMERIC


def choose(
    typed: Iterable[object],
    known: Index,
    kind: str,
    taken: Collection[str] = (),
    numeric: Callable[[list[str]], list[str]] = list,
) -> list[str]:
    """The names typed, with each pattern replaced by the others that it fits.

    No pattern fits a name that is `taken`. `numeric` picks the names whose results are numbers.

    >>> choose(["IL-8,il*"], Index(["CK", "IL-6", "IL-8", "IL-10"]), "test")
    ['IL-8', 'IL-6', 'IL-10']
    """
    items = split_all(typed, known, kind, also=_is_pattern)
    used = {i for name in (*taken, *items) for i in known.find(name)}
    if not items:
        offer = listed(tidy(n) for i, n in enumerate(known.names) if i not in used and tidy(n))
        raise InputError(f"name the tests with {option('tests')}; the file offers {offer}")
    names = []
    for item in items:
        if known.find(item):
            names.append(item)
            continue
        free = {i: tidy(name) for i, name in enumerate(known.names) if i not in used and tidy(name)}
        if fold(item) == _NUMERIC:
            fitting = set(numeric([n for n in free.values() if not ID_NAME.fullmatch(fold(n))]))
        else:
            pattern = re.escape(fold(item)).replace(r"\*", ".*").replace(r"\?", ".")
            fitting = {tidy(name) for name in known.names if re.fullmatch(pattern, fold(name))}
        if not fitting:
            raise InputError(f"no {kind} fits {shown(item)}; choose from {listed(free.values())}")
        names += [name for name in free.values() if name in fitting]
        used.update(i for i, name in free.items() if name in fitting)
    if not names:
        raise InputError(f"only {listed(taken)} would fit {option('tests')} {listed(items)}")
    return names


def holds_numbers(column: Column) -> bool:
    """Whether half the results are numbers. A stray word is then an error, and drops no test."""
    cells = column.take(np.arange(len(column.rows))[:: len(column.rows) // 2000 + 1]).labels
    texts = [text_of(cell).strip() for cell in cells.distinct]
    present = cells.spread((text.casefold() not in MISSING for text in texts), bool)
    is_number = (
        isinstance(cell, Uncalculated)
        or (not isinstance(cell, Labelled) and _NUMERAL.fullmatch(text) is not None)
        for cell, text in zip(cells.distinct, texts, strict=True)
    )
    return bool(2 * cells.spread(is_number, bool).sum() >= max(present.sum(), 1))
