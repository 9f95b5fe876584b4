"""Slow, plain routes to expected values. They share no code with the package."""

import csv
from fractions import Fraction
from functools import cache
from math import comb
from pathlib import Path

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "files"


@cache
def tail(n, m, k, v):
    """Equation (3) as printed."""
    if k <= 0 or k > n:
        return Fraction(k > n)
    terms = (comb(k - 1 + i, i) * comb(n - k + m - i, m - i) for i in range(v, m + 1))
    return Fraction(sum(terms), comb(n + m, n))


def rows(path):
    with path.open(newline="") as file:
        return list(csv.DictReader(file))
