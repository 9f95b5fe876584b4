"""Files as people save them give the clean file's result, or an error that names the cell."""

import io
import re
import unicodedata
from fractions import Fraction

import pytest

import npi_exact as npi
from tests.data.reading import refused, texts, values

pytestmark = pytest.mark.usefixtures("either_route")

CLEAN = """id,stage,CK,Größe
1,1,1.5,10
2,1,2.25,30
3,1,,20
4,Träger,2.25,25
5,Träger,7,40
6,Träger,1234.5,40
"""
OPTIONS = {"group": "stage", "order": "1,Träger", "tests": "CK,Größe"}
VALUES = {"CK": [[1.5, 2.25], [2.25, 7, 1234.5]], "Größe": [[10, 30], [25, 40, 40]]}


def read(text, **options):
    data = text if isinstance(text, bytes) else text.encode()
    return npi.read(io.BytesIO(data), **OPTIONS | options)


def each_line(template):
    return "".join(template.format(line) for line in CLEAN.splitlines())


EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")
FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "decimal commas": EUROPEAN,
    "quoted decimal commas": re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', CLEAN),
    "spaced thousands": EUROPEAN.replace("1234", "1\N{NO-BREAK SPACE}234"),
    "BOM": "\ufeff" + re.sub(r"(?m)^\w+,", "", CLEAN),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "title rows": 'Study 7, by stage\n"Final" copy;;\nstage\n\n' + EUROPEAN,
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "empty rows": each_line("{}\n\n, ,,\n"),
    "empty columns": each_line(",{},,\n"),
    "trailing separators on data rows": each_line("{},\n").replace("Größe,", "Größe"),
    "stray spaces": CLEAN.replace(",", " ,\N{NO-BREAK SPACE} "),
    "all quoted": each_line('"{}"\n').replace(",", '", "'),
    "upper case": CLEAN.upper(),
    "one label in another case": CLEAN.replace("5,Träger", "5,träger"),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "1.0 for 1": CLEAN.replace("2,1,", "2,1.0,"),
    "1,0 for 1": EUROPEAN.replace(";1;", ";1,0;"),
    "a person named Max": CLEAN.replace("2,1,", "Max,1,"),
    "an average income": each_line("{},average\n").replace("Größe,average", "Größe,income"),
    "a comment on two lines": each_line('{},"a, b, c,\nd, e"\n'),
    "thousands and a decimal point": CLEAN.replace("1234.5", '"1,234.5"'),
    "thousands and a decimal comma": EUROPEAN.replace("1234", "1.234"),
    "spaces": re.sub(",,", ",NA,", CLEAN).replace(",", "   "),
    "a row of empty quotes": each_line('{}\n"","","",""\n'),
    "exponents": CLEAN.replace("2.25", "+225E-2"),
} | {
    f"missing as {na}": CLEAN.replace(",,", f",{na},")
    for na in ("NA", "n/a", "NaN", ".", "-", "#N/A", "NULL", "#NULL!", ".a", ".z")
}


@pytest.mark.parametrize("form", FORMS)
def test_forms_that_mean_the_same(form):
    study = read(FORMS[form])
    assert (values(study), study.groups, study.left_out) == (texts(VALUES), ("1", "Träger"), 1)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_need_naming(encoding):
    with pytest.raises(npi.InputError, match="encoding="):
        read(CLEAN.encode(encoding))
    assert values(read(CLEAN.encode(encoding), encoding=encoding)) == texts(VALUES)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        *(
            (CLEAN.replace(",7,", f",{cell},"), {}, f"row 6, column 'CK': '{cell}' is not a number")
            for cell in ("Inf", "#DIV/0!", "ca. 12", "ND", "1/2", "1_0", "<")
        ),
        (
            CLEAN.replace(",7,", ",1e999999999,"),
            {},
            "row 6, column 'CK': '1e999999999' is out of range",
        ),
        (CLEAN.replace(",7,", ',"1,234",'), {}, "row 6, column 'CK': '1,234' has a comma"),
        (
            CLEAN.replace(",25", ',"1,234"'),
            {},
            "row 5, column 'Größe': '1,234' may have a thousands",
        ),
        (
            EUROPEAN.replace(";25", ";1.234"),
            {},
            "row 5, column 'Größe': '1.234' may have a thousands",
        ),
        (CLEAN.replace(",25", ',"1,234"'), {"tests": "Größe"}, "decimal="),
        (CLEAN, {"decimal": ","}, "row 2, column 'CK': '1.5' has a point"),
        (CLEAN.replace("2.25,30", "2,25,30"), {}, "row 3 has 5 cells and the header has 4"),
        (CLEAN.replace("2.25,30", "2,25,"), {}, "row 3 has 5 cells"),
        (CLEAN.replace("5,Träger", '"5,Träger'), {}, "row 6 has a stray quote"),
        (CLEAN + "Total,,1247.5,165\n", {}, "row 8, column 'id': 'Total' marks a summary"),
        (CLEAN + "Mean,1,1.9,20\n", {}, "row 8, column 'id': 'Mean' marks a summary"),
        (CLEAN + "Mean of Träger,Träger,3,20\n", {}, "'Mean of Träger' marks a summary"),
        (CLEAN + "Min,1,1.5,10\nMax,1,2.25,30\n", {}, "row 8, column 'id': 'Min' marks"),
        (each_line("A,{}\n") + "A,Total (1),1,3.75,60", {}, "column 'id': 'Total (1)' marks"),
        (each_line(",{}\n") + "Total,,,3.75,60", {}, "row 8, column with no name: 'Total'"),
        (
            CLEAN + "1,1,1,1\n" * 9 + "Mean,1,2,3",
            {"person": "id", "average": True},
            "row 17, column 'id': 'Mean' marks",
        ),
        ("0,1,3,9\n" + CLEAN, {}, "row 1, column 'stage': '1' has results, but stands above"),
        (re.sub(r"(?m)^[23],", '",', CLEAN), {}, "row 3, column 1: a stray quote joins rows"),
        (
            EUROPEAN.replace(";25", ";1.234").replace(";", "\t"),
            {"tests": "Größe"},
            "row 5, column 'Größe': '1.234' may have a thousands",
        ),
        (CLEAN + ",Total,1247.5,165\n", {}, "row 8, column 'stage': 'Total' is not in the order"),
        (CLEAN.replace("id", "CK"), {}, "row 1: columns 1 and 3 are both named 'CK'"),
        (CLEAN.replace("5,Träger", "5,Trager"), {}, "row 6, column 'stage': 'Trager' is not in"),
        (CLEAN.replace("5,Träger", "5,None"), {}, "'None' is not in the order"),
        (
            re.sub(r"(?m)^([2356]),[^,]*", r"\1,", CLEAN),
            {},
            "row 3, column 'stage': '' is no group",
        ),
        (CLEAN, {"group": "stag"}, "unknown column 'stag'; did you mean 'stage'?"),
        (CLEAN, {"tests": "CK,Grösse2"}, "did you mean 'Größe'?"),
        (CLEAN, {"order": "1,Trager"}, "unknown label 'Trager'; did you mean 'Träger'?"),
        (CLEAN, {"order": "1,1+Träger"}, "'1' is given twice"),
        (CLEAN, {"tests": "CK,ck"}, "'ck' is given twice"),
        (CLEAN, {"tests": None}, "the file offers 'id', 'CK', 'Größe'"),
        (
            FORMS["title rows"],
            {"tests": None, "group": None},
            "offers 'id', 'stage', 'CK', 'Größe'",
        ),
        (CLEAN, {"order": None}, "column 'stage' has '1', 'Träger'"),
        (CLEAN, {"sheet": "A"}, "only a workbook has sheets"),
        (CLEAN, {"encoding": "klingon"}, "unknown encoding 'klingon'"),
        (CLEAN, {"encoding": None}, "unknown encoding None"),
        (CLEAN, {"average": True}, "average= needs person="),
        ("", {}, "no table"),
        (CLEAN.splitlines()[0], {}, "no rows"),
    ],
)
def test_what_is_ambiguous_is_named(text, options, message):
    with pytest.raises(npi.InputError, match=re.escape(message)):
        read(text, **options)


def test_the_separator_is_the_one_under_which_the_columns_exist():
    text = "Group;CK, U/l;LD, U/l\na;1,5;2,5\nb;3,5;4,5\n"
    for tests in ("CK, U/l,LD, U/l", ["CK, U/l", "LD, U/l"]):
        study = read(text, group="Group", order="a,b", tests=tests)
        assert values(study) == {"CK, U/l": [["1.5"], ["3.5"]], "LD, U/l": [["2.5"], ["4.5"]]}


def test_the_decimal_mark_can_be_given():
    study = read('g,x\na,"1,234"\nb,2', group="g", order="a,b", tests="x", decimal=",")
    assert values(study) == {"x": [["1.234"], ["2"]]}


def test_digits_beyond_a_double_and_limits_are_kept():
    cells = ["<0.1", "0.1", "0.10000000000000000001", "1e400", ">1e400"]
    text = "g,x\n" + "".join(f"{'ab'[i > 1]},{cell}\n" for i, cell in enumerate(cells))
    assert values(read(text, group="g", order="a,b", tests="x")) == {"x": [cells[:2], cells[2:]]}


@pytest.mark.parametrize(
    ("labels", "order", "expected"),
    [
        ("D+ D- D0 D0", "D-,D0,D+", {"D-": 1, "D0": 2, "D+": 1}),
        ("HER2+ HER2- 0", "0,HER2++HER2-", {"0": 1, "HER2++HER2-": 2}),
        ("1 2 1+2 3", "1+2,1 + 2 + 3", {"1+2": 1, "1+2+3": 3}),
        ("1 2 3", [[1, 2], 3], {"1+2": 2, "3": 1}),
        ("0 1 1", "1,0", {"1": 2, "0": 1}),
        ("a,b a c", "a,b,a+c", {"a,b": 1, "a+c": 2}),
        ("AA Aa aa aa", "aa,Aa,AA", {"aa": 2, "Aa": 1, "AA": 1}),
        ("NA - + +", "NA,-,+", {"NA": 1, "-": 1, "+": 2}),
    ],
)
def test_any_label_can_be_given(labels, order, expected):
    text = "g;x\n" + "".join(f"{label};{i}\n" for i, label in enumerate(labels.split()))
    study = read(text, group="g", order=order, tests="x")
    assert dict(zip(study.groups, study.tests["x"].n, strict=True)) == expected


def test_rows_left_out_are_counted():
    study = read(CLEAN + "7,unsure,n.d.,1\n8,,1,1\n", leave_out="unsure")
    assert (values(study), study.left_out) == (texts(VALUES), 2)
    assert (
        "no group (row 9)" in study.notes[0] and "1 row(s) were left out by label" in study.notes[2]
    )


def test_a_short_row_is_named():
    study = read(CLEAN.replace("3,1,,20", "3,1,20"))
    assert values(study) == texts(VALUES) and "Row 4 has 3 cells" in study.notes[-1]


LONG = """who,stage,test,value
p1,1,CK,0.1
P1,1,ck,0.2
p1,,CK,0.4
p1,1,Größe,5
p2,Träger,CK,0.1
p2,Träger,Größe,<1
p2,Träger,Größe,<1
p2,Träger,pH,high
p3,Träger,CK,9
"""
LONG_OPTIONS = {"person": "who", "test_column": "test", "value_column": "value", "average": True}


def test_long_form_averages_exactly():
    study = read(LONG, **LONG_OPTIONS)
    assert values(study) == {"CK": [[str(Fraction(7, 30))], ["0.1"]], "Größe": [["5"], ["<1"]]}
    assert study.left_out == 1


def test_repeated_samples_in_wide_form():
    study = read(CLEAN + "3,1,4,21\n1,1,2,NA\n", person="id", average=True)
    assert [groups[0] for groups in values(study).values()] == [
        ["1.75", "2.25", "4"],
        ["10", "20.5", "30"],
    ]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (LONG, {"average": False}, "row 3, column 'value': '0.2' is a person's second result"),
        (
            LONG + "p1,Träger,CK,1",
            {},
            "row 11, column 'who': 'p1' is in another group than in row 2",
        ),
        (LONG + "p2,Träger,Größe,3", {}, "'3' cannot be averaged with <1"),
        (LONG + ",1,CK,1", {}, "names no person"),
        (LONG + "NA,1,CK,1", {}, "'NA' names no person"),
        (LONG + "p1,1,,1", {}, "names no test"),
        (LONG, {"tests": None}, "offers 'CK', 'ck', 'Größe', 'pH'"),
        (LONG, {"value_column": None}, "long form needs all of"),
    ],
)
def test_long_form_errors(text, options, message):
    with pytest.raises(npi.InputError, match=re.escape(message)):
        read(text, **LONG_OPTIONS | options)


def test_a_huge_file_is_refused_unread(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as file:
        file.truncate(npi.limits.FILE_BYTES + 1)
    with pytest.raises(npi.InputError, match="a file may have"):
        npi.read(path, **OPTIONS)


@pytest.mark.parametrize("groups", ["0011", "hhdd"])
def test_unquoted_decimal_commas_are_not_taken_for_row_names(groups):
    results = ["0,35", "1,10", "0,92", "1,85"]
    rows = [
        f'"{name}",{group},{x}\n' for name, group, x in zip("abcd", groups, results, strict=True)
    ]
    with refused("row 2 has 4 cells and the header has 3"):
        read('"id","g","x"\n' + "".join(rows), group="g", order=[groups[0], groups[-1]], tests="x")


@pytest.mark.parametrize("separator", "\t;,")
def test_a_quote_in_a_table_that_r_wrote(separator):
    rows = ['"g"|"x"|"note"', r'"h"|1|"a \"b\""', r'"d"|2|"C:\"']
    study = read("\n".join(rows).replace("|", separator), group="g", order="h,d", tests="x")
    assert values(study) == {"x": [["1"], ["2"]]}
