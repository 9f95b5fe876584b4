"""Is a test better than chance? One-sided tests of its first group against its last.

A test with two values takes Fisher's exact test. Any other must pass both the Mann-Whitney test and
DeLong's t test of its AUC against 1/2, as each alone passes far too many useless tests: the first
if the smaller group is the more spread, and the second if most results tie. Requiring both is ours.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from npi_exact.data.study import CorrectCounts, Marker, Sample
from npi_exact.floats.distributions import normal_cdf
from npi_exact.floats.tails import NEGLIGIBLE
from npi_exact.stats import delong, hanley_mcneil
from npi_exact.stats.confidence import LEVEL
from npi_exact.stats.wald import Difference

# With fewer people in a group, the two approximate tests may not keep their level.
FEWEST_RELIABLE = 10
# A p-value that equals the level, such as 1/40, may come out above it by rounding.
_ROUNDING = 1e-9


def outer_groups(test: Marker | CorrectCounts) -> tuple[Sample, Sample] | None:
    """The first and the last group. Two groups' counts are a binary test's; more do not tell."""
    if isinstance(test, Marker):
        return test.samples[0], test.samples[-1]
    if len(test.n) > 2:
        return None
    (true_negatives, true_positives), (controls, cases) = test
    results = np.array([0.0, 1.0])
    return (
        Sample.of(results, np.array([true_negatives, controls - true_negatives], np.int64)),
        Sample.of(results, np.array([cases - true_positives, true_positives], np.int64)),
    )


def is_significant(x: Sample, y: Sample, level: float) -> bool:
    """Whether y tends to exceed x, at a one-sided level below 1/2."""
    if has_two_values(x, y):
        return fisher_p(x, y) <= level * (1 + _ROUNDING)
    auc = delong.empirical_auc(x, y)
    if auc <= Fraction(1, 2) or mann_whitney_p(x, y, auc) > level:
        return False
    p_value = delong_p(x, y, auc)
    return p_value is None or p_value <= level


def has_two_values(x: Sample, y: Sample) -> bool:
    """Whether every result is the lowest or the highest of all."""
    lowest, highest = min(x.keys[0], y.keys[0]), max(x.keys[-1], y.keys[-1])
    return all(group.up_to(lowest) >= group.below(highest) for group in (x, y))


def fisher_p(x: Sample, y: Sample) -> float:
    """Fisher's one-sided p-value for y having more of the higher of two values than x has.

    It is the hypergeometric probability of the 2x2 table, and of all with its margins that have
    more true positives. A table with no more than expected gets 1, as no level would pass it.
    """
    lowest = min(x.keys[0], y.keys[0])
    true_negatives, false_negatives = int(x.up_to(lowest)), int(y.up_to(lowest))
    false_positives, true_positives = x.n - true_negatives, y.n - false_negatives
    if true_positives * true_negatives <= false_positives * false_negatives:
        return 1.0
    log_first = (
        _log_binomial(y.n, true_positives)
        + _log_binomial(x.n, false_positives)
        - _log_binomial(x.n + y.n, true_positives + false_positives)
    )
    # Each next table has one error less of either kind. The terms fall, ever faster.
    total, term, i = 0.0, 1.0, 0
    while term > NEGLIGIBLE * total:
        total += term
        term *= (false_positives - i) * (false_negatives - i)
        term /= (true_positives + i + 1) * (true_negatives + i + 1)
        i += 1
    return math.exp(log_first) * total


def _log_binomial(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def mann_whitney_p(x: Sample, y: Sample, auc: Fraction) -> float:
    """The one-sided p-value by the normal approximation, corrected for ties and for continuity."""
    keys = np.concatenate([x.keys, y.keys])
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.append(True, keys[order][1:] != keys[order][:-1]))
    ties = np.add.reduceat(np.append(x.frequencies, y.frequencies)[order], starts, dtype=float)
    pairs, n = x.n * y.n, x.n + y.n
    variance = pairs / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1)))
    excess = float((auc - Fraction(1, 2)) * pairs)
    return normal_cdf(-(excess - 0.5) / math.sqrt(variance))


def delong_p(x: Sample, y: Sample, auc: Fraction) -> float | None:
    """The one-sided p-value of an AUC above 1/2, or None if DeLong's method gives no variance."""
    standard_error = delong.sorted_placements([x, y]).standard_error
    two_sided = Difference(float(auc) - 0.5, standard_error, min(x.n, y.n) - 1).p_value
    return None if two_sided is None else two_sided / 2


def fitted_score_beats_chance(
    corrected_auc: Fraction, standard_error: float | None, n: Sequence[int]
) -> bool:
    """Whether a combination's AUC, corrected for optimism, is 1.96 standard errors above 1/2.

    The variance is DeLong's, or Hanley and McNeil's if that is larger. Useless combinations pass
    in 4 to 5% of studies, so this is a test at 5%.
    """
    auc = float(corrected_auc)
    variance = max((standard_error or 0) ** 2, hanley_mcneil.variance(auc, n))
    z = (auc - 0.5) / math.sqrt(variance or hanley_mcneil.variance(0.5, n))
    return normal_cdf(-z) <= LEVEL / 2
