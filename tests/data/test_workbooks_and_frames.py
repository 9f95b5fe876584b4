"""The lab.* files were saved by LibreOffice, with formulas, number formats and a title row."""

import numpy as np
import openpyxl
import pandas
import polars
import pytest

import npi_exact as npi
from tests.oracles import DATA

OPTIONS = {"group": "status", "order": "well,ill", "tests": ["CK", "LD"]}
COLUMNS = {
    "status": ["well"] * 3 + ["ill"] * 4,
    "CK": [1.5, 2.25, 3, 2.25, 7, 1234.5, None],
    "LD": [10, 30, 20, 25, 40, 40, 50],
}
EXPECTED = {"CK": [[1.5, 2.25, 3], [2.25, 7, 1234.5]], "LD": [[10, 20, 30], [25, 40, 40]]}
suffixes = pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])


def values(study):
    return {
        test: [[float(marker.reading(key).number) for key in sorted(keys)] for keys in marker.keys]
        for test, marker in study.tests.items()
    }


@suffixes
@pytest.mark.parametrize("sheet", ["results", 2])
def test_a_workbook_gives_its_stored_values(suffix, sheet):
    study = npi.read(DATA / f"lab.{suffix}", sheet=sheet, **OPTIONS)
    assert (values(study), study.left_out, study.source["sheet"]) == (EXPECTED, 1, "Results")


@suffixes
@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Error", "row 5, column 'CK': '#DIV/0!'"),
        ("Date", "row 5, column 'CK': '2020-05-01"),
        ("Reslts", "did you mean 'Results'"),
        (None, "choose a sheet .* from 'Results', 'Error', 'Date'"),
    ],
)
def test_workbook_errors(suffix, sheet, message):
    with pytest.raises(npi.InputError, match=message):
        npi.read(DATA / f"lab.{suffix}", sheet=sheet, **OPTIONS)


@suffixes
def test_a_damaged_workbook(suffix, tmp_path):
    path = tmp_path / f"lab.{suffix}"
    path.write_text("status,CK")
    with pytest.raises(npi.InputError, match=f"cannot be read as .{suffix}"):
        npi.read(path, **OPTIONS)


def test_the_only_sheet_with_the_columns_and_a_formula_never_calculated(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet()
    for row in (["status", "CK", "LD"], ["well", "=1+1", 1], ["ill", 2, 2]):
        sheet.append(row)
    book.save(tmp_path / "lab.xlsx")
    with pytest.raises(npi.InputError, match=r"row 2, column 'CK': '=1\+1'"):
        npi.read(tmp_path / "lab.xlsx", **OPTIONS)


def test_the_noise_of_a_formula_breaks_no_tie(tmp_path):
    book = openpyxl.Workbook()
    for row in (["status", "CK"], ["well", 0.8], ["ill", 0.7 + 0.1]):
        book.active.append(row)
    book.save(tmp_path / "lab.xlsx")
    assert openpyxl.load_workbook(tmp_path / "lab.xlsx").active["B3"].value != 0.8
    study = npi.read(tmp_path / "lab.xlsx", **OPTIONS | {"tests": "CK"})
    assert values(study) == {"CK": [[0.8], [0.8]]}


def test_a_workbook_opened_as_text():
    refusal = pytest.raises(npi.InputError, match="opened as text")
    with (DATA / "lab.xlsx").open(encoding="utf-8") as file, refusal:
        npi.read(file, **OPTIONS)


@pytest.mark.parametrize(
    "frame",
    [
        pandas.DataFrame(COLUMNS),
        pandas.DataFrame(COLUMNS, index=list("gfedcba")).convert_dtypes(),
        pandas.DataFrame(COLUMNS | {0: range(7)}).astype({"status": "category", "CK": "float32"}),
        polars.DataFrame(COLUMNS),
        polars.DataFrame(COLUMNS | {"unused": np.zeros((7, 2), np.float32)}),
        polars.LazyFrame(COLUMNS),
    ],
)
def test_data_frames(frame):
    assert values(npi.read(frame, **OPTIONS)) == EXPECTED


@pytest.mark.parametrize(
    ("library", "width"), [(pandas, np.float32), (pandas, np.float16), (polars, np.float32)]
)
def test_narrow_floats_mean_their_shortest_decimals(library, width):
    frame = library.DataFrame({"g": width([1, 2]), "x": width([0.1, 0.3])})
    assert values(npi.read(frame, group="g", order=[1, 2], tests="x")) == {"x": [[0.1], [0.3]]}


def test_frame_errors():
    with pytest.raises(npi.InputError, match="repeats a column"):
        npi.read(pandas.DataFrame([[1, 2]], columns=["CK", "CK"]), **OPTIONS)
    with pytest.raises(npi.InputError, match="not a dict"):
        npi.read(COLUMNS, **OPTIONS)
