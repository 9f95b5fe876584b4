from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

import npi_exact as npi


@pytest.mark.parametrize("form", [list, np.array, np.float32, lambda x: list(map(str, x))])
def test_every_form_of_data_gives_the_counts_of_intervals(form):
    random = np.random.default_rng(0)
    for _ in range(100):
        tenths = sorted(random.integers(0, 12, 6).tolist())
        a, b, c, d = sorted(random.integers(0, 12, 4).tolist())
        # An interval is stood for by its multiples of 1/20.
        ends = pairwise([-1, *tenths, 13])
        tied = {2 * t for t in tenths if tenths.count(t) > 1}
        intervals = [{*range(2 * x + 1, 2 * y), *tied & {2 * x, 2 * y}} for x, y in ends]
        region = {*range(2 * a, 2 * b), *range(2 * c + 1, 2 * d + 1)}
        data = form([t / 10 for t in reversed(tenths)])
        found = npi.next_in([f"[{a}/10, {b}/10)", f"({c}/10, {d}/10]"], data=data)
        assert found.lower == Fraction(sum(each <= region for each in intervals), 7)
        assert found.upper == Fraction(sum(bool(each & region) for each in intervals), 7)
        interval = npi.prediction_interval(1, data=data, m=1, level="5/7")
        assert (interval.low * 10, interval.high * 10) == (tenths[0], tenths[-1])
