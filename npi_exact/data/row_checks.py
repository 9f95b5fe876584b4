"""Checks for rows that are not people (totals, footnotes), and for people who would be missed."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.parsing import DECIMAL
from npi_exact.data import names, readings
from npi_exact.data.cells import Array, Column, Indices, text_of
from npi_exact.data.formats.bulk import PolarsText
from npi_exact.data.formats.tables import RawTable
from npi_exact.data.rows import NO_GROUP, id_codes
from npi_exact.errors import InputError, option, short_repr

_SUMMARY = re.compile(r"(?:grand |sub)?totals?|sum|mean|average|median|sd|m(?:in|ax)(?:imum)?")
_FILLERS = {"of", "for", "all", "group"}
# Alone among IDs, Min or Max may be somebody's name.
_FIRST_NAMES = {"min", "max"}


def check_block_labels(column: Column, row_groups: Indices) -> None:
    """A label written once for a block of rows would leave the rest of the block out."""
    if not len(row_groups) or row_groups[0] == NO_GROUP or row_groups.min() != NO_GROUP:
        return
    labelled = row_groups != NO_GROUP
    labels = column.labels
    is_blank = labels.where(lambda cell: not text_of(cell).strip())
    heads_blocks = not labelled[-1] and is_blank[np.flatnonzero(labelled) + 1].all()
    stands_once = np.bincount(labels.codes[labelled]).max() == 1
    if is_blank[labelled.argmin()] and (stands_once or heads_blocks):
        problem = "is no group, and each label heads a block: if cells were merged, fill them in"
        raise column.error(int(labelled.argmin()), problem)


def empty_rows(row_groups: Indices, columns: Sequence[Column]) -> Indices:
    """The rows with at most a dash in each of `columns`, such as a footnote or a row of units."""
    rows: Indices = np.flatnonzero(row_groups == NO_GROUP)
    for column in columns:
        if len(rows):
            rows = rows[column.take(rows).labels.where(_is_empty)]
    return rows


def _is_empty(cell: object) -> bool:
    return text_of(cell).strip() in {"", *readings.DASHES}


def check_summary_rows(column: Column, groups: Column, row_groups: Indices, is_id: bool) -> None:
    """A row such as `Mean (ill)` is not a person. It has no group, or that in place of an ID.

    Elsewhere, as in a column of incomes, `average` may be a value like any other.
    """
    suspects = column.cells.search(_SUMMARY.pattern)
    if not len(suspects):
        return
    cells, labels = column.take(suspects).labels, groups.take(suspects).labels
    # Examine each distinct pair of a cell and its row's group label once.
    pairs = cells.codes.astype(np.int64) * len(labels.distinct) + labels.codes
    _, firsts, places = np.unique(pairs, return_index=True, return_inverse=True)
    words = [_summary_word(cells[i], labels[i]) for i in firsts.tolist()]
    found = suspects[np.array(list(map(bool, words)))[places]]
    if not len(found):
        return
    is_name = set(filter(None, words)) < _FIRST_NAMES
    holds_ids = not is_name and (is_id or 2 * len(column.labels.distinct) > len(column.rows))
    wrong = found[row_groups[found] >= NO_GROUP if holds_ids else row_groups[found] == NO_GROUP]
    if len(wrong):
        raise column.error(int(wrong[0]), "marks a summary, not a person: delete that row")


def _summary_word(cell: object, label: object) -> str:
    ignored = _FILLERS.union(_words(label))
    rest = " ".join(word for word in _words(cell) if word not in ignored)
    return rest if _SUMMARY.fullmatch(rest) else ""


def _words(cell: object) -> list[str]:
    return re.findall(r"\w+", names.match_key(text_of(cell)))


def check_header(table: RawTable, groups: Column, results: Sequence[Column]) -> None:
    """Refuse a person's row above the header, as sorting a sheet leaves, or in place of it."""
    names_a_person = all(DECIMAL.fullmatch(column.name.replace(",", ".")) for column in results)
    if not table.titles and not (names_a_person and table.header_row):
        return
    labels = groups.labels.spellings()
    if names_a_person and labels.find(groups.name):
        raise table.lacks_header()
    places = [table.find(column.name) for column in (groups, *results)]
    for number, cells in table.titles:
        label, *values = (cells[i] if i < len(cells) else "" for i in places)
        has_group = names.match_key(label) and labels.find(label)
        if has_group and any(DECIMAL.match(value.strip()) for value in values):
            raise InputError(
                f"row {number}, column {short_repr(groups.name)}: {short_repr(label)} has"
                f" results, but stands above the header in row {table.header_row}"
            )


def check_repeated_ids(
    columns: Sequence[Column], samples: Sequence[Indices], missing: names.NameIndex
) -> None:
    """Refuse an ID that stands twice in one of `samples`: a group's rows that have a result."""
    found = []
    for ids in columns:
        keys = _sort_keys(ids)
        if (keys == keys[0]).all() and "study" in names.match_key(ids.name):
            continue  # The ID of the study itself.
        for sample in samples:
            ordered = np.sort(keys[sample])
            if not len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
                continue
            suspects = ids.take(sample[np.isin(keys[sample], shared)]).factorized()
            codes = id_codes(suspects.labels)
            is_missing = suspects.labels.where(lambda cell: bool(missing.find(text_of(cell))))
            is_repeat = (codes >= 0) & ~is_missing
            is_repeat[np.unique(codes, return_index=True)[1]] = False
            if is_repeat.any():
                second = int(is_repeat.argmax())
                first = suspects.rows[(codes == codes[second]).argmax()]
                found.append((int(is_repeat.sum()), suspects, second, first))
    if found:
        # Of a sample's ID and a patient's, the patient's repeats more.
        _, ids, second, first = max(found, key=lambda repeats: repeats[0])
        raise ids.error(
            second,
            f"is also in row {first}, in the same group, so one person would count as several. For"
            f" each person's mean, give {option('person', ids.name)} with {option('average')};"
            f" every row then needs an ID that no other group has. Or choose one row for each with"
            f" {option('where')}. If rows are different people, give {option('person', 'none')}",
        )


def _sort_keys(ids: Column) -> NDArray[Any]:
    """Numbers that are equal where IDs may be. A million texts are too many for Python to fold."""
    if isinstance(ids.cells, PolarsText):
        text = ids.cells.series
        numbers = text.cast(int, strict=False)
        if numbers.has_nulls():
            numbers = text.str.strip_chars().str.to_lowercase().hash()
        return np.asarray(numbers.to_numpy())
    if isinstance(ids.cells, Array) and ids.cells.array.dtype != object:
        return ids.cells.array
    return id_codes(ids.labels)
