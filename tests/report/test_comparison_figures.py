"""What the figures of the bounds show."""

import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex
from scipy.stats import binomtest

import npi_exact as npi
from npi_exact.report import figures as fonts

ALL = npi.datasets.load("dystrophy")
TWO = npi.datasets.load("dystrophy", tests="CK,LD")
SHARES = (0.5, 0.7)


def rows(ax):
    """From the top down, each row's name and the ends of what is drawn on it."""
    assert ax.yaxis_inverted()
    lines = [line for line in ax.lines if line.get_linestyle() != ":"]
    return [
        (name.get_text(), [list(a.get_xdata()) for a in lines if round(a.get_ydata()[0]) == y])
        for y, name in enumerate(ax.get_yticklabels())
    ]


def ends(*bounds):
    return [[float(own.lower), float(own.upper)] for own in bounds]


def texts(ax):
    return [text.get_text() for text in ax.texts[:-1]]


def test_one_m_is_one_interval_for_each_test_with_the_best_on_top():
    counts = {"A": ["5/9", "5/9"], "B": ["9/9", "9/9"], "C": ["2/9", "2/9"]}
    result = npi.compare(npi.from_counts(counts), m=1, proportions=1, held_out=False)
    ax = result.plot()
    assert rows(ax) == [("B", [[0.81, 1]]), ("A", [[0.25, 0.36]]), ("C", [[0.04, 0.09]])]
    assert not texts(ax)
    assert [key.get_text() for key in ax.get_legend().get_texts()] == ["NPI bounds"]


def test_held_out_bounds_share_their_tests_row_on_the_users_axes():
    _, ax = pyplot.subplots()
    result = npi.compare(TWO, m_per_group=(3, 5), proportions=SHARES)
    assert result.plot(ax) is ax
    assert dict(rows(ax)) == {r.test: ends(r, r.held_out, r.interval) for r in result.results}
    assert ax.get_title() == "CK against LD" and "m = (3, 5)" in ax.texts[-1].get_text()


def test_verdicts_at_one_m_are_written_beside_the_rows():
    counts = {"A": ["50/90"] * 2, "B": ["88/90"] * 2, "C": ["48/90"] * 2}
    result = npi.compare(npi.from_counts(counts), m=1, proportions=1, against="A")
    expected = ["better than A: strong, significant", "worse than A: strong, not significant"]
    assert texts(result.plot(verdicts=True)) == expected
    result = npi.compare(ALL, m=1, proportions=SHARES, against="CK")
    assert [v.tests[1] for v in result.comparisons if v.firm] == ["H", "PK"]
    expected = [
        f"worse than CK: strong, {word}" for word in ("not significant", *["significant"] * 2)
    ]
    assert texts(result.plot(verdicts=True)) == expected


def test_a_sweep_is_a_named_band_for_each_test_and_nothing_else():
    result = npi.compare(ALL, m=[3, 1, 2], proportions=SHARES)
    ax = result.plot()
    assert len(ax.collections) == 4 and {line.get_marker() for line in ax.lines} == {"None"}
    for test, lower, upper in zip(ALL.tests, ax.lines[::2], ax.lines[1::2], strict=True):
        expected = ends(*(result.performance(test, m) for m in (1, 2, 3)))
        assert np.transpose([lower.get_ydata(), upper.get_ydata()]).tolist() == expected
        (name,) = (text for text in ax.texts if text.get_text() == test)
        assert name.xy == pytest.approx((3, np.mean(expected[-1])))
    assert len({line.get_linestyle() for line in ax.lines}) > 1


def test_a_strip_has_each_verdict_and_underlines_the_firm_ones():
    result = npi.compare(npi.datasets.load("dystrophy", tests="CK,H"), m="1..3", proportions=SHARES)
    close = npi.compare(TWO, m=range(1, 14), proportions=SHARES)
    assert {v.indication for v in close.comparisons} == {"strong", "weak", "none"}
    assert any(v.firm for v in result.comparisons)
    for own in (result, close):
        expected, shapes = set(), dict(zip(own.study.tests, "os", strict=True))
        for v in own.comparisons:
            expected.add((v.m[0], shapes.get(v.better, "."), v.indication == "weak"))
            expected |= {(v.m[0], "_", False)} if v.firm else set()
        marks = own.plot(verdicts=True).lines[4:]
        found = {(x, a.get_marker(), a.get_mfc() == "white") for a in marks for x in a.get_xdata()}
        assert found == expected


def test_against_limits_the_strips(cli):
    ax = npi.compare(ALL, m=[1, 2], proportions=SHARES, against="LD").plot(verdicts=True)
    assert texts(ax)[4:] == ["first", "CK or LD", "H or LD", "PK or LD"]
    line = "compare --counts A=9/9,8/9 --counts B=5/9,5/9 -m 1,2 --proportions 1"
    assert cli(f"{line} --plot a.svg --plot-kind verdicts").status == 0


def test_a_test_keeps_its_look_in_panels_of_one_scale():
    result = npi.compare(ALL, m=[1, 2], proportions=SHARES)
    axes = result.plot_pairs()
    found = {
        (test, to_hex(line.get_color()))
        for ax in axes
        for test, line in zip(ax.get_title().split(" against "), ax.lines[::2], strict=True)
    }
    assert len(found) == len({colour for _, colour in found}) == 4
    for ax in (npi.roc(ALL).plot_bounds(), npi.accuracy(ALL).plot()[0]):
        bars = [to_hex(line.get_color()) for line in ax.lines if line.get_linewidth() == 5]
        assert set(zip(dict(rows(ax)), bars, strict=True)) == found
    assert len(axes) == 6 and len({ax.get_ylim() for ax in axes}) == 1
    given = result.plot(pyplot.subplots(2, 3)[1])
    assert [ax.get_title() for ax in given] == [ax.get_title() for ax in axes]
    with pytest.raises(npi.InputError, match="6 panels"):
        result.plot(pyplot.subplots(2)[1])


def test_of_hundreds_of_tests_the_leading_ones_are_drawn():
    counts = npi.from_counts({f"t{k}": [f"{k}/300", f"{k}/300"] for k in range(1, 301)})
    ax = npi.compare(counts, m=1, proportions=1, against="t7").plot()
    assert list(dict(rows(ax))) == [*(f"t{k}" for k in range(300, 277, -1)), "t7"]
    assert ax.get_title() == "The leading 24 of 300 tests"
    ax = npi.compare(counts, m=[1, 2], proportions=1).plot()
    assert texts(ax) == [f"t{k}" for k in range(295, 301)]
    assert min(np.diff([text.xyann[1] for text in ax.texts[:-1]])) > 0.06


def test_tiny_probabilities_get_a_logarithmic_scale():
    counts = npi.from_counts({"A": ["50/99"] * 2, "B": ["20/99"] * 2})
    result = npi.compare(counts, m=30, proportions=1)
    ax = result.plot()
    left, right = ax.get_xlim()
    assert ax.get_xscale() == "log"
    assert 0 < left < result.results[1].lower < result.results[0].upper < right < 1e-10


def test_a_promise_is_drawn_with_its_bounds_or_over_m():
    result = npi.promise(TWO, m=20, probability=0.6)
    assert dict(rows(result.plot())) == {
        f"{p.performance.test}: {float(p.proportion)}": ends(r, r.held_out, r.interval)
        for p in result.results
        for r in [p.performance]
    }
    result = npi.promise(npi.from_counts({"A": ["8/9"] * 2}), m=[1, 4], probability=0.7)
    none, some = result.results
    assert none.proportion is None
    assert result.plot().lines[0].get_ydata().tolist() == [0, some.proportion]


def test_totals_show_either_test_ahead():
    counts = {"A": ["8/10"] * 2, "B": ["6/10"] * 2}
    forward, backward = (
        npi.totals(npi.from_counts({test: counts[test] for test in order}), m=3)
        for order in ("AB", "BA")
    )
    assert rows(forward.plot()) == [
        ("A more than B", ends(forward.comparisons[0].greater)),
        ("B more than A", ends(backward.comparisons[0].greater)),
    ]


def test_accuracy_has_a_row_for_each_event():
    ax, *_ = npi.accuracy(npi.from_counts({"A": ["6/9", "4/5"]}), m=2, proportions=1).plot()
    interval = pytest.approx(tuple(binomtest(4, 5).proportion_ci()))
    assert rows(ax) == [
        ("A, next individual", [[4 / 6, 5 / 6], interval, [4 / 5]]),
        ("A, at least 2 of 2", [[10 / 21, 15 / 21]]),
    ]


def drawn(name):
    """Matplotlib warns of each glyph that it lacks, and the tests make that an error."""
    ax = npi.compare({name: [[1], [2]], "B": [[1], [2]]}, m=1, proportions=1).plot()
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


def test_a_name_gets_a_font_that_has_it():
    name = "\N{SCRIPT CAPITAL B}\N{MATHEMATICAL BOLD SCRIPT CAPITAL A}"  # In Matplotlib's STIX.
    ax = drawn(name)
    assert ax.get_yticklabels()[0].get_text() == name and len(ax.title.get_fontfamily()) > 1


def test_a_name_that_no_font_has_gets_one_note(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(fonts, "_family_with", lambda character: None)
    with pytest.warns(fonts.MissingFont) as caught:
        assert drawn("铁蛋白").get_title() == r"\u94c1\u86cb\u767d against B"
    assert len(caught) == 1
    (tmp_path / "a.csv").write_text("g,铁蛋白,b\nh,1,1\nd,2,2\n", encoding="utf-8")
    for command in ("compare -m 1 --proportions 1", "roc", "roc --plot-kind bounds"):
        run = cli(f"{command} a.csv --group g --order h,d --tests 铁蛋白,b --plot a.svg")
        assert run.status == 0 and run.err.count("\n") == 1 and "No installed font" in run.err


def test_thresholds_share_their_scale():
    result = npi.compare(npi.datasets.load("pbc"), m=10, proportions=0.4)
    tops = [ax.collections[0].norm.vmax for ax in result.plot_thresholds()]
    assert np.allclose(tops, float(max(performance.lower for performance in result.results)))


@pytest.mark.parametrize("m", [1, "1..2"])
def test_long_names_leave_room_for_the_panel(m):
    name = "Creatine kinase in serum at the second visit (U/l), adjusted for age, assay"
    counts = npi.from_counts({f"{name} {k}": [f"{k}/4", "3/4"] for k in (1, 2, 3)})
    ax = npi.compare(counts, m=m, proportions=1).plot()
    ax.figure.draw_without_rendering()
    assert min(ax.get_position().size) > 0.3
