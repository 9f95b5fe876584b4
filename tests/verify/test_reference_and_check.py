import csv
import io
import json
import math
from dataclasses import replace
from decimal import Context, Decimal
from fractions import Fraction
from itertools import product

import pandas
import pytest

import npi_exact as npi
from npi_exact import verify
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.quantities.quantity import GridPoint
from npi_exact.verify.reference_values import Problem
from tests.oracles import DATA, tail
from tests.oracles import rows as rows_of
from tests.verify.plain_criterion import counts_at, every_cut, is_optimum, rising
from tests.verify.plain_values import ROUTES

HEADER = "n_1,n_2,correct_1,correct_2,m_1,m_2,proportion_1,proportion_2,lower,upper\n"


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, rows[0])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def filled_in(quantities):
    rows = verify.reference(quantities=quantities, n=4, m=3, proportions=0.5)
    return [row | {"value": float(ROUTES[row["quantity"]](row))} for row in rows]


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_stored_tables_still_open_whole(suffix):
    result = verify.check(DATA / "stored" / f"reference-schema-1.{suffix}", column="decimal")
    assert (result.checked, result.blank, result.disagreements) == (25, 0, ())


def test_a_stored_table_of_every_quantity_still_opens_whole():
    result = verify.check(DATA / "stored" / "reference-schema-1-quantities.csv", column="decimal")
    assert (result.checked, len(result.by_quantity), result.disagreements) == (78, 78, ())


def test_the_first_releases_standard_table_can_still_be_filled_in():
    stored = rows_of(DATA / "stored" / "reference-schema-1-standard.csv")
    filled = [row | {"value": float(ROUTES[row["quantity"]](row))} for row in stored]
    result = verify.check(io.StringIO(as_csv(filled)))
    assert (result.checked, result.disagreements) == (945, ())

    def problems(rows):
        kept = [name for name in stored[0] if not name.startswith(("threshold", "schema"))]
        return sorted([row[name] for name in kept] for row in rows)

    today = verify.reference(quantities=list(result.by_quantity))
    assert problems(today) == problems(stored)
    assert list(today[0])[: len(stored[0])] == list(stored[0])


@pytest.mark.parametrize("nothing", ["NaN", "NA", "", "inf", None])
def test_a_row_without_a_number_fails(cli, tmp_path, nothing):
    rows = filled_in("at_least,inside_*")
    (tmp_path / "whole.csv").write_text(as_csv(rows))
    assert cli("check whole.csv").status == 0
    rows[1]["value"] = nothing
    (tmp_path / "mine.csv").write_text(as_csv(rows))
    (tmp_path / "mine.json").write_text(json.dumps({"schema": 1, "values": rows}))
    for name, row in (("mine.csv", 3), ("mine.json", 2)):
        result = verify.check(tmp_path / name)
        assert (result.blank, [d.row for d in result.disagreements]) == (1, [row])
        run = cli(f"check {name}")
        assert run.status == 1 and f"no number: {row}" in run.out and "--quantities" in run.err
        assert cli(f"check {name} --quantities at_least").status == 1
        assert cli(f"check {name} --quantities inside_lower,inside_upper").status == 0


@pytest.mark.parametrize("nothing", ["NA", ""])
def test_a_table_without_any_number_fails(cli, tmp_path, nothing):
    rows = [row | {"value": nothing} for row in filled_in("at_least")]
    (tmp_path / "mine.csv").write_text(as_csv(rows))
    run = cli("check mine.csv")
    assert run.status == 1 and f"0 of {len(rows)} values" in run.out
    assert "--column decimal" in run.err and cli("check mine.csv --column decimal").status == 0


def test_a_table_that_went_through_pandas():
    rows = verify.reference(quantities="group_lower,search_liu,sensitivity_lower")
    frame = pandas.read_csv(io.StringIO(as_csv(rows)), dtype={"numerator": str, "denominator": str})
    frame["value"] = [float(ROUTES[row["quantity"]](row)) for row in rows]
    for table in (frame, io.StringIO(frame.to_csv(index=False, sep=";", decimal=","))):
        assert verify.check(table).disagreements == ()


def test_a_table_of_bounds_needs_both_unless_one_is_chosen():
    text = f"{HEADER}1,1,1,1,1,1,1,1,0.25,\n"
    assert not verify.check(io.StringIO(text)).passed
    assert verify.check(io.StringIO(text), quantities="lower").passed
    with pytest.raises(npi.InputError, match="no value of 'at_least'"):
        verify.check(io.StringIO(text), quantities="lower,at_least")


def test_the_summary_by_quantity_and_the_json(cli, tmp_path):
    rows = filled_in("inside_*")
    rows[8]["value"], rows[-1]["value"] = rows[-1]["value"], "NA"
    (tmp_path / "mine.csv").write_text(as_csv(rows))
    assert "inside_lower 8 1 0 inside_upper 8 0 1" in " ".join(cli("check mine.csv").out.split())
    run = cli("check mine.csv --format json")
    report = json.loads(run.out)
    assert (run.status, report["passed"], report["checked"]) == (1, False, 18)
    assert report["quantities"]["inside_upper"] == {"agree": 8, "wrong": 0, "blank": 1}
    wrong, blank = report["disagreements"]
    assert (wrong["row"], wrong["likely_mistake"], blank["row"]) == (10, "swapped bounds", 19)
    assert Fraction(wrong["exact"]) == tail(4, 3, 3, 2) * tail(4, 3, 4, 2)


def search_faults(quantity, data, value, correct=(), thresholds=(), **cells):
    row = {"quantity": quantity, "value": value, "decreasing": 0} | cells
    ones = [1] * len(data)
    columns = {"data": data, "m": ones, "proportion": ones}
    for name, values in (columns | {"correct": correct, "threshold": thresholds}).items():
        row |= {f"{name}_{i}": cell for i, cell in enumerate(values, 1)}
    return [d.part for d in verify.check(io.StringIO(as_csv([row]))).disagreements]


@pytest.mark.parametrize(
    ("correct", "thresholds", "faults"),
    [
        ((1, 2), [1.5], []),
        ((2, 1), [3], []),
        ((2, 1), [], []),
        ((1, 2), [999], ["thresholds"]),
        ((1, 2), [2], ["thresholds"]),
        ((1, 2), ["NA"], ["thresholds"]),
        ((1, 1), [1.5], ["correct"]),
        ((2, 2), [1.5], ["correct"]),
        ((999, 2), [1.5], ["correct"]),
        ((1, ""), [1.5], ["correct"]),
    ],
)
@pytest.mark.parametrize(("quantity", "value"), [("best_lower", "2/9"), ("search_youden", "1.5")])
def test_a_searchs_counts_and_thresholds_are_judged(quantity, value, correct, thresholds, faults):
    assert search_faults(quantity, ["1 3", "2 4"], value, correct, thresholds) == faults


def test_a_decreasing_tests_threshold_is_in_its_own_units():
    for threshold, faults in ((3, []), (2.5, []), (2, ["thresholds"]), (-2.5, ["thresholds"])):
        found = search_faults("search_lower", ["4 3", "2 1"], "4/9", (), [threshold], decreasing=1)
        assert found == faults


def test_an_equal_optimum_may_have_its_own_upper_probability():
    # (1, 4) and (2, 2) right of (2, 4) both have the lower probability 4/15.
    data = ["1 4", "2 3 5 6"]
    assert (
        search_faults("best_upper", data, "2/3") == search_faults("best_upper", data, "3/5") == []
    )
    assert search_faults("best_upper", data, "2/5") == ["value"]


@pytest.mark.parametrize("name", [name for name, q in QUANTITIES.items() if q.search])
def test_just_the_optima_are_accepted(name):
    """Of all thresholds and all counts, on rows small enough to try them."""
    for inputs in QUANTITIES[name].rows_at(GridPoint(3, 2, Fraction(1, 2), seed=3)):
        problem = Problem(QUANTITIES[name], inputs)
        row, optima, inside = problem.cells, problem.optima, name == "search_inside"
        sign = -1 if row.get("decreasing") == "1" else 1
        best = set()
        for cuts in every_cut(rising(row), inside):
            counts = counts_at(rising(row), cuts, inside)
            is_best = is_optimum(name, row, cuts)
            assert optima.counts_if_best([sign * c for c in cuts]) == (counts if is_best else None)
            best |= {counts} if is_best else set()
        every = product(*(range(len(group) + 2) for group in rising(row)))
        assert set(filter(optima.has_counts, every)) == best


def checked(lower, upper="", start="21,22,9,11,25,4,0.28,0.5", **options):
    table = io.StringIO(f"{HEADER}{start},{lower},{upper}\n")
    return verify.check(table, quantities=None if upper else "lower", **options).disagreements


def joint(k=9, v=7, second=11):
    return tail(21, 25, k, v) * tail(22, 4, second, 2)


LOWER, UPPER = joint(), joint(10, 7, 12)


@pytest.mark.parametrize(
    "text",
    [
        *(f"{float(LOWER):.{digits}f}" for digits in (2, 4, 9, 15, 17, 25)),
        f"{float(LOWER):.3e}",
        repr(math.nextafter(float(LOWER), 1)),
        str(LOWER),
        f"{float(LOWER):.1%}",
        f"<{float(LOWER) + 0.001:.3f}",
        str(Context(40).divide(LOWER.numerator, LOWER.denominator)),
    ],
)
def test_what_agrees(text):
    assert checked(text) == ()


@pytest.mark.parametrize(
    ("text", "mistake"),
    [
        (f"{float(joint(v=8)):.4f}", "a float ceiling"),
        (f"{float(joint(k=8)):.4f}", "an off-by-one interval in group 1"),
        (repr(float(joint(8, 7, 10)) * (1 + 1e-13)), "an off-by-one interval"),
        (f"{float(UPPER):.4f}", "swapped bounds"),
        (
            next(str(float(LOWER))[:i] for i in range(5, 12) if str(float(LOWER))[i] > "5"),
            "truncation in place of rounding",
        ),
        (repr(float(LOWER) * (1 + 1e-13)), "rounding error in floats"),
        (str(Context(40).divide(LOWER.numerator, LOWER.denominator) + Decimal("1e-27")), None),
        (f"{float(UPPER):.2%}", "swapped bounds"),
        (f">{float(LOWER) + 0.001:.3f}", None),
        ("<0.001", None),
        ("0.1234", None),
        ("1", None),
        ("-0.5", None),
    ],
)
def test_what_disagrees_and_why(text, mistake):
    (found,) = checked(text)
    assert (found.exact, found.likely_mistake) == (LOWER, mistake)


@pytest.mark.parametrize("text", ["0", "0.0", "1.1102230246251565e-16", "-2.220446049250313e-16"])
def test_cancellation(text):
    (found,) = checked(text, start="100,1,10,1,100,1,0.9,1")
    assert (found.exact, found.likely_mistake) == (
        tail(100, 100, 10, 90) / 2,
        "cancellation in 1 - cdf",
    )


def test_a_bare_zero_has_the_tables_precision():
    assert checked("0.0000", start="100,1,10,1,100,1,0.9,1") == ()
    assert checked("0", "0.0000", start="100,1,10,1,100,1,0.9,1") == ()


def test_a_zero_is_not_blamed_on_whatever_else_rounds_to_it():
    (found,) = checked("0.0000000", start="82,38,10,3,10,10,0.5,0.7")
    assert found.likely_mistake is None


def test_tolerances():
    text = repr(float(LOWER) + 1e-6)
    assert checked(text, tolerance=1e-5) == checked(text, absolute_tolerance=1.1e-6) == ()
    assert checked(text, tolerance=1.1e-6) and checked(text, absolute_tolerance=0.9e-6)


def test_a_tolerance_replaces_the_digits_shown():
    quarter = {"start": "1,1,1,1,1,1,1,1"}
    assert checked("0.2", **quarter) == checked("0.25", tolerance=0, **quarter) == ()
    for text in ("0.2", "<0.3", "0"):
        assert checked(text, tolerance=1e-12, **quarter)
        assert checked(text, absolute_tolerance=1e-12, **quarter)


def test_a_relative_tolerance_allows_for_underflow_and_no_more():
    far = {"start": "1000,1,100,1,1000,1,0.95,1", "tolerance": 1e-9}
    assert tail(1000, 1000, 100, 950) < Fraction(1, 10**330)
    assert checked("0", **far) == () and checked("1e-999", **far) and checked("1e-300", **far)


def test_a_huge_wrong_row_is_worked_out_once(monkeypatch):
    monkeypatch.setitem(QUANTITIES, "lower", replace(QUANTITIES["lower"], mistakes=None))
    (found,) = checked("0.4", start="60000,60000,60000,60000,60000,60000,1,1")
    assert found.exact == Fraction(1, 4)


def test_our_own_csv_can_be_checked():
    result = npi.compare(npi.datasets.load("pbc"), m="1..5", proportions=0.4)
    check = verify.check(io.StringIO(result.render("csv", digits=3)))
    assert (check.checked, check.disagreements) == (30, ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b\n1,2", "needs the columns"),
        (HEADER + "4,4,5,1,1,1,1,1,0.1,0.2", "row 2: correct_1 must be at most 4"),
        (HEADER + "4,4,,1,1,1,1,1,0.1,0.2", "row 2: column 'correct_1' is missing"),
        (HEADER + "4,4,1,1,1,1,1,1,high,0.2", "row 2: 'high' is not a decimal"),
        (HEADER + "4,4,1,1,1,1,1,1,1e-999999999,0.2", "within range"),
        (HEADER.replace("upper", "uper") + "4,4,1,1,1,1,1,1,0.1,0.2", "did you mean 'upper'"),
        (HEADER.strip() + ",n3\n4,4,1,1,1,1,1,1,0.1,0.2,4", "'n3'; did you mean 'n_3'"),
        ("schema,quantity,n_1,m_1,value\n3,lower,1,1,1", "up to schema 2, not '3'"),
    ],
)
def test_bad_tables(text, message):
    with pytest.raises(npi.InputError, match=message):
        verify.check(io.StringIO(text))


TIED = DATA / "stored" / "reference-schema-1-tied.csv"


def test_a_redefined_quantity_is_judged_by_its_stored_fraction_and_that_is_said_once():
    stored = rows_of(TIED)
    result = verify.check(TIED, column="decimal")
    assert (result.checked, result.disagreements) == (len(stored), ())
    assert str(result).count("judged by the stored fractions") == 1
    as_of_today = as_csv([row | {"schema": 2} for row in stored])
    assert not verify.check(io.StringIO(as_of_today), column="decimal").passed
    wrong = [row | {"value": row["decimal"]} for row in stored]
    wrong[3]["value"] = "0.123"
    assert [d.row for d in verify.check(io.StringIO(as_csv(wrong))).disagreements] == [5]
    with pytest.raises(npi.InputError, match=r"row 2: .* needs the numerator"):
        verify.check(io.StringIO(as_csv([stored[0] | {"numerator": "1.2E+20"}])))


def test_a_removed_quantity_is_judged_by_its_stored_fraction():
    stored = rows_of(DATA / "stored" / "reference-schema-1-quantities.csv")

    def check(rows, **options):
        return verify.check(io.StringIO(as_csv(rows)), quantities="held_out_*", **options)

    result = check(stored, column="decimal")
    assert (result.checked, result.passed) == (4, True)
    # A tolerance excuses a probability, but never a count.
    near = [row | {"value": float(row["decimal"]) * 1.001} for row in stored]
    assert len(check(near, tolerance=1e-9).disagreements) == 4
    wrong = [d.quantity for d in check(near, tolerance=0.01).disagreements]
    assert wrong == ["held_out_surely", "held_out_possibly"]
    with pytest.raises(npi.InputError, match="held_out_surely"):
        check([row | {"schema": 2} for row in stored], column="decimal")
    with pytest.raises(npi.InputError, match="held_out_lower"):
        verify.reference(quantities="held_out_lower")
