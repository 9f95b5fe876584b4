"""The float path never decides differently from the exact one."""

import math
import pickle
from fractions import Fraction

import numpy as np
import pytest

import npi_exact as npi
from npi_exact.core.decimals import for_people
from npi_exact.floats import estimates as precise
from npi_exact.floats.estimates import EstimatedTail
from tests.oracles import tail


def without_fractions(document):
    if isinstance(document, dict):
        return {key: without_fractions(value) for key, value in document.items() if key != "exact"}
    return list(map(without_fractions, document)) if isinstance(document, list) else document


def normal(mean, seed):
    return np.random.default_rng(seed).normal(mean, 1, 2500)


@pytest.mark.parametrize(
    ("data", "proportions", "as_double"),
    [
        ({"A": [normal(0, 1), normal(3, 2)], "B": [normal(0, 3), normal(3, 4)]}, 0.5, 1.0),
        ({"A": [normal(0, 1), normal(0, 2)], "B": [normal(0, 3), normal(0, 4)]}, 0.99, 0.0),
        (
            {"A": [np.arange(2500) * 2, np.arange(2500) * 2 + 1]}
            | {"B": [np.arange(2500) * 4, np.arange(2500) * 4 + 3]},
            0.1,
            1.0,
        ),
    ],
    ids=["products round to 1", "products underflow", "exact ties"],
)
def test_same_thresholds_indications_and_digits(data, proportions, as_double):
    exact, approximate = (
        npi.compare(data, m=2500, proportions=proportions, arithmetic=kind)
        for kind in ("exact", "float")
    )
    assert float(exact.results[0].lower) == float(approximate.results[0].lower) == as_double
    ours, expected = approximate.to_dict(), exact.to_dict()
    assert ours["approximate"] and ours["results"][0]["lower"]["exact"] is None
    for key in ("results", "comparisons"):
        assert without_fractions(ours[key]) == without_fractions(expected[key])
    assert "Approximate" in str(approximate) and "Approximate" not in str(exact)


def test_a_difference_far_below_the_precision_still_decides():
    """The first group's factor is shared, and hides the second's by hundreds of digits."""
    size = 10**7
    counts = {
        "A": [(size // 2, size), (size - 9, size)],
        "B": [(size // 2, size), (size - 10, size)],
    }
    result = npi.compare(npi.from_counts(counts), m=size, proportions=0.5, arithmetic="float")
    assert (result.comparisons[0].indication, result.comparisons[0].better) == ("weak", "A")


def test_ties_between_different_factors_are_settled_exactly():
    def estimate(n, k):
        return EstimatedTail(n, 1, 1)[k]

    assert estimate(6, 2) * estimate(6, 3) == estimate(6, 1) * estimate(6, 6) == Fraction(6, 49)
    assert (
        Fraction(6, 49) - Fraction(1, 10**80)
        < estimate(6, 2) * estimate(6, 3)
        < Fraction(6, 49) + Fraction(1, 10**80)
    )
    assert estimate(6, 0) == 0 < estimate(6, 1) < estimate(6, 7) == 1
    # Halves round to even, as on the exact path.
    assert [for_people(estimate(7, k), 2) for k in (0, 1, 3, 8)] == ["0", "0.12", "0.38", "1"]
    assert pickle.loads(pickle.dumps(estimate(6, 2))).log == pytest.approx(math.log(2 / 7))


def test_a_tie_is_settled_past_the_limit_of_the_exact_path(monkeypatch):
    """With half the intervals and an odd m, a majority is as likely as not."""
    monkeypatch.setattr(npi.limits, "EXACT_BITS", 1000)
    counts = npi.from_counts({"A": ["5000/9999", "9999/9999"]})
    with pytest.raises(npi.InputError, match="too large"):
        npi.compare(counts, m=9999, proportions=0.5)
    result = npi.compare(counts, m=9999, proportions=0.5, arithmetic="float")
    assert result.performance("A").group_bounds[0].lower == Fraction(1, 2)


@pytest.mark.parametrize(("n", "m"), [(5, 3), (400, 500), (10**7, 40)])
def test_long_floats_keep_their_stated_error(n, m):
    context = precise.context
    for k, v in [(1, m), (n, 1), (n // 2, m // 2), (n // 2, m // 2 + 1), (n // 3, m - 1), (1, 1)]:
        exact = tail(n, m, k, v)
        small = min(exact, 1 - exact)
        value = context.mpf(small.numerator) / small.denominator
        expected = -context.log(value) if small == exact else -context.log1p(-value)
        assert (
            abs(precise.minus_log_tail(n, m, k, v) / expected - 1) < precise.RELATIVE_ERROR / 2**20
        )


@pytest.mark.parametrize("m", [[1, 2], [2500, 2501]], ids=["short fractions", "estimates"])
def test_tied_thresholds_are_listed_as_on_the_exact_path(m):
    # The groups alternate, so the optimum's counts tie with their mirror image.
    data = {"A": [[*range(0, 5000, 2), 0], [*range(1, 5000, 2), 5000]], "B": [[1], [2]]}
    options = {"m": m, "proportions": 0.5, "held_out": False}
    exact, approximate = (
        npi.compare(data, arithmetic=kind, **options).render(layout="long")
        for kind in ("exact", "float")
    )
    title = "Other thresholds that reach the same maximum"
    assert title in exact
    assert (
        approximate.partition(title)[2].split("\n")[:5] == exact.partition(title)[2].split("\n")[:5]
    )
