"""Each law of a new study fails for a fault that is planted in the package."""

import pytest

from npi_exact import verify
from npi_exact.core import rejections


def ties_in_favour(right):
    return lambda x, y: ([0, *x.searchsorted(y, "right").tolist()], right(x, y)[1])


def no_x_below(right):
    return lambda x, y: (right(x, y)[0], [k - 1 for k in right(x, y)[1]])


def level_halved(right):
    return lambda *given: right(*given[:-1], given[-1] / 2)


def zeros_positive(right):
    return lambda values, *rest: right(2 * values + 1, *rest)


def one_more_interval(right):
    return lambda n, k, rest: right(n, min(k + 1, n), rest)


@pytest.mark.parametrize(
    ("law", "function", "fault"),
    [
        ("sign-tests-count-orderings", "binomial_critical_values", level_halved),
        ("sign-tests-count-orderings", "mcnemar", level_halved),
        ("rank-tests-count-orderings", "x_ends_below", ties_in_favour),
        ("signed-ranks-count-orderings", "signed_rank", zeros_positive),
        ("precedence-is-an-event", "x_ends_below", no_x_below),
        ("rank-sum-symmetry", "x_ends_below", no_x_below),
        ("least-study-size", "binomial_rejections", one_more_interval),
        ("least-study-size", "limit_of_rejection", one_more_interval),
    ],
)
def test_a_planted_fault_breaks_the_law(law, function, fault, monkeypatch):
    monkeypatch.setattr(rejections, function, fault(getattr(rejections, function)))
    assert ", not " in verify.run(laws=law, seed=1, effort=100).broken[law].reason
