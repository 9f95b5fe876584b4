"""`verify.run` on a user's function for a quantity."""

import math
from fractions import Fraction
from itertools import product

import pytest

import npi_exact as npi
from npi_exact import verify
from npi_exact.verify.quantities import QUANTITIES
from npi_exact.verify.reference_values import Problem
from tests.oracles import tail
from tests.verify.plain_criterion import counts_at, every_cut
from tests.verify.plain_values import ROUTES

OWN_CALLS = ("order_statistic", "at_least", "indication")


def auc_lower(data, ties=False):
    pairs = sum(x < y or (ties and x == y) for x, y in product(*data))
    return Fraction(pairs, math.prod(len(group) + 1 for group in data))


@pytest.mark.parametrize("name", [name for name in QUANTITIES if name not in OWN_CALLS])
def test_any_quantity_can_be_put_to_the_test(name):
    (outcome,) = verify.run(**{name: lambda **inputs: -7}).outcomes
    assert outcome.law.name == name and "it gave value -7, not" in outcome.reason
    assert set(outcome.counterexample) == {column.keyword for column in QUANTITIES[name].inputs}


@pytest.mark.parametrize(
    "name", ["vus_lower", "partial_auc_upper", "map_cells_won", "paired_total_lower", "promise"]
)
def test_a_plain_implementation_holds_on_generated_cases(name):
    def plain(**inputs):
        return ROUTES[name](Problem(QUANTITIES[name], inputs).cells)

    (outcome,) = verify.run(**{name: plain}, effort=20).outcomes
    assert outcome.reason is None and outcome.cases >= len(outcome.law.examples) + 20


def test_a_mistake_is_named():
    assert not verify.run(auc_lower=lambda data: auc_lower(data), effort=20).broken
    report = verify.run(auc_lower=lambda data: auc_lower(data, ties=True))
    assert "ties counted as in order" in report.broken["auc_lower"].reason


def test_with_a_tolerance_proportions_come_as_floats():
    def group_upper(correct, n, m, proportions, group):
        g = group - 1
        return tail(n[g], m[g], correct[g] + 1, math.ceil(proportions[g] * m[g]))

    assert not verify.run(group_upper=group_upper, effort=20).broken
    report = verify.run(group_upper=group_upper, tolerance=1e-9)
    assert "a float ceiling" in report.broken["group_upper"].reason


def test_a_searchs_thresholds_are_judged_and_the_latest_optimum_is_right():
    def youden(data, decreasing, shift=0):
        sign = -1 if decreasing else 1
        data = [sorted(sign * x for x in group) for group in data]
        n = list(map(len, data))
        value, cuts = max((sum(map(Fraction, counts_at(data, c), n)), c) for c in every_cut(data))
        thresholds = [sign * cut + shift for cut in cuts]
        return {"value": value, "correct": counts_at(data, cuts), "thresholds": thresholds}

    assert not verify.run(search_youden=youden, effort=10).broken
    report = verify.run(search_youden=lambda **inputs: youden(**inputs, shift=999))
    assert "it gave thresholds" in report.broken["search_youden"].reason


@pytest.mark.parametrize(
    ("functions", "message"),
    [
        ({"auc_lowr": auc_lower}, "did you mean 'auc_lower'"),
        ({"auc_lower": lambda x, y: 0}, r"must take the call f\(data=...\)"),
    ],
)
def test_bad_input(functions, message):
    with pytest.raises(npi.InputError, match=message):
        verify.run(**functions)
