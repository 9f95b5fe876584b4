"""Workbooks as people keep them: merged, hidden, half calculated, and partly text."""

import datetime
import io
import zipfile

import openpyxl
import pandas
import pytest
import xlsxwriter

import npi_exact as npi
from tests.data.reading import read, refused, values
from tests.oracles import DATA

ROWS = [["g", "x"], ["h", 1], ["d", 2.5]]
EXPECTED = {"x": [["1"], ["2.5"]]}


def xlsx(*sheets, merged=(), hidden=(), hidden_rows=()):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for number, rows in enumerate(sheets):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for top, left, down, across in merged:
            sheet.merge_cells(None, top, left, top + down - 1, left + across - 1)
        for row in hidden_rows:
            sheet.row_dimensions[row].hidden = True
    book.save(file := io.BytesIO())
    return file.getvalue()


def ods(*sheets, merged=(), hidden=(), hidden_rows=()):
    spans = {(top, left): (down, across) for top, left, down, across in merged}

    def cell(value, place):
        span = 't:number-rows-spanned="{}" t:number-columns-spanned="{}"'
        span = span.format(*spans.get(place, (1, 1)))
        if value is None:
            return "<t:covered-table-cell/>"
        kind = "string" if isinstance(value, str) else f'float" o:value="{value}'
        shown = str(value).replace("<", "&lt;").replace("\t", "<x:tab/>")
        shown = shown.replace("\n", "<x:line-break/>")
        return f'<t:table-cell o:value-type="{kind}" {span}><x:p>{shown}</x:p></t:table-cell>'

    def row(number, cells):
        visibility = "collapse" if number in hidden_rows else "visible"
        content = "".join(cell(value, (number, i)) for i, value in enumerate(cells, 1))
        return f'<t:table-row t:visibility="{visibility}">{content}</t:table-row>'

    tables = "".join(
        f'<t:table t:name="S{i}" t:style-name="{"off" if i in hidden else "on"}">'
        + "".join(row(*numbered) for numbered in enumerate(rows, 1))
        + "</t:table>"
        for i, rows in enumerate(sheets)
    )
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in zip("toxs", ("table", "office", "text", "style"), strict=True)
    )
    style = '<s:style s:name="off"><s:table-properties t:display="false"/></s:style>'
    return zipped(
        {"content.xml": f"<o:document-content {spaces}>{style}{tables}</o:document-content>"}
    )


def zipped(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def members(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def written(fill):
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        fill(book.add_worksheet())
    return file.getvalue()


formats = pytest.mark.parametrize("book", [xlsx, ods])


def shown_as(form, cells):
    book = openpyxl.Workbook()
    for row in [("g", "x"), *zip("hhdd", cells, strict=True)]:
        book.active.append(row)
        book.active.cell(book.active.max_row, 2).number_format = form
    book.save(file := io.BytesIO())
    return file.getvalue()


def with_built_in_format(number, cells):
    parts = members(shown_as("0%", cells))
    styles = parts["xl/styles.xml"].replace('numFmtId="9"', f'numFmtId="{number}"')
    return zipped(parts | {"xl/styles.xml": styles})


def ods_with_sections(content):
    """As LibreOffice saves `0%;-0%;"-"`: plain numbers, whose format maps to a percentage."""
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    styles = f"""<styles xmlns:s="{urn}:style:1.0" xmlns:n="{urn}:datastyle:1.0">
        <n:percentage-style s:name="positive"/>
        <n:number-style s:name="all"><s:map s:apply-style-name="positive"/></n:number-style>
        <s:style s:name="parent" s:data-style-name="all"/>
        <s:style s:name="cell" s:parent-style-name="parent"/></styles>"""
    column = '<t:table-column t:number-columns-repeated="2" t:default-cell-style-name="cell"/>'
    content = content.replace("<t:table-row", column + "<t:table-row", 1)
    return zipped({"content.xml": content, "styles.xml": styles})


@pytest.mark.parametrize("number", [71, 75, 81])
def test_a_thai_date_is_no_result(number):
    with refused("row 2", "is not a number"):
        read(with_built_in_format(number, [45000, 45001, 45002, 45003]))


SHARES = ["<1%", 0.01234, 0.07, 1]


@pytest.mark.parametrize("decimal", [None, ","])
def test_a_percentage_is_the_number_shown(decimal):
    content = members(ods([("g", "x"), *zip("hhdd", SHARES, strict=True)]))["content.xml"]
    forms = "0%", "0.00%", "[Red]0.0 %;-0.0 %", '[=0]"-";0.0%'
    books = [shown_as(form, SHARES) for form in forms]
    books.append(with_built_in_format(67, SHARES))
    books.append(ods_with_sections(content))
    books.append(zipped({"content.xml": content.replace('"float"', '"percentage"')}))
    books.append((DATA / "percent.xls").read_bytes())
    for data in books:
        assert values(read(data, decimal=decimal)) == {"x": [["<1", "1.234"], ["7", "100"]]}


def test_a_percent_sign_that_is_only_text_scales_nothing():
    for form in ('0"%"', r"0\%"):
        assert values(read(shown_as(form, [1, 2, 3, 4]))) == {"x": [["1", "2"], ["3", "4"]]}


def test_a_workbook_is_validated_on_its_own_export():
    study = read(shown_as("0%", [0.01, 0.02, 0.1, 0.4]))
    assert npi.accuracy(study).classify("x", ["1%", "2%", "10%", "40%"]) == list("hhdd")


def test_the_names_of_parts_may_be_in_any_case():
    parts = members(written(lambda sheet: [sheet.write_row(i, 0, r) for i, r in enumerate(ROWS)]))
    assert values(read(zipped({name.upper(): part for name, part in parts.items()}))) == EXPECTED


@formats
def test_a_merged_label_holds_for_its_range(book):
    rows = [["id", "g", "x"], [1, "h", 1], [None, None, 2], [2, "d", 4], [None, None, 5]]
    data = book(rows, merged=[(top, left, 2, 1) for top in (2, 4) for left in (1, 2)])
    assert values(read(data, person="none")) == {"x": [["1", "2"], ["4", "5"]]}
    assert values(read(data, person="id", average=True)) == {"x": [["1.5"], ["4.5"]]}
    with refused("group 'd' is empty"):
        read(data, where="id=1", person="none")


@formats
def test_a_merged_result_is_not_several_peoples(book):
    data = book(
        [["id", "g", "x"], [1, "h", 1], [1, "h", None], [2, "d", 2.5]], merged=[(2, 3, 2, 1)]
    )
    with refused("row 2, column 'x': '1' is merged"):
        read(data)
    assert values(read(data, person="id")) == EXPECTED


@formats
def test_a_header_of_two_rows(book):
    rows = [["g", "Markers", None], [None, "x", "y"], *ROWS[1:]]
    assert values(read(book(rows, merged=[(1, 1, 2, 1), (1, 2, 1, 2)]))) == EXPECTED


@formats
def test_a_hidden_sheet_is_read_only_by_name(book):
    data = book([["g", "x"], ["h", 8], ["d", 9]], ROWS, hidden=[0])
    assert values(read(data)) == values(read(data, sheet=1)) == EXPECTED
    assert values(read(data, sheet="S0")) == {"x": [["8"], ["9"]]}
    with refused("unknown column 'x'; did you mean 'x (U/l)'"):
        read(book(ROWS, [["g", "x (U/l)"], *ROWS[1:]], hidden=[0]))


@formats
def test_hidden_rows_get_a_note(book):
    study = read(book(ROWS, hidden_rows=[3]))
    assert values(study) == EXPECTED and study.notes == ("1 hidden row(s) were read too: 3.",)


@formats
def test_a_stored_number_has_no_decimal_mark(book):
    study = read(book([*ROWS, ["h", "<0,5"], ["d", "3,25"]]))
    assert values(study) == {"x": [["<0.5", "1"], ["2.5", "3.25"]]}
    for text in ("1.200", "1,200", ">1.000"):
        with refused(f"row 4, column 'x': '{text}' may have a thousands mark"):
            read(book([*ROWS, ["d", text]]))


@formats
@pytest.mark.parametrize("space", "\t\n")
def test_two_numbers_in_one_cell(book, space):
    with refused("row 4, column 'x': '3", "4' is not a number"):
        read(book([*ROWS, ["d", f"3{space}4"]]))


@formats
def test_no_header(book):
    study = read(book(ROWS[1:]), no_header=True, group=1, tests=2)
    assert values(study) == {"2": EXPECTED["x"]}


def test_a_formula_with_a_stand_in_for_its_value():
    def fill(sheet, *stored):
        for i, row in enumerate(ROWS):
            sheet.write_row(i, 0, row)
        sheet.write_formula("B2", "=2-1", None, *stored)

    with refused("row 2, column 'x': '=2-1' is a formula that was never calculated"):
        read(written(fill))
    assert values(read(written(lambda sheet: fill(sheet, 1)))) == EXPECTED
    saved = members(written(fill))
    saved["xl/workbook.xml"] = saved["xl/workbook.xml"].replace(' fullCalcOnLoad="1"', "")
    assert values(read(zipped(saved))) == {"x": [["0"], ["2.5"]]}
    manual = saved["xl/workbook.xml"].replace("<calcPr", '<calcPr calcMode="manual" calcOnSave="0"')
    with refused("never calculated"):
        read(zipped(saved | {"xl/workbook.xml": manual}))


def test_another_column_does_not_explain_a_text_among_numbers():
    rows = [["g", "x", "y"], ["h", 950, "<0.5"], ["h", "1.200", 1], ["d", 1500, 2]]
    with refused("'1.200' may have a thousands mark"):
        read(xlsx(rows), tests="x,y")


def test_a_workbook_that_was_just_written():
    pandas.DataFrame({"g": ["h", "d"], "x": [1, 2.5]}).to_excel(file := io.BytesIO())
    assert values(npi.read(file, group="g", order="h,d", tests="x")) == EXPECTED


def test_an_uncalculated_id_joins_no_people():
    with refused("row 2, column 'id'", "never calculated"):
        read(xlsx([["g", "x", "id"], ["h", 1, "=ROW()"], ["d", 2, "=ROW()"]]), person="id")


def test_an_array_formula_that_was_never_calculated():
    def fill(sheet):
        sheet.write_row(0, 0, ["g", "w", "x"])
        sheet.write_column(1, 0, "hd")
        sheet.write_array_formula("B2:C3", "{=E2:F3}")

    with refused("row 2, column 'x'", "never calculated"):
        read(written(fill))


def test_escapes_booleans_and_dates():
    def fill(sheet):
        for i, row in enumerate([["g", "CK\r\n(U/l)"], ["h", False], ["d", True]]):
            sheet.write_row(i, 0, row)

    assert values(read(written(fill), tests="CK (U/l)")) == {"CK (U/l)": [["False"], ["True"]]}
    for when in (datetime.date(2020, 5, 1), datetime.time(1, 30), datetime.timedelta(hours=30)):
        with refused("row 4, column 'x'", "is not a number"):
            read(xlsx([*ROWS, ["d", when]]))


def test_strict_ooxml():
    strict = {
        name: content.replace(
            "schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"
        ).replace(
            "schemas.openxmlformats.org/officeDocument/2006", "purl.oclc.org/ooxml/officeDocument"
        )
        for name, content in members(xlsx(ROWS)).items()
    }
    assert "purl.oclc.org" in strict["xl/worksheets/sheet1.xml"]
    assert values(read(zipped(strict))) == EXPECTED


def test_an_unused_sheet_cannot_fail_a_read():
    damaged = zipped(members(xlsx(ROWS, ROWS)) | {"xl/worksheets/sheet1.xml": "<work"})
    assert values(read(damaged)) == values(read(damaged, sheet=2)) == EXPECTED
    with refused("cannot be read as .xlsx"):
        read(damaged, sheet=1)
    (content,) = members(ods([["a"]] * 2000 + [["&"]], ROWS)).values()
    assert values(read(zipped({"content.xml": content}))) == EXPECTED


def test_the_same_in_xls():
    """xlwt wrote it, with a hidden sheet first, merged groups, a hidden row and a date too late."""
    data = (DATA / "merged.xls").read_bytes()
    study = read(data)
    assert values(study) == {"x": [["<0.5", "2"], ["2.5", "4"]]}
    assert study.notes[-1] == "1 hidden row(s) were read too: 5."
    assert values(read(data, sheet="old")) == {"x": [["8"], ["9"]]}
    with refused("row 2, column 'day'", "is not a number"):
        read(data, tests="day")


def test_a_damaged_xls_sheet_matters_only_if_it_is_used():
    data = (DATA / "merged.xls").read_bytes()
    # The record that opens a worksheet. The hidden one comes first.
    damaged = data.replace(b"\x09\x08\x10\x00\x00\x06\x10\x00", b"\xff" * 8, 1)
    for sheet in (None, 1):
        assert values(read(damaged, sheet=sheet)) == {"x": [["<0.5", "2"], ["2.5", "4"]]}
    with refused("the file cannot be read as .xls"):
        read(damaged, sheet="old")


def test_a_grade_merged_over_its_groups_counts():
    rows = [["x", "g", "n"], [1, "h", 5], [None, "d", 3], [2, "h", 1], [None, "d", 7]]
    study = read(xlsx(rows, merged=[(2, 1, 2, 1), (4, 1, 2, 1)]), count_column="n")
    assert (values(study), study.tests["x"].n) == ({"x": [["1", "2"], ["1", "2"]]}, (6, 10))


def test_uncalculated_formulas_are_not_passed_over_as_text():
    with refused("row 2, column 'y'", "never calculated"):
        read(xlsx([["g", "x", "y"], ["h", 1, "=B2"], ["d", 2, "=B3"]]), tests="numeric")


def test_a_merged_range_ends_at_a_cell_with_its_own_label():
    rows = [["g", "x"], ["h", 1], [None, 2], ["d", 3], [None, 4]]
    parts = members(xlsx(rows, merged=[(4, 1, 2, 1)]))
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace("<mergeCell ", '<mergeCell ref="A2:A9"/><mergeCell ')
    (content,) = members(ods(rows, merged=[(2, 1, 8, 0), (4, 1, 2, 0)])).values()
    for data in (zipped(parts), zipped({"content.xml": content})):
        assert values(read(data)) == {"x": [["1", "2"], ["3", "4"]]}


@pytest.mark.parametrize(("stored", "is_calculated"), [("", False), ("<v></v>", True)])
def test_a_formula_for_text_in_xlsx(stored, is_calculated):
    parts = members(xlsx([*ROWS, ["d", 7]]))
    parts["xl/workbook.xml"] = parts["xl/workbook.xml"].replace('fullCalcOnLoad="1"', "")
    sheet = "xl/worksheets/sheet1.xml"
    parts[sheet] = parts[sheet].replace('t="n"><v>7</v>', f't="str"><f>B2</f>{stored}')
    if is_calculated:
        assert values(read(zipped(parts))) == EXPECTED
    else:
        with refused("row 4, column 'x'", "never calculated"):
            read(zipped(parts))


def test_a_formula_with_no_value_in_ods():
    def with_formula(rest):
        (content,) = members(ods([*ROWS, ["d", None]])).values()
        cell = f'<t:table-cell t:formula="of:=[.B2]" {rest}</t:table-cell>'
        return zipped({"content.xml": content.replace("<t:covered-table-cell/>", cell)})

    assert values(read(with_formula("><x:p/>"))) == EXPECTED
    for rest in (">", *(f'o:value-type="{kind}">' for kind in ("float", "string", "boolean"))):
        with refused("row 4, column 'x'", "never calculated"):
            read(with_formula(rest))


def test_a_formula_with_no_value_in_xls():
    """xlwt wrote it, with a formula in C3 and a merged range A2:A3 over a label of its own."""
    data = (DATA / "uncalculated.xls").read_bytes()
    assert values(read(data)) == EXPECTED
    for stored in (b"\x03\0\0\0\0\0\xff\xff", bytes(8)):
        with refused("row 3, column 'y'", "never calculated"):
            read(data.replace(b"\x03\0\0\0\0\0\xff\xff", stored), tests="y")
