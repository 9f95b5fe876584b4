"""The beta, normal and t distributions against SciPy's, and far tails against exact sums."""

import math

import pytest
from scipy import special, stats

from npi_exact.floats import distributions

SHAPES = [(1, 1), (0.5, 0.5), (7, 4), (1, 300), (40.5, 0.5), (70_000, 30_001), (7e8, 3e8)]
DEGREES = [1, 2, 5, 37, 1000, 10**6, 10**9, math.inf]


def precision(*parameters):
    """Logarithms of gamma functions cancel, so each tenfold parameter costs a digit."""
    return 1e-11 + 2e-14 * sum(x for x in parameters if x < math.inf)


@pytest.mark.parametrize(("a", "b"), SHAPES)
@pytest.mark.parametrize("quantile", [1e-100, 1e-12, 0.025, 0.4999, 0.5, 0.9, 1 - 1e-6])
def test_the_beta_distribution(a, b, quantile):
    beta = stats.beta(a, b)
    x = float(beta.ppf(quantile))
    found = (*distributions.log_beta_tails(a, b, x), distributions.log_beta_density(a, b, x))
    expected = beta.cdf(x), beta.sf(x), beta.pdf(x)
    assert list(map(math.exp, found)) == pytest.approx(expected, rel=precision(a, b), abs=0)


@pytest.mark.parametrize(("m", "v"), [(3000, 2100), (3000, 1), (3000, 3000), (1000, 500)])
@pytest.mark.parametrize("sixteenths", [1, 8, 15])
def test_binomial_tails_too_small_for_a_double(m, v, sixteenths):
    terms = [(16 - sixteenths) ** m]
    for i in range(m):
        terms.append(terms[-1] * (m - i) * sixteenths // ((i + 1) * (16 - sixteenths)))
    expected = [math.log(sum(part)) - m * math.log(16) for part in (terms[v:], terms[:v])]
    found = distributions.log_beta_tails(v, m - v + 1, sixteenths / 16)
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("z", [-37, -8, -1.96, 0, 0.3, 8])
def test_the_normal_distribution(z):
    assert distributions.normal_cdf(z) == pytest.approx(special.ndtr(z), rel=1e-11, abs=0)
    assert distributions.log_normal_density(z) == pytest.approx(stats.norm.logpdf(z), rel=1e-13)


@pytest.mark.parametrize("log_p", [-0.7, -3, -30, -699.9, -700.1, -746, -1e4, -1e7, -1e11])
def test_normal_quantiles_far_into_the_tail(log_p):
    found = distributions.normal_quantile_of_log(log_p)
    assert found == pytest.approx(special.ndtri_exp(log_p), rel=1e-11)


@pytest.mark.parametrize("degrees", DEGREES)
def test_students_t(degrees):
    student, rel = stats.t(degrees), precision(degrees)
    for t in (0, 0.5, -1.7, 1.96, 6, -30):
        expected = 2 * student.sf(abs(t))
        assert distributions.two_sided_p(t, degrees) == pytest.approx(expected, rel=rel, abs=0)
    assert student.sf(distributions.critical_t(degrees)) == pytest.approx(0.025, rel=rel)
