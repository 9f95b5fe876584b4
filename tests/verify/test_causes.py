"""A program in doubles that shares no code with the package, and the report on each bug in it."""

import io
import json
import math
from functools import cache
from itertools import combinations_with_replacement

import pytest

from npi_exact import verify
from tests.verify.plain_criterion import by_group, numbers, strength
from tests.verify.test_reference_and_check import as_csv

CAUSES = {
    "floor": "floor + 1 for the ceiling",
    "rank": "rank v for m - v + 1",
    "exchange": "the proportions exchanged",
    "one m": "one m for all groups",
    "middle": "s for s - 1 in a middle group",
    "tie": "a tie counted on both sides",
    "candidates": "a missed optimum, as from too few candidate thresholds",
}
SEARCHES = "best_lower,search_upper"


def log_choose(a, b):
    return math.lgamma(a + 1) - math.lgamma(b + 1) - math.lgamma(a - b + 1)


@cache
def at_least(n, m, k, v):
    if v > m or not 0 < k <= n:
        return float(v <= m and k > n)
    logs = (log_choose(k - 1 + i, i) + log_choose(n - k + m - i, m - i) for i in range(v, m + 1))
    return sum(math.exp(x - log_choose(n + m, n)) for x in logs)


def bound(row, correct, n, upper, bug):
    m, shares = by_group(row, "m"), by_group(row, "proportion", float)
    m = m[:1] * len(m) if bug == "one m" else m
    shares = shares[::-1] if bug == "exchange" else shares
    value = 1
    for g, s in enumerate(correct):
        wanted = round(shares[g] * m[g], 9)
        v = math.floor(wanted) + 1 if bug == "floor" else math.ceil(wanted)
        if bug == "rank" and g == len(n) - 1:
            v = m[g] - v + 1
        k = s + 1 if upper else s - (0 < g < len(n) - 1 and bug != "middle")
        chance = at_least(n[g] + (bug == "n + 1"), m[g] + (bug == "m + 1"), k, v)
        value = min(value, chance) if bug == "minimum" else value * chance
    return value


def search(row, bug):
    sign = -1 if row["decreasing"] == "1" else 1
    data = [[sign * x for x in group] for group in by_group(row, "data", numbers)]
    places = sorted({-math.inf, *(x for group in data for x in group)})
    values = []
    for cuts in combinations_with_replacement(places[:: 1 + (bug == "candidates")], len(data) - 1):
        correct = [
            sum(low < x <= high or (bug == "tie" and x == low) for x in group)
            for group, low, high in zip(data, (-math.inf, *cuts), (*cuts, math.inf), strict=True)
        ]
        values.append(bound(row, correct, by_group(row, "n"), "upper" in row["quantity"], bug))
    return max(values)


def program(row, bug):
    def bounds(test):
        counts = by_group(row, f"{test}correct"), by_group(row, f"{test}n")
        return [bound(row, *counts, upper, bug) for upper in (False, True)]

    if row["data_1"]:
        return search(row, bug)
    if row["quantity"] == "indication":
        return strength(*map(bounds, ("rival_", "") if bug == "swap" else ("", "rival_")))
    return bounds("")[row["quantity"] == "upper"]


@cache
def table(quantities):
    # Four groups would take the search above seconds.
    return [row for row in verify.reference(quantities=quantities) if not row["data_4"]]


def checked(bug, quantities=f"lower,upper,indication,{SEARCHES}", tolerance=1e-9):
    rows = [row | {"value": program(row, bug)} for row in table(quantities)]
    return verify.check(io.StringIO(as_csv(rows)), tolerance=tolerance)


def test_a_correct_program_passes():
    assert str(checked(None)).startswith("Passed")


def test_only_a_tolerance_excuses_an_indication_near_1():
    wrong = checked(None, "indication", tolerance=None).disagreements
    assert "near 1" in {table("indication")[d.row - 2]["case"] for d in wrong}


@pytest.mark.parametrize(("target", "passes"), [("2/9", True), ("0.2222222", False)])
def test_a_target_within_the_tolerance_may_be_missed(target, passes):
    # The lower probability is 1/3 * 2/3, so the exact promise is 1.
    text = "quantity,correct_1,correct_2,n_1,n_2,m_1,m_2,probability,value\n"
    text += f"promise,1,2,2,2,1,1,{target},0"
    assert verify.check(io.StringIO(text), tolerance=1e-9).passed == passes
    assert not verify.check(io.StringIO(text)).passed


def test_swapped_tests_still_fail():
    assert list(checked("swap", "indication").causes) == ["the tests swapped"]


@pytest.mark.parametrize("bug", CAUSES)
def test_the_report_opens_with_the_cause(bug):
    result = checked(bug)
    assert list(result.causes) == [CAUSES[bug]]
    verdict, cause, *_ = str(result).splitlines()
    assert verdict.startswith("Failed") and CAUSES[bug] in cause


@pytest.mark.parametrize("bug", ["floor", "rank", "middle"])
def test_a_wrong_formula_is_not_blamed_on_the_search(bug):
    assert list(checked(bug, SEARCHES).causes) == [CAUSES[bug]]


@pytest.mark.parametrize("bug", ["n + 1", "m + 1", "minimum"])
def test_an_unusual_bug_is_given_no_cause(bug):
    result = checked(bug)
    assert not result.causes and "No usual mistake" in str(result)


def test_the_smallest_case_comes_with_its_inputs():
    text = "quantity,n_1,m_1,k,v,value\nat_least,9,3,2,1,0.99\nat_least,4,3,2,1,0.98"
    report = str(verify.check(io.StringIO(text)))
    assert "Row 3, at_least: n_1 = 4, m_1 = 3, k = 2, v = 1\nGiven value: 0.98\n" in report
    assert report.index("Failed") < report.index("(5/7)") < report.index("Quantity")


def test_the_report_is_short_and_the_json_is_whole():
    first = {row["quantity"]: row | {"value": "-7"} for row in verify.reference()[::-1]}
    result = verify.check(io.StringIO(as_csv(list(first.values()))))
    assert len(str(result).splitlines()) <= 50 < len(first)
    assert len(json.loads(result.render("json"))["disagreements"]) == len(first)
