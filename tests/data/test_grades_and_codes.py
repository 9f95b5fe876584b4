"""Results that are not measurements, codes for missing values, and the report's account of both."""

from fractions import Fraction

import pytest

import npi_exact as npi
from tests.data.reading import read, refused, table, values

pytestmark = pytest.mark.usefixtures("either_route")


def auc(study):
    return npi.roc(study).results[0].empirical


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("FALSE", "TRUE"),
        ("neg", "pos"),
        ("Negative", "Positive"),
        ("no", "yes"),
        ("neg", "positive"),
    ],
)
def test_two_results_work_as_they_are(low, high):
    study = read(table([low, low.upper(), high, "NA"], [high, high, low]))
    assert auc(study) == Fraction(2, 3)
    assert f"Results of x, from lower to higher: {low} < {high}." in str(npi.roc(study))
    assert npi.roc(study).to_dict()["inputs"]["source"]["levels"] == {"x": [low, high]}


def test_thresholds_are_shown_and_typed_as_labels():
    text = table(["negative", "negative", "trace"], ["trace", "1+", "2+"])
    study = read(text, levels="negative,trace,1+,2+,3+")
    assert auc(study) == Fraction(17, 18)
    result = npi.compare(study, m=1, proportions=1, at={"x": "trace"})
    assert result.results[0].correct == (3, 2) and "trace" in str(result).partition("Threshold ")[2]


@pytest.mark.parametrize(
    "levels",
    ["x=low,high", {"X": ["low", "high"]}, "low,high", ["low", "high"], ["y=1,2,3,4", "low,high"]],
)
def test_levels_for_one_test_or_for_all_that_have_them(levels):
    study = read("g,x,y\nh,high,1\nh,low,2\nd,HIGH,3\nd,high,4", tests="x,y", levels=levels)
    assert values(study) == {"x": [["low", "high"], ["high"] * 2], "y": [["1", "2"], ["3", "4"]]}


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        (["3", "2.0", "1"], "3,2,1"),
        (["<=1", "2-4", ">=5"], "<=1,2-4,>=5"),
        (["none", "mild, focal", "NA"], "none,mild, focal,NA"),
        (["-", "+", "++"], "-,+,++"),
        (["aa", "Aa", "AA"], "aa,Aa,AA"),
    ],
)
def test_any_label_can_be_a_grade(cells, levels):
    marker = read(table(cells[:1], cells[1:], ";"), levels=levels).tests["x"]
    assert [keys.tolist() for keys in marker.keys] == [[0], [1, 2]]


@pytest.mark.parametrize(
    ("healthy", "diseased"),
    [
        (["1", "none"], ["2", "3"]),
        (["1.5", "None"], ["2.5", "30.1"]),
        (["1", "-"], ["2", "3"]),
        (["30", "\N{EN DASH}", "30"], ["100", "300", "100"]),
        (["neg", "-"], ["pos", "pos"]),
    ],
)
def test_what_may_be_a_result_is_not_dropped(healthy, diseased):
    text = table(healthy, diseased)
    with refused(f"row 3, column 'x': '{healthy[1]}' may be a result", "levels=", "missing="):
        read(text)
    assert read(text, missing=healthy[1]).left_out == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "row 2, column 'x': 'low' is not a number"),
        ({"levels": "low,mid"}, "row 3, column 'x': 'high' is not among the levels= 'low', 'mid'"),
        ({"levels": "a,b"}, "row 2, column 'x': 'low' is not among"),
        ({"levels": "low,high,low"}, "each grade once"),
        ({"levels": "y=low,high"}, "unknown test 'y'"),
        ({"missing": {"y": 9}}, "unknown test 'y'"),
        ({"levels": {"low", "high"}}, "must be given in order"),
    ],
)
def test_errors_about_grades(options, message):
    with refused(message):
        read(table(["low"], ["high"]), **options)


@pytest.mark.parametrize(
    "missing", ["9999,-99,n.d.", [9999, -99.0, "N.D."], {"x": "9999,-99,n.d."}]
)
def test_codes_for_missing_values(missing):
    study = read(table([2, 3, "9999.0", "n.d."], [8, 11, -99]), missing=missing)
    assert values(study) == {"x": [["2", "3"], ["8", "11"]]}
    assert study.source["missing"]["spellings"] == ("-99", "9999.0", "n.d.")


def test_a_code_holds_for_the_groups_too_unless_it_is_for_one_test():
    text = "g,x,y\nh,1,99\nh,99,2\nd,3,4\n99,5,6"
    study = read(text, missing=99)
    assert study.left_out == 2
    assert "The group is missing for 1. Taken as missing: '99'." in str(npi.roc(study))
    study = read(text, tests="x,y", missing="x=99", leave_out=99)
    assert values(study) == {"x": [["1"], ["3"]], "y": [["99"], ["4"]]}


def test_a_code_with_a_decimal_comma_is_not_taken_for_two():
    text = table(["9", "999,9"], ["1,5"], ";")
    with refused("row 3, column 'x': '999,9' may be one code or two"):
        read(text, missing="999,9")
    assert values(read(text, missing="999.9")) == {"x": [["9"], ["1.5"]]}
    assert values(read(table([8, 8.9], [9, 10]), missing="8,9")) == {"x": [["8.9"], ["10"]]}


GAPS = "g,a,b\nh,1,2\nh,2,NA\nh,,\nh,3,3\nd,4,.a\nd,5,?\nd,6,7\n"


def test_the_report_says_what_each_test_cost_each_group():
    result = npi.compare(read(GAPS, tests="a,b"), m=1, proportions=1)
    assert (
        "Results missing: a for 1 in h, 0 in d; b for 2 in h, 2 in d. Left out of every test:"
        " 2 in h, 2 in d. Taken as missing: no entry, '.a', '?', 'NA'."
    ) in " ".join(str(result).split())
    assert result.to_dict()["inputs"]["source"]["missing"] == {
        "results": {"a": {"h": 1, "d": 0}, "b": {"h": 2, "d": 2}},
        "left_out": {"h": 2, "d": 2},
        "spellings": ["", ".a", "?", "NA"],
    }


def test_unpaired_tests_keep_their_own_people():
    study = read(GAPS, tests="a,b", unpaired=True)
    assert values(study) == {"a": [["1", "2", "3"], ["4", "5", "6"]], "b": [["2", "3"], ["7"]]}
    assert (study.paired, study.left_out) == (False, 1)
    assert not read("g,a,b\nh,1,2\nd,3,4", tests="a,b", unpaired=True).paired


def test_the_test_that_empties_a_group_is_named():
    with refused("group 'd' is empty", "test 'b'"):
        read("g,a,b\nh,1,2\nd,3,\nd,4,", tests="a,b")
    with refused("group 'd' is empty", "'b', 'c'"):
        read("g,a,b,c\nh,1,2,3\nd,3,,1\nd,4,1,", tests="a,b,c")


COUNTED = "g,x,y,n\nh,1,neg,30\nh,2,neg,8\nh,3,pos,2\nh,4,pos,0\nd,1,pos,3\nd,2,pos,7\nd,3,pos,20\n"


def test_a_frequency_table_is_its_rows_repeated():
    text = COUNTED + "d,NA,neg,4\n,1,neg,5\n"
    header, *rows = text.splitlines()
    repeated = "\n".join([header, *(row for row in rows for _ in range(int(row.split(",")[-1])))])
    counted, plain = read(text, tests="x,y", count_column="n"), read(repeated, tests="x,y")
    assert [len(keys) for keys in counted.tests["x"].keys] == [3, 3]
    assert (counted.paired, counted.left_out) == (True, 9)
    assert auc(counted) == Fraction(1063, 1200)
    for analysis in (npi.compare, npi.totals):
        ours, theirs = (analysis(s, m=3, proportions=0.6).to_dict() for s in (counted, plain))
        assert (ours["results"], ours["comparisons"]) == (theirs["results"], theirs["comparisons"])


def test_a_table_of_counts_for_each_test_is_not_paired():
    text = "t,g,v,n\nA,h,1,3\nA,d,2,500000000\nB,h,neg,3\nB,d,pos,4\nB,d,neg,499999996"
    study = read(text, tests="A,B", test_column="t", value_column="v", count_column="n")
    assert [test.n for test in study.tests.values()] == [(3, 5 * 10**8)] * 2 and not study.paired


@pytest.mark.parametrize(
    "count", ["2.5", "-1", "", "NA", "<5", "1.000", "1e10", "1.00000000000000001"]
)
def test_a_count_is_a_whole_number(count):
    with refused(f"row 3, column 'n': '{count}'"):
        read(COUNTED.replace(",8", f",{count}"), count_column="n")


def test_too_many_people():
    with refused("a group may have 1,000,000,000 people", "'h'"):
        read(COUNTED.replace(",8", ",999999999"), count_column="n")


def test_a_dash_in_a_frequency_table_may_be_a_result():
    with refused("'-' may be a result"):
        read("g,x,n\nh,-,50\nh,0.5,2\nd,1,3\nd,2,30", count_column="n")


def test_a_code_is_missing_with_a_thousands_mark_too():
    study = read(table(['"1,200.25"', '"9,999.00"'], [1500]), missing="9999")
    assert values(study) == {"x": [["1200.25"], ["1500"]]}


def test_a_code_is_no_count_and_no_person():
    text = "g,x,n\nh,1,999\nh,2,999\nd,3,5"
    for options in ({"count_column": "n"}, {"person": "n", "average": True}):
        with refused("row 2, column 'n': '999' is a code"):
            read(text, missing="999", **options)
    assert read(text, missing="x=999", count_column="n").tests["x"].n == (1998, 5)


def test_a_dash_among_titres_may_be_a_result():
    with refused("'-' may be a result"):
        read(table(["-", "-", 10, 20], [40, 80, 160, 320]))
