"""The files of statistics packages: SPSS, Stata, SAS and R."""

import io
import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from npi_exact.data.cells import Array, Cells, Factorized, UserMissing
from npi_exact.data.formats.files import reading_as
from npi_exact.data.formats.frames import columns_table, with_labels
from npi_exact.data.formats.tables import HeaderRule, RawTable, best_sheet, named_sheet
from npi_exact.data.series import categories, cells_of
from npi_exact.errors import InputError

_TIMES = {"Date", "POSIXt"}


def statistical_table(
    data: bytes, kind: str, encoding: str, catalog: bytes | None, header_rule: HeaderRule
) -> RawTable:
    """SAS keeps its value labels in a `catalog`. Rows are numbered from 1, as the packages do."""
    import pyreadstat

    options: dict[str, Any] = {"output_format": "dict"}
    if encoding != "utf-8" and kind != ".por":
        options["encoding"] = encoding
    if kind not in (".xpt", ".por"):
        options["user_missing"] = True
    readers: dict[str, Callable[..., Any]] = {
        ".sav": pyreadstat.read_sav,
        ".por": pyreadstat.read_por,
        ".dta": pyreadstat.read_dta,
        ".sas7bdat": pyreadstat.read_sas7bdat,
        ".xpt": pyreadstat.read_xport,
    }
    reader = readers[kind]
    with reading_as(kind):
        _, about = reader(io.BytesIO(data), metadataonly=True, **options)
        labels = about.value_labels
        if catalog:
            _, formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog), output_format="dict")
            labels = formats.value_labels
    names, types = about.column_names, about.readstat_variable_types

    def read(indices: list[int]) -> list[Cells]:
        chosen = [names[i] for i in indices]
        with reading_as(kind):
            columns, found = reader(io.BytesIO(data), usecols=list(set(chosen)), **options)
        return [
            with_labels(
                _stored(columns[name], types[name]),
                labels.get(about.variable_to_label.get(name), {}),
                [(bounds["lo"], bounds["hi"]) for bounds in found.missing_ranges.get(name, ())],
            )
            for name in chosen
        ]

    return columns_table(
        names, read, lambda i: types[names[i]] == "string", header_rule, first_row=1
    )


def _stored(column: list[Any], kind: str) -> Cells:
    """Among numbers, letters are the missing values .a to .z."""
    if kind == "float":  # Stata's usual type. As a double it would gain digits that nobody typed.
        column = [float(str(np.float32(c))) if isinstance(c, float) else c for c in column]
    if kind != "string" and str in map(type, column):
        return Array.of(
            [UserMissing(f".{cell}") if isinstance(cell, str) else cell for cell in column]
        )
    return cells_of(column)


def r_table(
    data: bytes, kind: str, sheet: str | int | None, encoding: str, header_rule: HeaderRule
) -> tuple[str, RawTable]:
    """The chosen frame's name and table. Unless named, it is the only one with the columns."""
    try:
        import rdata
    except ImportError:
        raise InputError(f"reading {kind} needs the extra r: install npi-exact[r]") from None
    with reading_as(kind), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(data, extension=kind)
        converter = rdata.conversion.SimpleConverter({}, default_encoding=encoding)
        frames = _RObjects(converter)
        found = dict(frames.within(parsed.object))
        fits = {name: header_rule.score(frames.names(frame)) for name, frame in found.items()}
    if not found:
        raise InputError("the file holds no data frame")
    name = best_sheet(fits) if sheet is None else named_sheet(sheet, list(found), list(found))
    columns = found[name].value

    def read(indices: list[int]) -> list[Cells]:
        with reading_as(kind), warnings.catch_warnings(action="ignore"):
            return [frames.cells(columns[i], frames.length(found[name])) for i in indices]

    def has_text(index: int) -> bool:
        column = columns[index]
        is_flat = "dim" not in frames.attributes(column)
        return is_flat and (_type(column) == "STR" or "factor" in frames.classes(column))

    return name, columns_table(frames.names(found[name]), read, has_text, header_rule, first_row=1)


def _type(item: Any) -> str:
    return str(item.info.type.name)


class _RObjects:
    """Finds data frames among the R objects that rdata parsed, and converts their columns."""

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
            return Factorized(np.zeros(length, np.intp), ["several values"])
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
        labels = {}
        if declared := self.attributes(column).get("labels"):
            labels = dict(zip(self._items(declared), self.names(declared), strict=False))
        missing = [(code, code) for code in self._attribute(column, "na_values")]
        if bounds := self._attribute(column, "na_range"):
            missing.append(tuple(bounds))
        return with_labels(cells, labels, missing)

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
