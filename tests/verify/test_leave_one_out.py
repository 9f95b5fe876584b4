"""The leave-one-out quantities, against a table and against a search for each person."""

import random
from fractions import Fraction

import pytest

from npi_exact.verify import QUANTITIES
from tests.oracles import DATA, ROOT, rows
from tests.verify.plain_criterion import held_out


def dystrophy(test):
    people = rows(ROOT / "npi_exact" / "data" / "bundled" / "dystrophy.csv")
    return [
        [Fraction(person[test]) for person in people if person["status"] == status]
        for status in ("normal", "carrier")
    ]


def counts(kind, **inputs):
    exact = QUANTITIES[f"held_out_{kind}"].exact
    return tuple(exact(group=g, **inputs) for g, _ in enumerate(inputs["data"], 1))


@pytest.mark.parametrize("row", rows(DATA / "expected-held-out.csv"))
def test_the_expected_table(row):
    inputs = {
        "data": dystrophy(row["test"]),
        "m": [int(row["m"])] * 2,
        "proportions": [Fraction(row["alpha"]), Fraction(row["beta"])],
    }
    for kind in ("surely", "possibly"):
        assert counts(kind, **inputs) == (int(row[f"{kind}_x"]), int(row[f"{kind}_y"]))
    for bound in ("lower", "upper"):
        assert QUANTITIES[f"held_out_{bound}"].exact(**inputs) == Fraction(row[bound])


@pytest.mark.parametrize(
    ("groups", "values", "most"), [(2, 30, 25), (2, 3, 3), (3, 7, 9), (4, 3, 4)]
)
def test_against_a_search_for_each_person(groups, values, most):
    draw = random.Random(f"{groups} {values}")
    for _ in range(40):
        spacing = draw.choice([0, 1, 1, values // 3, values, -1])
        data = tuple(
            tuple(draw.randrange(values) + spacing * g for _ in range(draw.randint(1, most)))
            for g in range(groups)
        )
        m = tuple(draw.choice([1, 2, 5, 12]) for _ in data)
        required = tuple(draw.randint(1, size) for size in m)
        inputs = {"data": data, "m": m, "proportions": list(map(Fraction, required, m))}
        found = {"lower": counts("surely", **inputs), "upper": counts("possibly", **inputs)}
        in_order = tuple(tuple(sorted(group)) for group in data)
        assert found == held_out(in_order, m, required), inputs
