"""Out-of-bag estimates, for the first of several tests and for a combination's weights.

Efron's correction removes only part of the optimism of these choices, as a resample shares most of
its people with the study. So each resample's choice is judged on the people whom it did not draw,
and those people are pooled over the resamples. A resample holds only about 63% of the people, so
the estimate errs low.

Efron, B. (1983). Estimating the error rate of a prediction rule: improvement on cross-validation.
Journal of the American Statistical Association 78, 316-331.
"""

import math
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias, TypeVar

import numpy as np

from npi_exact.core.concordance import SortedGroup, half_pairs, pairs_by_row, sixth_triples
from npi_exact.data.study import Counts
from npi_exact.floats.tails import Floats
from npi_exact.stats import optimism
from npi_exact.stats.confidence import ConfidenceInterval
from npi_exact.stats.refitting import Bootstrap, Refit
from npi_exact.stats.weights import whole_scores
from npi_exact.thresholds.corners import cumulative

# Each group's proportion correct. It is None if every resample drew the whole group.
ProportionsCorrect: TypeAlias = list[Fraction | None]
_Aim = TypeVar("_Aim", bound=Hashable)
_BEYOND_SCORES = 1e8


def proportions_correct(
    bootstraps: Sequence[Bootstrap],
    refits: Sequence[Mapping[_Aim, Refit]],
    chosen: Mapping[_Aim, Counts],
) -> dict[_Aim, ProportionsCorrect]:
    """The out-of-bag proportions correct, when resample i uses the test `chosen[aim][i]`.

    Each test has its bootstrap, and a refit for each aim, such as each criterion of a sweep.
    """
    groups = len(bootstraps[0].data.n)
    totals = {aim: np.zeros((groups, 2), dtype=np.int64) for aim in chosen}
    for test in np.unique(list(chosen.values())).tolist():
        for rows, times_by_group in bootstraps[test].times_drawn():
            for aim, right_and_all in totals.items():
                wins = np.flatnonzero(chosen[aim][rows] == test)
                for group, times in enumerate(times_by_group):
                    is_out = times[wins] == 0
                    is_right = bootstraps[test].is_right(
                        refits[test][aim], rows.start + wins, group
                    )
                    right_and_all[group] += np.count_nonzero(is_right & is_out), is_out.sum()
    return {
        aim: [Fraction(right, people) if people else None for right, people in counts.tolist()]
        for aim, counts in totals.items()
    }


def corrected_counts(
    correct: Sequence[int], n: Sequence[int], out_of_bag: ProportionsCorrect
) -> tuple[Fraction, ...]:
    """A test's counts, less what the out-of-bag proportions fall short of its own.

    Those proportions mix different fits, which may favour different groups, so only their sum is
    used. Its shortfall is taken off the groups' proportions in the ratio of 1/n, as a smaller group
    is the more overfitted. So every group loses the same number of people. This sharing is ours.
    """
    groups = zip(correct, n, out_of_bag, strict=True)
    shortfall = sum(Fraction(s, size) - p for s, size, p in groups if p is not None)
    people = Fraction(max(shortfall, 0)) / sum(Fraction(1, size) for size in n)
    return optimism.corrected_counts(correct, n, [people] * len(n))


def interval_after_choice(
    out_of_bag: ConfidenceInterval, uncorrected: ConfidenceInterval
) -> ConfidenceInterval:
    """The 95% interval of the test that was chosen from several. This rule is ours.

    Its `uncorrected` interval lies too high if it won by luck, and that about the `out_of_bag`
    estimate too low if it is clearly the best. So each gives the end at which it is safe.
    """
    return ConfidenceInterval(out_of_bag.lower, uncorrected.upper)


def area_of_first(bootstraps: Sequence[Bootstrap]) -> Fraction | None:
    """The out-of-bag AUC or VUS, when each resample uses the test with the largest area in it."""
    areas = [
        np.hstack([_in_order(test, times) for _, times in test.with_progress(test.frequencies())])
        / math.prod(test.data.n)
        for test in bootstraps
    ]
    # Pool, over the resamples, the pairs or triples among the people whom each left out.
    chosen, in_order, in_all = np.argmax(areas, axis=0), 0, 0
    for test in np.unique(chosen).tolist():
        for rows, times_by_group in bootstraps[test].frequencies():
            wins = chosen[rows] == test
            is_out = [(times[:, wins] == 0).astype(times.dtype) for times in times_by_group]
            in_order += int(_in_order(bootstraps[test], is_out).sum())
            people = [group.sum(axis=0, dtype=float) for group in is_out]
            in_all += 6 * int(np.prod(people, axis=0).sum())
    return Fraction(in_order, in_all) if in_all else None


def _in_order(test: Bootstrap, times: Sequence[Counts]) -> Floats:
    """Six times the number of pairs or triples in order, for each column of frequencies."""
    ranks = test.ranks.by_group

    def in_rank_order(group: int) -> tuple[Counts, Counts]:
        """A group's sorted ranks, and its people's frequencies in that order."""
        order = np.argsort(ranks[group])
        return ranks[group][order], times[group][order]

    def sorted_group(group: int) -> SortedGroup:
        keys, frequencies = in_rank_order(group)
        return SortedGroup(keys, cumulative(frequencies))

    if len(ranks) == 3:
        return sixth_triples(sorted_group(0), *in_rank_order(1), sorted_group(2))
    dtype = np.min_scalar_type(2 * math.prod(test.data.n))
    return np.asarray(3.0 * half_pairs(sorted_group(0), *in_rank_order(1), dtype), dtype=float)


def area_of_combination(bootstrap: Bootstrap) -> Fraction | None:
    """The out-of-bag AUC of a score, when each resample uses its own weights."""
    halves = pairs = 0
    for rows, (times_x, times_y) in bootstrap.times_drawn():
        x_is_out, y_is_out = times_x == 0, times_y == 0
        # Those who were drawn move to where they are in order with nobody.
        x = whole_scores(np.where(x_is_out, bootstrap.results(rows, 0), _BEYOND_SCORES))
        y = whole_scores(np.where(y_is_out, bootstrap.results(rows, 1), -_BEYOND_SCORES))
        halves += sum(int(pairs_by_row(x, y, with_ties).sum()) for with_ties in (False, True))
        pairs += int(x_is_out.sum(axis=1, dtype=np.int64) @ y_is_out.sum(axis=1))
    return Fraction(halves, 2 * pairs) if pairs else None
