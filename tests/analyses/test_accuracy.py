"""Sensitivity, specificity and predictive values, from counts, binary tests and thresholds."""

import csv
import io
import json
import pickle
from fractions import Fraction
from itertools import combinations_with_replacement, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import npi_exact as npi
from npi_exact.report.writers import FORMATS
from tests.oracles import tail

DYSTROPHY = npi.datasets.load("dystrophy", tests="CK,LD")
COUNTS = npi.from_counts({"A": ["90/100", "45/50"], "B": ["80/100", "48/50"]})


def end_group(s, n, m, v):
    return npi.Bounds(tail(n, m, s, v), tail(n, m, s + 1, v))


def test_the_four_samples_and_their_proportions():
    result = npi.accuracy(COUNTS, m=[4, 10], proportions=(0.9, 0.7))
    expected = {
        "sensitivity": (45, 50, 7),
        "specificity": (90, 100, 9),
        "ppv": (45, 55, 7),
        "npv": (90, 95, 9),
    }
    for quantity, (s, n, v) in expected.items():
        found = result.share("A", quantity)
        assert (found.successes, found.n, found.m, found.required) == (s, n, 10, v)
        assert (found.observed, found.next) == (Fraction(s, n), end_group(s, n, 1, 1))
        assert found.bounds == end_group(s, n, 10, v)
        assert found.prevalence == (Fraction(1, 3) if "pv" in quantity else None)
    assert result.share("B", "ppv", m=4).bounds == end_group(48, 68, 4, 3)
    per_group = npi.accuracy(COUNTS, m_per_group=(20, 5)).results[:4]
    assert [(r.m, r.required) for r in per_group] == [(5, 5), (20, 20), (5, 5), (20, 20)]


def test_the_json_keys():
    document = npi.accuracy(COUNTS).to_dict()
    row, lead = document["results"][2], document["comparisons"][0]
    assert (
        row.items()
        >= {"test": "A", "quantity": "ppv", "successes": 45, "n": 55, "m": 1, "required": 1}.items()
    )
    assert (row["lower"]["exact"], row["upper"]["exact"]) == ("45/56", "23/28")
    assert (lead["tests"], lead["quantity"], lead["m"]) == (["A", "B"], "sensitivity", 1)
    assert lead["greater"]["lower"]["exact"] == str(Fraction(45 * 2, 51 * 51))
    assert lead["at_least"]["upper"]["exact"] == str(1 - Fraction(5 * 48, 51 * 51))


def test_another_prevalence_takes_the_extremes_of_bayes_rule():
    result, p = npi.accuracy(COUNTS, prevalence="1%"), Fraction(1, 100)
    corners = list(
        product(*([Fraction(s + i, n) for i in (0, 1)] for s, n in ((45, 51), (90, 101))))
    )
    values = {
        "ppv": [p * se / (p * se + (1 - p) * (1 - sp)) for se, sp in corners],
        "npv": [(1 - p) * sp / ((1 - p) * sp + p * (1 - se)) for se, sp in corners],
    }
    for quantity, found in values.items():
        assert result.share("A", quantity).next_at_prevalence == npi.Bounds(min(found), max(found))
    assert result.share("A", "ppv").observed_at_prevalence == Fraction(1, 12)
    assert result.share("A", "sensitivity").next_at_prevalence is None
    assert "only at the sample's prevalence, 0.3333" in str(result)
    assert "PPV at 0.01" in str(result)


@pytest.mark.parametrize(
    "data", [npi.from_counts({"A": ["3/3", "0/2"]}), {"A": [[0] * 3, [0] * 2]}]
)
def test_no_positives_at_all(data):
    result = npi.accuracy(data, m=5, proportions=0.6, prevalence=0.1)
    ppv = result.share("A", "ppv")
    assert (ppv.n, ppv.observed, ppv.observed_at_prevalence) == (0, None, None)
    assert ppv.next == ppv.bounds == ppv.next_at_prevalence == npi.Bounds(0, 1)
    assert all(result.render(format) for format in FORMATS)
    assert len(result.plot()) == len(result.to_frame("polars")) == 4


@pytest.mark.parametrize(
    ("groups", "decreasing", "correct"),
    [
        ([[0, 0, 1], [0, 1]], (), (2, 1)),
        ([[1, 1, 0], [0, 0, 1]], (), (1, 1)),  # Worse than chance, and still not cut elsewhere.
        ([[1, 1], [1]], (), (0, 1)),
        ([[1, 1], [1]], "A", (2, 0)),
        ([[2, 2, 1], [1, 1, 2]], (), (1, 1)),
        ([[2, 2, 1], [1, 1, 2]], "A", (2, 2)),
        ([["<5", 7], [7, 7]], (), (1, 2)),
    ],
)
def test_a_binary_test_is_cut_between_its_results(groups, decreasing, correct):
    result = npi.accuracy({"A": groups}, decreasing=decreasing)
    assert (result.tables[0].correct, result.tables[0].held_out) == (correct, None)
    assert "flatters" not in str(result)


@pytest.mark.parametrize("direction", ["neg,pos", "pos,neg --decreasing A,B"])
def test_worded_results_from_a_table_of_frequencies(cli, tmp_path, direction):
    lines = ["g,A,B,n", "well,neg,neg,80", "well,neg,pos,7", "well,pos,neg,2", "ill,pos,neg,40"]
    (tmp_path / "counts.csv").write_text("\n".join(lines))
    reading = "counts.csv --group g --order well,ill --tests A,B --count-column n"
    document = json.loads(cli(f"accuracy {reading} --levels {direction} --format json").out)
    assert [table["correct"] for table in document["tables"]] == [[87, 40], [82, 0]]
    greater = document["comparisons"][1]["greater"]
    assert (greater["lower"]["exact"], greater["upper"]["exact"]) == ("7/90", "4/45")


def test_booleans_that_are_all_false():
    result = npi.accuracy({"A": [[False] * 3, [False] * 2]})
    assert (result.tables[0].correct, result.fitted) == ((3, 0), [])


def paired_lead(differences, m, margin):
    """A(n) on the people's differences, with every mass at its interval's left or right end."""
    chances = []
    for ends in ([-1, *differences], [*differences, 1]):
        futures = list(combinations_with_replacement(ends, m))
        chances.append(Fraction(sum(sum(future) >= margin for future in futures), len(futures)))
    return npi.Bounds(*chances)


people = st.lists(st.tuples(st.integers(0, 1), st.integers(0, 1)), min_size=1, max_size=5)


@settings(max_examples=60)
@given(people, people, st.integers(1, 3), st.integers(0, 2))
def test_paired_leads_against_listing_the_orderings(well, ill, m, lead):
    data = {test: [[p[i] for p in well], [p[i] for p in ill]] for i, test in enumerate("AB")}
    differences = {"sensitivity": [a - b for a, b in ill], "specificity": [b - a for a, b in well]}
    result = npi.accuracy(data, m=m, lead=lead)
    counts = npi.from_counts({t.test: zip(t.correct, t.n, strict=True) for t in result.tables})
    independent = npi.accuracy(counts, m=m, lead=lead).comparisons
    assert npi.accuracy(data, m=m, lead=lead, independent=True).comparisons == independent
    assert len(independent) == (8 if lead else 4)
    for found, unpaired in zip(result.comparisons, independent, strict=True):
        assert found.paired == (found.quantity in differences)
        if found.paired:
            own = [d if found.tests == ("A", "B") else -d for d in differences[found.quantity]]
            assert found.at_least == paired_lead(own, m, lead)
            assert found.greater == paired_lead(own, m, lead + 1)
        else:
            assert found == unpaired


def test_fitted_thresholds_have_held_out_bounds_and_say_so():
    result = npi.accuracy(DYSTROPHY, m=10, proportions=0.8, at={"LD": 200})
    compared = npi.compare(DYSTROPHY, m=10, proportions=0.8, thresholds="youden").performance("CK")
    tn, tp = compared.held_out.correct
    sensitivity, specificity, ppv, _, *given_threshold = result.results
    assert sensitivity.bounds * specificity.bounds == compared.bounds
    assert sensitivity.held_out.bounds * specificity.held_out.bounds == compared.held_out.bounds
    # Between whole counts the bounds are interpolated, which is nearly their formula.
    assert ppv.held_out.next.lower == pytest.approx(tp / (tp + 82 - tn + 1), abs=1e-3)
    assert ppv.held_out.next.upper == pytest.approx((tp + 1) / (tp + 82 - tn + 1), abs=1e-3)
    assert [r.held_out for r in given_threshold] == [None] * 4
    assert "Corrected for optimism" in str(result) and "Lower*" in result.render(layout="long")
    without = str(npi.accuracy(DYSTROPHY, held_out=False))
    assert "those figures are optimistic" in " ".join(without.split()) and "*" not in without
    assert result.classify("CK", [54, 55]) == ["normal", "carrier"]


def test_thresholds_that_change_along_a_sweep_name_their_m():
    result = npi.accuracy(DYSTROPHY, m=[1, 2], proportions=(0.5, 0.7), thresholds="lower")
    compared = npi.compare(DYSTROPHY, m=[1, 2], proportions=(0.5, 0.7))
    assert [t.correct for t in result.tables] == [r.correct for r in compared.results]
    assert ["CK", "2", "Sensitivity", "36/38"] in [
        row.split()[:4] for row in result.render(layout="long").splitlines()
    ]


def test_the_csv_has_each_lead_both_ways():
    forth = npi.accuracy(COUNTS, m=3).render("csv", exact=True)
    back = npi.accuracy(npi.from_counts({"B": ["80/100", "48/50"], "A": ["90/100", "45/50"]}), m=3)
    rows = list(csv.DictReader(io.StringIO(forth)))
    assert rows[4]["over_A_greater_lower"] == str(back.comparisons[0].greater.lower)
    assert rows[4]["over_A_at_least_lower"] == str(back.comparisons[0].at_least.lower)
    assert rows[4]["over_B_greater_lower"] == ""


def test_the_command(cli):
    line = "accuracy --counts A=90/100,45/50 --counts B=80/100,48/50 -m 10 --proportions 0.9"
    run = cli(f"{line} --lead 1 --prevalence 0.01 --format json --plot figure.png")
    result = npi.accuracy(COUNTS, m=10, proportions=0.9, lead=1, prevalence=0.01)
    assert json.loads(run.out) == pickle.loads(pickle.dumps(result)).to_dict()


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ({"A": [[1], [2], [3]]}, {}, "need 2 groups, without and with the disease, not 3"),
        ({"A": [[1], []]}, {}, "is empty"),
        (COUNTS, {"prevalence": 0}, "strictly between 0 and 1"),
        (COUNTS, {"prevalence": "100%"}, "strictly between 0 and 1"),
        (COUNTS, {"prevalence": "rare"}, "the prevalence must be a finite number"),
        (COUNTS, {"lead": -1}, "the lead must be at least 0"),
        (COUNTS, {"lead": 0.5}, "the lead must be a whole number"),
        (COUNTS, {"proportions": 0.9}, "proportions need m="),
        (COUNTS, {"m": 10**8, "lead": 0}, "lead over another for m = 100000000"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.accuracy(data, **options)


def test_the_figures_show_the_bounds_and_keep_names_as_text():
    names = [r"$\nothing$", "_hidden"]
    study = npi.from_counts(dict(zip(names, [["9/10", "4/5"], ["7/10", "5/5"]], strict=True)))
    sensitivity, *_ = npi.accuracy(study).plot()
    bars = [list(bar.get_xdata()) for bar in sensitivity.lines if bar.get_linewidth() == 5]
    assert bars == [[4 / 6, 5 / 6], [5 / 6, 1]]
    assert [label.get_text() for label in sensitivity.get_yticklabels()] == names
    first, *_, last = npi.accuracy(study, m=[1, 2]).plot()
    assert [edge.get_ydata()[1] for edge in first.lines[:2]] == [10 / 21, 15 / 21]
    assert last.get_title() == "NPV at sample prevalence 0.3333"
    for ax in (sensitivity, first):
        ax.figure.canvas.draw()


def test_two_values_are_cut_in_the_middle_of_their_gap():
    result = npi.accuracy({"K": [[22.5, 22.5], [101, 101]]}, groups=["well", "ill"])
    assert result.tables[0].thresholds[0].value == 60
    assert "Thresholds: between the two results." in result.render()


def panel(tests):
    return npi.from_counts({f"t{i}": [f"{i % 9 + 1}/9", f"{i % 7 + 1}/8"] for i in range(tests)})


def test_against_keeps_the_leads_over_one_test():
    every = npi.accuracy(panel(4), m=3, lead=1).comparisons
    result = npi.accuracy(panel(4), m=3, lead=1, against="t1")
    assert result.comparisons == tuple(found for found in every if found.tests[1] == "t1")
    header = npi.accuracy(panel(4), against="t1").render("csv").splitlines()[0]
    assert "over_t1_" in header and "over_t0_" not in header
    with pytest.raises(npi.InputError, match="t9"):
        npi.accuracy(panel(4), against="t9")


def test_a_large_panel_has_leads_only_on_request():
    result = npi.accuracy(panel(320))
    assert result.to_dict()["comparisons"] == []
    assert "over_" not in result.render("csv")
    assert "give against" in result.render(layout="long").replace("`", "")
    with pytest.raises(npi.InputError, match="against") as refusal:
        npi.accuracy(panel(320), lead=0)
    assert "smaller m" not in str(refusal.value)
