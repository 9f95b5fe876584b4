"""Areas, volumes, curves and Youden indices on small studies that are full of ties."""

import csv
import io
import math
from collections import Counter
from dataclasses import asdict
from fractions import Fraction
from itertools import combinations_with_replacement, groupby, pairwise, product
from math import prod

import numpy as np
import polars
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot

import npi_exact as npi
from npi_exact.verify import enumeration

DYSTROPHY = npi.datasets.load("dystrophy", tests="CK,LD")
group = st.lists(st.integers(0, 4), min_size=1, max_size=4)
two, three = (st.lists(group, min_size=size, max_size=size) for size in (2, 3))


def only(groups, **options):
    (result,) = npi.roc({"A": groups}, **options).results
    return result


def weighted(tables):
    """A study from each group's counts by value."""
    rows = [(g, value, count) for g, table in enumerate(tables) for value, count in table.items()]
    frame = polars.DataFrame(rows, schema=["group", "A", "count"], orient="row")
    return npi.read(frame, group="group", order=range(len(tables)), tests="A", count_column="count")


def in_order_after_breaking_ties(values):
    if list(values) != sorted(values):
        return 0
    return Fraction(1, math.prod(math.factorial(len(list(run))) for _, run in groupby(values)))


def trapezoids(points, stop=1):
    area = 0
    for (a, low), (b, high) in pairwise(points):
        if a < min(b, stop):
            width = min(b, stop) - a
            area += width * (low + (high - low) * width / (b - a) / 2)
    return area


@given(two | three)
def test_against_placing_every_mass(groups):
    result = npi.roc({"A": groups})
    (accuracy,) = result.results
    assert result.measure == {2: "AUC", 3: "VUS"}[len(groups)]
    assert (accuracy.lower, accuracy.upper) == enumeration.in_order(groups)
    chances = list(map(in_order_after_breaking_ties, product(*groups)))
    assert accuracy.empirical == Fraction(sum(chances), len(chances))


@given(two, st.integers(1, 12))
def test_the_corners_enclose_the_areas(groups, twelfths):
    fpr = Fraction(twelfths, 12)
    result = only(groups, fpr=fpr)
    for end in ("lower", "empirical", "upper"):
        points = getattr(result.curves, end).points
        assert (points[0], points[-1]) == ((0, 0), (1, 1))
        assert trapezoids(points) == getattr(result, end)
        assert trapezoids(points, fpr) == getattr(result.partial, end)
        steps = [(c - a, d - b) for (a, b), (c, d) in pairwise(points)]
        assert all(a * d != b * c for (a, b), (c, d) in pairwise(steps))
    at_each_threshold = [
        tuple(Fraction(sum(value > t for value in values), len(values)) for values in groups)
        for t in range(4, -2, -1)
    ]
    assert result.partial.empirical == trapezoids(at_each_threshold, fpr)


def test_the_curves_in_json():
    (row,) = npi.roc({"A": [[1, 3, 5], [2, 3, 4, 6]]}).to_dict()["results"]
    corners = {
        end: list(zip(curve["false_positives"], curve["true_positives"], strict=True))
        for end, curve in row["curves"].items()
    }
    assert [curve["out_of"] for curve in row["curves"].values()] == [[4, 5], [3, 4], [4, 5]]
    assert corners == {
        "lower": [(0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (3, 2), (3, 4), (4, 4), (4, 5)],
        "empirical": [(0, 0), (0, 1), (1, 1), (1, 2), (2, 3), (2, 4), (3, 4)],
        "upper": [(0, 0), (0, 2), (1, 2), (1, 4), (2, 4), (2, 5), (4, 5)],
    }


def volumes_as_printed(a, b, c):
    """The sums of the 2017 paper, over classes with these counts."""
    classes = range(len(a))
    pairs = list(combinations_with_replacement(classes, 2))
    more_a, more_c = [a[0] + 1, *a[1:]], [*c[:-1], c[-1] + 1]
    numerators = {
        "outer_lower": sum(a[i] * c[k] * max(0, sum(b[i + 1 : k]) - 1) for i, k in pairs),
        "inner_lower": sum(b[r] * sum(a[:r]) * sum(c[r + 1 :]) for r in classes),
        "inner_upper": sum(b[r] * (1 + sum(a[: r + 1])) * (1 + sum(c[r:])) for r in classes),
        "outer_upper": sum(more_a[i] * more_c[k] * (1 + sum(b[i : k + 1])) for i, k in pairs),
    }
    cells = math.prod(sum(counts) + 1 for counts in (a, b, c))
    return {name: Fraction(count, cells) for name, count in numerators.items()}


@given(three)
def test_the_outer_and_inner_volumes(groups):
    expected = volumes_as_printed(*([values.count(r) for r in range(5)] for values in groups))
    assert expected.items() <= asdict(only(groups).volumes).items()


@settings(max_examples=60)
@given(two | three)
def test_frequencies_are_their_rows(groups):
    options = {"fpr": 0.4} if len(groups) == 2 else {}
    counted = npi.roc(weighted([Counter(values) for values in groups]), **options)
    assert counted.to_dict()["results"] == npi.roc({"A": groups}, **options).to_dict()["results"]


def test_grades_keep_their_order_and_name_the_threshold():
    data = {"A": [["none", "none", "mild"], ["mild", "grave", "grave"]]}
    (result,) = npi.roc(npi.study(data, levels=["none", "mild", "grave"])).results
    assert result.bounds == npi.Bounds(Fraction(8, 16), 1)
    assert result.youden.lower.thresholds[0].texts == ("none", "mild", "none")


def test_a_billion_in_each_group_do_not_overflow():
    counts = [(999_999_990, 7, 3), (5, 999_999_991, 4), (1, 2, 999_999_997)]
    tables = [dict(enumerate(row)) for row in counts]
    (result,) = npi.roc(weighted(tables)).results
    assert volumes_as_printed(*counts).items() <= asdict(result.volumes).items()
    chances = (
        in_order_after_breaking_ties(values) * math.prod(map(dict.get, tables, values))
        for values in product(range(3), repeat=3)
    )
    assert result.empirical == sum(chances) / 10**27
    (result,) = npi.roc(weighted(tables[:2])).results
    pairs = 999_999_990 * 999_999_995 + 7 * 4
    assert result.lower == Fraction(pairs, (10**9 + 1) ** 2)
    assert trapezoids(result.curves.empirical.points) == result.empirical
    assert result.youden.empirical.index == Fraction(999_999_985, 10**9)
    with pytest.raises(npi.InputError, match="1,000,000,000 people"):
        npi.roc(weighted([{0: 10**9, 1: 1}, {1: 1}]))


@settings(max_examples=60)
@given(two | three)
def test_the_empirical_youden_index_is_the_best_of_every_choice(groups):
    trial = enumeration.EnumeratedStudy(groups, range(len(groups)))

    def shares(choice):
        return sum(map(Fraction, trial.correct(choice), map(len, groups)))

    best, peak = max(trial.every_choice(), key=shares), only(groups).youden.empirical
    assert peak.index == shares(best) - (len(groups) == 2)
    optima = [choice for choice in trial.every_choice() if shares(choice) == shares(best)]
    assert prod(peak.correct) == max(prod(trial.correct(choice)) for choice in optima)
    assert peak.correct in map(trial.correct, optima)


def test_a_decreasing_test_has_thresholds_in_its_own_units():
    result = only([[40, 30], [20, 10]], decreasing="A")
    assert (result.lower, result.youden.lower.index) == (Fraction(4, 9), Fraction(1, 3))
    assert result.youden.upper.thresholds[0].texts == ("20", "30", "25")


def test_a_lower_index_below_zero_stays_a_number():
    result = npi.roc({"A": [[5, 5], [5, 5]]})
    (row,) = csv.DictReader(io.StringIO(result.render("csv", digits=3)))
    assert (row["youden_lower_index"], row["youden_empirical_index"]) == ("-0.333", "0")
    assert "-0.3333" in result.render(layout="long")
    assert "-1/3" in result.render(layout="long", exact=True)
    assert result.to_frame()["youden_lower_index"][0] == -1 / 3


def test_indications_for_the_whole_and_the_partial_area():
    # B wins at the top of the scale, and A over the whole of it.
    healthy = list(range(0, 40, 2))
    data = {"A": [healthy, [33] * 20], "B": [healthy, [-1] * 10 + [50] * 10]}
    result = npi.roc(data | {"C": data["A"]}, fpr=0.1)
    assert [
        (c.tests, c.indication, c.better, c.partial.indication, c.partial.better)
        for c in result.comparisons
    ] == [
        (("A", "B"), "strong", "A", "strong", "B"),
        (("A", "C"), "none", None, "none", None),
        (("B", "C"), "strong", "C", "strong", "B"),
    ]
    frame = result.to_frame()
    assert list(frame["over_B"]) == ["strong", "none", "strong"]
    assert list(frame["partial_over_A"]) == ["none", "strong", "none"]
    assert "CK, LD  better (weak)" in npi.roc(DYSTROPHY).render(layout="long")


@pytest.mark.parametrize("fpr", [0, -0.1, 1.5, "x", math.nan, [0.2]])
def test_a_false_positive_rate_must_lie_in_the_unit_interval(fpr):
    with pytest.raises(npi.InputError, match="the false-positive rate must") as caught:
        npi.roc(DYSTROPHY, fpr=fpr)
    assert caught.value.option == "fpr"


def test_three_groups_have_no_partial_auc(cli):
    run = cli("roc --dataset pbc --fpr 0.2")
    assert run.status == 2 and "--fpr gives a partial AUC, which needs 2 groups" in run.err


def test_an_area_below_a_half_has_its_note():
    (note,) = npi.roc({"A": [[3, 4], [1, 2]]}).notes
    assert "run the other way" in note


def test_all_curves_share_a_panel_and_have_the_bounds_as_areas():
    result, (_, ax) = npi.roc(DYSTROPHY, fpr=0.25), pyplot.subplots()
    assert result.plot(ax) is ax
    areas = [trapezoids(line.get_xydata()) for line in ax.lines[:2]]
    assert areas == pytest.approx([float(r.empirical) for r in result.results])
    # A band's outline runs out along the lower curve, and back along the upper.
    bands = [-np.trapezoid(*band.get_xy().T[::-1]) for band in ax.patches]
    assert bands == pytest.approx([float(r.upper - r.lower) for r in result.results])
    assert (
        ax.get_legend()
        .get_texts()[0]
        .get_text()
        .startswith("CK: AUC 0.9034 (95% CI 0.815 to 0.952)")
    )


def test_the_drawn_envelopes_have_the_outer_volumes():
    result = npi.roc(npi.datasets.load("pbc", tests="bili,albumin"))
    expected = [
        getattr(r.volumes, end) for end in ("outer_lower", "outer_upper") for r in result.results
    ]
    drawn = [ax.images[0].get_array().mean() for ax in result.plot()]
    assert drawn == pytest.approx(list(map(float, expected)))


def test_names_stay_text_in_figures():
    names, groups = [r"$\nothing$", "_hidden"], [r"$\a$", r"$\b$", r"$\c$"]
    ax = npi.roc({name: [[5, 5], [5, 5]] for name in names}).plot()
    result = npi.roc({name: [[1], [2], [3]] for name in names}, groups=groups)
    surfaces, bars = result.plot(), result.plot_bounds()
    for drawn in (ax, surfaces[0], bars):
        drawn.figure.canvas.draw()
    assert [text.get_text().partition(":")[0] for text in ax.get_legend().get_texts()[:2]] == names
    assert [surface.get_title().partition(":")[0] for surface in surfaces] == names * 2
    assert [label.get_text() for label in bars.get_yticklabels()] == names
