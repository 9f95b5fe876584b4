"""Implementations with a planted mistake, which `check` must name."""

import json
import math
from fractions import Fraction
from itertools import product

import pytest

from npi_exact import verify
from npi_exact.verify.judging import wrong_values
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.reference_values import Problem
from tests.verify.plain_criterion import by_group, criterion, largest, rising, scorer
from tests.verify.plain_values import ROUTES


def auc(row, ties, extra):
    pairs = sum(x < y or (ties and x == y) for x, y in product(*rising(row)))
    return Fraction(pairs, math.prod(n + extra for n in by_group(row, "n")))


def at_youdens_thresholds(row):
    """Planted only where the optimum is unique, as a tie may be broken either way."""
    _, optima = largest("youden", rising(row), (), ())
    if len(optima) > 1:
        return ROUTES["search_lower"](row)
    return scorer("lower", by_group(row, "n"), *criterion(row))(*optima)


def swapped(quantity, **cells):
    return lambda row: ROUTES[quantity](row | cells)


PLANTED = [
    ("auc_lower", lambda row: auc(row, ties=True, extra=1), "ties counted as in order"),
    ("auc_lower", lambda row: auc(row, ties=False, extra=0), "a missing n + 1"),
    ("auc_upper", ROUTES["auc_empirical"], "the empirical area"),
    ("vus_lower", ROUTES["outer_vus_lower"], "the outer volume"),
    ("paired_total_lower", swapped("paired_total_lower", or_equal="1"), "equal totals counted"),
    ("independent_total_upper", ROUTES["independent_total_lower"], "swapped bounds"),
    ("search_lower", at_youdens_thresholds, "the thresholds of the youden method"),
    ("inside_upper", ROUTES["upper"], "an off-by-one interval in group 2"),
    ("group_lower", swapped("group_lower", group="1"), "s for s - 1 in a middle group"),
]


@pytest.mark.parametrize(("quantity", "implementation", "mistake"), PLANTED)
def test_the_mistake_is_named_most_often(quantity, implementation, mistake, tmp_path):
    rows = verify.reference(quantities=quantity, n="7,9,12", m=4, proportions="0.5,0.75")
    rows += verify.reference(quantities=quantity)
    (tmp_path / "mine.json").write_text(
        json.dumps({"schema": 1, "values": [r | {"value": float(implementation(r))} for r in rows]})
    )
    named = [d.likely_mistake for d in verify.check(tmp_path / "mine.json").disagreements]
    assert max(named, key=named.count) == mistake


@pytest.mark.parametrize("name", QUANTITIES)
def test_some_mistake_changes_a_standard_value(name):
    problems = (Problem(QUANTITIES[name], row) for _, row in QUANTITIES[name].standard_cases())
    assert any(value != p.exact for p in problems for _, value in wrong_values(p))
