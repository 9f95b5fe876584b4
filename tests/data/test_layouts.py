"""What a row means: a person, one of a person's samples, several people, or nothing at all."""

import shlex
from dataclasses import replace

import pandas as pd
import polars as pl
import pytest

import npi_exact as npi
from npi_exact.cli.inputs import worded
from npi_exact.data.formats import sources
from tests.data.reading import read, refused, values

pytestmark = pytest.mark.usefixtures("either_route")

VISITS = "{},g,x,visit\n1,h,1,1\n1,h,3,2\n2,h,5,1\n3,d,4,1\n3,d,8,2\n"
EVERY_ROW = {"x": [["1", "3", "5"], ["4", "8"]]}
MEANS = {"x": [["2", "5"], ["6"]]}


@pytest.fixture(params=["csv", "xlsx", "pandas", "polars"])
def source(request, tmp_path):
    def make(columns):
        frame = pd.DataFrame(columns)
        if request.param in ("pandas", "polars"):
            return frame if request.param == "pandas" else pl.DataFrame(columns)
        path = tmp_path / f"study.{request.param}"
        (frame.to_csv if request.param == "csv" else frame.to_excel)(path, index=False)
        return path

    return make


@pytest.mark.parametrize(
    "name",
    [
        "patient_id",
        "ID",
        "subject",
        "SubjectID",
        "USUBJID",
        "MRN",
        "pid",
        "record_id",
        "Patient No",
        *["case", "PID_OMRS", "Subjid2", "eid", "RID"],
    ],
)
def test_repeated_ids_are_refused_and_each_advice_works(name):
    text = VISITS.format(name)
    with refused(
        "row 3", "also in row 2", f'person="{name}"', "average=", 'person="none"'
    ) as error:
        read(text)
    flags = worded(error.value.advice).partition("mean, give ")[2].partition(";")[0]
    assert shlex.split(flags) == ["--person", name, "with", "--average"]
    assert values(read(text, person=name, average=True)) == MEANS
    assert values(read(text, person="none")) == EVERY_ROW
    assert values(read(text, where="visit=1")) == {"x": [["1", "5"], ["4"]]}


@pytest.mark.parametrize("name", ["acid", "lipid", "patient_age", "site_id", "BatchID", "PT"])
def test_other_columns_may_repeat(name):
    assert values(read(VISITS.format(name))) == EVERY_ROW


@pytest.mark.parametrize("ids", [[7, 7, 8, 9], ["P7", "p7 ", "P8", "P9"], [7.0, 7.0, None, 9.0]])
def test_repeated_ids_in_any_source(source, ids):
    data = source({"id": ids, "g": list("hhdd"), "x": [1, 2, 3, 4]})
    with refused("column 'id'", "also in row"):
        npi.read(data, group="g", order="h,d", tests="x")


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("id,g,x\n1,h,1\n2,h,2\n1,d,3\n", {}),
        ("id,g,x\n,h,1\n,h,2\nNA,d,3\n", {}),
        ("id,g,x\n99,h,1\n99,h,2\n1,d,3\n", {"missing": "99"}),
        ("STUDYID,g,x\nA,h,1\nA,h,2\nA,d,3\n", {}),
        ("id,g,x\n1,h,1\n2,h,2\n2,h,\n3,d,3\n4,o,1\n4,o,1\n", {"leave_out": "o"}),
        ("id,g,x,n\n1,h,1,1\n1,h,2,1\n1,d,3,1\n", {"count_column": "n"}),
    ],
)
def test_ids_that_count_nobody_twice(text, options):
    assert values(read(text, **options)) == {"x": [["1", "2"], ["3"]]}


def with_column(source, name, healthy, diseased):
    groups = ["h"] * len(healthy) + ["d"] * len(diseased)
    numbers = list(range(len(groups)))
    data = source({"sample_id": numbers, name: [*healthy, *diseased], "g": groups, "x": numbers})
    return npi.read(data, group="g", order="h,d", tests="x")


def twice(values):
    return sorted([*values] * 2)


@pytest.mark.parametrize(
    ("name", "healthy", "diseased"),
    [
        ("patient_id", [*range(50), 7], range(50, 99)),
        ("patient_id", [1, 1, 2, 2, 3, 3, 4], [4, 5, 6]),  # One of them falls ill.
        ("subject", twice(range(5)), twice(range(5))),
        ("subject", [*range(7)] * 14, [*range(7)] * 14),
        ("mouse", [1, 2] * 30, [3, 4] * 30),
        ("Nummer", twice(range(8)), twice(range(8, 16))),
        ("woman", [f"A{i}" for i in range(8)] * 3, [f"B{i}" for i in range(8)] * 3),
    ],
)
def test_values_that_are_people(source, name, healthy, diseased):
    with refused(f"column {name!r}", "also in row"):
        with_column(source, name, healthy, diseased)


@pytest.mark.parametrize(
    ("name", "healthy", "diseased"),
    [
        ("Donor", ["living", "living", "deceased"], ["deceased", "living", "deceased"]),
        ("donor", [1, 2, 3] * 9, [1, 2, 3] * 9),
        ("patient", [0] * 3, [1] * 3),
        ("case", ["no"] * 4, twice(["new", "relapse"])),
        ("case_id", twice(range(20)), range(20)),
        ("triplet", twice(range(20)), twice(range(20))),
        ("batch", twice(range(8)), twice(range(8, 16))),
        ("MMSE", [*range(24, 31)] * 3 + [30], [*range(10, 24)] * 2),
        ("HbA1c", twice(i / 10 for i in range(50, 60)), twice(i / 10 for i in range(65, 75))),
    ],
)
def test_values_that_are_not_people(source, name, healthy, diseased):
    assert with_column(source, name, healthy, diseased).tests["x"].n == (
        len(healthy),
        len(diseased),
    )


def test_a_row_of_units(source):
    columns = {"g": [None, "h", "d"], "x": ["10^9/L", "1", "2"], "y": ["%", "3", "4"]}
    study = npi.read(source(columns), group="g", order="h,d", tests="x,y")
    assert (values(study), study.left_out) == ({"x": [["1"], ["2"]], "y": [["3"], ["4"]]}, 0)
    assert study.notes[0].endswith("passed over as units: '10^9/L', '%'.")


def test_what_is_no_row_of_units():
    for text in (",<1\nh,1\nd,2", ",NA\nh,1\nd,2", ",yes\nh,no\nd,yes"):
        assert read("g,x\n" + text).left_out == 1
    for text in ("h,mg\nh,1\nd,2", "h,1\nh,1\n,mg\nd,2"):
        with refused("'mg' is not a number"):
            read("g,x\n" + text)


def test_in_long_form_an_id_may_stand_once_for_each_test():
    text = "id,g,t,v\n1,h,x,1\n1,h,y,2\n2,d,x,3\n2,d,y,4\n"
    options = {"test_column": "t", "value_column": "v", "tests": "x,y", "unpaired": True}
    assert values(read(text, **options)) == {"x": [["1"], ["3"]], "y": [["2"], ["4"]]}
    with refused("row 6", "also in row 5"):
        read(text + "2,d,y,5\n", **options)


def test_a_column_called_none():
    with refused("needs", "person"):
        read(VISITS.format("none"), person="none", average=True)
    assert values(read(VISITS.format("id").replace("visit", "none"), person="none")) == EVERY_ROW
    with refused("rename that column"):
        read("g,x,none\nh,1,5\nd,2,7\n", count_column="none")


def test_a_declared_weight(monkeypatch):
    text = "g,x,w,none\nh,1,30,2\nd,2,50,2\n"
    open_table = sources.open_table

    def weighted(*arguments, **options):
        table, origin = open_table(*arguments, **options)
        return replace(table, weight="w"), origin

    monkeypatch.setattr(sources, "open_table", weighted)
    with refused('count_column="w"', 'count_column="none"'):
        read(text)
    assert read(text, count_column="w").tests["x"].n == (30, 50)
    assert read(text, count_column="none").tests["x"].n == (1, 1)


def test_a_column_for_each_group(source):
    data = source({"A": [1, 2, None, None], "B": [3, None, 5, 6], "C": [7, None, None, None]})
    study = npi.read(data, order="A+C,B")
    assert (study.groups, study.left_out) == (("A+C", "B"), 1)
    assert values(study) == {"result": [["1", "2", "7"], ["3", "5", "6"]]}
    assert npi.read(data, order="A,B", tests="CK", decreasing="CK").tests["CK"].decreasing


@pytest.mark.parametrize(
    ("text", "order", "expected"),
    [
        ("Serum\nh;d\n1,5;<1\n;2\n", "h,d", [["1.5"], ["<1", "2"]]),
        ("0,10\n1,3\n2,\n", "0,10", [["1", "2"], ["3"]]),
        ("h,d\nno,yes\nno,\n", "h,d", [["no", "no"], ["yes"]]),
    ],
)
def test_columns_of_groups_are_one_scale(text, order, expected):
    assert values(read(text, group=None, order=order)) == {"x": expected}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("h,d\n1,2\n3,bad\n", {}, "row 3, column 'd': 'bad'"),
        ("h,d\n1,\n3,\n", {}, "group 'd' is empty"),
        ("n,h,d\n,1,2\n,3,4\nMean,2,3\n", {}, "marks a summary"),
        ("h,d\n1,2\n", {"order": "h,h+d"}, "given twice"),
        ("h,d\n1,2\n", {"tests": "a,b"}, "is one test"),
        ("h,d,s\n1,2,f\n", {"where": "s=f"}, "where= does not apply"),
        ("h,d,s\n1,2,f\n", {"person": "s"}, "person= does not apply"),
        ("h,d,s\n1,2,3\n", {"count_column": "s"}, "count_column= does not apply"),
        # The column of groups was only forgotten.
        ("h,d,x\n1,0,3\n0,1,4\n", {}, "name the column of groups"),
        ("g,y\n0,1\n1,3\n", {"order": "0,1"}, "the file offers 'g', 'y'"),
        ("g,y\nno,yes\nyes,no\n", {"order": "no,yes"}, "the file offers 'g', 'y'"),
    ],
)
def test_errors_of_a_column_for_each_group(text, options, message):
    with refused(message):
        read(text, group=None, **options)
