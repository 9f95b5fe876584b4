"""Direction is never guessed, so a note says where the data disagree with the one given."""

from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from npi_exact.core.decimals import for_people
from npi_exact.data.study import CorrectCounts, Sample, Study
from npi_exact.errors import Advice, option
from npi_exact.stats.delong import empirical_auc

# So many bins of a group give a quick lower bound on the empirical AUC.
_BINS = 64
_MOST_NAMED = 12


def direction_notes(study: Study) -> list[str]:
    """A note on the tests whose first and last groups are mostly out of order, if there are any."""
    areas = {}
    for test, data in study.tests.items():
        if isinstance(data, CorrectCounts):
            if len(data.n) == 2:  # The AUC of a binary test.
                areas[test] = sum(map(Fraction, data.correct, data.n), Fraction(0)) / 2
        elif not _is_clearly_in_order(data.samples[0], data.samples[-1]):
            areas[test] = empirical_auc(data.samples[0], data.samples[-1])
    return direction_note(study, areas)


def direction_note(study: Study, areas: Mapping[str, Fraction]) -> list[str]:
    """One note that names the tests whose empirical AUC in `areas` is below 1/2, if any is."""
    tests = [test for test, area in areas.items() if area < Fraction(1, 2)]
    if not tests:
        return []
    names = ", ".join(tests[:_MOST_NAMED])
    if len(tests) > _MOST_NAMED:
        names += f" and {len(tests) - _MOST_NAMED:,} more"
    values = ", ".join(for_people(areas[test]) for test in tests[:_MOST_NAMED])
    decreasing, which = set(study.decreasing), "the test" if len(tests) == 1 else "each test"
    remedies = {
        f"take {which} out of" if test in decreasing else f"name {which} in" for test in tests
    }
    remedy = f"{', or '.join(sorted(remedies))} {option('decreasing')}"
    if not study.markers:
        remedy = "check that the counts are of correct diagnoses"
    note = (
        f"The data of {names} run the other way: the proportion of pairs from {study.groups[0]} and"
        f" {study.groups[-1]} that are in order is {values}. Check the groups' order."
        f" If it is right, {remedy}."
    )
    return [Advice(note)]


def _is_clearly_in_order(x: Sample, y: Sample) -> bool:
    """Whether most pairs are in order even if each bin of y is moved down to its first value.

    Moving results of y down can only lower the AUC. So if this holds the AUC is at least 1/2, and
    the pairs need not all be counted.
    """
    starts = np.arange(0, len(y.keys), len(y.keys) // _BINS + 1)
    people = y.people(np.append(starts[1:], len(y.keys))) - y.people(starts)
    return 2 * int(people @ x.below(y.keys[starts])) >= x.n * y.n
