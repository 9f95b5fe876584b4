"""Derivations of every kind, which the tests of steps and of handouts share."""

from functools import cache

import pytest

import npi_exact as npi
from npi_exact.symbolic import derive

EXAMPLE = npi.datasets.load("example-3.1")
TWO = {"A": [[1, 2, 5], [3, 5, 7]], "B": [[2, 6, 1], [5, 3, 3]]}
THREE = {"A": [[1, 2, 4], [2, 3, 5, 5], [4, 6]], "B": [[9, 7, 5], [8, 6, 4, 4], [5, 1]]}
COUNTS = npi.from_counts({"A": ["3/4", "2/3"], "B": ["4/4", "0/3"]})
EDGES = npi.from_counts({"A": ["0/2", "1/3", "2/2"], "B": ["2/2", "3/3", "0/2"]})
AT = {"A": 2.5, "B": 4}

CASES = {
    "example": (EXAMPLE, {"m": 5, "proportions": (0.9, 0.1)}),
    "three groups": (npi.datasets.load("pbc", tests="bili,albumin"), {"m": 25, "proportions": 0.4}),
    "edges": (EDGES, {"m_per_group": (2, 3, 1), "proportions": 1}),
    "ties": (dict.fromkeys("AB", ((1, 2, 2), (2, 2, 3))), {"m": 2, "proportions": 0.5}),
    "inside": ({"A": [[3, 4, 5], [1, 4, 4, 8]]}, {"m": 2, "proportions": 1, "inside": "group 1"}),
    "inside, counts": (COUNTS, {"m": 2, "proportions": 1, "inside": "group 2"}),
    "decreasing": (THREE, {"m": 2, "proportions": 0.5, "decreasing": "B"}),
    "one group": ({"A": [[1, 2, 4, 7]]}, {"m": 3, "proportions": "1/3", "at": {"A": 3}}),
    "totals": (TWO, {"of": "totals", "m": 2, "weights": (1, 1.5), "at": AT}),
    "totals, counts": (EDGES, {"of": "totals", "m": 2, "weights": (1, 0, 2)}),
    "roc": (TWO, {"of": "roc", "fpr": 0.4}),
    "roc, three": (THREE, {"of": "roc", "decreasing": "B"}),
    "accuracy": (TWO, {"of": "accuracy", "m": 2, "at": AT, "prevalence": 0.1, "lead": 1}),
    "accuracy, counts": (COUNTS, {"of": "accuracy", "m": 3, "proportions": 0.5}),
    "promise": (EXAMPLE, {"of": "promise", "m": 5, "probability": 0.5}),
    "promise, none": (COUNTS, {"of": "promise", "m": 2, "probability": 0.3}),
    "map": (COUNTS, {"of": "map", "m": 3}),
    "select": (TWO, {"of": "select", "m": 3, "rank": 1}),
    "select, any": (
        THREE,
        {"of": "select", "m": 2, "rank": 2, "subset": "group 1,group 3", "event": "any"}
        | {"decreasing": "B"},
    ),
    "orderings": (None, {"of": "orderings", "n": 3, "m": 2}),
    "order-statistic": (None, {"of": "order-statistic", "n": 4, "m": 3, "rank": 2, "interval": 2}),
    "at-least": ({"A": [[1, 2, 4, 7]]}, {"of": "at-least", "m": 3, "least": 2, "intervals": 3}),
}
every_case = pytest.mark.parametrize("case", CASES)


@cache
def derived(case):
    data, options = CASES[case]
    return derive(data, **options)


def steps_of(derivation):
    return [step for section in derivation.sections for step in section.steps]
