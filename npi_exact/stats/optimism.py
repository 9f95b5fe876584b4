"""Efron's correction for the optimism of thresholds that were chosen on the data.

The optimism of a count is the mean, over the resamples, of the count in the resample less the count
in the study, both at the resample's thresholds. The corrected count is the observed one less that.

Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on cross-validation.
Journal of the American Statistical Association 78, 316-331.

Harrell, F. E., Lee, K. L. and Mark, D. B. (1996). Multivariable prognostic models. Statistics in
Medicine 15, 361-387.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from npi_exact.core.leads import Paired
from npi_exact.data.study import Counts
from npi_exact.stats.refitting import Bootstrap, Refit


def of_counts(in_resamples: Counts, in_study: Counts) -> list[Fraction]:
    """Each group's optimism, from its correct counts with a row for each resample's thresholds."""
    return [Fraction(total, len(in_study)) for total in (in_resamples - in_study).sum(0).tolist()]


def corrected_counts(
    correct: Sequence[int], n: Sequence[int], optimism: Sequence[Fraction]
) -> tuple[Fraction, ...]:
    """Each group's correct count less its optimism, kept from 0 to n."""
    groups = zip(correct, n, optimism, strict=True)
    return tuple(min(max(s - excess, Fraction(0)), Fraction(size)) for s, size, excess in groups)


class DiscordanceOptimism(NamedTuple):
    """In one group, the optimism of the number whom only test A gets right, and only test B."""

    only_a: Fraction
    only_b: Fraction


def of_discordance(
    a: Bootstrap, b: Bootstrap, refits: Sequence[tuple[Refit, Refit]]
) -> list[list[DiscordanceOptimism]]:
    """For each pair of `refits` of two tests that are drawn together, each group's optimism."""
    excess = {pair: np.zeros((len(a.data.n), 2), dtype=np.int64) for pair in refits}
    for rows, times_by_group in a.times_drawn():
        for (of_a, of_b), totals in excess.items():
            for group, times in enumerate(times_by_group):
                by_a, by_b = a.is_right(of_a, rows, group), b.is_right(of_b, rows, group)
                # The resample counts a person as often as they are drawn, and the study once.
                for side, alone in enumerate((by_a & ~by_b, by_b & ~by_a)):
                    totals[group, side] += (times * alone).sum() - alone.sum()
    resamples = a.draws.resamples
    return [
        [
            DiscordanceOptimism(Fraction(only_a, resamples), Fraction(only_b, resamples))
            for only_a, only_b in excess[pair].tolist()
        ]
        for pair in refits
    ]


def corrected_discordance(observed: Paired, optimism: DiscordanceOptimism) -> Paired:
    """The numbers whom only one test gets right, less their optimism."""
    n, only_a, only_b = observed
    return _rounded(n, only_a - optimism.only_a, only_b - optimism.only_b)


def discordance_at(observed: Paired, correct_a: Fraction, correct_b: Fraction) -> Paired:
    """The numbers whom only A, and only B, gets right, if the tests had other correct counts.

    Their sum stays as it was observed, and their difference becomes `correct_a - correct_b`.
    """
    discordant, lead = Fraction(observed.only_a + observed.only_b), correct_a - correct_b
    return _rounded(observed.n, (discordant + lead) / 2, (discordant - lead) / 2)


def _rounded(n: int, only_a: Fraction, only_b: Fraction) -> Paired:
    """Corrected counts as whole ones. Their difference decides a total, so it is rounded first."""
    lead = min(max(round(only_a - only_b), -n), n)
    smaller = min(max(round((only_a + only_b - abs(lead)) / 2), 0), (n - abs(lead)) // 2)
    return Paired(n, smaller + max(lead, 0), smaller + max(-lead, 0))
