"""The delta method, for a smooth function of each group's proportion correctly classified.

A person's influence value is 1 if they are classified correctly, times the function's slope in
their group's proportion. `wald` explains the variance that follows. Applying this to the
probability of meeting NPI's criterion is ours.

Agresti, A. and Caffo, B. (2000). Simple and effective confidence intervals for proportions and
differences of proportions result from adding two successes and two failures. The American
Statistician 54, 280-288.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from npi_exact.core.criterion import Criterion
from npi_exact.core.leads import Paired
from npi_exact.core.own_criterion import AnyCriterion, OwnCriterion
from npi_exact.floats import distributions
from npi_exact.floats.distributions import critical_t, normal_cdf
from npi_exact.floats.tails import Floats
from npi_exact.stats import wald
from npi_exact.stats.confidence import ConfidenceInterval


class Tangent(NamedTuple):
    """A function's `value` at some proportions, and its `slopes` in each."""

    value: float
    slopes: Sequence[float]


SmoothFunction: TypeAlias = Callable[[Sequence[float]], Tangent]


@dataclass(frozen=True)
class WeightedSum:
    """A weighted sum of the proportions. With equal weights it is Youden's index, plus 1."""

    weights: tuple[float, ...]

    def __call__(self, proportions: Sequence[float]) -> Tangent:
        return Tangent(sum(map(mul, self.weights, proportions)), self.weights)


def criterion_probit(criterion: AnyCriterion) -> SmoothFunction:
    """The probit of the probability of meeting a criterion, as a function of the proportions."""
    if isinstance(criterion, OwnCriterion):
        return OwnCriterionProbit(criterion)
    return CriterionProbit(criterion)


@dataclass(frozen=True)
class CriterionProbit:
    """The probit of the probability of meeting a criterion. On this scale errors are near normal.

    With the true proportion p, a group meets it with the probability P(Binomial(m, p) >= v). That
    is the distribution function of Beta(v, m - v + 1) at p, so its slope is that density. For a
    large m these probabilities underflow, so all is done in logarithms.
    """

    criterion: Criterion

    def __call__(self, proportions: Sequence[float]) -> Tangent:
        """The probit at these true proportions, and its slope in each."""
        betas = [(v, m - v + 1, p) for m, v, p in zip(*self.criterion, proportions, strict=True)]
        log_met, log_missed = zip(*(distributions.log_beta_tails(*b) for b in betas), strict=True)
        log_all_met, likeliest_miss = sum(log_met), max(log_missed)
        if likeliest_miss < -30:  # So near 1, the groups' chances of missing simply add.
            ratios = (math.exp(missed - likeliest_miss) for missed in log_missed)
            probit = -distributions.normal_quantile_of_log(likeliest_miss + math.log(sum(ratios)))
        elif log_all_met > -math.log(2):
            probit = -distributions.normal_quantile_of_log(math.log(-math.expm1(log_all_met)))
        else:
            probit = distributions.normal_quantile_of_log(log_all_met)
        # By the chain rule: the other groups' product, times the beta density, over phi(probit).
        log_scale = log_all_met - distributions.log_normal_density(probit)
        slopes = [
            math.exp(log_scale - met + distributions.log_beta_density(*beta))
            for met, beta in zip(log_met, betas, strict=True)
        ]
        return Tangent(probit, slopes)


@dataclass(frozen=True)
class OwnCriterionProbit:
    """The probit of the probability of meeting a researcher's own criterion, with binomial counts.

    The slope in a group's p is m times the probability that one of its people is pivotal: that the
    others' diagnoses meet the criterion with that person correct, and not without (Russo's
    formula).
    """

    criterion: OwnCriterion

    def __call__(self, proportions: Sequence[float]) -> Tangent:
        """The probit at these true proportions, and its slope in each."""
        criterion = self.criterion
        if criterion.is_constant:  # Its probit is infinite, and no proportion can change it.
            return Tangent(0, [0] * len(proportions))
        # Sum, over the other groups' counts, their probability times that of the last group
        # reaching the least count that then meets the criterion, or staying below it.
        by_count = list(map(distributions.log_binomial_masses, criterion.m, proportions))
        of_others, last = sum(np.ix_(*by_count[:-1])), by_count[-1]
        at_least = np.append(np.logaddexp.accumulate(last[::-1])[::-1], -np.inf)
        below = np.append(-np.inf, np.logaddexp.accumulate(last))
        log_met, log_missed = (
            _log_sum(of_others + tail[criterion.least_of_last]) for tail in (at_least, below)
        )
        probit = distributions.normal_quantile_of_log(min(log_met, log_missed))
        probit *= 1 if log_met < log_missed else -1
        slopes = []
        for group, (m, p) in enumerate(zip(criterion.m, proportions, strict=True)):
            pivotal = criterion.pivotal[group]
            # m P(i of m - 1 are correct) = P(i of m are correct) (m - i) / (1 - p)
            terms = sum(map(np.take, by_count, pivotal)) + np.log((m - pivotal[group]) / (1 - p))
            slopes.append(math.exp(_log_sum(terms) - distributions.log_normal_density(probit)))
        return Tangent(probit, slopes)


def _log_sum(logs: Floats) -> float:
    return float(np.logaddexp.reduce(logs, axis=None))


class Classified(NamedTuple):
    """A test's numbers correct in groups of `n`: as `observed`, and `corrected` for optimism.

    `added_variance` is what the fitting of its thresholds adds to the function's variance.
    """

    n: Sequence[int]
    observed: Sequence[int]
    corrected: Sequence[Fraction | int]
    added_variance: float = 0.0


def probability_interval(probit: SmoothFunction, counts: Classified) -> ConfidenceInterval:
    """The 95% interval of a probability, given its `probit` as a function of the proportions.

    Like NPI's bounds, its lower end starts from the proportions s / (n + 1) and its upper end from
    (s + 1) / (n + 1), for the corrected counts s. So it has a width even for a test that made no
    mistake. Such a test may be perfect, whatever its corrected counts.
    """
    intervals = [n + 1 for n in counts.n]

    def end(extra: int, side: int) -> float:
        unclipped = (float(s + extra) / k for s, k in zip(counts.corrected, intervals, strict=True))
        proportions = [min(max(p, 1e-12), 1 - 1e-12) for p in unclipped]
        value, slopes = probit(proportions)
        standard_error = math.sqrt(_binomial_variance(slopes, proportions, intervals))
        return normal_cdf(value + side * critical_t(math.inf) * standard_error)

    made_no_mistake = list(counts.observed) == list(counts.n)
    return ConfidenceInterval(end(0, -1), 1.0 if made_no_mistake else end(1, 1))


def difference(
    function: SmoothFunction, a: Classified, b: Classified, discordance: Sequence[Paired] | None
) -> wald.Difference:
    """Test the function of a's proportions less that of b's. Paired tests have a `discordance`.

    The estimate is taken at the corrected counts, and its variance from the observed ones.
    """
    smaller_n = list(map(min, a.n, b.n))
    of_a, of_b = (function(agresti_caffo(test.corrected, test.n, smaller_n)) for test in (a, b))
    variance = a.added_variance + b.added_variance
    if discordance is None:
        for test, slopes in ((a, of_a.slopes), (b, of_b.slopes)):
            proportions = agresti_caffo(test.observed, test.n, smaller_n)
            variance += _binomial_variance(slopes, proportions, [n + 2 for n in test.n])
    else:
        groups = zip(discordance, a.observed, of_a.slopes, of_b.slopes, strict=True)
        for (n, only_a, only_b), correct_a, slope_a, slope_b in groups:
            # Both right, A alone, B alone and neither, with half a person more in each cell.
            people = np.array([correct_a - only_a, only_a, only_b, n - correct_a - only_b]) + 0.5
            influence = np.array([slope_a - slope_b, slope_a, -slope_b, 0])
            variance += wald.variance(influence, people) / (n + 2)
    standard_error = math.sqrt(variance) if min(smaller_n) > 1 else None
    return wald.Difference(of_a.value - of_b.value, standard_error)


def agresti_caffo(
    correct: Sequence[Fraction | int], n: Sequence[int], smaller_n: Sequence[int]
) -> list[float]:
    """Proportions as if a group of `smaller_n` people had one more right, and one more wrong.

    Taking the size from the smaller of two tests' groups keeps a perfect test on many people from
    seeming to differ from a perfect one on few.
    """
    groups = zip(correct, n, smaller_n, strict=True)
    return [(float(s) / size * smaller + 1) / (smaller + 2) for s, size, smaller in groups]


def _binomial_variance(
    slopes: Sequence[float], proportions: Sequence[float], n: Sequence[int]
) -> float:
    """The delta method's variance: the sum over the groups of slope^2 p (1 - p) / n."""
    groups = zip(slopes, proportions, n, strict=True)
    return sum(slope**2 * p * (1 - p) / size for slope, p, size in groups)
