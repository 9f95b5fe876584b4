"""Choosing rows and columns, and text files that have no ordinary header."""

import pytest

from tests.data.reading import read, refused, table, values

WARDS = "id,g,x,sex,site\n1,h,1,f,A\n2,d,2,F,B\n3,h,3,m,A\n4,d,4,m,A\n5,d,5,f,C\n6,other,bad,,A\n"


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("sex=f", [["1"], ["2", "5"]]),
        (["sex=f", "site=A,B"], [["1"], ["2"]]),
        (["sex=f", "sex=m"], [["1", "3"], ["2", "4", "5"]]),
        ({"SEX": "m", "id": [3, 4.0]}, [["3"], ["4"]]),
    ],
)
def test_where(where, expected):
    study = read(WARDS, where=where)
    assert (values(study), study.left_out) == ({"x": expected}, 0)


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("sex=w", "unknown label 'w'"),
        ("sx=f", "did you mean 'sex'"),
        ("sex", "write where= as sex=f"),
        ("site=B", "group 'h' is empty"),
        (["site=C", "sex=m"], "no row"),
    ],
)
def test_errors_of_where(where, message):
    with refused(message):
        read(WARDS, where=where)


def test_a_footnote_is_no_person():
    study = read(WARDS + "* measured twice,,,,\n", leave_out="other")
    assert study.left_out == 0 and study.notes[-1].endswith("passed over: 8.")


def test_where_keeps_genotypes_apart():
    text = "g,x,snp\nh,1,AA\nh,2,Aa\nd,3,aa\nd,4,AA\n"
    assert values(read(text, where="snp=AA")) == {"x": [["1"], ["4"]]}


PANEL = (
    "patient id,g,IL-6,IL-8,CK [U/l],note,when\n1,h,1,<2,3,ok,2020-01-01\n2,d,4,5,6,,2020-01-02\n"
)


@pytest.mark.parametrize(
    ("tests", "expected"),
    [
        ("il*", ["IL-6", "IL-8"]),
        ("IL-8,IL-?", ["IL-8", "IL-6"]),
        ("* [U/l]", ["CK [U/l]"]),
        ("numeric", ["IL-6", "IL-8", "CK [U/l]"]),
    ],
)
def test_tests_by_pattern(tests, expected):
    assert list(read(PANEL, tests=tests).tests) == expected


def test_patterns_drop_nothing_in_silence():
    assert read(PANEL, tests="numeric", decreasing="IL*").decreasing == ["IL-6", "IL-8"]
    with refused("no column fits 'TNF*'"):
        read(PANEL, tests="TNF*")
    with refused("row 3, column 'IL-6': 'ca. 4'"):
        read(PANEL.replace(",4,", ",ca. 4,"), tests="numeric")
    assert list(read("g,a*,ab\nh,1,2\nd,3,4", tests="a*").tests) == ["a*"]


def test_thousands_of_tests_and_hundreds_of_labels():
    names = [f"t{i}" for i in range(2000)]
    text = "\n".join(
        ",".join(row) for row in (["g", *names], ["h", *"1" * 2000], ["d", *"2" * 2000])
    )
    assert list(read(text, tests=",".join(names)).tests) == names
    labels = names[:600]
    text = "g,x\n" + "".join(f"{label},{i}\n" for i, label in enumerate(labels))
    assert values(read(text, order=",".join(labels))) == {"x": [[str(i)] for i in range(600)]}
    assert read(text, order="t0," + "+".join(labels[1:])).tests["x"].n == (1, 599)


NO_HEADER = "1,M,17.5\n2,B,11.2\n3,B,12.1\n"


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize(
    "text",
    [NO_HEADER, NO_HEADER.replace(",", ";").replace(".", ","), "\n" + NO_HEADER.replace(",", " ")],
)
def test_no_header(text):
    study = read(text, no_header=True, group=2, order="B,M", tests=3)
    assert values(study) == {"3": [["11.2", "12.1"], ["17.5"]]}
    for group, tests in ((None, None), ("2", "3"), ("B", "2")):
        with refused("results, not the columns' names", "no_header="):
            read(text, group=group, order="B,M", tests=tests)


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize(
    "text",
    [
        '"g" "x"\n"1" "h" 1\n"2" "d" 2\n"3" "d" NA\n',
        '"g" "x" "note"\n"a b" "h" 1 "5\\" tall"\n"c" "d" 2 ""\n',
        '"g","x"\n"1","h",1\n"2","d",2\n',
        '"","g","x"\n"1","h",1\n"2","d",2\n',
        "g\tx\n1\th\t1\n2\td\t2\n",
        "g\tx\tnote\n1\th\t1\t\n2\td\t2\t\n",
    ],
)
def test_row_names_as_r_writes_them(text):
    assert values(read(text)) == {"x": [["1"], ["2"]]}


def test_row_names_where_either_column_could_be_the_group():
    text = '"sex"\t"g"\t"x"\t"note"\n"1"\t0\t0\t5\t\n"2"\t1\t0\t6\t\n"3"\t0\t1\t7\t\n'
    assert values(read(text, order="0,1")) == {"x": [["5", "6"], ["7"]]}
    with refused("either rows start with a name or they end in a separator"):
        read(text.replace('"', ""), order="0,1")


@pytest.mark.usefixtures("either_route")
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,x,g\n1,1,5,h\n2,2,5,d\n", "row 2 has 4 cells and the header has 3"),
        ("g y x\nh 1 2\nd   3\n", "row 3 has 2 cells and not 3"),
        ("g,x,y\nh,1\nd,2,5,3\n", "row 3 has 4 cells"),
        ("g,x\nh,1\n,2\nd,3\n,4\nh,5\n,6\n", "row 3, column 'g': '' is no group"),
    ],
)
def test_a_shifted_row_is_not_taken_for_one_with_a_name(text, message):
    with refused(message):
        read(text)


@pytest.mark.usefixtures("either_route")
def test_a_cell_with_both_marks_settles_its_column():
    assert values(read(table(["1,200.25", 950], ["1,300", "2,000,000"], ";"))) == {
        "x": [["950", "1200.25"], ["1300", "2000000"]]
    }
    assert values(read(table(["1.300"], ["1.200,25"], ";"))) == {"x": [["1300"], ["1200.25"]]}
    for wrong in ("1,5", "12,34.5"):
        with refused(f"row 3, column 'x': '{wrong}'"):
            read(table(["1,200.25"], [wrong], ";"))


def test_rows_that_do_not_say_whether_they_meet_a_condition_are_counted():
    study = read("s,g,x\nf,h,1\n,h,3\nf,d,3\nm,d,4", where="s=f")
    assert study.notes == ("1 row(s) were left out, as s is blank.",)


def test_a_part_of_a_name_finds_it_in_a_wide_file():
    header = ",".join(f"m{i}" for i in range(24))
    with refused("did you mean 'FinalDiagnosisByPanel'"):
        read(f"{header},FinalDiagnosisByPanel\n{'1,' * 24}h\n", group="Diagnosis", tests="m1")


ORGANS = "g,x\nh,1\nLung,2\nLiver,3\nLung,4\nd,5\nSkin,6\n"


def test_all_unlisted_labels_are_named_at_once():
    with refused("row 3", "'Lung' is not in the order", "'Liver', 'Skin'"):
        read(ORGANS)


@pytest.mark.parametrize("leave_out", ["*", "l*,Skin", ["L*", "Lung", "S???"]])
def test_leaving_out_by_a_pattern(leave_out):
    assert values(read(ORGANS, leave_out=leave_out)) == {"x": [["1"], ["5"]]}


def test_a_pattern_must_fit_a_label():
    with refused("no label fits 'K*'"):
        read(ORGANS, leave_out="K*")
