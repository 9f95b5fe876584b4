"""A batch against `compare` row by row, which the laws hold to trying every threshold."""

import pickle
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.core.decimals import shortest_in_middle
from npi_exact.thresholds.methods import METHODS
from npi_exact.verify.enumeration import EnumeratedStudy
from tests.oracles import DATA, rows

KINDS = {
    "untied": lambda x: x,
    "tied": lambda x: x.round() * 1.0,
    "tenths": lambda x: x.round(1),
    "integers": lambda x: (5 * x).astype(int),
    "narrow": lambda x: x.astype(np.float32),
    "last bits": lambda x: 1 + (3 * x).round() * 2.0**-52,
    "huge": lambda x: x * 1e30,
    "at the last exact power of ten": lambda x: x * 1e23,
    "tiny": lambda x: x * 1e-22,
}


def draw(sizes, shift, seed, samples=25):
    generator = np.random.default_rng(seed)
    return [generator.normal(shift * g, 1, (samples, n)) for g, n in enumerate(sizes)]


def check(groups, decreasing=False, **options):
    runs = npi.batch(groups, decreasing=decreasing, **options)
    options |= {"decreasing": ["A"] * decreasing, "held_out": False}
    for row, run in enumerate(runs):
        (expected,) = npi.compare({"A": [group[row] for group in groups]}, **options).results
        assert run == expected.optima[0]
        assert runs.correct[row].tolist() == list(expected.correct)
        assert runs.thresholds[row].tolist() == [float(t.value) for t in expected.thresholds]
        assert (runs.lower[row], runs.upper[row]) == (float(expected.lower), float(expected.upper))
    assert (runs.count_correct(groups) == runs.correct).all()


@pytest.mark.parametrize("method", [*METHODS, "specificity=0.8", "sensitivity=0.8"])
@pytest.mark.parametrize("sizes", [(8, 8), (13, 5), (6, 6, 6), (4, 9, 5, 6)])
def test_every_method(method, sizes, seed=0):
    sizes = sizes[:2] if "=" in method else sizes
    for kind, shift, m in (("untied", 1.2, 10), ("tied", 1, 3), ("tenths", 0, 1)):
        groups = list(map(KINDS[kind], draw(sizes, shift, seed)))
        check(groups, m=m, proportions=0.6, thresholds=method)


@pytest.mark.parametrize("method", [*METHODS, "specificity=0.8"])
@pytest.mark.parametrize("sizes", [(13, 5), (6, 6, 6)])
def test_more_samples_than_are_fitted_at_once(method, sizes):
    """The few are those that `test_every_method` holds against `compare`."""
    groups = draw(sizes[:2] if "=" in method else sizes, 1.2, seed=0)
    repeated = [np.tile(group, (450, 1)) for group in groups]
    few, many = (npi.batch(g, m=10, proportions=0.6, thresholds=method) for g in (groups, repeated))
    assert many.thresholds.tolist() == few.thresholds.tolist() * 450
    assert many.lower.tolist() == few.lower.tolist() * 450
    assert many.correct.tolist() == few.correct.tolist() * 450
    assert (many.count_correct(repeated) == many.correct).all()


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("sizes", [(9, 7), (9, 8), (5, 6, 7)])
def test_every_kind_of_number_in_both_directions(kind, sizes):
    groups = list(map(KINDS[kind], draw(sizes, 1.5, seed=1)))
    check(groups, m=5, proportions=0.6)
    check(groups[::-1], m=5, proportions=0.6, decreasing=True)


def test_groups_that_lie_in_the_wrong_order():
    check(draw((9, 7), -1, seed=6), m=5, proportions=0.6, thresholds="upper")


def test_each_threshold_is_the_shortest_decimal_in_its_gap():
    generator = np.random.default_rng(7)
    low, width = generator.random((2, 3000, 1)) * 10.0 ** generator.integers(-4, 7, (3000, 1))
    runs = npi.batch([low, low + width], m=1, proportions=1)
    gaps = np.hstack([low, low + width]).astype(str)
    expected = [[float(shortest_in_middle(Fraction(a), Fraction(b), 10))] for a, b in gaps]
    assert runs.thresholds.tolist() == expected


@pytest.mark.parametrize(("shift", "proportions"), [(3, 0.1), (0, 1)])
def test_probabilities_beyond_doubles(shift, proportions):
    check(draw((700, 700), shift, seed=2, samples=40), m=5000, proportions=proportions)


def test_future_samples_and_held_out_bounds():
    groups, future = draw((6, 7, 8), 1.5, seed=3), draw((9, 9, 9), 1.5, seed=4)
    runs = pickle.loads(pickle.dumps(npi.batch(groups, m=9, proportions=0.5, held_out=True)))
    for row, counts in enumerate(runs.count_correct(future).tolist()):
        trial = EnumeratedStudy([group[row] for group in future], range(3))
        assert tuple(counts) == trial.correct(runs.thresholds[row])
        result = npi.compare({"A": [group[row] for group in groups]}, m=9, proportions=0.5)
        assert runs.held_out[row] == result.results[0].held_out


def test_memory_is_bounded_and_the_data_are_not_kept():
    groups = draw((100, 100), 1, seed=5, samples=20_000)
    tracemalloc.start()
    runs = npi.batch(groups, m=10, proportions=0.7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < groups[0].nbytes / 2
    expected = npi.compare({"A": [group[7] for group in groups]}, m=10, proportions=0.7)
    groups[0][:] = 0
    assert runs[7] == expected.results[0].optima[0]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        ([[1, 2], [3, 4]], {}, "one sample in each row"),
        ([[[1], [1, 2]], [[3], [4]]], {}, "differ in size"),
        ([[[1]], [[3], [4]]], {}, "have 1, 2 samples"),
        ([[[1]]], {}, "two or more"),
        ([[[1], [np.nan]], [[3], [4]]], {}, "group 1, row 1: nan is missing"),
        ([[[1]], [[2**60]]], {}, "too long an integer"),
        ([np.ma.masked_equal([[1, 2]], 1), [[3]]], {}, "cannot have missing"),
        ([np.float32([[1]]), [[3.0]]], {}, "all of 32"),
        ([[[1]], [[2]]], {"m": [1, 2]}, "for one m"),
        ([[[1]], [[2]]], {"thresholds": "lou"}, "unknown threshold method"),
    ],
)
def test_bad_input(data, options, message):
    with pytest.raises(npi.InputError, match=message):
        npi.batch(data, **{"m": 1, "proportions": 1} | options)


def test_the_published_simulation():
    """The paper's runs were unseeded, so its counts can only be met within their error."""
    path = DATA / "published" / "simulation.csv"
    methods = {"2-NPI-L": "lower", "2-NPI-U": "upper", "2-NPI-Y-L": "npi-youden", "2-EL": "liu"}
    printed = [row for row in rows(path) if (row["table"], row["proportion"]) == ("6", "0.6")]
    data, future = draw((10, 10), 1, 6, samples=10_000), draw((5, 5), 1, 7, samples=10_000)
    for column, method in methods.items():
        runs = npi.batch(data, m=5, proportions=0.6, thresholds=method)
        first, second = (runs.count_correct(future) >= 3).T
        for ours, row in zip(np.bincount(2 * first + second), printed, strict=True):
            assert abs(ours - int(row[column])) < 4 * (2 * ours * (1 - ours / 10_000)) ** 0.5


def test_a_batch_too_large_is_not_sent_to_a_float_path_that_it_lacks(monkeypatch):
    monkeypatch.setattr("npi_exact.limits.EXACT_BITS", 5)
    with pytest.raises(npi.InputError, match=r"take a smaller m$"):
        npi.batch([[[1, 2]], [[3, 4]]], m=100, proportions=1)
