from fractions import Fraction
from math import comb

import pytest
from hypothesis import given
from hypothesis import strategies as st

import npi_exact as npi
from npi_exact.core.orderings import Tail
from npi_exact.verify import enumeration
from tests.oracles import ROOT, rows, tail


@pytest.mark.parametrize("n", range(5))
@pytest.mark.parametrize("m", range(1, 5))
def test_all_small_cases_against_enumeration(n, m):
    for k in range(-1, n + 3):
        tails = [enumeration.at_least(v, n, m, range(1, k + 1)) for v in range(-1, m + 2)]
        assert [npi.at_least(v, n=n, m=m, intervals=k) for v in range(-1, m + 2)] == tails
        exactly = tuple(tails[i + 1] - tails[i + 2] for i in range(m + 1))
        assert npi.count_distribution(n=n, m=m, intervals=k) == exactly
    for r in range(1, m + 1):
        expected = tuple(enumeration.order_statistic(r, n, m, j) for j in range(1, n + 2))
        assert npi.order_statistic_distribution(r, n=n, m=m) == expected


@given(st.integers(1, 200), st.integers(1, 200), st.data())
def test_long_tails_in_any_order_of_asking(n, m, data):
    v = data.draw(st.integers(1, m) | st.just((m + 1) // 2))
    counts = Tail(n, m, v)
    for k in data.draw(st.lists(st.integers(0, n + 1), min_size=1, max_size=12)):
        assert Fraction(int(counts[k]), comb(n + m, n)) == tail(n, m, k, v)


@pytest.mark.parametrize("size", [10, 2000])
def test_results_are_fractions_of_plain_ints(size):
    value = npi.at_least(6, n=size, m=size, intervals=8)
    assert (type(value), type(value.numerator), type(value.denominator)) == (Fraction, int, int)
    assert value == 1 - sum(npi.count_distribution(n=size, m=size, intervals=8)[:6])


def test_the_table_that_coq_checks():
    for row in rows(ROOT / "proofs" / "values.csv"):
        quantity = row.pop("quantity")
        n, m, index, count, numerator, denominator = map(int, row.values())
        if quantity == "order_statistic":
            value = npi.order_statistic(count, n=n, m=m, interval=index)
        elif quantity == "at_least":
            value = npi.at_least(count, n=n, m=m, intervals=index)
        else:
            position, bound = quantity.split("_")
            if count and n:
                study = npi.from_counts({"test": [(index, n)] * 3})
                (result,) = npi.compare(study, m=m, proportions=Fraction(count, m)).results
                value = getattr(result.group_bounds[position == "middle"], bound)
            else:  # `compare` takes neither an empty group nor a proportion of 0.
                k = index + 1 if bound == "upper" else index - (position == "middle")
                value = npi.at_least(count, n=n, m=m, intervals=k)
        assert (value.numerator, value.denominator) == (numerator, denominator), (quantity, row)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: npi.at_least(1, n=-1, m=1, intervals=1), "n must be at least 0, not -1"),
        (lambda: npi.at_least(1, n=1, m=0, intervals=1), "m must be at least 1, not 0"),
        (lambda: npi.at_least(1.5, n=1, m=2, intervals=1), "v must be a whole number, not 1.5"),
        (lambda: npi.order_statistic(3, n=1, m=2, interval=1), "r must be at most 2, not 3"),
        (lambda: npi.order_statistic(0, n=1, m=2, interval=1), "r must be at least 1, not 0"),
        (lambda: npi.order_statistic(1, n=1, m=2, interval=3), "interval must be at most 2"),
        (lambda: npi.order_statistic(1, n=1, m=2, interval=0), "interval must be at least 1"),
        (lambda: npi.order_statistic_distribution(3, n=1, m=2), "r must be at most 2"),
        (lambda: npi.order_statistic_distribution(0, n=1, m=2), "r must be at least 1"),
        (lambda: npi.order_statistic_distribution(1, n=10**7 + 1, m=1), "n must be at most 10,0"),
        (lambda: npi.count_distribution(n=1, m=10**7 + 1, intervals=1), "m must be at most 10,0"),
        (lambda: npi.at_least(1, n=1, m=10**9 + 1, intervals=1), "m must be at most 1,000,0"),
        (lambda: npi.at_least(1, n=2**63 - 1, m=1, intervals=1), "too large for exact"),
        (lambda: npi.at_least(1, n=10**7, m=10**7, intervals=1), "float path"),
        (lambda: npi.count_distribution(n=10**6, m=10**6, intervals=1), "float path"),
        (lambda: npi.order_statistic_distribution(1, n=10**6, m=10**6), "float path"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(npi.InputError, match=message):
        call()
