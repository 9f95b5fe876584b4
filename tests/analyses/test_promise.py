"""The largest proportion, against trying every multiple of 1/m."""

import math
from fractions import Fraction

import pytest

import npi_exact as npi
from npi_exact.verify.enumeration import EnumeratedStudy

DATA = [[3, 4, 4, 5, 6], [1, 2, 7, 8]]


@pytest.mark.parametrize("probability", ["1/100", "1/10", "1/4", "2/5"])
@pytest.mark.parametrize(
    ("options", "stretches"),
    [({}, (0, 1)), ({"at": {"A": (4,)}}, (0, 1)), ({"inside": "group 1"}, (1, 0, 1))],
)
def test_against_every_proportion(options, stretches, probability):
    trial, m, level = EnumeratedStudy(DATA, stretches), (3, 4), Fraction(probability)
    choices = [options["at"]["A"]] if "at" in options else list(trial.every_choice())
    kept = [
        share
        for share in (Fraction(i, 12) for i in range(1, 13))
        for choice in choices
        if trial.bounds(choice, m, [math.ceil(share * size) for size in m])[0] >= level
    ]
    result = npi.promise({"A": DATA}, m_per_group=m, probability=probability, **options)
    assert result.results[0].proportion == max(kept, default=None)
    assert (result.probability, result.notes, list(result.study.tests)) == (level, (), ["A"])
