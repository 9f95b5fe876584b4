import csv
import io
import json
import math
from decimal import Context, Decimal
from fractions import Fraction

import pytest

import npi_exact as npi
from npi_exact import verify
from npi_exact.laws.enumeration import Trial
from tests.oracles import DATA, tail

HEADER = "n_1,n_2,correct_1,correct_2,m_1,m_2,proportion_1,proportion_2,lower,upper\n"


def independent_value(row):
    if not row["proportion_1"]:
        n, m, k, v = (int(row[key]) for key in ("n_1", "m_1", "k", "v"))
        return tail(n, m, k, v) - (row["quantity"] == "order_statistic") * tail(n, m, k - 1, v)
    groups, value = "123" if row["n_3"] else "12", 1
    for g in groups:
        n, m, s = (int(row[f"{key}_{g}"]) for key in ("n", "m", "correct"))
        k = s + 1 if row["quantity"].endswith("upper") else s - (groups == "123" and g == "2")
        value *= tail(n, m, k, math.ceil(Fraction(row[f"proportion_{g}"]) * m))
    return value


@pytest.mark.parametrize("grid", [{}, {"n": "2,9", "m": 4, "proportions": "0.3,1/3"}])
def test_every_reference_value(grid):
    rows = verify.reference(**grid, digits=12)
    assert {row["quantity"] for row in rows} == set(verify.problems.QUANTITIES)
    for row in rows:
        value = independent_value(row)
        assert (int(row["numerator"]), int(row["denominator"])) == (
            value.numerator,
            value.denominator,
        )
        for column, p in (("decimal", value), ("complement", 1 - value)):
            assert Decimal(row[column]) == Context(12).divide(p.numerator, p.denominator)
        if row["data_1"]:
            data = [list(map(int, row[f"data_{g}"].split())) for g in "123" if row[f"data_{g}"]]
            cuts = [float(row[f"threshold_{g}"]) for g in "12" if row[f"threshold_{g}"]]
            correct = Trial(data, range(len(data))).correct(cuts)
            assert correct == tuple(int(row[f"correct_{g + 1}"]) for g in range(len(data)))


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_stored_tables_still_open_whole(suffix):
    result = verify.check(DATA / "stored" / f"reference-schema-1.{suffix}")
    assert (result.checked, result.blank, result.disagreements) == (25, 0, ())


def test_a_filled_in_reference_table(cli, tmp_path):
    first, again = (
        cli("reference -n 4 -m 3 --proportions 0.5"),
        cli("reference -n 4 -m 3 --proportions 0.5"),
    )
    assert first == again
    rows = list(csv.DictReader(io.StringIO(first.out)))
    for row in rows[1:]:
        row["value"] = float(independent_value(row))
    rows[1]["value"] = "NaN"
    with (tmp_path / "mine.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    (tmp_path / "mine.json").write_text(json.dumps({"schema": 1, "values": rows}))
    for name, row in (("mine.csv", 3), ("mine.json", 2)):
        result = verify.check(tmp_path / name)
        assert (result.blank, [d.row for d in result.disagreements]) == (1, [row])
        assert cli(f"check {name}").status == 1


def checked(lower, upper="", start="21,22,9,11,25,4,0.28,0.5", **options):
    return verify.check(io.StringIO(f"{HEADER}{start},{lower},{upper}\n"), **options).disagreements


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
        (HEADER + "4,4,1,1,1,1,1,1,,NA", "no values to check"),
        (HEADER.replace("upper", "uper") + "4,4,1,1,1,1,1,1,0.1,0.2", "did you mean 'upper'"),
        (HEADER.strip() + ",n3\n4,4,1,1,1,1,1,1,0.1,0.2,4", "'n3'; did you mean 'n_3'"),
        ("schema,quantity,n_1,m_1,value\n2,lower,1,1,1", "schema 1, not '2'"),
    ],
)
def test_bad_tables(text, message):
    with pytest.raises(npi.InputError, match=message):
        verify.check(io.StringIO(text))
