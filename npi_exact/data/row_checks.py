"""Checks for rows that are not people (totals, footnotes), and for people who would be missed."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from npi_exact.core.parsing import DECIMAL
from npi_exact.data import names, readings
from npi_exact.data.cells import (
    NUMERAL,
    Array,
    FileColumn,
    Indices,
    holds_numbers,
    label_of,
    text_of,
)
from npi_exact.data.formats.bulk import PolarsText
from npi_exact.data.formats.tables import RawTable
from npi_exact.data.rows import NO_GROUP, id_codes
from npi_exact.errors import InputError, option, short_repr

_SUMMARY = re.compile(r"(?:grand |sub)?totals?|sum|mean|average|median|sd|m(?:in|ax)(?:imum)?")
_FILLERS = {"of", "for", "all", "group"}
# Alone among IDs, Min or Max may be somebody's name.
_FIRST_NAMES = {"min", "max"}
_DECIMAL_OR_DATE = re.compile(r"\d[.,/:]\d|\d{4}-\d\d-")
# A category has at most so many values, and a person seldom has more rows.
_FEW = 10
# A column whose name does not suggest IDs is judged by so many rows of each group.
_JUDGED_ROWS = 1000


def check_block_labels(column: FileColumn, row_groups: Indices) -> None:
    """Refuse a group's label that is written once for a block of rows.

    The rest of the block would be left out for having no group.
    """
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


def empty_rows(row_groups: Indices, columns: Sequence[FileColumn]) -> Indices:
    """The rows with at most a dash in each of `columns`, such as a footnote."""
    rows: Indices = np.flatnonzero(row_groups == NO_GROUP)
    for column in columns:
        if len(rows):
            rows = rows[column.take(rows).labels.where(_is_empty)]
    return rows


def units(roles: Mapping[str, FileColumn], results: Sequence[FileColumn]) -> list[str]:
    """The texts of a first row that holds units, or nothing if it is any other row.

    Such a row names nobody and has no result, but has words above columns of numbers.
    """
    labels = (column for role, column in roles.items() if role not in ("value", "count"))
    texts = [readings.plain_symbols(label_of(column.cells[0])) for column in results]
    has_result = any(NUMERAL.fullmatch(text) or text[:1] in readings.SIDES for text in texts)
    if has_result or not all(_is_empty(column.cells[0]) for column in labels):
        return []
    words = {i: text for i, text in enumerate(texts) if text.casefold() not in readings.MISSING}
    return list(words.values()) if any(holds_numbers(results[i]) for i in words) else []


def _is_empty(cell: object) -> bool:
    return text_of(cell).strip() in {"", *readings.DASHES}


def check_summary_rows(
    column: FileColumn, groups: FileColumn, row_groups: Indices, is_id: bool
) -> None:
    """Refuse a row such as `Mean (ill)`, which is not a person.

    It has no group, or has that word in place of an ID.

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
    summaries = suspects[np.array(list(map(bool, words)))[places]]
    if not len(summaries):
        return
    is_name = set(filter(None, words)) < _FIRST_NAMES
    holds_ids = not is_name and (is_id or 2 * len(column.labels.distinct) > len(column.rows))
    wrong = summaries[
        row_groups[summaries] >= NO_GROUP if holds_ids else row_groups[summaries] == NO_GROUP
    ]
    if len(wrong):
        raise column.error(int(wrong[0]), "marks a summary, not a person: delete that row")


def _summary_word(cell: object, label: object) -> str:
    """The word such as "mean" that a cell comes to without its group's label, or ""."""
    ignored = _FILLERS.union(_words(label))
    rest = " ".join(word for word in _words(cell) if word not in ignored)
    return rest if _SUMMARY.fullmatch(rest) else ""


def _words(cell: object) -> list[str]:
    return re.findall(r"\w+", names.match_key(text_of(cell)))


def check_header(table: RawTable, groups: FileColumn, results: Sequence[FileColumn]) -> None:
    """Refuse a person's row above the header, as sorting a sheet leaves, or in place of it."""
    names_a_person = all(DECIMAL.fullmatch(column.name.replace(",", ".")) for column in results)
    if not table.titles and not (names_a_person and table.header_row):
        return
    if not groups.name:  # With no group to tell a person by, any full row with a result may be one.
        for number, cells in table.titles:
            is_full = sum(map(bool, cells)) >= len(table.names)
            if is_full and DECIMAL.match(cells[table.find(results[0].name)].strip()):
                where = f"above the header in row {table.header_row}"
                raise InputError(f"row {number} has results, but stands {where}")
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
    columns: Sequence[FileColumn], tests: Sequence[Sequence[Indices]], missing: names.NameIndex
) -> None:
    """Refuse a person's ID that stands twice in a group. `tests` have each group's rows."""
    all_repeats = []
    for ids in columns:
        if names.suggests_ids(ids.name):
            keys = _sort_keys(ids)
            all_repeats += [
                repeat for test_rows in tests for repeat in _repeats(ids, keys, test_rows, missing)
            ]
        else:
            # The name says nothing, so judge by the first rows. Decimals and dates are no IDs.
            heads = [sample[:_JUDGED_ROWS] for sample in tests[0]]
            used = np.sort(np.concatenate(heads))
            head = ids.take(used).factorized()
            if not any(_DECIMAL_OR_DATE.search(text_of(cell)) for cell in head.labels.distinct):
                all_repeats += _repeats(
                    head, _sort_keys(head), list(map(used.searchsorted, heads)), missing
                )
    if all_repeats:
        # Of a sample's ID and a patient's, the patient's repeats more.
        _, ids, example, first_row = max(all_repeats, key=lambda repeats: repeats.surplus_rows)
        raise ids.error(
            example,
            f"is also in row {first_row}, in the same group, so one person would count as several."
            f" For each person's mean, give {option('person', ids.name)} with {option('average')};"
            f" every row then needs an ID that no other group has. Or choose one row for each with"
            f" {option('where')}. If rows are different people, give {option('person', 'none')}",
        )


class _Repeats(NamedTuple):
    """One group's repeated IDs. The `example`, an index into `ids`, is also in the `first_row`."""

    surplus_rows: int
    ids: FileColumn
    example: int
    first_row: int


def _repeats(
    ids: FileColumn, keys: NDArray[Any], samples: Sequence[Indices], missing: names.NameIndex
) -> list[_Repeats]:
    """The repeats of each group that has any, unless the column does not seem to name people.

    `samples` has each group's rows. `keys` only find the suspects. Their real IDs then confirm
    them.
    """
    repeats, groups = [], []
    for sample in samples:
        group_ids = keys[sample]
        ordered = np.sort(group_ids)
        if len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
            places = np.flatnonzero(np.isin(group_ids, shared))
            suspects = ids.take(sample[places]).factorized()
            codes = id_codes(suspects.labels)
            is_missing = suspects.labels.where(lambda cell: bool(missing.find(text_of(cell))))
            has_id = (codes >= 0) & ~is_missing
            group_ids = np.delete(group_ids, places[~has_id])
            is_repeat = has_id.copy()
            is_repeat[np.unique(codes, return_index=True)[1]] = False  # Each ID's first row is not.
            if is_repeat.any():
                example = int(is_repeat.argmax())
                first_row = suspects.rows[(codes == codes[example]).argmax()]
                repeats.append(_Repeats(int(is_repeat.sum()), suspects, example, first_row))
        # NaN, a missing ID, is not equal to itself.
        groups.append(group_ids[group_ids == group_ids])
    return repeats if repeats and _are_people(ids.name, groups) else []


def _are_people(name: str, groups: Sequence[NDArray[Any]]) -> bool:
    """Whether values that repeat are people's IDs. The less the name says, the more they must."""
    distinct = [np.unique(group) for group in groups]
    joined = np.concatenate(groups)
    _, rows_per_id = np.unique(joined, return_counts=True)
    _, groups_per_id = np.unique(np.concatenate(distinct), return_counts=True)
    all_repeat = all(
        len(distinct_ids) < len(group) for distinct_ids, group in zip(distinct, groups, strict=True)
    )
    if not names.suggests_ids(name):
        # A score may part the groups too, but its ties are neither adjacent nor equally many.
        repeats = len(joined) - len(rows_per_id)
        is_regular = np.ptp(rows_per_id) == 0 or np.sum(joined[1:] == joined[:-1]) == repeats
        is_many = (
            np.sum(rows_per_id > 1) > max(_FEW, len(rows_per_id) // 2)
            and rows_per_id.mean() <= _FEW
        )
        return bool(all_repeat and groups_per_id.max() == 1 and is_many and is_regular)
    # Most that repeat stay within one group, as people do. So does a flag of the diagnosis.
    if np.mean(groups_per_id[rows_per_id > 1] == 1) > 0.5:
        is_flag = (
            min(map(len, distinct)) == 1 and len(rows_per_id) <= _FEW and rows_per_id.min() > 1
        )
        return not is_flag
    # Values that the groups share are a category, matched sets, or people numbered in each group.
    is_category = len(rows_per_id) < 3 or (
        len(rows_per_id) < 6 and len(rows_per_id) ** 2 < max(map(len, groups))
    )
    is_matched = "case" in name.lower() and not all_repeat
    return names.identifies_people(name) and not is_category and not is_matched


def _sort_keys(ids: FileColumn) -> NDArray[Any]:
    """A number for each row, equal wherever two IDs may be the same.

    Polars hashes long columns, as a million texts are too many to normalise in Python.
    """
    if isinstance(ids.cells, PolarsText):
        text = ids.cells.series
        numbers = text.cast(int, strict=False)
        if numbers.has_nulls():
            numbers = text.str.strip_chars().str.to_lowercase().hash()
        return np.asarray(numbers.to_numpy())
    if isinstance(ids.cells, Array) and ids.cells.array.dtype != object:
        return ids.cells.array
    return id_codes(ids.labels)
