"""What a user should know about a study's data before trusting a result."""

from fractions import Fraction

import numpy as np

from npi_exact.arithmetic.decimals import for_people
from npi_exact.errors import Advice, option
from npi_exact.studies.sample import Sample
from npi_exact.studies.study import Study

_GLANCE = 64


def direction_notes(study: Study) -> list[str]:
    """Direction is never guessed, so say where the data disagree with the one given."""
    notes: list[str] = []
    for test, marker in study.markers.items():
        first, last = marker.samples[0], marker.samples[-1]
        if not _is_clearly_in_order(first, last):
            notes += direction_note(study, test, _share_in_order(first, last))
    return notes


def direction_note(study: Study, test: str, share: Fraction) -> list[str]:
    """The note, if any, for a test with this share of its first and last groups' pairs in order."""
    if share >= Fraction(1, 2):
        return []
    mend = "take the test out of" if study.marker(test).decreasing else "name the test in"
    note = (
        f"The data of {test} run the other way: the share of pairs from {study.groups[0]} and"
        f" {study.groups[-1]} that are in order is {for_people(share)}. Check the groups' order."
        f" If it is right, {mend} {option('decreasing')}."
    )
    return [Advice(note)]


def _share_in_order(x: Sample, y: Sample) -> Fraction:
    """The share of pairs with x < y, where a tie counts half: the empirical AUC."""
    people = np.diff(y.people(np.arange(len(y.keys) + 1)))
    halves = int(people @ (x.below(y.keys) + x.up_to(y.keys)))
    return Fraction(halves, 2 * x.n * y.n)


def _is_clearly_in_order(x: Sample, y: Sample) -> bool:
    """Whether most pairs are in order even if each run of y is moved down to its first value."""
    starts = np.arange(0, len(y.keys), len(y.keys) // _GLANCE + 1)
    people = y.people(np.append(starts[1:], len(y.keys))) - y.people(starts)
    return 2 * int(people @ x.below(y.keys[starts])) >= x.n * y.n
