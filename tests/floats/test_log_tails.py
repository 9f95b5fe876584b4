import math

import mpmath
import pytest

from npi_exact.core.orderings import Tail
from npi_exact.floats import log_tails
from tests.oracles import tail


def exact_minus_log(count, total):
    return float(mpmath.log1p(mpmath.mpf(total - count) / count)) if count else math.inf


@pytest.mark.parametrize(("n", "m"), [(1, 1), (7, 1), (30, 100), (90, 7), (3, 600)])
def test_small_tables_against_equation_3(n, m):
    required = sorted({1, m // 2 + 1, m})
    for v, row in zip(required, log_tails.minus_log_tails(n, m, required), strict=True):
        expected = [exact_minus_log(*tail(n, m, k, v).as_integer_ratio()) for k in range(n + 2)]
        assert row.tolist() == pytest.approx(expected, rel=16 * (n + 4) * 2**-53, abs=0)


@pytest.mark.parametrize(("n", "m", "v"), [(20_000, 20_000, 14_000), (30_000, 3_000, 2)])
def test_large_tables(n, m, v):
    (row,), counts = log_tails.minus_log_tails(n, m, [v]), Tail(n, m, v)
    for k in range(1, n + 2, 499):
        expected = min(exact_minus_log(counts[k], counts.total), log_tails.CEILING)
        assert row[k] <= log_tails.plus_error_bound(expected, n)
        assert expected <= log_tails.plus_error_bound(row[k], n)
