"""Is a test better than chance? One-sided tests of its first group against its last."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from npi_exact.data.study import CorrectCounts, Marker, Sample
from npi_exact.floats.distributions import normal_cdf
from npi_exact.stats import delong, hanley_mcneil
from npi_exact.stats.confidence import LEVEL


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


def mann_whitney_z(x: Sample, y: Sample) -> float:
    """The normal score of the pairs with x < y, corrected for ties and for continuity."""
    pairs, n = x.n * y.n, x.n + y.n
    excess = float((delong.empirical_auc(x, y) - Fraction(1, 2)) * pairs)
    if not excess:
        return 0.0
    keys = np.concatenate([x.keys, y.keys])
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.append(True, keys[order][1:] != keys[order][:-1]))
    ties = np.add.reduceat(np.append(x.frequencies, y.frequencies)[order], starts, dtype=float)
    variance = pairs / 12 * (n + 1 - (ties**3 - ties).sum() / (n * (n - 1)))
    # The least float keeps the direction of an excess that the correction takes away whole.
    return math.copysign(max((abs(excess) - 0.5) / math.sqrt(variance), 1e-300), excess)


def fitted_score_beats_chance(
    corrected_auc: Fraction, standard_error: float | None, n: Sequence[int]
) -> bool:
    """Whether a combination's AUC, corrected for optimism, is 1.96 standard errors above 1/2.

    The variance is DeLong's, or Hanley and McNeil's if that is larger.
    """
    auc = float(corrected_auc)
    variance = max((standard_error or 0) ** 2, hanley_mcneil.variance(auc, n))
    z = (auc - 0.5) / math.sqrt(variance or hanley_mcneil.variance(0.5, n))
    return normal_cdf(-z) <= LEVEL / 2
