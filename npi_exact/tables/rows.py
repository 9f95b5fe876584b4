"""Which rows are used, which test each belongs to, and how many people it stands for."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from npi_exact.errors import InputError, listed, option
from npi_exact.studies.assembling import MOST_PEOPLE
from npi_exact.studies.cells import Mask, spellings_of, text_of
from npi_exact.studies.column import Column
from npi_exact.studies.sample import Counts
from npi_exact.studies.scales import Scale
from npi_exact.studies.sifting import Sifted
from npi_exact.studies.spelling import Index, tidy
from npi_exact.studies.values import Indices
from npi_exact.tables.groups import labels_in, members
from npi_exact.tables.names import split_all
from npi_exact.tables.numerals import THOUSANDS, parse_columns
from npi_exact.tables.selection import choose, holds_numbers

# Letter case makes no difference to a label, except in AA, Aa and aa.
_GENOTYPE = re.compile(r"(([a-z])/?\2 ?)+", re.IGNORECASE)


def having(column: Column, asked: Sequence[Any]) -> tuple[list[str], Mask]:
    """The labels asked for, and the rows that have one of them."""
    known = labels_in(column)
    labels = Index(split_all(asked, known, "label"))
    as_spelt = {known.names[i] for label in labels.names for i in known.find(label)}

    def is_asked(cell: object) -> bool:
        text = text_of(cell)
        return (
            text in as_spelt
            if _GENOTYPE.fullmatch(tidy(text))
            else bool(labels.find(*spellings_of(cell)))
        )

    return labels.names, column.labels.where(is_asked)


def by_test(column: Column, values: Column, typed: list[Any]) -> dict[str, Indices]:
    """In long form, each chosen test's rows."""
    column = column.coded()
    column.refuse(lambda cell: not tidy(text_of(cell)), "names no test")
    cells = column.labels

    def rows_of(names: list[str]) -> list[Indices]:
        tests = Index(names)
        column.refuse(lambda cell: len(tests.find(text_of(cell))) > 1, "may be either of two tests")
        places = (min(tests.find(text_of(cell)), default=-1) for cell in cells.distinct)
        return members(cells.spread(places, np.intp), len(names))

    def numeric(names: list[str]) -> list[str]:
        pairs = zip(names, rows_of(names), strict=True)
        return [name for name, rows in pairs if holds_numbers(values.take(rows))]

    known = Index(dict.fromkeys(tidy(text_of(cell)) for cell in cells.distinct))
    names = choose(typed, known, "test", numeric=numeric)
    if len(set(names)) < len(names):
        raise InputError(f"a test is given twice in {listed(names)}")
    return dict(zip(names, rows_of(names), strict=True))


def counts_in(column: Column, separator: str | None, decimal: str | None) -> Counts:
    """How many people each row of a frequency table stands for."""
    problem = f"is not a count: a whole number from 0 to {MOST_PEOPLE:,}"
    column = column.coded()
    column.refuse(lambda cell: not text_of(cell).strip()[:1].isdigit(), problem)
    if decimal is None:
        column.refuse(
            lambda cell: isinstance(cell, str) and bool(THOUSANDS.fullmatch(cell)),
            f"may have a thousands mark: remove those, or give {option('decimal')}",
        )
    # Not as grades, whatever order the column declares.
    unordered = Column(column.name, column.rows, replace(column.labels, order=()))
    (values,) = parse_columns([Sifted(unordered, Scale())], separator, decimal)
    is_count = (values.floats <= MOST_PEOPLE) & (values.floats == np.floor(values.floats))
    if values.exact is not None:
        is_count &= [held is None for held in values.exact]
    if not is_count.all():
        raise column.error(int(is_count.argmin()), problem)
    return values.floats.astype(np.int64)
