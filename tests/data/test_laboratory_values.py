"""Results as laboratories write them, and value labels, whose codes are no ranks."""

import io
from fractions import Fraction

import numpy as np
import pandas
import pyreadstat
import pytest

import npi_exact as npi
from npi_exact.data.cells import Array
from npi_exact.data.formats.frames import with_labels
from tests.data.reading import read, refused, table

pytestmark = pytest.mark.usefixtures("either_route")
OPTIONS = {"group": "g", "order": "h,d", "tests": "x"}


def auc(study):
    return npi.roc(study).results[0].empirical


def pairwise_auc(healthy, diseased):
    wins = sum(2 * (d > h) + (d == h) for h in healthy for d in diseased)
    return Fraction(wins, 2 * len(healthy) * len(diseased))


def frame_of(healthy, diseased):
    groups = ["h"] * len(healthy) + ["d"] * len(diseased)
    return pandas.DataFrame({"g": groups, "x": [*healthy, *diseased]})


@pytest.fixture(params=["text", "frame", "lists"])
def make(request):
    return {
        "text": lambda h, d, **options: read(table(h, d), **options),
        "frame": lambda h, d, **options: npi.read(frame_of(h, d), **OPTIONS, **options),
        "lists": lambda h, d, **options: npi.study({"x": [h, d]}, groups=["h", "d"], **options),
    }[request.param]


@pytest.mark.parametrize(
    ("healthy", "diseased", "options", "ranks"),
    [
        (["Und", 36.5], [22, 38, "und"], {"above": "Und", "decreasing": "x"}, ([0, 2], [3, 1, 0])),
        (["none", -3], ["-", 2], {"below": "none,-"}, ([0, 1], [0, 2])),
        (["neg", "neg"], ["neg", 2], {"below": {"x": "neg"}}, ([0, 0], [0, 1])),
        ([999.0, 1.0], [2.0, 1000.0], {"below": 999}, ([0, 1], [2, 3])),
        (["<LOD", "< loq", 1], [">ULOQ", 1, "<LOD"], {}, ([0, 0, 1], [2, 1, 0])),
        (["<LOD", "<LOD"], [">ULOQ", "<LOD"], {}, ([0, 0], [1, 0])),
        (["ND", 0.7], ["<0.5", 0.2], {"below": "ND"}, ([0, 1], [0, 0])),
        (["≤0.1", 0.3, 400], ["≧400", "< 0.1", 0.1], {}, ([0, 1, 2], [2, 0, 0])),
        (["\uff1c1", "<=0.5"], [1, ">=7"], {}, ([0, 0], [1, 2])),
        (["<5", "<5", "≥5"], ["≥5", 6], {}, ([0, 0, 1], [1, 1])),
        (["<0.5", 0.3, 0.7], [0.4, 0.5, 1.2], {}, ([0, 0, 2], [0, 1, 3])),
        (["<1:10", "1:80"], ["1/320", "1:1280", "1:40"], {}, ([0, 2], [3, 4, 1])),
        (["neg", "1:80"], [0, "1:160"], {"below": "neg,0"}, ([0, 1], [0, 2])),
        (["5%", "<1 %"], ["12.5%", "4%"], {}, ([2, 0], [3, 1])),
        (["N", "N", "Y"], ["Y", "y", "N"], {}, ([0, 0, 1], [1, 1, 0])),
    ],
)
def test_results_have_their_order(make, healthy, diseased, options, ranks):
    study = make(healthy, diseased, **options)
    assert auc(study) == pairwise_auc(*ranks)
    # The reported threshold, typed back in, and `classify` both give the reported counts.
    result = npi.compare(study, m=1, proportions=1)
    best = result.performance("x")
    typed = npi.compare(study, m=1, proportions=1, at={"x": best.thresholds[0].texts[2]})
    assert typed.performance("x").correct == best.correct
    if not study.tests["x"].grades:
        found = result.classify("x", healthy).count("h"), result.classify("x", diseased).count("d")
        assert found == best.correct


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        (["Und", 1], {}, ("'Und'", "below=", "above=", "missing=")),
        ([">LOD", 1], {}, ("'>LOD'", "below=")),
        (["5%", 0.07], {}, ("'0.07' stands among percentages",)),
        (["1:40", "80"], {}, ("'80' stands among titres",)),
        (["1:40", "1:1.280"], {}, ("'1:1.280' stands among titres",)),
        (["1/40", "1/80"], {}, ("a titre or a fraction", "levels=")),
        (["≤5", "≥5"], {}, ("their order is unknown",)),
        (["ND", 1], {"below": "ND", "above": "nd"}, ("both below= and above=",)),
        (["ND", 1], {"below": "ND", "missing": "ND"}, ("both missing= and below=",)),
    ],
)
def test_doubt_is_an_error(make, cells, options, message):
    with refused(*message):
        make(cells[:1], cells[1:], **options)


def test_notes(make):
    assert "2 measured value(s) of x" in make(["<0.5", 0.3], [0.4, 0.5]).notes[1]
    assert "No result of x is one of the words" in make([1.0], [2.0], below="ND").notes[0]
    assert "1:40 is read as 40" in make(["1:40"], ["1:80"]).notes[0]


def test_a_word_lies_beyond_any_threshold_but_a_limit_does_not(make):
    study = make(["Und", 36], [22, 38], above="Und", decreasing="x")
    result = npi.compare(study, m=1, proportions=1, at={"x": 40})
    assert result.performance("x").correct == (1, 2)
    assert result.classify("x", ["und", 39]) == ["h", "d"]
    with refused("either side"):
        npi.compare(make([1], ["≥400"]), m=1, proportions=1, at={"x": 400})


def test_new_results_are_read_as_the_study_was(make):
    result = npi.compare(make([1, 2, 999], [8, 9], missing=[999]), m=1, proportions=1)
    for values in ([999, 1, 9], np.array([999.0, 1, 9]), ["999.0", "<LOD", "≥9"]):
        assert result.classify("x", values) == [None, "h", "d"]
    for values in (np.ones((2, 2)), [[1, 2]]):
        with refused("as a list"):
            result.classify("x", values)
    result = npi.compare(make(["1:40"], ["1:320"]), m=1, proportions=1, at={"x": "1:80"})
    assert result.classify("x", ["1/80", "1:160", "<1:10"]) == ["h", "d", "h"]


def test_averages_keep_words_and_codes():
    text = "g,p,x\nh,1,ND\nh,1,ND\nh,2,999\nh,2,1\nd,3,2\nd,3,4"
    study = read(text, person="p", average=True, below="ND", missing="x=999")
    result = npi.compare(study, m=1, proportions=1)
    assert result.classify("x", ["ND", 999, 3]) == ["h", None, "d"]


def test_shared_levels_pass_over_a_binary_test():
    text = "g,x,y\nh,no,no\nh,no,+\nd,yes,++\nd,no,+"
    results = npi.roc(read(text, tests="x,y", levels="no,+,++")).results
    assert [result.empirical for result in results] == [Fraction(3, 4), Fraction(7, 8)]


@pytest.fixture(params=["dta", "sav", "read_stata"])
def labelled(request, tmp_path):
    def make(healthy, diseased, labels, **options):
        write = pyreadstat.write_sav if request.param == "sav" else pyreadstat.write_dta
        path = tmp_path / "labelled"
        write(frame_of(healthy, diseased), path, variable_value_labels={"x": labels})
        file = io.BytesIO(path.read_bytes())
        source = pandas.read_stata(file) if request.param == "read_stata" else file
        return npi.read(source, **OPTIONS, **options)

    return make


def test_labels_that_are_numbers(labelled):
    study = labelled([3, 4], [1, 2, 4], {1: "110", 2: "12", 3: "2", 4: "3.5"})
    assert auc(study) == pairwise_auc([2, 3.5], [110, 12, 3.5])


@pytest.mark.parametrize(
    ("labels", "advice", "ranks"),
    [
        ({1: "high", 2: "low", 3: "medium"}, {"levels": "low,medium,high"}, ([2, 0], [0, 1])),
        ({1: "Not detected", 2: "Detected", 3: "Invalid"}, {"missing": "Invalid"}, ([0, 1], [1])),
        ({1: "Negative", 2: "Positive", 3: "Spoilt"}, {"missing": "Spoilt"}, ([0, 1], [1])),
        ({3: "not measured"}, {"missing": "not measured"}, ([1, 2], [2])),
        ({1: "no pain", 3: "worst"}, {"below": "no pain", "above": "worst"}, ([1, 2], [2, 3])),
    ],
)
def test_a_code_is_not_a_rank(labelled, labels, advice, ranks):
    with refused("levels=", "missing="):
        labelled([1, 2], [2, 3], labels)
    assert auc(labelled([1, 2], [2, 3], labels, **advice)) == pairwise_auc(*ranks)


def test_labels_whose_words_agree_with_their_codes(labelled):
    study = labelled([1, 2], [2, 3], {1: "mild", 2: "moderate", 3: "severe"})
    assert auc(study) == Fraction(7, 8)


def test_a_labelled_nan_has_no_place_in_the_order():
    labels = {3.0: "severe", np.nan: "refused", 1.0: "mild", 2.0: "moderate"}
    order = with_labels(Array(np.array([1.0, 3.0])), labels, []).order
    assert list(map(str, order)) == ["mild", "moderate", "severe"]


@pytest.mark.parametrize(
    "order",
    [
        ["a", "b", "c"],
        ["3", "2", "1"],
        ["high", "medium", "low"],
        [3, 1, 2],
        ["0", "1", "2+"],
        ["neg", "pos", "strongly pos"],
    ],
)
def test_an_order_that_the_user_made_is_kept(order):
    frame = frame_of(order[:2], order[1:])
    frame["x"] = pandas.Categorical(frame["x"], order, ordered=True)
    assert auc(npi.read(frame, **OPTIONS)) == Fraction(7, 8)
