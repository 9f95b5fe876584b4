"""`accuracy` and `roc` against the figures printed in other papers."""

from fractions import Fraction
from itertools import product

import numpy as np

import npi_exact as npi
from tests.oracles import DATA, rows

PUBLISHED = DATA / "published"
ENDS = ("lower", "empirical", "upper")


def table(name):
    return rows(PUBLISHED / f"{name}.csv")


def rounds_to(value, printed):
    return round(value, len(printed.partition(".")[2])) == Fraction(printed)


def match(bounds, row):
    return rounds_to(bounds.lower, row["lower"]) and rounds_to(bounds.upper, row["upper"])


def binary_study(*tests):
    counts = {}
    for row in table("binary-data"):
        tn, fp, fn, tp = (int(row[c]) for c in ("true_neg", "false_pos", "false_neg", "true_pos"))
        counts[row["test"]] = [(tn, tn + fp), (tp, tp + fn)]
    return npi.from_counts({test: counts[test] for test in tests})


def test_binary_tests():
    printed = table("binary")
    assert len(printed) == 32
    for row in printed:
        m, x = int(row["m"]), int(row["x"])
        # Fewer than x false positives are more than m - x true negatives.
        least = {">=": x, ">": x + 1, "<=": m - x, "<": m - x + 1}[row["relation"]]
        result = npi.accuracy(binary_study(row["test"]), m=m, proportions=Fraction(least, m))
        found = result.share(row["test"], row["quantity"].replace("false_pos", "specificity"))
        assert match(found.bounds, row), row
        in_set = npi.count_in(range(least, m + 1), successes=found.successes, n=found.n, m=m)
        assert match(in_set, row), row


def test_leads_of_binary_tests():
    printed = table("binary-leads")
    assert len(printed) == 24
    for row in printed:
        tests, quantity = (row["first"], row["second"]), row["quantity"]
        if quantity == "false_pos":
            tests, quantity = tests[::-1], "specificity"
        result = npi.accuracy(binary_study(*tests), m=row["m"])
        (lead,) = (found for found in result.comparisons if found.quantity == quantity)
        assert match(lead.greater if row["relation"] == ">" else lead.at_least, row), row


def auc_groups(name):
    if name == "ovarian":
        people, order = table("auc-data-ovarian"), ("normal", "cancer")
    else:
        people, order = [r for r in table("auc-data-ages") if r["age"] in name], ("good", "poor")
    return [np.array([float(r["value"]) for r in people if r["group"] == g]) for g in order]


def auc_rows(whole):
    return [row for row in table("auc") if (row["fpf_to"] == "1") == whole]


def differing(printed, areas):
    return [
        (row["data"], end)
        for row, end in product(printed, ENDS)
        if not rounds_to(getattr(areas[row["data"]], end), row[end])
    ]


def test_whole_areas_differ_only_by_the_rule_for_ties():
    printed = auc_rows(whole=True)
    assert len(printed) == 4
    data = {row["data"]: auc_groups(row["data"]) for row in printed}
    ours = {name: npi.roc({name: groups}).results[0] for name, groups in data.items()}
    assert differing(printed, ours) == list(product(["AB", "A"], ["lower", "empirical"]))
    untied = {name: npi.roc({name: [x, y + 1e-6]}).results[0] for name, (x, y) in data.items()}
    assert differing(printed, untied) == []


def test_the_printed_partial_bounds_are_not_the_areas():
    printed = auc_rows(whole=False)
    assert len(printed) == 4
    areas = {}
    for row in printed:
        (x, y), t = auc_groups(row["data"]), Fraction(row["fpf_to"])
        areas[row["data"]] = npi.roc({"test": [x, y]}, fpr=t).results[0].partial
        # What gives the printed figures: the r values of X above a quantile, and r + 1 strips.
        quantile = np.quantile(x, float(1 - t), method="interpolated_inverted_cdf")
        kept = x[x > quantile]
        pairs, cells = int((kept[:, None] <= y).sum()), (len(x) + 1) * (len(y) + 1)
        more = len(kept) + 1 + int((y > quantile).sum())
        assert match(npi.Bounds(Fraction(pairs, cells), Fraction(pairs + more, cells)), row)
        assert rounds_to(Fraction(pairs, len(x) * len(y)), row["empirical"])
        assert Fraction(len(kept) + 1, len(x) + 1) > t
    every = product(areas, ENDS)
    assert [key for key in every if key not in differing(printed, areas)] == [("B", "empirical")]
    assert rounds_to(areas["ovarian"].lower, "0.0941")


def ordinal(name):
    columns = {"group": "group", "order": "0,1,2", "tests": "category", "count_column": "count"}
    study = npi.read(PUBLISHED / "ordinal-data.csv", where={"data": name}, **columns)
    return npi.roc(study).results[0]


def test_ordinal_volumes():
    printed = table("ordinal-volumes")
    assert len(printed) == 5
    for row in printed:
        volumes = vars(ordinal(row.pop("data")).volumes)
        assert [name for name in volumes if rounds_to(volumes[name], row[name])] == list(row)


def test_ordinal_youden_bounds():
    printed = table("ordinal-youden")
    assert len(printed) == 5
    for row in printed:
        youden = ordinal(row["data"]).youden
        for end in ENDS:
            peak = getattr(youden, end)
            assert rounds_to(peak.index, row[f"j_{end}"]), row
            assert [str(threshold.low) for threshold in peak.thresholds] == [row["k1"], row["k2"]]
