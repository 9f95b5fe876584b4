"""The files of statistics packages: SPSS, Stata, SAS and R."""

import io
import re
import struct
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from npi_exact.data.cells import Array, Cells, Factorized, Percentage, UserMissing
from npi_exact.data.formats.delimited import decode
from npi_exact.data.formats.files import reading_as
from npi_exact.data.formats.frames import columns_table, with_labels
from npi_exact.data.formats.tables import HeaderRule, RawTable, best_sheet, named_sheet
from npi_exact.data.series import categories, cells_of
from npi_exact.errors import InputError

_TIMES = {"Date", "POSIXt", "dates", "hms", "yearmon", "yearqtr", "yearmonth", "yearquarter"}
# The display formats of dates and times: Stata's, then SPSS's and SAS's, which end in a width.
_DATE_FORMAT = re.compile(
    r"%-?(t[cdwmqhyb]|d).*|([AEJS]?DATE(TIME|AMPM)?|[DM]?TIME(AMPM)?|(Q|MO|WK)YR|YMDHMS|WKDAY"
    r"|(DDMMYY|MMDDYY|YYMMDD|MMYY|YYMM|YYQR?)[BCDNPS]?|(DT)?(MONYY|YEAR|WKDATX|YYQC|DATE)|YYMON"
    r"|MON(TH|NAME)|QTRR?|(YY)?WEEK[UVW]|WEEKDA(Y|TE|TX)|WORDDAT[EX]|DAY|DOWNAME|JUL(DAY|IAN)|TOD"
    r"|HHMM|HOUR|MMSS|MDYAMPM|NENGO|MINGUO|([BE]|IS)8601\w+|(NLDAT|NLTIM|EURDF)\w+)[\d.]*",
    re.IGNORECASE,
)
# SAS's. SPSS's PCT only adds the sign.
_PERCENT_FORMAT = re.compile(r"(PERCENTN?|NLPCT[INP]?)[\d.]*", re.IGNORECASE)
# The seconds in the parts of a Period, as lubridate counts them.
_PERIOD = {"minute": 60, "hour": 3600, "day": 86_400, "month": 2_629_800, "year": 31_557_600}
_OLD_STATA = re.compile(rb"[\x66-\x73]|<stata_dta><header><release>117")


def statistical_table(
    data: bytes, kind: str, encoding: str, catalog: bytes | None, header_rule: HeaderRule
) -> RawTable:
    """The table in a file of SPSS, Stata or SAS, with its value labels and missing codes.

    SAS keeps its value labels in a `catalog`. Rows are numbered from 1, as the packages do.
    """
    import pyreadstat

    options: dict[str, Any] = {"output_format": "dict"}
    # Before version 14, Stata did not record its encoding.
    is_recoded = kind != ".por" and (encoding != "utf-8" or _OLD_STATA.match(data))
    if is_recoded:  # ReadStat knows other names for encodings, so it only hands over the bytes.
        options["encoding"] = "ISO-8859-1"
    if kind not in (".xpt", ".por"):
        options["user_missing"] = True
    # pyreadstat names each of its readers after the suffix, except one.
    reader = getattr(pyreadstat, "read_xport" if kind == ".xpt" else f"read_{kind[1:]}")
    with reading_as(kind):
        _, about = reader(io.BytesIO(data), metadataonly=True, **options)
        labels = about.value_labels
        if catalog:
            _, formats = pyreadstat.read_sas7bcat(io.BytesIO(catalog), output_format="dict")
            labels = formats.value_labels
    names, types = about.column_names, about.readstat_variable_types

    def text(cell: Any) -> Any:
        """A text in its real encoding, if ReadStat was told to hand it over as Latin-1."""
        if not is_recoded or not isinstance(cell, str) or cell.isascii():
            return cell
        with suppress(UnicodeError, LookupError):
            return cell.encode("latin-1").decode(encoding)
        # UTF-8 is the default, so it may not have been chosen. Old Stata mostly wrote cp1252.
        return decode(cell.encode("latin-1"), "cp1252" if encoding == "utf-8" else encoding)

    def cells(name: str, column: list[Any], missing: list[dict[str, Any]]) -> Cells:
        if types[name] == "string":
            column = list(map(text, column)) if is_recoded else column
        elif _DATE_FORMAT.fullmatch(about.original_variable_types[name] or ""):
            return _dates(column)
        elif _PERCENT_FORMAT.fullmatch(about.original_variable_types[name] or ""):
            return _percentages(column)
        declared = labels.get(about.variable_to_label.get(name), {})
        decoded = {text(code): text(label) for code, label in declared.items()}
        ranges = [(text(bounds["lo"]), text(bounds["hi"])) for bounds in missing]
        return with_labels(_stored(column, types[name]), decoded, ranges)

    def read(indices: list[int]) -> list[Cells]:
        chosen = [names[i] for i in indices]
        with reading_as(kind):
            columns, metadata = reader(io.BytesIO(data), usecols=list(set(chosen)), **options)
        return [
            cells(name, columns[name], metadata.missing_ranges.get(name, [])) for name in chosen
        ]

    is_text = [types[name] == "string" for name in names]
    table = columns_table(map(text, names), read, lambda i: is_text[i], header_rule, first_row=1)
    with reading_as(kind):
        weight = weight_variable(data, kind, [name for name in names if types[name] != "string"])
        return replace(table, weight=table.header[names.index(weight)]) if weight else table


def weight_variable(data: bytes, kind: str, numeric: list[str]) -> str | None:
    """Which of its `numeric` variables an SPSS file is weighted by. pyreadstat does not say.

    The layouts are those in GNU PSPP's developers' guide.
    """
    if kind == ".por":  # After the number of variables and the precision, tag 6 names the weight.
        head = re.sub("[\r\n]", "", data[:2000].decode("latin-1"))
        match = re.search(r"SPSSPORT.*?4[\dA-T]+/(?:5[\dA-T]+/)?([67])([\dA-T]+)/(.*)", head)
        return match[3][: int(match[2], 30)] if match and match[1] == "6" else None
    if kind != ".sav":
        return None
    # Byte 64 shows the byte order, and byte 76 has the weight's place among the variables' records.
    # Those start at byte 176, and each has 32 bytes, any label, and any missing values.
    order = "<" if data[64] else ">"
    at, numbers, records = 176, 0, struct.unpack_from(order + "i", data, 76)[0]
    for _ in range(records):  # A long string has several records, but a number has one.
        width, has_label, missing = struct.unpack_from(order + "3i", data, at + 4)
        label = struct.unpack_from(order + "i", data, at + 32)[0] + 4 if has_label else 0
        at += 32 + (label + 3) // 4 * 4 + 8 * abs(missing)
        numbers += width == 0
    return numeric[numbers - 1] if numbers else None


def _dates(column: list[Any]) -> Cells:
    """Dates as text, so that one that is still a count of days cannot pass for a result."""
    dates = (
        f"the date {cell:.15g}" if isinstance(cell, int | float) else cell and str(cell)
        for cell in column
    )
    return cells_of(list(dates))


def _percentages(column: list[Any]) -> Cells:
    return Array.of(
        [
            Percentage.of(cell) if isinstance(cell, int | float) and cell == cell else None
            for cell in column
        ]
    )


def _stored(column: list[Any], kind: str) -> Cells:
    """A column's cells, by the type in which the package stored them.

    Among numbers, letters are the missing values .a to .z.
    """
    if kind == "float":  # Stata's usual type. As a double it would gain digits that nobody typed.
        column = [
            float(str(np.float32(cell))) if isinstance(cell, float) else cell for cell in column
        ]
    if kind != "string" and str in map(type, column):
        marked = [UserMissing(f".{cell}") if isinstance(cell, str) else cell for cell in column]
        return Array.of(marked)
    return cells_of(column)


def r_table(
    data: bytes, kind: str, sheet: str | int | None, encoding: str, header_rule: HeaderRule
) -> tuple[str, RawTable]:
    """The chosen frame's name and table. Unless named, it is the only one with the columns."""
    try:
        import rdata
    except ImportError:
        raise InputError(f"reading {kind} needs the extra r: install npi-exact[r]") from None
    advice = ". If it also holds a model or the like, save the data frame alone, with saveRDS"
    with reading_as(kind, advice), warnings.catch_warnings(action="ignore"):
        parsed = rdata.parser.parse_data(data, extension=kind)
        converter = rdata.conversion.SimpleConverter({}, default_encoding=encoding)
        frames = _RObjects(converter)
        tables = dict(frames.within(parsed.object))
        fits = {name: header_rule.score(frames.names(frame)) for name, frame in tables.items()}
    if not tables:
        raise InputError("the file holds no data frame")
    name = best_sheet(fits) if sheet is None else named_sheet(sheet, list(tables), list(tables))
    columns = tables[name].value

    def read(indices: list[int]) -> list[Cells]:
        with reading_as(kind), warnings.catch_warnings(action="ignore"):
            return [frames.cells(columns[i], frames.length(tables[name])) for i in indices]

    def has_text(index: int) -> bool:
        column = columns[index]
        is_flat = "dim" not in frames.attributes(column)
        return is_flat and (_type(column) == "STR" or "factor" in frames.classes(column))

    return name, columns_table(frames.names(tables[name]), read, has_text, header_rule, first_row=1)


def r_cells(vector: Any, attribute: Callable[[str], list[Any]], labels: list[str]) -> Cells:
    """What an R vector stands for by its attributes, whether it is from a file or from `npi.R`."""
    classes = set(attribute("class"))
    # The package haven leaves months and quarters as numbers, and notes their format.
    formats = [form for kind in ("stata", "spss", "sas") for form in attribute(f"format.{kind}")]
    if isinstance(vector, list):
        cells: Cells = Array.of(vector)
    elif classes & _TIMES or any(map(_DATE_FORMAT.fullmatch, formats)):
        return _dates([None if cell != cell else cell for cell in vector.tolist()])
    elif any(map(_PERCENT_FORMAT.fullmatch, formats)):
        return _percentages(vector.tolist())
    elif "integer64" in classes:  # Kept in the bits of a double, with the least for NA.
        cells = cells_of(np.ma.masked_equal(vector.view(np.int64), -(2**63)))
    elif "Period" in classes:  # The vector itself has only the seconds.
        parts = (size * np.array(attribute(part), float) for part, size in _PERIOD.items())
        cells = cells_of(vector + sum(parts))
    else:
        cells = cells_of(vector)
    # As the package haven keeps what SPSS and Stata declare.
    missing = [(code, code) for code in attribute("na_values")]
    if bounds := attribute("na_range"):
        missing.append(tuple(bounds))
    return with_labels(cells, dict(zip(attribute("labels"), labels, strict=False)), missing)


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
        """A data frame's number of rows. R shortens the row names 1 to n to the pair NA, -n."""
        rows = self.attributes(frame)["row.names"].value
        is_short = len(rows) == 2 and rows[0] is np.ma.masked
        return abs(int(rows[1])) if is_short else len(rows)

    def classes(self, item: Any) -> set[str]:
        return set(self._attribute(item, "class"))

    def cells(self, column: Any, length: int) -> Cells:
        """A column's cells. A matrix or a list is no test, and each of its cells says so."""
        classes = self.classes(column)
        is_flat = self._attribute(column, "dim")[1:] in ([], [1])
        if not is_flat or _type(column) not in ("STR", "REAL", "INT", "LGL"):
            return Factorized(np.zeros(length, np.intp), ["several values"])
        if "factor" in classes:
            codes = np.ma.filled(column.value, 0) - 1
            return categories(codes, self._attribute(column, "levels"), "ordered" in classes)
        labels = self.attributes(column).get("labels")
        vector = self._items(column) if _type(column) == "STR" else column.value
        return r_cells(
            vector, partial(self._attribute, column), self.names(labels) if labels else []
        )

    def _attribute(self, item: Any, name: str) -> list[Any]:
        by_name = self.attributes(item)
        return self._items(by_name[name]) if name in by_name else []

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
