"""The data frames in R's RData and rds files. Nothing else in them is converted."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from npi_exact.errors import InputError
from npi_exact.studies.cells import Array, Cells, Coded
from npi_exact.studies.series import categories, cells_of
from npi_exact.tables.frames import columns_table
from npi_exact.tables.sheet import Sheet, Wanted, named_sheet, only_fitting
from npi_exact.tables.value_labels import labelled
from npi_exact.tables.workbooks import reading_as

_TIMES = {"Date", "POSIXt"}


def r_table(
    data: bytes, kind: str, sheet: str | int | None, encoding: str, wanted: Wanted
) -> tuple[str, Sheet]:
    """The chosen frame's name and table. Unless named, it is the only one with the columns."""
    try:
        import rdata
    except ImportError:
        raise InputError(f"reading {kind} needs the extra r: install npi-exact[r]") from None
    with reading_as(kind), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(data, extension=kind)
        converter = rdata.conversion.SimpleConverter({}, default_encoding=encoding)
        frames = _Frames(converter)
        found = dict(frames.within(parsed.object))
        fits = {name: wanted.fit(frames.names(frame)) for name, frame in found.items()}
    if not found:
        raise InputError("the file holds no data frame")
    name = only_fitting(fits) if sheet is None else named_sheet(sheet, list(found), list(found))
    columns = found[name].value

    def read(indices: list[int]) -> list[Cells]:
        with reading_as(kind), warnings.catch_warnings(action="ignore"):
            return [frames.cells(columns[i], frames.length(found[name])) for i in indices]

    def has_text(index: int) -> bool:
        column = columns[index]
        is_flat = "dim" not in frames.attributes(column)
        return is_flat and (_type(column) == "STR" or "factor" in frames.classes(column))

    return name, columns_table(frames.names(found[name]), read, has_text, wanted, first_row=1)


def _type(item: Any) -> str:
    return str(item.info.type.name)


class _Frames:
    def __init__(self, converter: Any) -> None:
        self._convert = converter.convert

    def within(self, item: Any) -> Iterator[tuple[str, Any]]:
        """The data frames that a file holds, by name: itself, its objects, or a list's items."""
        if "data.frame" in self.classes(item):
            yield "", item
            return
        if _type(item) == "VEC":
            names = self.names(item) or map(str, range(1, len(item.value) + 1))
            items = dict(zip(names, item.value, strict=True))
        else:
            items = self._pairs(item)
        yield from (pair for pair in items.items() if "data.frame" in self.classes(pair[1]))

    def attributes(self, item: Any) -> dict[str, Any]:
        return self._pairs(item.attributes)

    def names(self, item: Any) -> list[str]:
        return list(map(str, self._attribute(item, "names")))

    def length(self, frame: Any) -> int:
        """R shortens the row names 1 to n to the pair NA, -n."""
        rows = self.attributes(frame)["row.names"].value
        is_short = len(rows) == 2 and rows[0] is np.ma.masked
        return abs(int(rows[1])) if is_short else len(rows)

    def classes(self, item: Any) -> set[str]:
        return set(self._attribute(item, "class"))

    def cells(self, column: Any, length: int) -> Cells:
        classes = self.classes(column)
        is_flat = self._attribute(column, "dim")[1:] in ([], [1])
        if not is_flat or _type(column) not in ("STR", "REAL", "INT", "LGL"):
            return Coded(np.zeros(length, np.intp), ["several values"])
        if _type(column) == "STR":
            cells: Cells = Array.of(self._items(column))
        elif "factor" in classes:
            codes = np.ma.filled(column.value, 0) - 1
            return categories(codes, self._attribute(column, "levels"), "ordered" in classes)
        elif classes & _TIMES:
            return Array.of([f"the date {days}" for days in column.value.tolist()])
        elif "integer64" in classes:  # Kept in the bits of a double, with the least for NA.
            cells = cells_of(np.ma.masked_equal(column.value.view(np.int64), -(2**63)))
        else:
            cells = cells_of(column.value)
        # As the package haven keeps what SPSS and Stata declare.
        codes_of = self.attributes(column).get("labels")
        labels = (
            dict(zip(self._items(codes_of), self.names(codes_of), strict=False)) if codes_of else {}
        )
        missing = [(code, code) for code in self._attribute(column, "na_values")]
        if bounds := self._attribute(column, "na_range"):
            missing.append(tuple(bounds))
        return labelled(cells, labels, missing)

    def _attribute(self, item: Any, name: str) -> list[Any]:
        found = self.attributes(item).get(name)
        return [] if found is None else self._items(found)

    def _items(self, vector: Any) -> list[Any]:
        if _type(vector) == "STR":
            return [self._convert(text) for text in vector.value]
        return list(vector.value.tolist())

    def _pairs(self, link: Any) -> dict[str, Any]:
        """The items of one of R's linked lists, by their tags."""
        pairs = {}
        while link is not None and _type(link) == "LIST":
            tag, (item, link) = link.tag, link.value
            pairs[str(self._convert(tag))] = item
        return pairs
