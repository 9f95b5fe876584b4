"""What the figures of `compare` and `promise` show."""

import io

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

import npi_exact as npi
from npi_exact.report import figures as fonts

ALL = npi.datasets.load("dystrophy")
TWO = npi.datasets.load("dystrophy", tests="CK,LD")
SHARES = (0.5, 0.7)


def strip(ax, name):
    """The marks in one row of verdicts, and the places that are shaded."""
    (y,) = [text.get_position()[1] for text in ax.texts if text.get_text() == name]
    lines = [line for line in ax.lines if line.get_transform() is ax.get_xaxis_transform()]
    marks = {
        (line.get_marker(), line.get_fillstyle()): list(line.get_xdata())
        for line in lines
        if line.get_ydata()[0] == y
    }
    centres = [patch.get_center() for patch in ax.patches]
    return marks, [round(x) for x, height in centres if height == pytest.approx(y)]


def ends(collection):
    return [bar[:, 1].tolist() for bar in collection.get_segments()]


def test_both_pairs_of_bounds_and_the_verdicts_on_the_users_axes():
    _, ax = pyplot.subplots()
    assert npi.compare(TWO, m=range(1, 9), proportions=SHARES).plot(ax) is ax
    paper, held_out, *_ = ax.collections
    # At m = 1 a bound is a product of shares: 70 and 32 right, and held out 69 to 70 and 31.
    assert ends(paper)[0] == [70 * 32 / (83 * 39), 71 * 33 / (83 * 39)]
    assert ends(held_out)[0] == [69 * 31 / (83 * 39), 71 * 32 / (83 * 39)]
    marks = {("o", "full"): [1], ("o", "none"): [2, 3, 4, 5, 6, 7], ("s", "none"): [8]}
    assert strip(ax, "better") == (marks, [2, 5, 6, 7])
    assert ax.get_title() == "CK against LD"
    assert "0.5 for normal and 0.7 for carrier" in " ".join(ax.texts[-1].get_text().split())


@pytest.mark.parametrize("options", [{"held_out": False}, {"at": {"CK": 54, "LD": 200}}])
def test_no_held_out_bounds_are_drawn_where_there_are_none(options):
    ax = npi.compare(TWO, m=[1, 2], proportions=SHARES, **options).plot()
    assert (len(ax.collections), len(ax.patches)) == (2, 0)
    assert not any("held" in text.get_text() for text in ax.get_legend().get_texts())


def test_one_panel_has_all_tests_and_against_limits_its_pairs():
    ax = npi.compare(ALL, m=[1, 2, 8, 12], proportions=SHARES, against="LD").plot()
    assert len(ax.figure.axes) == 1 and len(ax.collections) == 2 * 4
    rows = [text.get_text() for text in ax.texts[:-1]]
    assert rows == ["best", "CK or LD", "H or LD", "PK or LD"]
    best = {("o", "full"): [1], ("o", "none"): [2], ("D", "none"): [8], (".", "full"): [12]}
    assert strip(ax, "best") == (best, [2])


def test_one_m_is_one_interval_per_test():
    counts = {"A": ["5/9", "5/9"], "B": ["9/9", "9/9"], "C": ["2/9", "2/9"]}
    ax = npi.compare(npi.from_counts(counts), m=1, proportions=1).plot()
    assert [tick.get_text() for tick in ax.get_xticklabels()] == ["A", "B", "C"]
    assert [ends(bar) for bar in ax.collections] == [[[0.25, 0.36]], [[0.81, 1]], [[0.04, 0.09]]]
    assert strip(ax, "against A")[0] == {("s", "full"): [1], ("o", "full"): [2]}
    assert strip(ax, "unbeaten")[0] == {("s", "full"): [1]}


def test_a_test_keeps_its_look_in_panels_of_one_scale():
    result = npi.compare(ALL, m=[1, 2], proportions=SHARES)
    axes, found = result.plot_pairs(), set()
    for ax in axes:
        keys = ax.get_legend().legend_handles
        for test, key in zip(ax.get_title().split(" against "), keys, strict=False):
            found.add((test, to_hex(key.get_color()), key.get_marker()))
    assert [len(set(column)) for column in zip(*found, strict=True)] == [4, 4, 4] and len(
        found
    ) == 4
    assert len(axes) == 6 and len({ax.get_ylim() for ax in axes}) == 1
    given = result.plot(pyplot.subplots(2, 3)[1])
    assert [ax.get_title() for ax in given] == [ax.get_title() for ax in axes]
    with pytest.raises(npi.InputError, match="6 panels"):
        result.plot(pyplot.subplots(2)[1])


def test_of_hundreds_of_tests_the_leading_ones_are_drawn():
    counts = npi.from_counts({f"t{k}": [f"{k}/300", f"{k}/300"] for k in range(1, 301)})
    ax = npi.compare(counts, m=1, proportions=1, against="t7").plot()
    names = [tick.get_text() for tick in ax.get_xticklabels()]
    assert names == [*(f"t{k}" for k in range(300, 277, -1)), "t7"]
    assert ax.get_title() == "The leading 24 of 300 tests"
    ax = npi.compare(counts, m=[1, 2], proportions=1).plot()
    keys = [text.get_text() for text in ax.get_legend().get_texts()]
    assert keys[:7] == [*(f"t{k}" for k in range(295, 301)), "range of the other 294"]


def test_a_promise_that_falls_short_held_out_is_hollow():
    # At m = 1, CK's lower probability is 0.692, and held out 0.661.
    study = npi.datasets.load("dystrophy", tests="CK")
    for probability, fill in ((0.68, "none"), (0.65, "full")):
        ax = npi.promise(study, m=1, probability=probability).plot()
        assert [line.get_fillstyle() for line in ax.lines if len(line.get_xdata())] == [fill]
        assert ends(ax.figure.axes[1].collections[1])[0][0] == 69 * 31 / (83 * 39)


def test_totals_for_one_m_take_one_panel():
    assert len(npi.totals(ALL, m=2).plot().get_xticklabels()) == 6


def drawn(name):
    """Matplotlib warns of each glyph that it lacks, and the tests make that an error."""
    ax = npi.compare({name: [[1], [2]], "B": [[1], [2]]}, m=1, proportions=1).plot()
    ax.figure.savefig(io.BytesIO(), format="png", dpi=30)
    return ax


def test_a_name_gets_a_font_that_has_it():
    name = "\N{SCRIPT CAPITAL B}\N{MATHEMATICAL BOLD SCRIPT CAPITAL A}"  # In Matplotlib's STIX.
    ax = drawn(name)
    assert ax.get_xticklabels()[0].get_text() == name and len(ax.title.get_fontfamily()) > 1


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
